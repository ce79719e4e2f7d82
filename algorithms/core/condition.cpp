#include "algorithms/core/condition.hpp"

#include "algorithms/core/diagonal.hpp"
#include "algorithms/core/placement.hpp"
#include "codelets/core/probes.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::algorithms {
namespace {

using codelets::ProbeSearch;

/// With probes as small as A, a solution overflows only if the condition number does.
template <Scalar T> Real<T> probe_size(double norm) {
  return static_cast<Real<T>>(std::clamp(norm, std::ldexp(1.0, codelets::ModerateExponents<Real<T>>::lowest), 1.0));
}

Op op_of(int solve) { return solve % 2 == 1 ? Op::none : Op::adjoint; }
Index vectors_of(int solve) { return solve == 1 ? 2 : 1; }

double reciprocal_condition(const ProbeSearch& search, double size, double norm) {
  if (std::isinf(search.growth)) return 0;
  return std::min(size / norm / std::max(search.growth, search.alternating_growth), 1.0);
}

}  // namespace

template <Scalar T> double estimate_reciprocal_condition(Index n, double norm, const InverseAction<T>& solve) {
  if (n == 0) return 1;
  if (norm == 0) return 0;
  const Real<T> size = probe_size<T>(norm);
  std::vector<T> x(2 * n);
  ProbeSearch search;
  const View<ProbeSearch> state{&search, 1, 1, 1};
  codelets::StartProbes<T>{size}.cpu({}, {{x.data(), n, 2, n}}, {state});
  for (int number = 1; search.is_over == 0; ++number) {
    x.resize(vectors_of(number) * n);
    solve(op_of(number), x);
    codelets::SteerProbes<T>{size, number}.cpu({}, {{x.data(), n, vectors_of(number), n}}, {state});
  }
  return reciprocal_condition(search, size, norm);
}

template <Scalar T>
double estimate_reciprocal_condition(const Graph& graph, const Tiles<T>& factor, double norm,
                                     const InverseTasks<T>& solve, const std::vector<double>& divisors) {
  const Index n = factor.cols();
  if (n == 0) return 1;
  if (norm == 0) return 0;
  const Real<T> size = probe_size<T>(norm);
  const Tiles<T> room = per_column<T>(graph, factor, n, 2);
  const Tiles<double> weights = column_of(graph, divisors);
  const Tiles<ProbeSearch> state = graph.workspace<ProbeSearch>({1, 1});
  graph.submit(codelets::StartProbes<T>{size}, diagonal_of(graph, factor), room, state);

  // Most searches end with their fourth solve, so the GPU gets so many before the host first looks.
  const int first_look = on_gpu(graph) ? 4 : 1;
  ProbeSearch search;
  for (int number = 0; search.is_over == 0; search = fetch(graph, state).front()) {
    graph.fuse("probe", [&](const Graph& fused) {
      do {
        const Tiles<T> x = room.col_block({0, vectors_of(++number)});
        solve(fused, op_of(number), x);
        fused.submit(codelets::SteerProbes<T>{size, number}, weights, x, state);
      } while (number < first_look);
    });
  }
  return reciprocal_condition(search, size, norm);
}

#define INSTANTIATE(T)                                                                                         \
  template double estimate_reciprocal_condition(Index, double, const InverseAction<T>&);                       \
  template double estimate_reciprocal_condition(const Graph&, const Tiles<T>&, double, const InverseTasks<T>&, \
                                                const std::vector<double>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
