// A level of Gu and Eisenstat's divide and conquer for an upper bidiagonal matrix. Side 0 is the right one.
//
// A block that does not end the matrix is taken without its last row, so it has a null vector, which is its last. A
// merge puts the top half's row back. In the halves' vectors it is then diag(values), with weights in the row of the
// top half's null vector, whose pole is 0.
#pragma once

#include "codelets/tridiagonal/level.hpp"

namespace tilewave::codelets {

template <class R> struct BidiagonalLevel : Level<R, true> {
  using Base = Level<R, true>;
  using Base::arrays, Base::half;
  using typename Base::Place;
  static constexpr bool has_two_sides = true;

  TILEWAVE_HOST_DEVICE void solve_single(Index i, bool /*starts_matrix*/, R& right_vector) const {
    const double entry = this->ends_matrix && i + 1 == this->order ? this->matrix(i, 0) : 0;
    arrays.values[i] = std::abs(entry);
    if (entry < 0) right_vector = -1;
  }

  template <class Team> TILEWAVE_HOST_DEVICE void sort(Index row) const {
    const Place at = this->place_of(row);
    if (at.index >= at.size) return;
    const double largest = std::fmax(this->template largest_value<Team>(at),
                                     std::fmax(std::abs(this->coupling(at, 0)), std::abs(this->coupling(at, 1))));
    const int exponent = largest > 0 ? std::ilogb(largest) : 0;
    const int first = at.size > half ? half - 1 : -1;
    const int null = keeps_null_vector(at) ? at.size - 1 : -1;
    const int position = Base::template position_by<Team>(at, [&](int i) {
      return i == first ? -1 : i == null ? std::numeric_limits<double>::infinity() : arrays.values[at.first + i];
    });
    if (Team::member() > 0) return;
    if (at.index == 0) arrays.summaries[row].exponent = exponent;
    const double tolerance = Base::tolerance;
    SortedPair pair{std::ldexp(arrays.values[row], -exponent), weight(at, at.index, exponent), 0, at.index, -1};
    if (at.index == first && largest > 0) {
      // No rotation can take this row's weights, so the pole at 0 is kept apart from its root and from all groups.
      const double joined = null < 0 ? pair.weight : std::hypot(pair.weight, weight(at, null, exponent));
      pair = {-0x1p200, std::copysign(std::fmax(std::abs(joined), tolerance), joined), 0, at.index, 0};
    } else if (at.index != null && std::abs(pair.weight) > tolerance) {
      pair.value = std::fmax(pair.value, tolerance / 2);
      pair.pole = 0;
    }
    arrays.sorted[at.first + position] = pair;
  }

  template <class Team> TILEWAVE_HOST_DEVICE void mix(Index row) const {
    if (this->side > 0) return mix_left<Team>(row);
    R* const entries = this->template write_eigenvector<Team>(row);
    const Place at = this->place_of(row);
    if (entries == nullptr || at.size <= half || !keeps_null_vector(at)) return;
    Team::synchronize();
    if (Team::member() == 0) part_null_vectors(at, entries);
  }

 private:
  [[nodiscard]] TILEWAVE_HOST_DEVICE bool keeps_null_vector(const Place& at) const {
    return !this->ends_matrix || at.start + at.size < this->order;
  }

  [[nodiscard]] TILEWAVE_HOST_DEVICE double weight(const Place& at, int index, int exponent) const {
    return std::ldexp(this->coupling(at, index < half ? 0 : 1), -exponent) * this->border(at, index);
  }

  /// Undoes the rotation that gave the top half's null vector the weight of both.
  TILEWAVE_HOST_DEVICE void part_null_vectors(const Place& at, R* entries) const {
    const int exponent = arrays.summaries[at.first].exponent;
    const double top = weight(at, half - 1, exponent);
    const double bottom = weight(at, at.size - 1, exponent);
    // Subnormal weights would give a rotation with few digits.
    const double larger = std::fmax(std::abs(top), std::abs(bottom));
    if (larger == 0) return;
    const double length = std::hypot(top / larger, bottom / larger);
    const double cosine = top / larger / length;
    const double sine = bottom / larger / length;
    const double with_weight = entries[half - 1];
    const double without = entries[at.size - 1];
    entries[half - 1] = static_cast<R>(cosine * with_weight - sine * without);
    entries[at.size - 1] = static_cast<R>(sine * with_weight + cosine * without);
  }

  /// A left vector is the merged matrix times the right one. The weights' row gives -1 for every root.
  template <class Team> TILEWAVE_HOST_DEVICE void mix_left(Index row) const {
    this->template write_column<Team>(row, [](View<const double> equation, View<const double> weights, Root root) {
      double square = 0;
      for (Index i = Team::member(); i < weights.rows; i += Team::size) {
        const double entry = weights[i] / root.distance_to(equation(i, 0));
        square += equation(i, 0) * entry * entry;
      }
      return [=, scale = 1 / std::sqrt(1 + Team::sum(square))](const SortedPair& pair) {
        const double pole = equation(pair.pole, 0);
        if (pair.pole == 0) return -scale;
        return scale * std::sqrt(pole) * pair.weight * weights[pair.pole] /
               (equation(pair.pole, 1) * root.distance_to(pole));
      };
    });
  }
};

}  // namespace tilewave::codelets
