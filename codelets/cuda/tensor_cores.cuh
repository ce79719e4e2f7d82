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
#else  // Ampere's product is a quarter of that.
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int vectors = i % 2 * 2;
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[vectors]), "+d"(c[vectors + 1])
        : "d"(a[vectors + i / 2]), "d"(i < 2 ? m.x : m.y));
  }
#endif
}

}  // namespace tilewave::codelets::gpu
