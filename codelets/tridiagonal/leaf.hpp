#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Parts the leaves from each other by rank-one changes, which the merges undo.
struct TearLeaves {
  static constexpr std::string_view name = "tear";
  Index order;  ///< Of all but the last.

  void cpu(In<double> tridiagonal, Out<double> torn) const;
};

/// A leaf's eigenpairs.
template <class R> struct SolveLeaf {
  static constexpr std::string_view name = "leaf";

  void cpu(In<double> tridiagonal, Out<double> values, Out<R> vectors) const;
  [[nodiscard]] Work work(Shape /*tridiagonal*/, Shape /*values*/, Shape vectors) const {
    return {multiply_adds<R>(vectors.rows, vectors.rows, vectors.rows)};
  }
};

}  // namespace tilewave::codelets
