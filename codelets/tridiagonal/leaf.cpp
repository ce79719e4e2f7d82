#include "codelets/tridiagonal/leaf.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "codelets/host/lapack.hpp"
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
  std::copy_n(&tridiagonal(0, 0), n, values.data);
  std::vector<double> couplings(&tridiagonal(0, 1), &tridiagonal(0, 1) + n);

  const Scratch<double> q(n, n);
  const Scratch<double> work(1 + 4 * n + n * n, 1);
  const Scratch<lapack_int> integers(3 + 5 * n, 1);
  if (LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', n, values.data, couplings.data(), q.data, q.ld, work.data, work.rows,
                          integers.data, integers.rows) != 0) {
    find_eigenpairs<double>(tridiagonal, values, q);
  }
  for (Index j = 0; j < n; ++j) std::copy_n(&q(0, j), n, &vectors(0, j));
}

TILEWAVE_INSTANTIATE_REAL(SolveLeaf);

}  // namespace tilewave::codelets
