#include "codelets/blas/triangular.hpp"

#include "codelets/blas/forward_form.hpp"
#include "codelets/blas/solve_by_halves.hpp"
#include "codelets/host/blas.hpp"

namespace tilewave::codelets {
namespace {

template <Scalar T> bool needs_division(const ForwardForm<T>& forward) {
  for (int k = 0; k < forward.order; ++k) {
    if (forward.needs_division(k)) return true;
  }
  return false;
}

template <Scalar T> void solve_leaf(TriangularForm form, T alpha, View<const T> a, View<T> b) {
  if (b.empty()) return;
  const ForwardForm<T> forward(form, a, b);
  if (!needs_division(forward)) return blas::trsm<T>(form.side, form.triangle, form.op, form.diagonal, alpha, a, b);
  for (Index vector = 0; vector < forward.count; ++vector) forward.solve_by_division(alpha, vector);
}

}  // namespace

template <Scalar T> void Trsm<T>::cpu(In<T> a, InOut<T> b) const {
  // For a vector or two, trsm spends longer on packing the matrix than on solving.
  const bool is_thin = form.side == Side::left && b.cols <= 2 && !b.empty() && alpha == T(1);
  if (!is_thin || needs_division(ForwardForm<T>(form, a, b)))
    return solve_by_halves<T>(form, alpha, a, b, 64, solve_leaf<T>, blas::gemm<T>);
  for (Index j = 0; j < b.cols; ++j) {
    for_precision<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv)(
        CblasColMajor, blas::native(form.triangle), blas::native(form.op), blas::native(form.diagonal), b.rows, a.data,
        a.ld, &b(0, j), 1);
  }
}

template <Scalar T> void Trmm<T>::cpu(In<T> a, InOut<T> b) const {
  blas::trmm(form.side, form.triangle, form.op, form.diagonal, 1, a, b);
}

TILEWAVE_INSTANTIATE(Trsm);
TILEWAVE_INSTANTIATE(Trmm);

}  // namespace tilewave::codelets
