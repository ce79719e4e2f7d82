#include "algorithms/core/factorization_calls.hpp"
#include "algorithms/lu/lu.hpp"
#include "tilewave/worker.hpp"

namespace tilewave {

using namespace algorithms;

namespace {

/// The caller may have filled them in.
template <Scalar T> const std::vector<int>& checked_pivots(const Lu<T>& lu) {
  require_count("pivots", lu.pivots.size(), shape_of(lu.factors));
  for (Index row = 1; row <= std::ssize(lu.pivots); ++row) {
    if (const int pivot = lu.pivots[row - 1]; pivot < row || pivot > lu.factors.rows()) {
      throw InvalidArgument(
          detail::text("pivot ", row, " is ", pivot, ", but must lie from ", row, " to ", lu.factors.rows()));
    }
  }
  return lu.pivots;
}

}  // namespace

template <Scalar T> Future<Lu<T>> factor_lu(const Matrix<T>& a, LuOptions options) {
  const DriverCall call("lu", a, options);
  const auto build = [options](const Graph& given, const std::shared_ptr<Lu<T>>& result, const Tiles<T>& input,
                               const Tiles<T>& factors) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_lu_on_cpu, input);
    if (options.keep_input) duplicate<T>(graph, input, factors);
    const NormScan<T> scan(graph, factors);
    const Gate gate = make_gate(graph);
    const LuFactors<T> lu = factor_lu_checked(graph, factors, scan, gate, options.allow_singular);
    scan.deliver_norm(graph, gate, [result](double norm) { result->norm = norm; });
    deliver(graph, lu.pivots, gate, [result](std::vector<int> pivots) { result->pivots = std::move(pivots); });
  };
  const detail::OneChainScope in_turn(gpu_block_sizes.largest_factored_in_turn);
  return submit_factorization(call, a, &Lu<T>::factors, options.keep_input, build);
}

template <Scalar T> Future<void> Lu<T>::solve(const Matrix<T>& b, Op op) const {
  const DriverCall call("lu solve", factors, b, op);
  require_system("solve", factors, b);
  const auto build = [op, rows = checked_pivots(*this)](const Graph& graph, const Tiles<T>& lu, const Tiles<T>& sides) {
    require_nonsingular(graph, lu, sides);
    solve_with_lu<T>(graph, {lu, column_of(graph, rows)}, op, sides);
  };
  return call.queue(build);
}

template <Scalar T> Future<void> Lu<T>::invert(const Matrix<T>& inverse) const {
  const DriverCall call("inverse", factors, inverse);
  const auto build = [rows = checked_pivots(*this)](const Graph& graph, const Tiles<T>& lu, const Tiles<T>& b) {
    require_nonsingular(graph, lu, b);
    set_identity(graph, b);
    solve_with_lu<T>(graph, {lu, column_of(graph, rows)}, Op::none, b);
  };
  return submit_inverse(call, factors, inverse, build);
}

template <Scalar T> Future<LogDeterminant<T>> Lu<T>::log_determinant() const {
  const DriverCall call("log-determinant", factors);
  T sign = 1;
  int row = 0;
  for (const int pivot : checked_pivots(*this)) sign = pivot == ++row ? sign : -sign;
  return submit_determinant(call, factors, sign, 1);
}

template <Scalar T> Future<double> Lu<T>::reciprocal_condition() const {
  const DriverCall call("condition", factors);
  require_square("reciprocal_condition", "A", shape_of(factors));
  require_norm(norm);
  const auto build = [rows = checked_pivots(*this), norm = norm](
                         const Graph& graph, const std::shared_ptr<double>& result, const Tiles<T>& lu) {
    *result = algorithms::reciprocal_condition<T>(graph, {lu, column_of(graph, rows)}, norm);
  };
  return call.template queue_for<double>(build);
}

#define INSTANTIATE(T)   \
  template struct Lu<T>; \
  template Future<Lu<T>> factor_lu(const Matrix<T>&, LuOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
