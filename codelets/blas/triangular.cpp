#include "codelets/blas/triangular.hpp"

#include "codelets/blas/solve_by_halves.hpp"
#include "codelets/host/blas.hpp"

namespace tilewave::codelets {

template <Scalar T> void Trsm<T>::cpu(In<T> a, InOut<T> b) const {
  solve_by_halves<T>(form, alpha, a, b, 64, blas::trsm<T>, blas::gemm<T>);
}

template <Scalar T> void Trmm<T>::cpu(In<T> a, InOut<T> b) const {
  blas::trmm(form.side, form.triangle, form.op, form.diagonal, 1, a, b);
}

TILEWAVE_INSTANTIATE(Trsm);
TILEWAVE_INSTANTIATE(Trmm);

}  // namespace tilewave::codelets
