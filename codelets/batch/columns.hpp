// What both bodies do to a column of a run, with a thread or a warp as their Team.
#pragma once

#include <cmath>
#include <limits>

#include "codelets/batch/faults.hpp"
#include "codelets/core/normalize.hpp"
#include "codelets/powers_of_two.hpp"
#include "codelets/teams.hpp"

namespace tilewave::codelets {

/// Hermitian matrices side by side, each given by a triangle.
template <class E> struct HermitianRun {
  View<const E> stored;
  Triangle triangle;

  [[nodiscard]] TILEWAVE_HOST_DEVICE E at(Index matrix, Index row, Index col) const {
    const Index first = matrix * stored.rows;
    if (row == col) return E(real_part(stored(row, first + col)));
    return (row > col) == (triangle == Triangle::lower) ? stored(row, first + col)
                                                        : conjugate(stored(col, first + row));
  }

  /// The largest part of an entry in the triangle's column. It is infinite, and a fault, if one is not finite.
  template <class Team> TILEWAVE_HOST_DEVICE double scan(Index matrix, Index col, Cause cause, Fault* fault) const {
    const bool lower = triangle == Triangle::lower;
    double largest = 0;
    for (Index row = (lower ? col : 0) + Team::member(); row < (lower ? stored.rows : col + 1); row += Team::size) {
      const E entry = at(matrix, row, col);
      if (!std::isfinite(real_part(entry)) || !std::isfinite(imaginary_part(entry))) {
        note_fault(fault, matrix, cause, col * stored.rows + row);
        largest = std::numeric_limits<double>::infinity();
        break;
      }
      if (larger_part(entry) > largest) largest = larger_part(entry);
    }
    return Team::largest(largest);
  }

  template <class Team> TILEWAVE_HOST_DEVICE void copy(Index matrix, Index col, View<E> to) const {
    for (Index row = Team::member(); row < to.rows; row += Team::size)
      to(row, matrix * to.rows + col) = at(matrix, row, col);
  }

  /// To the lower triangle, which may be the one that is read.
  template <class Team> TILEWAVE_HOST_DEVICE void normalize(Index matrix, Index col, double largest, View<E> to) const {
    const TwoFactors<RealPart<E>> factors(-excess_exponent(largest));
    for (Index row = col + Team::member(); row < to.rows; row += Team::size) {
      to(row, matrix * to.rows + col) =
          std::isfinite(largest) ? at(matrix, row, col) * factors.first * factors.second : E(0);
    }
  }

  /// What normalize() divides by.
  TILEWAVE_HOST_DEVICE static int excess_exponent(double largest) {
    return exponent_of(largest) - working_exponent<RealPart<E>>;
  }
};

template <class R> TILEWAVE_HOST_DEVICE R at_true_scale(double value, double largest, Index matrix, Fault* fault) {
  const auto result = static_cast<R>(std::ldexp(value, HermitianRun<R>::excess_exponent(largest)));
  if (!std::isfinite(result)) note_fault(fault, matrix, Cause::overflow);
  return result;
}

/// `refused` is potrf's info. Not every potrf stops at a pivot that is NaN or infinite.
template <class E> TILEWAVE_HOST_DEVICE void check_pivot(E pivot, Index matrix, Index i, int refused, Fault* fault) {
  if (i + 1 == refused || !std::isfinite(real_part(pivot))) note_fault(fault, matrix, Cause::b_not_definite, i);
}

}  // namespace tilewave::codelets
