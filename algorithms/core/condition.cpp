#include "algorithms/core/condition.hpp"

#include <span>

#include "algorithms/core/diagonal.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::algorithms {

template <Scalar T> double estimate_reciprocal_condition(Index n, double norm, const InverseAction<T>& solve) {
  if (n == 0) return 1;
  if (norm == 0) return 0;
  // With probes as small as A, a solution overflows only if the condition number does.
  const double scale = std::clamp(norm, std::ldexp(1.0, codelets::ModerateExponents<Real<T>>::lowest), 1.0);
  const auto size = static_cast<Real<T>>(scale);
  const auto growth_of = [scale](std::span<const T> solution, double probe_norm) {
    const double found = one_norm(solution) / (probe_norm / scale);
    return std::isnan(found) ? std::numeric_limits<double>::infinity() : found;
  };

  // The search's first probe, beside one that catches the matrices that are built to mislead the search.
  std::vector<T> x(2 * n, size);
  for (Index i = 0; i < n; ++i) x[n + i] = size * (i % 2 == 0 ? 1 : -1) * (1 + Real<T>(i) / Real<T>(n));
  const double alternating_norm = one_norm(std::span(x).last(n));
  solve(Op::none, x);
  const double alternating_growth = growth_of(std::span(x).last(n), alternating_norm);
  x.resize(n);
  double growth = growth_of(x, static_cast<double>(n) * size);

  constexpr int most_probes = 5;
  Index column = -1;
  for (int probes = 1; probes < most_probes && std::isfinite(growth); ++probes) {
    // The gradient of ‖A⁻¹ x‖ points to the most promising column of the inverse.
    for (T& entry : x) entry = entry == T(0) ? size : entry / std::abs(entry) * size;
    solve(Op::adjoint, x);
    const Index steepest = std::ranges::max_element(x, {}, [](T entry) { return std::abs(entry); }) - x.begin();
    if (std::exchange(column, steepest) == steepest) break;
    x.assign(n, 0);
    x[column] = size;
    solve(Op::none, x);
    const double found = growth_of(x, size);
    if (found <= growth) break;
    growth = found;
  }
  return std::min(scale / norm / std::max(growth, alternating_growth), 1.0);
}

template <Scalar T>
double estimate_reciprocal_condition(const Graph& graph, const Tiles<T>& factor, double norm,
                                     const InverseTasks<T>& solve, const std::vector<double>& divisors) {
  const std::vector<T> diagonal = fetch(graph, diagonal_of(graph, factor));
  if (std::ranges::count(diagonal, T(0)) > 0) return 0;
  const Index n = factor.cols();
  const Tiles<T> room = per_column<T>(graph, factor, n, 2);
  return estimate_reciprocal_condition<T>(n, norm, [&](Op op, std::vector<T>& x) {
    const auto weigh = [&] {
      for (Index j = 0; j < std::ssize(x) && !divisors.empty(); ++j) x[j] *= static_cast<Real<T>>(divisors[j % n]);
    };
    const Tiles<T> columns = room.col_block({0, std::ssize(x) / n});
    if (op != Op::none) weigh();
    assign(graph, std::move(x), columns);
    graph.fuse("probe", [&](const Graph& fused) { solve(fused, op, columns); });
    x = fetch(graph, columns);
    if (op == Op::none) weigh();
  });
}

#define INSTANTIATE(T)                                                                                         \
  template double estimate_reciprocal_condition(Index, double, const InverseAction<T>&);                       \
  template double estimate_reciprocal_condition(const Graph&, const Tiles<T>&, double, const InverseTasks<T>&, \
                                                const std::vector<double>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
