#include "codelets/blas/solve_by_halves.hpp"
#include "codelets/blas/substitution.cuh"

namespace tilewave::codelets {

template <Scalar T> void Trsm<T>::cuda(Stream& stream, In<T> a, InOut<T> b) const {
  const auto multiply = [&](auto... arguments) { gpu::gemm<T>(stream, arguments...); };
  if constexpr (!is_complex<T>) {
    if (substitution::is_compiled_for_this_gpu()) {
      const auto solve = [&](Side, Triangle, Op, Diagonal, auto... rest) {
        substitution::solve(stream, form, rest...);
      };
      return solve_by_halves<T>(form, alpha, a, b, substitution::largest_order, solve, multiply);
    }
  }
  solve_by_halves<T>(
      form, alpha, a, b, 256, [&](auto... arguments) { gpu::trsm<T>(stream, arguments...); }, multiply);
}

template <Scalar T> void Trmm<T>::cuda(Stream& stream, In<T> a, InOut<T> b) const {
  gpu::trmm(stream, form.side, form.triangle, form.op, form.diagonal, 1, a, b);
}

TILEWAVE_INSTANTIATE(Trsm);
TILEWAVE_INSTANTIATE(Trmm);

}  // namespace tilewave::codelets
