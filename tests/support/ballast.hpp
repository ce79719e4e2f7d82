// Making memory scarce.
#pragma once

#include <vector>

#include "tilewave/errors.hpp"
#include "tilewave/matrix.hpp"

#if TILEWAVE_CUDA
#include "tilewave/cuda.hpp"
#endif

namespace tilewave::test {

/// What the runtime says is left, when asked for more than any machine has.
inline std::size_t available_memory(Runtime& runtime, Memory memory = Memory::pageable) {
  try {
    const Matrix<double> impossible(runtime, 1 << 24, 1 << 24, memory);
  } catch (const OutOfMemory& error) {
    return error.available;
  }
  throw std::logic_error("a matrix of two pebibytes was allocated");
}

/// Matrices that are never touched, and leave the runtime about `room` bytes while they live.
inline std::vector<Matrix<double>> ballast(Runtime& runtime, std::size_t room) {
  constexpr Index rows = 256;
  constexpr std::size_t column = rows * sizeof(double);
  runtime.wait_all();
  std::vector<Matrix<double>> matrices;
  for (std::size_t left = available_memory(runtime); left >= room + column; left = available_memory(runtime)) {
    // What the system has free changes from moment to moment, so no piece asks for all of that.
    const std::size_t excess = left - room;
    matrices.emplace_back(runtime, rows, (excess > 1 << 26 ? excess / 2 : excess) / column);
  }
  return matrices;
}

#if TILEWAVE_CUDA
inline std::size_t free_gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total));
  return free;
}

/// Holds all but about `room` bytes of the GPU, as another library might. A test that uses it is named "exclusive".
class GpuBallast {
 public:
  explicit GpuBallast(std::size_t room) {
    constexpr std::size_t page = 2 << 20;
    for (std::size_t piece = std::size_t{1} << 34; piece >= page; piece /= 2) {
      void* memory = nullptr;
      while (free_gpu_memory() >= room + piece && cudaMalloc(&memory, piece) == cudaSuccess) {
        pieces_.emplace_back(memory, cudaFree);
      }
    }
    cudaGetLastError();
  }
  void release() { pieces_.clear(); }

 private:
  std::vector<std::shared_ptr<void>> pieces_;
};
#endif

}  // namespace tilewave::test
