// Bisection over the doubles themselves, numbered in ascending order, and not over an interval's length. A step then
// settles one bit of the sign, the exponent or the fraction, and small eigenvalues get as many digits as large ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "codelets/tridiagonal/sturm.hpp"
#include "tilewave/codelet.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets {

/// Consecutive eigenvalues of normalized tridiagonal matrices, ascending. The matrices follow each other, and each
/// has a column of `values`.
struct Bisect {
  static constexpr std::string_view name = "bisection";
  Index first;  ///< The position in the spectrum of the first one.
  int digits;   ///< Significant bits of each one.

  void cpu(In<double> tridiagonal, Out<double> values) const;
  void cuda(Stream& stream, In<double> tridiagonal, Out<double> values) const;
  [[nodiscard]] Work work(Shape tridiagonal, Shape values) const {
    return {4.0 * (ordinal_bits - unsettled_bits()) * static_cast<double>(tridiagonal.rows * values.rows)};
  }

  static constexpr int spare_digits = 3;  ///< The search rounds up, and a result is then rounded to nearest.
  static constexpr int ordinal_bits = 64;
  [[nodiscard]] constexpr int unsettled_bits() const { return std::max(53 - digits, 0); }

  /// The double with this number. Those of infinities and NaNs give a bound on every spectrum.
  TILEWAVE_HOST_DEVICE static double shift_at(std::uint64_t ordinal) {
    constexpr std::uint64_t zero = std::uint64_t{1} << 63;
    constexpr std::uint64_t bound = std::uint64_t{2000} << 52;
    const std::uint64_t distance = ordinal < zero ? zero - ordinal : ordinal - zero;
    const std::uint64_t bits = (distance < bound ? distance : bound) | (ordinal < zero ? zero : 0);
    double shift = 0;
    std::memcpy(&shift, &bits, sizeof shift);
    return shift;
  }

  /// The eigenvalue, given the last number that was found to lie below it.
  [[nodiscard]] TILEWAVE_HOST_DEVICE double value_above(std::uint64_t ordinal) const {
    const double value = shift_at(ordinal + (std::uint64_t{1} << unsettled_bits()));
    return std::abs(value) <= SturmCount::smallest_pivot ? 0 : value;
  }
};

/// From the first to the last value that is not within a relative `tolerance` of the eigenvalue at its position.
Range unconfirmed_values(View<const double> tridiagonal, View<const double> values, double tolerance);

}  // namespace tilewave::codelets
