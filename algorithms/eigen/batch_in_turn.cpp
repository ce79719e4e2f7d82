#include <limits>

#include "algorithms/core/blas.hpp"
#include "algorithms/eigen/batch.hpp"
#include "algorithms/eigen/stages.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"

namespace tilewave::algorithms {
namespace {

/// The wanted eigenvalues of a normalized lower triangle, and their vectors unless `z` is empty.
template <Scalar T>
Tiles<double> solve_standard(const Graph& graph, const Tiles<T>& a, Range wanted, const Tiles<T>& z) {
  Reflectors<T> q;
  const Tiles<double> tridiagonal = chase_bulges(graph, reduce_to_band(graph, a), z.empty() ? nullptr : &q);
  const Graph solving = graph.stage("tridiagonal solve");
  if (z.empty()) return bisect(solving, tridiagonal, wanted, std::numeric_limits<Real<T>>::digits);
  std::optional<Tiles<double>> values = divide_and_conquer_in_one_task(solving, tridiagonal, wanted, z);
  if (!values) {
    const auto work = graph.workspace_like<Real<T>>({a.rows(), a.rows()}, a.region());
    values = divide_and_conquer(solving, tridiagonal, wanted, work, z);
  }
  apply_reflectors(solving, q, Op::none, z);
  return *values;
}

}  // namespace

template <Scalar T> void solve_in_turn(const Graph& graph, const Batch<T>& batch) {
  graph.set_method("two-stage");
  const Index n = batch.order();
  const Index tile = graph.settings().tile.value_or(graph.device() == Device::gpu ? 1024 : 256);
  const auto columns = [&](Index count) { return graph.workspace<T>({n, count}, Shape{tile, tile}); };
  const Tiles<T> standard = columns(n);
  const Tiles<T> factor = columns(batch.b.empty() ? 0 : n);
  const Tiles<T> vectors = columns(batch.vectors.empty() ? 0 : batch.wanted());
  const auto largest = graph.workspace<double>({1, 1});
  const auto fault = graph.workspace<codelets::Fault>({1, 1});
  const auto gate = graph.workspace<char>({1, 1});
  for (Index matrix = 0; matrix < batch.count(); ++matrix) {
    const Batch<T> own = batch.of_matrices({matrix, 1});
    const Graph preparing = graph.stage("prepare");
    preparing.submit(own.form, own.a, own.b, standard, factor, largest, fault);
    if (own.wanted() > 0) {
      const Tiles<double> scaled = solve_standard(preparing, standard, {own.first_wanted, own.wanted()}, vectors);
      graph.submit(codelets::FromStandardForm<T>{own.form.pencil}, scaled, largest, factor, own.values, vectors, fault);
      if (!vectors.empty()) copy<T>(graph, vectors, own.vectors);
    }
    graph.submit(codelets::RequireNoFault{matrix, n}, fault, gate);
    graph.wait_for(gate.region());  // Workspaces are taken at submission, so this bounds them.
  }
}

#define INSTANTIATE(T) template void solve_in_turn(const Graph&, const Batch<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
