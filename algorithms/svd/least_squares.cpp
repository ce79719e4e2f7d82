// Least squares of any rank, and the pseudo-inverse: products with V Σ⁻¹ Uᴴ, of the values that count.
#include <limits>

#include "algorithms/core/calls.hpp"
#include "algorithms/core/norm_scan.hpp"
#include "algorithms/svd/decomposition.hpp"
#include "codelets/svd/divide_columns.hpp"

namespace tilewave {
namespace {

using namespace algorithms;

void require_valid(std::string_view driver, const RankOptions& options, const std::vector<Region>& operands) {
  refuse_distributed(driver, operands);
  if (options.cutoff.value_or(0) >= 0 && options.floor >= 0) return;
  throw InvalidArgument(detail::text(driver, ": the cutoff and the floor must not be negative or NaN"));
}

template <Scalar T> double default_cutoff(Shape a) {
  const auto [shorter, longer] = std::minmax(a.rows, a.cols);
  return (8 + static_cast<double>(shorter) + std::sqrt(longer)) * std::numeric_limits<Real<T>>::epsilon();
}

/// The exponent that brings the largest value near 1, or so much above that the smallest has a finite reciprocal.
template <Scalar T> int unit_exponent(const std::vector<double>& values) {
  if (values.empty()) return 0;
  constexpr int reach = std::numeric_limits<Real<T>>::max_exponent * 3 / 4;
  const int largest = codelets::exponent_of(values.front());
  return std::clamp(codelets::exponent_of(values.back()) + reach, largest - reach, largest);
}

/// A⁺ is 2^exponent V Uᴴ, with Q or its adjoint on A's longer side.
template <Scalar T> struct InverseFactors {
  InverseFactors(const Graph& outer, const Tiles<T>& a, const RankOptions& options, RankResult& result)
      : graph(outer.stage("solve")), decomposition(outer, a, options.algorithm, {true, true}) {
    const Index order = std::min(a.rows(), a.cols());
    const std::vector<double> scaled = decomposition.scaled_values(order);
    const int applied = decomposition.exponent();
    result.singular_values = without_overflow(unscaled<double>(scaled, applied));
    const double zero = std::max(options.cutoff.value_or(default_cutoff<T>(shape_of(a))) * scaled.front(),
                                 std::ldexp(options.floor, applied));
    result.rank = std::ranges::count_if(scaled, [zero](double value) { return value > zero; });

    u = outer.workspace_like<T>({order, result.rank}, a.region());
    v = outer.workspace_like<T>({order, result.rank}, a.region());
    decomposition.form_square_vectors(u, v);
    const std::vector<double> kept(scaled.begin(), scaled.begin() + result.rank);
    const int unit = unit_exponent<T>(kept);
    exponent = applied - unit;
    const auto divisors = column_of(graph, unscaled<Real<T>>(kept, unit));
    for_each_block(graph, v, [&](Range rows, Range cols) {
      graph.submit(codelets::DivideColumns<T>{}, divisors.row_block(cols), v.block(rows, cols));
    });
  }

  /// X = V Y, rotated if A is wide, with each column times 2^its exponent. Fails the call if that overflows.
  void multiply_v(const Oriented<T>& y, const std::vector<int>& exponents, const Tiles<T>& x) const {
    multiply(graph, 1, v, y, 0, x.row_block({0, v.rows()}));
    fill(graph, x.row_block(between(v.rows(), x.rows())), 0);
    if (x.rows() > v.rows()) decomposition.rotate(Op::none, x);
    scale_lines(graph, {Lines::columns}, exponents, x);
    scan_for_scale(graph, x, std::nullopt, 0, [](Index /*row*/, Index /*col*/) -> NotFinite {
      throw NumericalError("the result overflows this precision; scale the problem, or raise the cutoff");
    });
  }

  Graph graph;
  Decomposition<T> decomposition;
  Tiles<T> u, v;
  int exponent = 0;
};

/// Of each column's largest entry. Suspends submission, and fails the call if B is not finite.
template <Scalar T> std::vector<int> column_exponents(const Graph& graph, const Tiles<T>& b) {
  const NormScan<T> scan(graph, b, std::nullopt, NormKind::max);
  scan.add_all(graph, b);
  graph.wait_for(scan.scale_to(graph, 0, [](Index row, Index col) { return NotFinite(row, col, "B's"); }).region());
  std::vector<int> exponents;
  for (const double norm : scan.column_norms(graph)) exponents.push_back(codelets::exponent_of(norm));
  return exponents;
}

template <Scalar T>
void solve_by_svd(const Graph& outer, const Tiles<T>& a, const Tiles<T>& b, const Tiles<T>& x,
                  const RankOptions& options, const Tiles<T>& remainder, RankResult& result) {
  outer.overwrites(x.region());
  const Index order = std::min(a.rows(), a.cols());
  if (order == 0) {
    fill(outer, x, 0);
    if (!remainder.empty()) copy(outer, b, remainder);
    return;
  }
  const InverseFactors<T> inverse(outer, a, options, result);
  if (b.empty()) return;
  const Graph& graph = inverse.graph;
  std::vector<int> exponents = column_exponents(graph, b);
  const Tiles<T> sides = scratch_copy<T>(graph, b);
  scale_lines(graph, {.lines = Lines::columns, .undo = true}, exponents, sides);
  if (b.rows() > order) inverse.decomposition.rotate(Op::adjoint, sides);
  if (!remainder.empty()) {
    copy(graph, sides.row_block(between(order, b.rows())), remainder);
    scale_lines(graph, {Lines::columns}, exponents, remainder);
  }
  const Tiles<T> weights = graph.workspace_like<T>({result.rank, b.cols()}, b.region());
  multiply(graph, 1, adjoint(inverse.u), sides.row_block({0, order}), 0, weights);
  for (int& exponent : exponents) exponent += inverse.exponent;
  inverse.multiply_v(weights, exponents, x);
}

template <Scalar T>
void invert_by_svd(const Graph& graph, const Tiles<T>& a, const Tiles<T>& x, const RankOptions& options,
                   RankResult& result) {
  graph.overwrites(x.region());
  if (a.empty()) return;
  const InverseFactors<T> inverse(graph, a, options, result);
  Tiles<T> u = inverse.u;
  if (a.rows() > u.rows()) {
    u = graph.workspace_like<T>({a.rows(), result.rank}, a.region());
    fill(inverse.graph, u, 0);
    copy(inverse.graph, inverse.u, u.row_block({0, inverse.u.rows()}));
    inverse.decomposition.rotate(Op::none, u);
  }
  inverse.multiply_v(adjoint(u), std::vector<int>(x.cols(), inverse.exponent), x);
}

constexpr std::string_view solver = "least_squares_svd";

}  // namespace

template <Scalar T>
Future<RankResult> least_squares_svd(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x,
                                     const RankOptions& options) {
  const DriverCall call("least squares by svd", a, b, x, options);
  require_valid(solver, options, {a.tiles().region(), b.tiles().region(), x.tiles().region()});
  require_system<T>(solver, a.tiles(), b, x);
  const auto build = [options](const Graph& graph, const std::shared_ptr<RankResult>& result, const Tiles<T>& matrix,
                               const Tiles<T>& sides, const Tiles<T>& solutions) {
    solve_by_svd<T>(graph, matrix, sides, solutions, options, {}, *result);
  };
  return call.template queue_for<RankResult>(build);
}

template <Scalar T>
Future<RankResult> least_squares_svd(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x,
                                     const RankOptions& options, const Matrix<T>& remainder) {
  const DriverCall call("least squares by svd", a, b, x, options, remainder);
  require_valid(solver, options,
                {a.tiles().region(), b.tiles().region(), x.tiles().region(), remainder.tiles().region()});
  require_system<T>(solver, a.tiles(), b, x);
  require_remainder(solver, a, b, x, remainder);
  const auto build = [options](const Graph& graph, const std::shared_ptr<RankResult>& result, const Tiles<T>& matrix,
                               const Tiles<T>& sides, const Tiles<T>& solutions, const Tiles<T>& rest) {
    graph.overwrites(rest.region());
    solve_by_svd(graph, matrix, sides, solutions, options, rest, *result);
  };
  return call.template queue_for<RankResult>(build);
}

template <Scalar T>
Future<RankResult> pseudo_inverse(const Matrix<T>& a, const Matrix<T>& inverse, const RankOptions& options) {
  constexpr std::string_view driver = "pseudo_inverse";
  const DriverCall call("pseudo-inverse", a, inverse, options);
  require_valid(driver, options, {a.tiles().region(), inverse.tiles().region()});
  require_shape(driver, "the inverse", shape_of(inverse), {a.cols(), a.rows()});
  require_apart(driver, a.tiles().region(), inverse.tiles().region());
  const auto build = [options](const Graph& graph, const std::shared_ptr<RankResult>& result, const Tiles<T>& matrix,
                               const Tiles<T>& x) { invert_by_svd(graph, matrix, x, options, *result); };
  return call.template queue_for<RankResult>(build);
}

#define INSTANTIATE(T)                                                                                \
  template Future<RankResult> least_squares_svd(const Matrix<T>&, const Matrix<T>&, const Matrix<T>&, \
                                                const RankOptions&);                                  \
  template Future<RankResult> least_squares_svd(const Matrix<T>&, const Matrix<T>&, const Matrix<T>&, \
                                                const RankOptions&, const Matrix<T>&);                \
  template Future<RankResult> pseudo_inverse(const Matrix<T>&, const Matrix<T>&, const RankOptions&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
