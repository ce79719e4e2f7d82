// Compiles a hot loop, with all that it calls, for each vector width, and lets the loader pick.
#pragma once

#include "codelets/scalars.hpp"

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define TILEWAVE_VECTORIZED __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#define TILEWAVE_HAS_AVX512 __builtin_cpu_supports("x86-64-v4")
#else
#define TILEWAVE_VECTORIZED
#define TILEWAVE_HAS_AVX512 false
#endif

namespace tilewave::codelets {

template <class T> TILEWAVE_HOST_DEVICE T dot(const T* conjugated, const T* other, Index count) {
  RealPart<T> real = 0;
  RealPart<T> imaginary = 0;
#pragma omp simd reduction(+ : real, imaginary)
  for (Index i = 0; i < count; ++i) {
    const T product = times(conjugate(conjugated[i]), other[i]);
    real += real_part(product);
    if constexpr (is_complex<T>) imaginary += product.imag();
  }
  if constexpr (is_complex<T>) return {real, imaginary};
  return real;
}

}  // namespace tilewave::codelets
