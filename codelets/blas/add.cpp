#include "codelets/blas/add.hpp"

#include <algorithm>

namespace tilewave::codelets {

template <Scalar T> void Add<T>::cpu(In<T> term, InOut<T> sum) const {
  for (Index j = 0; j < sum.cols; ++j) {
    if (beta == T(0)) {
      std::copy_n(&term(0, j), sum.rows, &sum(0, j));
    } else {
      for (Index i = 0; i < sum.rows; ++i) sum(i, j) = term(i, j) + (beta == T(1) ? sum(i, j) : times(beta, sum(i, j)));
    }
  }
}

TILEWAVE_INSTANTIATE(Add);

}  // namespace tilewave::codelets
