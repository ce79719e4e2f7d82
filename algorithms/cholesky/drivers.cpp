#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/core/blas.hpp"
#include "algorithms/core/calls.hpp"
#include "algorithms/core/scaling.hpp"
#include "tilewave/cholesky.hpp"
#include "tilewave/worker.hpp"

namespace tilewave {

using algorithms::as_lower;
using algorithms::DriverCall;
using algorithms::require_system;
using algorithms::shape_of;

namespace {

template <Scalar T> void solve_at_any_scale(const Graph& graph, const algorithms::Oriented<T>& l, const Tiles<T>& b) {
  algorithms::at_moderate_scale(graph, b, algorithms::Lines::columns,
                                [&] { algorithms::solve_with_cholesky(graph, l, b); });
}

}  // namespace

template <Scalar T> Future<void> cholesky(const Matrix<T>& a, CholeskyOptions options) {
  const DriverCall call("cholesky", a, options);
  algorithms::require_square("cholesky", "A", shape_of(a));
  const auto build = [options](const Graph& graph, const Tiles<T>& matrix) {
    algorithms::factor_cholesky(graph, as_lower(matrix, options.triangle));
  };
  const detail::OneChainScope one_task(algorithms::gpu_block_sizes.largest_whole_cholesky);
  return call.queue(build);
}

template <Scalar T> Future<void> cholesky_solve(const Matrix<T>& factor, const Matrix<T>& b, CholeskyOptions options) {
  const DriverCall call("cholesky solve", factor, b, options);
  require_system("cholesky_solve", factor, b);
  const auto build = [options](const Graph& graph, const Tiles<T>& l, const Tiles<T>& sides) {
    algorithms::require_nonsingular(graph, l, sides);
    solve_at_any_scale(graph, as_lower(l, options.triangle), sides);
  };
  return call.queue(build);
}

template <Scalar T> Future<void> solve_positive_definite(const Matrix<T>& a, const Matrix<T>& b, SolveOptions options) {
  const DriverCall call("positive definite solve", a, b, options);
  require_system("solve_positive_definite", a, b);
  const auto build = [options](const Graph& graph, const Tiles<T>& matrix, const Tiles<T>& sides) {
    const Graph factoring = graph.stage("cholesky");
    algorithms::Oriented<T> l = as_lower(matrix, options.triangle);
    if (options.keep_input) {
      const Tiles<T> spare = graph.workspace_like<T>(shape_of(matrix), matrix.region());
      algorithms::copy_lower(factoring, l, spare);
      l = spare;
    }
    algorithms::factor_cholesky_at_any_scale(factoring, l);
    const Graph solving = graph.stage("solve");
    algorithms::hold_until(solving, algorithms::last_pivot(l), sides);
    solve_at_any_scale(solving, l, sides);
  };
  return call.queue(build);
}

#define INSTANTIATE(T)                                                                       \
  template Future<void> cholesky(const Matrix<T>&, CholeskyOptions);                         \
  template Future<void> cholesky_solve(const Matrix<T>&, const Matrix<T>&, CholeskyOptions); \
  template Future<void> solve_positive_definite(const Matrix<T>&, const Matrix<T>&, SolveOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
