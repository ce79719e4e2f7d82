#include "codelets/blas/solve_by_halves.hpp"
#include "codelets/blas/substitution.cuh"
#include "codelets/blas/substitution_relay.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

constexpr int cublas_leaf = 256;

/// Solves by division if the diagonal needs that, which only the device knows. `rest` gets the triangle that is still
/// to be solved with: then the identity, and otherwise A's.
template <class T>
__global__ __launch_bounds__(cublas_leaf) void divide_if_needed(ForwardForm<T> problem, Triangle triangle,
                                                                View<const T> a, View<T> rest) {
  const Index row = threadIdx.x;
  const Index col = blockIdx.x;
  const bool divides = __syncthreads_or(problem.needs_division(threadIdx.x));
  if (row < a.rows && col < a.cols) {
    const bool is_kept = !divides && (triangle == Triangle::lower ? row >= col : row <= col);
    rest(row, col) = is_kept ? a(row, col) : T(row == col ? 1 : 0);
  }
  if (divides && global_thread() < problem.count) problem.solve_by_division(T(1), global_thread());
}

/// `spare` is for a stored diagonal, and at least as large as A.
template <Scalar T>
void solve_with_cublas(Stream& stream, View<T> spare, TriangularForm form, T alpha, View<const T> a, View<T> b) {
  if (b.empty()) return;
  if (form.diagonal == Diagonal::stored) {
    const View<T> rest = spare.block(0, 0, a.rows, a.cols);
    const ForwardForm<OnDevice<T>> problem(form, on_device(a), on_device(b));
    const Index blocks = std::max(a.cols, ceil_div(problem.count, cublas_leaf));
    divide_if_needed<OnDevice<T>>
        <<<blocks, cublas_leaf, 0, cuda_stream(stream)>>>(problem, form.triangle, on_device(a), on_device(rest));
    a = rest;
  }
  trsm<T>(stream, form.side, form.triangle, form.op, form.diagonal, alpha, a, b);
}

}  // namespace

template <Scalar T> void Trsm<T>::cuda(Stream& stream, In<T> a, InOut<T> b) const {
  if (b.empty()) return;
  if (const ForwardForm<OnDevice<T>> problem(form, on_device(a), on_device(b));
      problem.count <= few_vectors && a.rows > 0)
    return substitution_relay::solve(stream, problem, on_device(alpha));
  const auto multiply = [&](auto... arguments) { gpu::gemm<T>(stream, arguments...); };
  if constexpr (is_complex<T>) {
    const Index order = std::min<Index>(a.rows, cublas_leaf);
    const View<T> spare = form.diagonal == Diagonal::stored ? scratch<T>(stream, order, order) : View<T>{};
    const auto solve = [&](auto... arguments) { solve_with_cublas<T>(stream, spare, arguments...); };
    solve_by_halves<T>(form, alpha, a, b, cublas_leaf, solve, multiply);
  } else {
    const auto solve = [&](auto... arguments) { substitution::solve(stream, arguments...); };
    solve_by_halves<T>(form, alpha, a, b, substitution::largest_order, solve, multiply);
  }
}

template <Scalar T> void Trmm<T>::cuda(Stream& stream, In<T> a, InOut<T> b) const {
  gpu::trmm(stream, form.side, form.triangle, form.op, form.diagonal, 1, a, b);
}

TILEWAVE_INSTANTIATE(Trsm);
TILEWAVE_INSTANTIATE(Trmm);

}  // namespace tilewave::codelets
