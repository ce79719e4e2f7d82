#include "codelets/blas/update_hermitian.hpp"

#include "codelets/blas/copy.hpp"
#include "codelets/host/blas.hpp"

namespace tilewave::codelets {

template <Scalar T> void UpdateHermitian<T>::cpu(In<T> a, In<T> b, InOut<T> c) const {
  blas::gemm(Op::none, Op::adjoint, -1, a, b, 1, c);
  Mirror<T>{}.cpu(c);
}

template struct UpdateHermitian<double>;
template struct UpdateHermitian<std::complex<double>>;

}  // namespace tilewave::codelets
