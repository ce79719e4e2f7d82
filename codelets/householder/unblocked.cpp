#include "codelets/householder/unblocked.hpp"

#include "codelets/blas/copy.hpp"
#include "codelets/core/scaling.hpp"
#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"

namespace tilewave::codelets {

template <Scalar T> void FactorSmallQr<T>::cpu(InOut<T> a, Out<T> tau) const {
  const std::vector<LineScale> scales = moderate_panel<T>(a);
  const Scratch<T> work(a.cols, 1);
  TILEWAVE_LAPACK(T, geqr2)(LAPACK_COL_MAJOR, a.rows, a.cols, a.data, a.ld, tau.data, work.data);
  restore_panel<T>(scales, a);
}

template <Scalar T> void FormSmallQ<T>::cpu(In<T> reflectors, In<T> tau, Out<T> q) const {
  Copy<T>{}.cpu(reflectors, {q.block(0, 0, q.rows, reflectors.cols)});
  const Scratch<T> work(q.cols, 1);
  for_precision<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work, LAPACKE_zungqr_work)(
      LAPACK_COL_MAJOR, q.rows, q.cols, reflectors.cols, q.data, q.ld, tau.data, work.data, work.rows);
}

TILEWAVE_INSTANTIATE(FactorSmallQr);
TILEWAVE_INSTANTIATE(FormSmallQ);

}  // namespace tilewave::codelets
