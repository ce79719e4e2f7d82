// Scaling by powers of two: a whole matrix before a reduction, or for a solve those rows and columns that lie at the
// ends of the exponent range. The tasks read the exponents when they run, so submission need not wait for them.
#pragma once

#include "algorithms/core/pieces.hpp"
#include "codelets/core/scaling.hpp"

namespace tilewave::algorithms {

using codelets::Lines;
using codelets::Scaling;

/// A column with an element for each line of a matrix, or one element for all of it.
using Scales = Tiles<codelets::LineScale>;

/// Fills `scales`, and scales A's lines by them.
template <Scalar T> void moderate(const Graph& graph, const Tiles<T>& a, Lines lines, const Scales& scales);
template <Scalar T> Scales moderate(const Graph& graph, const Tiles<T>& a, Lines lines);

template <Scalar T> void scale_lines(const Graph& graph, Scaling scaling, const Scales& scales, const Tiles<T>& a);

/// Scales A, or at least its lower triangle, by what scan_for_scale() has found.
template <Scalar T> void normalize(const Graph& graph, const Scales& scale, const Tiles<T>& a, bool lower_only) {
  for (const Range cols : a.tile_cols()) {
    scale_lines(graph, {Lines::all}, scale, a.block(between(lower_only ? cols.first : 0, a.rows()), cols));
  }
}

/// Calls `apply()`, which replaces each of B's lines by a linear function of it, while those are moderate.
template <Scalar T, class Apply>
void at_moderate_scale(const Graph& graph, const Tiles<T>& b, Lines lines, Apply apply) {
  const Scales scales = moderate(graph, b, lines);
  apply();
  scale_lines(graph, {.lines = lines, .undo = true}, scales, b);
}

/// Solves op(A) X = B, given a `solve()` that does so for A with its `columns` scaled. B is spoilt, and X may overlap
/// it. Returns what B's columns were scaled by.
template <Scalar T, class Solve>
Scales solve_scaled(const Graph& graph, const std::optional<Scales>& columns, Op op, const Tiles<T>& b,
                    const Tiles<T>& x, Solve solve) {
  if (columns && op != Op::none) scale_lines(graph, {Lines::rows}, *columns, b);
  Scales sides = moderate(graph, b, Lines::columns);
  solve();
  if (columns && op == Op::none) scale_lines(graph, {Lines::rows}, *columns, x);
  scale_lines(graph, {.lines = Lines::columns, .undo = true}, sides, x);
  return sides;
}

// The rest suspend submission, so that ordinary matrices get no further tasks.

std::vector<int> fetch_exponents(const Graph& graph, const Scales& scales);

/// Submits nothing if all exponents are 0.
template <Scalar T>
void scale_lines(const Graph& graph, Scaling scaling, const std::vector<int>& exponents, const Tiles<T>& a);

/// Turns the U or R of a matrix with scaled columns into that of the matrix itself.
template <Scalar T>
void restore_factor(const Graph& graph, const std::vector<int>& exponents, const Tiles<T>& factors) {
  scale_lines(graph, {Lines::columns, true, Triangle::upper}, exponents, factors);
}

/// What brings all equations of A X = B to one size. Empty unless LU's multipliers would otherwise underflow.
template <Scalar T> std::vector<int> equilibrating_exponents(const Graph& graph, const Tiles<T>& a, const Tiles<T>& b);

}  // namespace tilewave::algorithms
