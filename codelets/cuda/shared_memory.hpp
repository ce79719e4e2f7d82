#pragma once

#include "tilewave/cuda.hpp"

namespace tilewave::codelets::gpu {

/// Lets the kernel ask for all the shared memory that a block may have, and returns how much that is beside its static
/// arrays. A limit that followed each call's need could fall under another stream's launch.
template <class Kernel> int allow_shared_memory(Stream& stream, Kernel* kernel) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel));
  const int bytes = stream.shared_bytes() - static_cast<int>(attributes.sharedSizeBytes);
  if (bytes > attributes.maxDynamicSharedSizeBytes)
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return bytes;
}

}  // namespace tilewave::codelets::gpu
