#include "codelets/tridiagonal/serial.hpp"

#include <cmath>
#include <limits>

#include "codelets/host/lapack.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/bisection.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::codelets {

void find_spectrum(View<const double> tridiagonal, View<double> values) {
  using Limits = std::numeric_limits<double>;
  const Index n = values.rows;
  const Scratch<double> couplings(n, 1);
  double largest = 0;
  for (Index i = 0; i < n; ++i) {
    values[i] = tridiagonal(i, 0);
    couplings[i] = tridiagonal(i, 1);
    largest = std::max({largest, std::abs(values[i]), std::abs(couplings[i])});
  }
  const bool converged = LAPACKE_dsterf_work(n, values.data, couplings.data) == 0;
  const double tolerance = 8 * static_cast<double>(n) * Limits::epsilon() * largest;
  if (converged && is_spectrum(tridiagonal, values, tolerance)) return;
  Bisect{0, Limits::digits + Bisect::spare_digits}.cpu({tridiagonal}, {values});
}

template <Scalar T> void find_eigenpairs(View<const double> tridiagonal, View<double> values, View<T> vectors) {
  const Shape needed = DivideAndConquer<T>::room_for(values.rows, {values.rows, 1});
  const Scratch<Real<T>> room(needed.rows, needed.cols);
  DivideAndConquer<T>{}.cpu({tridiagonal}, {room}, {values}, {vectors});
}

#define INSTANTIATE(T) template void find_eigenpairs(View<const double>, View<double>, View<T>);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
