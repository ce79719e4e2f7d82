// Householder reflectors as LAPACK makes and applies them, one at a time: the references for the codelets.
#pragma once

#include "codelets/eigen/chase.hpp"
#include "tests/codelets/expectations.hpp"

namespace tilewave::test {

/// A panel whose reflectors rounding cannot change by much, with diagonal entries of either sign.
template <Scalar T> Dense<T> panel_for_qr(Shape shape) {
  Dense<T> panel = rounded<T>(near_identity<T>(shape.rows, shape.cols, 1));
  for (Index k = 0; k < std::min(shape.rows, shape.cols); ++k) panel(k, k) *= scalar<T>(k % 3 == 1 ? -1 : 1, 0.25);
  return panel;
}

/// The factored panel, tau, V and U, where Q = I - U Vᴴ.
std::vector<Numbers> householder_qr(Numbers panel);

/// V, written out, and the T of I - V T Vᴴ.
std::vector<Numbers> compact_wy(const Numbers& stored, const Numbers& tau);

/// The band and the reflectors after the sweeps below `sweeps`, from a dense copy of the matrix.
std::vector<Numbers> chased(const Numbers& band, codelets::ChaseGeometry geometry, Index sweeps);

/// The same for a lower band that becomes bidiagonal, with the reflectors from the left and from the right.
std::vector<Numbers> chased_on_both_sides(const Numbers& band, codelets::ChaseGeometry geometry, Index sweeps);

/// op(Q) Z for the reflectors that a chase stored.
Numbers reflected(const Numbers& stored, codelets::ChaseGeometry geometry, Op op, Numbers z);

/// For FactorPanel and FactorQrPanel. An entry sums over a column, and then over the reflectors.
template <Scalar T, class Codelet> void check_qr_panel(Testbed& bed, const Codelet& codelet, const Dense<T>& panel) {
  const Shape shape{panel.rows, panel.cols};
  INFO(shape.rows, " x ", shape.cols);
  const Dense<T> v = unset<T>(shape.rows, std::min(shape.rows, shape.cols));
  check_body(bed, codelet, sum_rounding<T>(shape.rows + v.cols), householder_qr(numbers(panel)), panel,
             unset<T>(v.cols, 1), v, v);
}

}  // namespace tilewave::test
