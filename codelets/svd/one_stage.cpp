#include "codelets/svd/one_stage.hpp"

#include "codelets/blas/copy.hpp"
#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"

namespace tilewave::codelets {

template <Scalar T> void Bidiagonalize<T>::cpu(InOut<T> matrices, Out<T> tau, Out<double> bidiagonal) const {
  const Index n = cols;
  const Scratch<Real<T>> form(n, 2);
  const Scratch<T> own(matrices.rows, n);  // OpenBLAS may read past it.
  const Scratch<T> work(matrices.rows + n, 32);
  for (Index first = 0; first < matrices.cols; first += n) {
    const View<T> given = matrices.block(0, first, own.rows, n);
    Copy<T>{}.cpu({given}, {own});
    form(n - 1, 1) = 0;
    TILEWAVE_LAPACK(T, gebrd)
    (LAPACK_COL_MAJOR, matrices.rows, n, own.data, own.ld, &form(0, 0), &form(0, 1), &tau(first, 0), &tau(first, 1),
     work.data, work.rows * work.cols);
    Copy<T>{}.cpu({own}, {given});
    for (Index col = 0; col < form.cols; ++col) std::copy_n(&form(0, col), n, &bidiagonal(first, col));
  }
}

TILEWAVE_INSTANTIATE(Bidiagonalize);

}  // namespace tilewave::codelets
