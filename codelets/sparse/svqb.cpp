#include "codelets/sparse/svqb.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "codelets/host/heevd.hpp"
#include "codelets/host/scratch.hpp"

namespace tilewave::codelets {

template <Scalar T> void Svqb<T>::cpu(InOut<T> gram, Out<GramSpectrum> spectrum) const {
  using R = Real<T>;
  const Index m = gram.rows;
  const Scratch<R> scales(m, 1);
  const Scratch<R> values(m, 1);
  for (Index i = 0; i < m; ++i)
    scales[i] = 1 / std::sqrt(std::max(real_part(gram(i, i)), std::numeric_limits<R>::min()));
  for (Index j = 0; j < m; ++j) {
    for (Index i = 0; i < m; ++i) gram(i, j) = gram(i, j) * scales[i] * scales[j];
  }
  lapack::heevd<T>(gram, values);
  const R floor = values[m - 1] * std::numeric_limits<R>::epsilon();
  for (Index j = 0; j < m; ++j) {
    for (Index i = 0; i < m; ++i) gram(i, j) *= scales[i] / std::sqrt(std::max(values[j], floor));
  }
  Index nullity = 0;
  while (nullity < m && values[nullity] <= 30 * floor) ++nullity;
  spectrum[0] = {values[m - 1] / std::max(values[0], floor), nullity};
}

TILEWAVE_INSTANTIATE(Svqb);

}  // namespace tilewave::codelets
