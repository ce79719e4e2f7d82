// Householder reflectors H = I - tau v vᴴ, where v starts with 1.
#pragma once

#include <cmath>
#include <limits>

#include "codelets/from_parts.hpp"

namespace tilewave::codelets {

/// Hᴴ x = beta e₁, and the rest of v is the rest of x times `scale`.
template <class T> struct Reflector {
  T tau;
  T scale;
  RealPart<T> beta;
};

/// In double precision, where no float's square underflows.
template <class T> TILEWAVE_HOST_DEVICE double wide_square(T x) {
  const double real = real_part(x);
  if constexpr (ComplexNumber<T>) return real * real + double{imaginary_part(x)} * double{imaginary_part(x)};
  return real * real;
}

/// For a normalized matrix. Computes in the precision of the sum, and what is too small for that counts as zero.
template <class T, class Sum> TILEWAVE_HOST_DEVICE Reflector<T> make_reflector(T head, Sum squared_tail) {
  using R = RealPart<T>;
  constexpr Sum smallest = std::numeric_limits<R>::min() / std::numeric_limits<R>::epsilon();
  constexpr Sum negligible = std::same_as<Sum, R> ? smallest : smallest * smallest;
  const Sum real = real_part(head);
  const Sum imaginary = imaginary_part(head);
  const Sum off_axis = squared_tail + imaginary * imaginary;
  if (off_axis < negligible) return {T(0), T(0), real_part(head)};
  const Sum beta = -std::copysign(std::sqrt(real * real + off_axis), real);
  const Sum gap = real - beta;
  const Sum to_tau = -1 / beta;
  const Sum to_scale = 1 / (gap * gap + imaginary * imaginary);
  return {from_parts<T>(gap * to_tau, imaginary * to_tau), from_parts<T>(gap * to_scale, -imaginary * to_scale),
          static_cast<R>(beta)};
}

}  // namespace tilewave::codelets
