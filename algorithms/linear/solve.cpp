#include "tilewave/solve.hpp"

#include <iomanip>

#include "algorithms/linear/calls.hpp"
#include "algorithms/linear/lu.hpp"
#include "algorithms/linear/mixed.hpp"
#include "algorithms/linear/qr.hpp"
#include "algorithms/room.hpp"

namespace tilewave {
namespace {

using namespace algorithms;

/// Leaves B alone until the factors have passed their checks.
template <Scalar T>
LuFactors<T> solve_by_lu(const Graph& graph, const Tiles<T>& a, const Survey<T>& survey, Op op, const Tiles<T>& b) {
  const Gate gate = make_gate(graph);
  LuFactors<T> lu = factor_lu_checked(graph.stage("lu"), a, survey, gate);
  const Graph solving = graph.stage("solve");
  hold_until(solving, gate, b);
  solve_with_lu(solving, lu, op, b);
  return lu;
}

}  // namespace

RankDeficient::RankDeficient(double reciprocal_condition)
    : NumericalError(detail::text("the matrix is rank deficient: its reciprocal condition number is about ",
                                  std::setprecision(2), reciprocal_condition)),
      reciprocal_condition(reciprocal_condition) {}

template <Scalar T> Future<void> solve(const Matrix<T>& a, const Matrix<T>& b, GeneralSolveOptions options) {
  const CallGuard guard(a, b);
  require_system("solve", a, b);
  const auto build = [options](const Graph& graph, const Tiles<T>& matrix, const Tiles<T>& sides) {
    graph.agree_on(options.op);
    const Graph factoring = graph.stage("lu");
    const Tiles<T> factors = options.keep_input ? scratch_copy<T>(factoring, matrix) : matrix;
    solve_by_lu(graph, factors, Survey<T>(factoring, factors), options.op, sides);
  };
  return submit("lu solve", build, a, b);
}

template <Scalar T>
Future<LeastSquaresResult> least_squares(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x,
                                         QrOptions options) {
  const CallGuard guard(a, b, x);
  require_system<T>("least_squares", a.tiles(), b, x);
  const auto build = [options](const Graph& graph, const std::shared_ptr<LeastSquaresResult>& result,
                               const Tiles<T>& matrix, const Tiles<T>& sides, const Tiles<T>& solutions) {
    graph.overwrites(solutions.region());
    const Graph factoring = graph.stage("qr");
    const bool wide = matrix.rows() < matrix.cols();
    const Op op = wide ? Op::adjoint : Op::none;
    const Index reflectors = std::min<Index>(matrix.cols(), 128);
    // Applying Q takes a copy of B, its weights, and two block reflectors of two parts each.
    if (!wide) require_room<T>(graph, {sides.rows() + reflectors, sides.cols() + 4 * reflectors});
    const Tiles<T> tall = wide || options.keep_input ? scratch_copy<T>(factoring, {matrix, op}) : matrix;
    const Gate gate = make_gate(graph);
    const QrFactors<T> qr = algorithms::factor_qr(factoring, tall, gate, wide);
    factoring.wait_for(gate.region());
    result->reciprocal_condition = reciprocal_condition_of_r(graph.stage("condition"), tall);
    require_full_rank(tall, result->reciprocal_condition);
    solve_with_qr(graph.stage("solve"), qr, op, sides, solutions);
  };
  return submit_for<LeastSquaresResult>("least squares", build, a, b, x);
}

template <DoubleScalar T>
Future<MixedResult> solve_mixed(const Matrix<T>& a, const Matrix<T>& b, MixedOptions options) {
  refuse_distributed("solve_mixed", {a.tiles().region(), b.tiles().region()});
  require_system("solve_mixed", a, b);
  const auto build = [options](const Graph& graph, const std::shared_ptr<MixedResult>& result, const Tiles<T>& matrix,
                               const Tiles<T>& sides) {
    if (options.arithmetic != Arithmetic::fp64) *result = solve_by_refinement(graph, matrix, sides, options);
    graph.set_method(detail::text("tiled-", arithmetic_names.at(static_cast<std::size_t>(result->arithmetic))));
    if (result->arithmetic != Arithmetic::fp64) return;

    const Graph factoring = graph.stage("lu");
    const Tiles<T> factors = scratch_copy<T>(factoring, matrix);
    const Survey<T> survey(factoring, factors);
    const LuFactors<T> lu = solve_by_lu(graph, factors, survey, Op::none, sides);
    if (!options.estimate_condition) return;
    const Graph estimating = graph.stage("condition");
    result->reciprocal_condition = reciprocal_condition(estimating, lu, survey.norm(estimating));
  };
  return submit_for<MixedResult>("mixed solve", build, a, b);
}

#define INSTANTIATE(T)                                                                  \
  template Future<void> solve(const Matrix<T>&, const Matrix<T>&, GeneralSolveOptions); \
  template Future<LeastSquaresResult> least_squares(const Matrix<T>&, const Matrix<T>&, const Matrix<T>&, QrOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

#define INSTANTIATE_MIXED(T) template Future<MixedResult> solve_mixed(const Matrix<T>&, const Matrix<T>&, MixedOptions);
INSTANTIATE_MIXED(double)
INSTANTIATE_MIXED(std::complex<double>)

}  // namespace tilewave
