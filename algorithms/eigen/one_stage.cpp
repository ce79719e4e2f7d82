#include "codelets/eigen/one_stage.hpp"

#include "algorithms/core/crews.hpp"
#include "algorithms/eigen/stages.hpp"

namespace tilewave::algorithms {

template <Scalar T> Tiles<double> tridiagonalize_in_one_stage(const Graph& outer, const Tiles<T>& a, Reflectors<T>* q) {
  const Graph graph = outer.stage("tridiagonalize");
  const Index n = a.rows();
  const auto tau = graph.workspace<T>({n, 1});
  auto tridiagonal = graph.workspace<double>({n, 2});
  graph.fuse("tridiagonalize", [&](const Graph& fused) {
    submit_with_crew(fused, n, {a.region()}, [&](const Graph& leading, const std::shared_ptr<codelets::Crew>& crew) {
      leading.submit(codelets::ReduceInOneStage<T>{.crew = crew}, a, tau, tridiagonal);
    });
    if (q == nullptr) return;
    q->geometry = {n, 1};
    q->blocks = keep_q<T>(fused, a, tau.row_block({0, n - 1}), 1);
  });
  return tridiagonal;
}

#define INSTANTIATE(T) \
  template Tiles<double> tridiagonalize_in_one_stage(const Graph&, const Tiles<T>&, Reflectors<T>*);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
