#include "codelets/tridiagonal/serial.hpp"

#include <algorithm>
#include <limits>

#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/bisection.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::codelets {
namespace {

constexpr Index largest_for_qr = 16;

template <Scalar T> bool qr_converges(View<const double> tridiagonal, View<double> values, View<T> vectors) {
  const Index n = values.rows;
  const Scratch<double> room(n, n + 3);
  double* const couplings = &room(0, n);
  std::copy_n(&tridiagonal(0, 0), n, values.data);
  std::copy_n(&tridiagonal(0, 1), n, couplings);
  if (LAPACKE_dsteqr_work(LAPACK_COL_MAJOR, 'I', n, values.data, couplings, room.data, room.ld, &room(0, n + 1)) != 0)
    return false;
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) vectors(i, j) = static_cast<Real<T>>(room(i, j));
  }
  return true;
}

}  // namespace

template <class R> void find_spectrum(View<const double> tridiagonal, View<double> values) {
  using Limits = std::numeric_limits<R>;
  const Index n = values.rows;
  const Scratch<double> couplings(n, 1);
  std::copy_n(&tridiagonal(0, 0), n, values.data);
  std::copy_n(&tridiagonal(0, 1), n, couplings.data);
  const bool converged = LAPACKE_dsterf_work(n, values.data, couplings.data) == 0;
  const double tolerance = 8 * static_cast<double>(n) * Limits::epsilon();
  const Range redone = converged ? unconfirmed_values(tridiagonal, values, tolerance) : Range{0, n};
  if (redone.count == 0) return;
  Bisect{redone.first, Limits::digits + Bisect::spare_digits}.cpu({tridiagonal},
                                                                  {values.block(redone.first, 0, redone.count, 1)});
  std::sort(values.data, values.data + n);  // A cluster may have values of both kinds.
}

template <Scalar T> void find_eigenpairs(View<const double> tridiagonal, View<double> values, View<T> vectors) {
  if (values.rows <= largest_for_qr && qr_converges(tridiagonal, values, vectors)) return;
  const Shape needed = DivideAndConquer<T>::room_for(values.rows, {values.rows, 1});
  const Scratch<Real<T>> room(needed.rows, needed.cols);
  DivideAndConquer<T>{}.cpu({tridiagonal}, {room}, {values}, {vectors});
}

template void find_spectrum<float>(View<const double>, View<double>);
template void find_spectrum<double>(View<const double>, View<double>);
#define INSTANTIATE(T) template void find_eigenpairs(View<const double>, View<double>, View<T>);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
