// A level of Cuppen's divide and conquer: each merge is a rank-one change of its halves' eigenvalues.
#pragma once

#include "codelets/tridiagonal/level.hpp"

namespace tilewave::codelets {

template <class R> struct TridiagonalLevel : Level<R, false> {
  using Level<R, false>::arrays, Level<R, false>::matrix;
  static constexpr bool has_two_sides = false;

  /// A row on its own, less what the merges will add.
  TILEWAVE_HOST_DEVICE void solve_single(Index i, bool starts_matrix, R& /*vector*/) const {
    arrays.values[i] = matrix(i, 0) - std::abs(matrix(i, 1)) - (starts_matrix ? 0 : std::abs(matrix(i - 1, 1)));
  }

  template <class Team> TILEWAVE_HOST_DEVICE void sort(Index row) const {
    const auto at = this->place_of(row);
    if (at.index >= at.size) return;
    const double coupling = this->coupling(at, 1);
    const double largest = std::fmax(this->template largest_value<Team>(at), 2 * std::abs(coupling));
    const int exponent = largest > 0 ? std::ilogb(largest) : 0;
    const int position = this->template position_of<Team>(at);
    if (Team::member() > 0) return;
    const double border = (at.index >= this->half && coupling < 0 ? -1 : 1) * this->border(at, at.index);
    const double root_of_coupling = std::sqrt(std::ldexp(std::abs(coupling), -exponent));
    // The vectors' borders have a squared length of 2 together.
    const bool negligible = std::sqrt(2.0) * root_of_coupling * root_of_coupling * std::abs(border) <= this->tolerance;
    arrays.sorted[at.first + position] = {std::ldexp(arrays.values[row], -exponent), root_of_coupling * border, 0,
                                          at.index, negligible ? -1 : 0};
    if (at.index == 0) arrays.summaries[row].exponent = exponent;
  }

  template <class Team> TILEWAVE_HOST_DEVICE void mix(Index row) const { this->template write_eigenvector<Team>(row); }
};

}  // namespace tilewave::codelets
