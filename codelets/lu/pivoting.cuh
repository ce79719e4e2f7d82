// What LU's kernels do with a pivot.
#pragma once

#include "codelets/cuda/candidates.cuh"

namespace tilewave::codelets::gpu {

template <class T> __device__ RealPart<T> size_of(T x) { return fabs(real_part(x)) + fabs(imaginary_part(x)); }

/// x / pivot, where the pivot is the larger. Squaring it unscaled could overflow or underflow.
template <class T> __device__ __noinline__ T multiplier_at_any_scale(T x, T pivot) {
  if (size_of(pivot) == 0) return x;
  if constexpr (ComplexNumber<T>) {
    const auto scale = fmax(fabs(pivot.re), fabs(pivot.im));
    const T unit{pivot.re / scale, pivot.im / scale};
    return T{x.re / scale, x.im / scale} * conjugate(unit) * (1 / squared_modulus(unit));
  } else {
    return x / pivot;
  }
}

/// Divides each by the pivot. A correction makes a quotient exact where it can be, so that equal rows cancel.
template <class T, int Count> __device__ __forceinline__ void to_multipliers(T (&entries)[Count], T pivot) {
  using R = RealPart<T>;
  constexpr R large = std::same_as<R, float> ? 0x1p50 : 0x1p400;
  if (const R size = size_of(pivot); size > 1 / large && size < large) {
    const T inverse = reciprocal(pivot);
    unrolled<Count>([&](int i) {
      const T rough = entries[i] * inverse;
      entries[i] = fused(fused(-rough, pivot, entries[i]), inverse, rough);
    });
  } else {
    unrolled<Count>([&](int i) { entries[i] = multiplier_at_any_scale(entries[i], pivot); });
  }
}

/// Where a row is after the step's pivot has traded places with the diagonal's.
__device__ inline int after_swap(int position, int step, int pivot) {
  return position == pivot ? step : position == step ? pivot : position;
}

}  // namespace tilewave::codelets::gpu
