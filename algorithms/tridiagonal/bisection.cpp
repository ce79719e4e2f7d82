#include "codelets/tridiagonal/bisection.hpp"

#include "algorithms/core/ranks.hpp"
#include "algorithms/core/transfer.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"
#include "codelets/tridiagonal/interval.hpp"

namespace tilewave::algorithms {

Tiles<double> bisect(const Graph& graph, const Tiles<double>& tridiagonal, Range wanted, int digits) {
  const Index per_task = std::min(block_sizes(graph).values_per_bisection, ceil_div(wanted.count, graph.ranks()));
  auto values = graph.workspace<double>({wanted.count, 1}, Shape{per_task, 1}, by_rows(graph));
  for (const Range run : values.tile_rows()) {
    graph.submit(codelets::Bisect{wanted.first + run.first, digits + codelets::Bisect::spare_digits}, tridiagonal,
                 values.row_block(run));
  }
  return values;
}

template <class R>
Range positions_between(const Graph& graph, const Tiles<R>& matrix, const Scales& scale, double lower, double upper) {
  const auto locate = [=](View<const R> entries, View<const codelets::LineScale> applied) {
    const int exponent = applied[0].exponent;
    return codelets::positions_between(entries, std::ldexp(lower, exponent), std::ldexp(upper, exponent));
  };
  return read_back(graph, locate, matrix, scale);
}

#define INSTANTIATE(R) template Range positions_between(const Graph&, const Tiles<R>&, const Scales&, double, double);
TILEWAVE_FOR_EACH_REAL(INSTANTIATE)

}  // namespace tilewave::algorithms
