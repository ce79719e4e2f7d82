#include "codelets/tridiagonal/whole_tree.hpp"

#include "algorithms/core/crews.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"

namespace tilewave::algorithms {

template <Scalar T>
std::optional<Tiles<double>> divide_and_conquer_in_one_task(const Graph& graph, const Tiles<double>& tridiagonal,
                                                            Range wanted, const Tiles<T>& z) {
  using Whole = codelets::DivideAndConquer<T>;
  if (z.rows() > block_sizes(graph).largest_whole_tree || (on_gpu(graph) && !place_whole(graph, z))) return {};
  const auto room = resident_workspace<Real<T>>(graph, Whole::room_for(z.rows(), {wanted.count, 1}));
  if (!room) return {};
  const auto values = graph.workspace<double>({wanted.count, 1});
  submit_with_crew(graph, z.rows(), {tridiagonal.region(), z.region()},
                   [&](const Graph& leading, const std::shared_ptr<codelets::Crew>& crew) {
                     leading.submit(Whole{wanted.first, crew}, tridiagonal, *room, values, z);
                   });
  return values;
}

#define INSTANTIATE(T)                                                                                            \
  template std::optional<Tiles<double>> divide_and_conquer_in_one_task(const Graph&, const Tiles<double>&, Range, \
                                                                       const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
