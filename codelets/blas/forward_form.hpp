// Every triangular solve as forward substitution on columns, and a plain one that divides. Fast kernels, ours and those
// of BLAS libraries, multiply by the diagonal's reciprocals instead, which fails at the ends of the exponent range.
#pragma once

#include <utility>

#include "codelets/blas/triangular.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets {

/// Its steps may be swapped or negative.
template <class T> struct Strided {
  T* origin;
  Index down, across;

  TILEWAVE_HOST_DEVICE T& operator()(Index row, Index col) const { return origin[row * down + col * across]; }
};

template <class T> struct ForwardForm {
  ForwardForm(TriangularForm form, View<const T> a, View<T> b)
      : lower{a.data, 1, a.ld},
        vectors{b.data, 1, b.ld},
        order(static_cast<int>(a.rows)),
        count(form.side == Side::left ? b.cols : b.rows),
        conjugated(form.op == Op::adjoint),
        unit_diagonal(form.diagonal == Diagonal::unit) {
    const bool left = form.side == Side::left;
    if ((form.op == Op::none) != left) std::swap(lower.down, lower.across);
    if (!left) std::swap(vectors.down, vectors.across);
    if (form.solves_forward()) return;
    const Index last = a.rows - 1;
    lower = {&a(last, last), -lower.down, -lower.across};
    vectors = {vectors.origin + last * vectors.down, -vectors.down, vectors.across};
  }

  /// Whether there is such a diagonal entry, and its reciprocal is not to be trusted.
  [[nodiscard]] TILEWAVE_HOST_DEVICE bool needs_division(int k) const {
    using Limits = std::numeric_limits<RealPart<T>>;
    constexpr auto tiny = Limits::min() / Limits::epsilon();
    constexpr auto huge = Limits::max() * Limits::epsilon();
    if (unit_diagonal || k >= order) return false;
    const auto size = larger_part(lower(k, k));
    return size < tiny || size > huge;
  }

  /// For a stored diagonal.
  TILEWAVE_HOST_DEVICE void solve_by_division(T alpha, Index vector) const {
    for (int i = 0; i < order; ++i) {
      T rest = times(alpha, vectors(i, vector));
      for (int k = 0; k < i; ++k) rest -= times(entry(i, k), vectors(k, vector));
      vectors(i, vector) = quotient(rest, entry(i, i));
    }
  }

  [[nodiscard]] TILEWAVE_HOST_DEVICE T entry(int i, int j) const {
    return conjugated ? conjugate(lower(i, j)) : lower(i, j);
  }

  template <class Number> static TILEWAVE_HOST_DEVICE Number quotient(Number x, Number divisor) {
    if constexpr (ComplexNumber<Number>) {
      const int shift = -exponent_of(larger_part(divisor)) - 1;
      const Number unit = times_power_of_two(divisor, shift);
      return times(times_power_of_two(x, shift), conjugate(unit)) * (1 / squared_modulus(unit));
    } else {
      return x / divisor;
    }
  }

  Strided<const T> lower;
  Strided<T> vectors;
  int order;
  Index count;
  bool conjugated;
  bool unit_diagonal;
};

}  // namespace tilewave::codelets
