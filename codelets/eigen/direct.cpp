#include "codelets/eigen/direct.hpp"

#include "codelets/blas/copy.hpp"
#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/serial.hpp"

namespace tilewave::codelets {

template <Scalar T> void DirectEigensolve<T>::cpu(InOut<T> a, Out<Real<T>> values) const {
  if (a.empty()) return;
  constexpr Index lapack_block = 64;
  const Index n = a.rows;
  const Scratch<Real<T>> entries(n, 2);
  const Scratch<T> tau(n, 1);
  const Scratch<T> work(n * (n > lapack_block / 2 ? lapack_block : 1), 1);
  entries(n - 1, 1) = 0;
  for_precision<T>(LAPACKE_ssytrd_work, LAPACKE_dsytrd_work, LAPACKE_chetrd_work, LAPACKE_zhetrd_work)(
      LAPACK_COL_MAJOR, 'L', n, a.data, a.ld, &entries(0, 0), &entries(0, 1), tau.data, work.data, work.rows);
  const Scratch<double> tridiagonal(n, 2);
  const Scratch<double> spectrum(n, 1);
  std::copy_n(entries.data, 2 * n, tridiagonal.data);
  if (with_vectors) {
    const Scratch<T> z(n, n);
    find_eigenpairs<T>(tridiagonal, spectrum, z);
    for_precision<T>(LAPACKE_sormtr_work, LAPACKE_dormtr_work, LAPACKE_cunmtr_work, LAPACKE_zunmtr_work)(
        LAPACK_COL_MAJOR, 'L', 'L', 'N', n, n, a.data, a.ld, tau.data, z.data, z.ld, work.data, work.rows);
    Copy<T>{}.cpu({z}, {a});
  } else {
    find_spectrum<Real<T>>(tridiagonal, spectrum);
  }
  for (Index i = 0; i < n; ++i) values[i] = static_cast<Real<T>>(spectrum[i]);
}

TILEWAVE_INSTANTIATE(DirectEigensolve);

}  // namespace tilewave::codelets
