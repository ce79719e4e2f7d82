#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/core/condition.hpp"
#include "algorithms/core/factorization_calls.hpp"
#include "algorithms/core/out_of_core.hpp"

namespace tilewave {

using namespace algorithms;

template <Scalar T> Future<Cholesky<T>> factor_cholesky(const Matrix<T>& a, SolveOptions options) {
  const DriverCall call("cholesky", a, options);
  require_square("factor_cholesky", "A", shape_of(a));
  const auto build = [options](const Graph& graph, const std::shared_ptr<Cholesky<T>>& result, const Tiles<T>& input,
                               const Tiles<T>& factor) {
    result->triangle = options.keep_input ? Triangle::lower : options.triangle;
    const Graph preparing = ahead_of_slabs(graph, factor);
    if (options.keep_input) {
      algorithms::fill(preparing, factor, 0);
      copy_lower(preparing, as_lower(input, options.triangle), factor);
    }
    const NormScan<T> scan(preparing, factor, result->triangle);
    scan.add_all(preparing, factor);
    scan.add_mirror_image(preparing, factor);
    scan.deliver_norm(preparing, make_gate(graph), [result](double norm) { result->norm = norm; });
    factor_cholesky_at_any_scale(graph, as_lower(factor, result->triangle));
  };
  return submit_factorization(call, a, &Cholesky<T>::factor, options.keep_input, build);
}

template <Scalar T> Future<void> Cholesky<T>::solve(const Matrix<T>& b) const {
  return cholesky_solve(factor, b, {triangle});
}

template <Scalar T> Future<void> Cholesky<T>::invert(const Matrix<T>& inverse) const {
  const DriverCall call("inverse", factor, triangle, inverse);
  return submit_inverse(
      call, factor, inverse, [stored = triangle](const Graph& graph, const Tiles<T>& l, const Tiles<T>& b) {
        require_nonsingular(graph, l, b);
        set_identity(graph, b);
        // The inverse's lower right corners are the inverses of what the factor's own corners make.
        for (const Range cols : b.tile_cols()) {
          const Range corner = between(cols.first, b.rows());
          solve_with_cholesky(graph, as_lower(l.block(corner, corner), stored), b.block(corner, cols));
        }
        mirror_lower(graph, b);
      });
}

template <Scalar T> Future<LogDeterminant<T>> Cholesky<T>::log_determinant() const {
  const DriverCall call("log-determinant", factor);
  return submit_determinant(call, factor, T(1), 2);
}

template <Scalar T> Future<double> Cholesky<T>::reciprocal_condition() const {
  const DriverCall call("condition", factor, triangle);
  require_square("reciprocal_condition", "A", shape_of(factor));
  require_norm(norm);
  const auto build = [stored = triangle, norm = norm](const Graph& graph, const std::shared_ptr<double>& result,
                                                      const Tiles<T>& l) {
    *result = estimate_reciprocal_condition<T>(graph, l, norm, [&](const Graph& probing, Op /*op*/, const Tiles<T>& x) {
      solve_with_cholesky(probing, as_lower(l, stored), x);
    });
  };
  return call.template queue_for<double>(build);
}

#define INSTANTIATE(T)         \
  template struct Cholesky<T>; \
  template Future<Cholesky<T>> factor_cholesky(const Matrix<T>&, SolveOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
