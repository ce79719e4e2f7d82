#include "codelets/tridiagonal/leaf.hpp"

#include <cmath>
#include <utility>

#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/serial.hpp"

namespace tilewave::codelets {

void TearLeaves::cpu(In<double> tridiagonal, Out<double> torn) const {
  for (const Index col : {0, 1}) std::copy_n(&tridiagonal(0, col), torn.rows, &torn(0, col));
  for (Index first = order; first < torn.rows; first += order) {
    const double coupling = std::abs(std::exchange(torn(first - 1, 1), 0));
    torn(first - 1, 0) -= coupling;
    torn(first, 0) -= coupling;
  }
}

template <class R> void SolveLeaf<R>::cpu(In<double> tridiagonal, Out<double> values, Out<R> vectors) const {
  const Index n = values.rows;
  const Scratch<double> q(n, n);  // With float vectors, the values too would have only a float's digits.
  find_eigenpairs<double>(tridiagonal, values, q);
  for (Index j = 0; j < n; ++j) std::copy_n(&q(0, j), n, &vectors(0, j));
}

TILEWAVE_INSTANTIATE_REAL(SolveLeaf);

}  // namespace tilewave::codelets
