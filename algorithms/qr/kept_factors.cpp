#include "algorithms/core/factorization_calls.hpp"
#include "algorithms/qr/qr.hpp"
#include "algorithms/qr/rank.hpp"
#include "tilewave/worker.hpp"

namespace tilewave {

using namespace algorithms;

namespace {

template <Scalar T> const std::vector<T>& checked_tau(const Qr<T>& qr) {
  require_count("reflectors", qr.tau.size(), shape_of(qr.factors));
  return qr.tau;
}

void require_tall(std::string_view driver, Shape a) {
  if (a.rows >= a.cols) return;
  throw InvalidArgument(detail::text(driver, ": A is ", detail::text_of(a), ", but must be at least as tall as wide"));
}

template <Scalar T> void require_full_rank(const Graph& graph, const Tiles<T>& factors, std::optional<double>& known) {
  if (!known) known = ConditionOfR<T>(graph, factors).equilibrated();
  algorithms::require_full_rank(factors, *known);
}

}  // namespace

template <Scalar T> Future<Qr<T>> factor_qr(const Matrix<T>& a, QrOptions options) {
  const DriverCall call("qr", a, options);
  const auto build = [options](const Graph& given, const std::shared_ptr<Qr<T>>& result, const Tiles<T>& input,
                               const Tiles<T>& factors) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_qr_on_cpu, input);
    if (options.keep_input) duplicate<T>(graph, input, factors);
    const Gate gate = make_gate(graph);
    const NormScan<T> scan(graph, factors);
    const QrFactors<T> qr = algorithms::factor_qr(graph, factors, scan, gate);
    deliver(graph, qr.tau, gate, [result](std::vector<T> tau) { result->tau = std::move(tau); });
    // No entry of R, or of a sum on the way there, is more than a few times its column's norm.
    if (scan.norm(graph) < std::ldexp(1.0, codelets::ModerateExponents<Real<T>>::highest)) return;
    const NormScan<T> of_factors(graph, factors);
    of_factors.add_all(graph, factors);
    of_factors.require_no_overflow(graph, gate);
  };
  const detail::OneChainScope in_turn(gpu_block_sizes.largest_factored_in_turn);
  return submit_factorization(call, a, &Qr<T>::factors, options.keep_input, build);
}

template <Scalar T> Future<void> Qr<T>::apply_q(Side side, Op op, const Matrix<T>& c) const {
  const DriverCall call("apply q", factors, side, op, c);
  const Index order = factors.rows();
  require_shape("apply_q", "C", shape_of(c), side == Side::left ? Shape{order, c.cols()} : Shape{c.rows(), order});
  require_apart("apply_q", factors.tiles().region(), c.tiles().region());
  const auto build = [side, op = plain_or_adjoint<T>("apply_q", op), scalars = checked_tau(*this)](
                         const Graph& graph, const Tiles<T>& qr, const Tiles<T>& target) {
    at_moderate_scale(graph, target, side == Side::left ? Lines::columns : Lines::rows, [&] {
      algorithms::apply_q<T>(graph, side, op, {qr, column_of(graph, scalars)}, target);
    });
  };
  return call.queue(build);
}

template <Scalar T> Future<void> Qr<T>::form_q(const Matrix<T>& q) const {
  const DriverCall call("form q", factors, q);
  require_shape("form_q", "Q", shape_of(q), {factors.rows(), std::min(q.cols(), factors.rows())});
  require_apart("form_q", factors.tiles().region(), q.tiles().region());
  const auto build = [scalars = checked_tau(*this)](const Graph& given, const Tiles<T>& qr, const Tiles<T>& target) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_qr_on_cpu, qr, target);
    graph.overwrites(target.region());
    algorithms::form_q<T>(graph, {qr, column_of(graph, scalars)}, target);
  };
  return call.queue(build);
}

template <Scalar T> Future<void> Qr<T>::solve(const Matrix<T>& b, const Matrix<T>& x, Op op) const {
  const DriverCall call("qr solve", factors, b, x, op);
  require_tall("solve", shape_of(factors));
  require_system<T>("solve", {factors.tiles(), op}, b, x);
  const auto build = [op = plain_or_adjoint<T>("solve", op), scalars = checked_tau(*this),
                      known = known_equilibrated_condition](const Graph& graph, const Tiles<T>& tiles,
                                                            const Tiles<T>& sides, const Tiles<T>& solutions) {
    graph.overwrites(solutions.region());
    require_full_rank(graph, tiles, *known);
    solve_with_qr<T>(graph, {tiles, column_of(graph, scalars)}, op, sides, solutions);
  };
  return call.queue(build);
}

template <Scalar T> Future<void> Qr<T>::invert(const Matrix<T>& inverse) const {
  const DriverCall call("inverse", factors, inverse);
  const auto build = [scalars = checked_tau(*this), known = known_equilibrated_condition](
                         const Graph& graph, const Tiles<T>& tiles, const Tiles<T>& b) {
    require_full_rank(graph, tiles, *known);
    set_identity(graph, b);
    algorithms::apply_q<T>(graph, Side::left, Op::adjoint, {tiles, column_of(graph, scalars)}, b);
    solve_triangular(graph, {Side::left, Triangle::upper, Op::none}, 1, tiles, b);
  };
  return submit_inverse(call, factors, inverse, build);
}

template <Scalar T> Future<LogDeterminant<T>> Qr<T>::log_determinant() const {
  const DriverCall call("log-determinant", factors);
  // I - tau v vᴴ is unitary, which makes its determinant -tau / conj(tau).
  T sign = 1;
  for (const T scalar : checked_tau(*this)) sign *= scalar == T(0) ? T(1) : -scalar / codelets::conjugate(scalar);
  return submit_determinant(call, factors, sign, 1);
}

template <Scalar T> Future<double> Qr<T>::reciprocal_condition() const {
  const DriverCall call("condition", factors);
  require_tall("reciprocal_condition", shape_of(factors));
  const auto build = [known = known_condition](const Graph& graph, const std::shared_ptr<double>& result,
                                               const Tiles<T>& qr) {
    if (!*known) *known = ConditionOfR<T>(graph, qr).plain();
    *result = known->value();
  };
  return call.template queue_for<double>(build);
}

#define INSTANTIATE(T)   \
  template struct Qr<T>; \
  template Future<Qr<T>> factor_qr(const Matrix<T>&, QrOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
