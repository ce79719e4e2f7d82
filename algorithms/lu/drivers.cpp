#include "algorithms/core/blas.hpp"
#include "algorithms/core/calls.hpp"
#include "algorithms/lu/lu.hpp"
#include "tilewave/solve.hpp"
#include "tilewave/worker.hpp"

namespace tilewave {

using namespace algorithms;

namespace {

/// Suspends submission, so that nothing has been written if it fails.
template <Scalar T> void require_finite_sides(const Graph& graph, const Tiles<T>& b) {
  if (b.empty()) return;
  const Scales verdict =
      scan_for_scale(graph, b, std::nullopt, 0, [](Index row, Index col) { return NotFinite(row, col, "B's"); });
  graph.wait_for(verdict.region());
}

}  // namespace

template <Scalar T> Future<void> solve(const Matrix<T>& a, const Matrix<T>& b, GeneralSolveOptions options) {
  const DriverCall call("lu solve", a, b, options);
  require_system("solve", a, b);
  const auto build = [options](const Graph& given, const Tiles<T>& matrix, const Tiles<T>& sides) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_lu_on_cpu, matrix, sides);
    const Graph factoring = graph.stage("lu");
    if (options.check_b) require_finite_sides(factoring, sides);
    const Tiles<T> factors = options.keep_input ? scratch_copy<T>(factoring, matrix) : matrix;
    const LuFactors<T> lu = solve_by_lu(graph, factors, NormScan<T>::moderating(factoring, factors), options.op, sides);
    if (options.keep_input) return;
    // Every other task is queued by now, so no worker waits for this.
    const Graph solving = graph.stage("solve");
    restore_factor(solving, fetch_exponents(solving, lu.scales.value()), matrix);
  };
  return call.queue(build);
}

template <Scalar T>
Future<ExpertResult> solve_expert(const Matrix<T>& a, const Matrix<T>& b, GeneralSolveOptions options) {
  const DriverCall call("expert solve", a, b, options);
  require_system("solve_expert", a, b);
  const auto build = [op = plain_or_adjoint<T>("solve_expert", options.op), options](
                         const Graph& given, const std::shared_ptr<ExpertResult>& result, const Tiles<T>& matrix,
                         const Tiles<T>& sides) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_lu_on_cpu, matrix, sides);
    const Graph factoring = graph.stage("lu");
    if (options.check_b) require_finite_sides(factoring, sides);
    const Tiles<T> factors = options.keep_input || op != Op::none ? scratch_copy<T>(factoring, {matrix, op}) : matrix;
    const std::vector<int> row_exponents = equilibrating_exponents(factoring, factors, sides);
    scale_lines(factoring, {Lines::rows}, row_exponents, factors);
    const NormScan<T> scan = NormScan<T>::moderating(factoring, factors);
    const Gate gate = make_gate(graph);
    const LuFactors<T> lu = factor_lu_checked(factoring, factors, scan, gate, false, op != Op::none);
    factoring.wait_for(gate.region());

    const Graph solving = graph.stage("solve");
    scale_lines(solving, {Lines::rows}, row_exponents, sides);
    solve_with_lu(solving, lu, Op::none, sides);
    const Graph estimating = graph.stage("condition");
    result->reciprocal_condition = reciprocal_condition(estimating, lu, scan.norm(estimating));
  };
  const detail::OneChainScope in_turn(gpu_block_sizes.largest_solved_in_turn);
  return call.template queue_for<ExpertResult>(build);
}

#define INSTANTIATE(T)                                                                  \
  template Future<void> solve(const Matrix<T>&, const Matrix<T>&, GeneralSolveOptions); \
  template Future<ExpertResult> solve_expert(const Matrix<T>&, const Matrix<T>&, GeneralSolveOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
