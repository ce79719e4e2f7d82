// Whether a GPU can be used. Every kernel is compiled for the same architectures, so an empty one speaks for all.
#include <cublas_v2.h>
#include <cusolverDn.h>

#include "runtime/hardware/cuda/context.hpp"
#include "runtime/hardware/gpu.hpp"
#include "runtime/text.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "Tilewave's kernels need sm_80 or later: take older architectures out of CMAKE_CUDA_ARCHITECTURES"
#endif

namespace tilewave::detail {
namespace {

__global__ void do_nothing() {}

}  // namespace

int code_architecture() {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, do_nothing));
  return attributes.ptxVersion;
}

std::optional<std::string> why_unusable(int ordinal) {
  // The wheel has not loaded them yet.
  for (const std::string& name :
       {text("libcublas.so.", CUBLAS_VER_MAJOR), text("libcusolver.so.", CUSOLVER_VER_MAJOR)}) {
    if (!SharedLibrary::load(name.c_str()))
      return text("cannot load ", name, "; pip install 'tilewave[cu13]' brings it");
  }
  const OnDevice device(primary_context(ordinal));
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, do_nothing);
  if (status == cudaSuccess) return std::nullopt;
  cudaGetLastError();
  if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction) check_cuda(status);
  cudaDeviceProp card{};
  check_cuda(cudaGetDeviceProperties(&card, ordinal));
  const int architecture = 10 * card.major + card.minor;
  const std::string name = text("GPU ", ordinal, ", ", std::string(card.name), ", is sm_", architecture);
  if (architecture < 80) return name + ", and Tilewave needs sm_80 or later";
  return text(name, ", for which this build has no code; build with -DCMAKE_CUDA_ARCHITECTURES=", architecture);
}

}  // namespace tilewave::detail
