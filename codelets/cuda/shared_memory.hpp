#pragma once

#include "tilewave/cuda.hpp"

namespace tilewave::codelets::gpu {

/// The most that the current GPU allows, in bytes.
inline int shared_memory_of_block() {
  int device = 0;
  int bytes = 0;
  check_cuda(cudaGetDevice(&device));
  check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return bytes;
}

}  // namespace tilewave::codelets::gpu
