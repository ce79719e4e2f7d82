#pragma once

#include <algorithm>

#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::codelets::lapack {

/// LAPACK's eigensolver on A's lower triangle. The vectors replace A.
template <Scalar T> void heevd(View<T> a, View<Real<T>> values) {
  const Scratch<T> spare(a.rows, a.cols);
  const auto copy = [&](View<T> from, View<T> to) {
    for (Index j = 0; j < a.cols; ++j) std::copy_n(&from(j, j), a.rows - j, &to(j, j));
  };
  const auto run = [&](auto driver) { return driver(LAPACK_COL_MAJOR, 'V', 'L', a.rows, a.data, a.ld, values.data); };
  copy(a, spare);
  int info = run(for_precision<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd));
  if (info > 0) {  // MKL's divide and conquer fails on some matrices of low rank.
    copy(spare, a);
    info = run(for_precision<T>(LAPACKE_ssyev, LAPACKE_dsyev, LAPACKE_cheev, LAPACKE_zheev));
  }
  if (info > 0) throw NumericalError("LAPACK's eigensolver did not converge");
  if (info < 0) throw Error("LAPACK's eigensolver found no room for its workspace");
}

}  // namespace tilewave::codelets::lapack
