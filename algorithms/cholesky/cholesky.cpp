#include "algorithms/cholesky/cholesky.hpp"

#include "algorithms/blas/blas.hpp"
#include "codelets/cholesky/potrf.hpp"

namespace tilewave::algorithms {

template <Scalar T> void factor_cholesky(const Graph& graph, const Oriented<T>& a) {
  const Pieces columns = a.tile_cols();
  const auto lookahead = static_cast<std::size_t>(*graph.settings().lookahead);
  const TriangularForm by_diagonal{a.flipped() ? Side::left : Side::right, a.lower(), Op::adjoint};
  // Columns further left are needed sooner.
  const auto for_column = [&](std::size_t column) { return graph.with_priority(-static_cast<int>(column)); };

  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Range panel = columns[k];
    const Tiles<T> diagonal = a.block(panel, panel).stored;
    const Graph critical = for_column(k).urgent();
    critical.submit(codelets::Potrf<T>{a.lower(), panel.first}, diagonal);
    solve_triangular(critical, by_diagonal, 1, diagonal, a.block(between(panel.end(), a.rows()), panel).stored);
    const auto later = static_cast<Index>(columns.size() - k - 1);
    const Index stack = stack_for(graph, later * later / 2);
    for (std::size_t j = k + 1; j < columns.size(); ++j) {
      const bool is_next = j - k <= lookahead;
      update_lower(is_next ? for_column(j).urgent() : for_column(j), -1, a.col_block(panel), 1, a, columns[j],
                   is_next ? 1 : stack);
    }
  }
}

template <Scalar T> void solve_with_cholesky(const Graph& graph, const Oriented<T>& l, const Tiles<T>& b) {
  solve_triangular(graph, {Side::left, l.lower(), l.op}, 1, l.stored, b);
  solve_triangular(graph, {Side::left, l.lower(), l.adjoint().op}, 1, l.stored, b);
}

#define INSTANTIATE(T)                                             \
  template void factor_cholesky(const Graph&, const Oriented<T>&); \
  template void solve_with_cholesky(const Graph&, const Oriented<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
