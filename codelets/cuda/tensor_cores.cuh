// The tensor cores' 16 x 8 x 8 product in double precision. Lane 4 g + t holds a part of each operand.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Of 16 vectors with 8 entries: entries t and t + 4 of vector g, and then of vector g + 8.
using Fragment = double[4];

/// Adds M times each vector of `a` to that of `c`. `m` is M's entries t and t + 4 in row g / 2 + 4 (g % 2).
__device__ __forceinline__ void multiply_add(const Fragment& a, double2 m, Fragment& c) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(m.x), "d"(m.y));
#endif
}

/// Whether the code that this GPU runs for `kernel` has that product, and a block may have so much shared memory.
template <class Kernel> bool can_run_on_tensor_cores(Kernel* kernel, int shared_bytes) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel));
  int device = 0;
  int most_bytes = 0;
  check_cuda(cudaGetDevice(&device));
  check_cuda(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return attributes.ptxVersion >= 90 && shared_bytes <= most_bytes;
}

}  // namespace tilewave::codelets::gpu
