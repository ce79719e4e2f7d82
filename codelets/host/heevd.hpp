#pragma once

#include <algorithm>

#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::codelets::lapack {

/// LAPACK's eigensolver on A's lower triangle, which the vectors replace. If it does not converge, the result is false
/// and the triangle as it was.
template <Scalar T> [[nodiscard]] bool heevd(View<T> a, View<Real<T>> values) {
  const Scratch<T> spare(a.rows, a.cols);
  const auto copy = [&](View<T> from, View<T> to) {
    for (Index j = 0; j < a.cols; ++j) std::copy_n(&from(j, j), a.rows - j, &to(j, j));
  };
  const auto converges = [&](auto driver) {
    const int info = driver(LAPACK_COL_MAJOR, 'V', 'L', a.rows, a.data, a.ld, values.data);
    if (info < 0) throw Error("the direct eigensolver found no room for its workspace; the two-stage one needs less");
    if (info > 0) copy(spare, a);
    return info == 0;
  };
  copy(a, spare);
  // MKL's divide and conquer fails on some matrices of low rank.
  return converges(for_precision<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd)) ||
         converges(for_precision<T>(LAPACKE_ssyev, LAPACKE_dsyev, LAPACKE_cheev, LAPACKE_zheev));
}

}  // namespace tilewave::codelets::lapack
