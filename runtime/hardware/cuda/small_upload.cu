#include "runtime/hardware/cuda/small_upload.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::detail {
namespace {

using Word = std::uint32_t;

__global__ void copy_words(Transfer transfer) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned words = transfer.width / sizeof(Word);
  const unsigned line = index / words;
  if (line >= transfer.height) return;
  reinterpret_cast<Word*>(transfer.device + line * transfer.device_pitch)[index % words] =
      reinterpret_cast<const Word*>(transfer.host + line * transfer.host_pitch)[index % words];
}

}  // namespace

bool upload_by_kernel(const Transfer& transfer, cudaStream_t stream) {
  constexpr std::size_t most_bytes = 128 << 10;
  constexpr int threads = 256;
  const std::size_t bytes = transfer.width * transfer.height;
  if (bytes == 0 || bytes > most_bytes ||
      (transfer.width | transfer.host_pitch | transfer.device_pitch) % sizeof(Word) != 0)
    return false;
  copy_words<<<ceil_div(bytes / sizeof(Word), threads), threads, 0, stream>>>(transfer);
  check_cuda(cudaGetLastError());
  return true;
}

}  // namespace tilewave::detail
