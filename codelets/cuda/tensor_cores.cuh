// The tensor cores' 16 x 8 x 8 product, to the full accuracy of double or float. Lane 4 g + t holds a part of each
// operand.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Of 16 vectors with 8 entries: entries t and t + 4 of vector g, and then of vector g + 8.
template <class R> using Fragment = R[4];

/// Two entries of the matrix that multiplies them. For floats, their leading parts and then their remainders.
template <class R> using Factors = std::conditional_t<std::same_as<R, double>, double2, float4>;

/// The nearest number with TF32's 11 bits.
__device__ __forceinline__ float leading_part(float x) {
  return __int_as_float((__float_as_int(x) + 0x1000) & ~0x1fff);
}

template <class R> __device__ Factors<R> make_factors(double first, double second) {
  if constexpr (std::same_as<R, double>) {
    return {first, second};
  } else {
    // The tensor cores cut sums of floats off, and do not round them. This gives back what that takes on average.
    constexpr double unbiased = 1 + 0.33 * std::numeric_limits<float>::epsilon();
    const float2 leading{leading_part(first), leading_part(second)};
    return {leading.x, leading.y, leading_part(first * unbiased - leading.x),
            leading_part(second * unbiased - leading.y)};
  }
}

/// Ampere's product, for 8 vectors and 4 entries.
__device__ __forceinline__ void multiply_add_quarter(double a, double m, double& first, double& second) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(first), "+d"(second)
      : "d"(a), "d"(m));
}

/// Adds M times each vector of `a` to that of `c`. `m` is M's entries t and t + 4 in row g / 2 + 4 (g % 2).
__device__ __forceinline__ void multiply_add(const Fragment<double>& a, double2 m, Fragment<double>& c) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(m.x), "d"(m.y));
#else
  unrolled<4>([&](int i) {
    const int vectors = i % 2 * 2;
    multiply_add_quarter(a[vectors + i / 2], i < 2 ? m.x : m.y, c[vectors], c[vectors + 1]);
  });
#endif
}

/// The same for only 4 entries, which takes fewer registers. `a` is entry t of vectors g and g + 8.
__device__ __forceinline__ void multiply_add(double2 a, double m, Fragment<double>& c) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a.x), "d"(a.y), "d"(m));
#else
  multiply_add_quarter(a.x, m, c[0], c[1]);
  multiply_add_quarter(a.y, m, c[2], c[3]);
#endif
}

/// As three products of TF32 numbers. They are added to `c` outside the tensor cores, where sums are rounded.
__device__ __forceinline__ void multiply_add(const Fragment<float>& a, float4 m, Fragment<float>& c) {
  Fragment<float> leading, remainder, sum = {};
  unrolled<4>([&](int i) { remainder[i] = a[i] - (leading[i] = leading_part(a[i])); });
  const auto add_product = [&](const Fragment<float>& part, float first, float second) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(__float_as_int(part[0])), "r"(__float_as_int(part[2])), "r"(__float_as_int(part[1])),
          "r"(__float_as_int(part[3])), "r"(__float_as_int(first)), "r"(__float_as_int(second)));
  };
  add_product(remainder, m.x, m.y);
  add_product(leading, m.z, m.w);
  add_product(leading, m.x, m.y);
  unrolled<4>([&](int i) { c[i] += sum[i]; });
}

}  // namespace tilewave::codelets::gpu
