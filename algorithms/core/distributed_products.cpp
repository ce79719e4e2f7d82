// Products with distributed operands. One of the three stays where it is, and the other two travel.
#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "codelets/blas/add.hpp"
#include "codelets/blas/gemm.hpp"

namespace tilewave::algorithms {
namespace {

template <class Rectangle> Index elements_to_move(const Rectangle& a) {
  return is_distributed(a) ? a.rows() * a.cols() : 0;
}

/// Partial sums travel in C's place, and each rank keeps its own, so C must be narrow and much the smaller.
template <Scalar T> bool output_stays(const Oriented<T>& a, const Oriented<T>& b, const Tiles<T>& c) {
  const Index largest_input = std::max(elements_to_move(a), elements_to_move(b));
  if (!is_distributed(c)) return largest_input == 0;
  return std::min(c.rows(), c.cols()) > c.tile_shape().cols || largest_input <= 2 * elements_to_move(c);
}

}  // namespace

template <Scalar T> void add_up(const Graph& graph, const PerRank<T>& terms, Coefficient<T> beta, const Tiles<T>& sum) {
  const auto& all = terms.all();
  const auto root = all.contains(Graph::owner(sum.region())) ? all.find(Graph::owner(sum.region())) : all.begin();
  for (const auto& [rank, term] : all) {
    if (rank != root->first) graph.submit(codelets::Add<T>{1}, term, root->second);
  }
  graph.submit(codelets::Add<T>{beta}, root->second, sum);
}

template <Scalar T>
void multiply_distributed(const Graph& graph, Coefficient<T> alpha, const Input<T>& a, const Input<T>& b,
                          Coefficient<T> beta, const Tiles<T>& c) {
  const Pieces row_cuts = common_refinement(owned_rows(c), owned_rows(a));
  const Pieces col_cuts = common_refinement(owned_cols(c), owned_cols(b));
  const Pieces terms = a.cols() > 0 ? common_refinement(owned_cols(a), owned_rows(b)) : Pieces{{0, 0}};
  const auto add_term = [&](Range rows, Range term, Range cols, T scale, const Tiles<T>& sum) {
    graph.submit(codelets::Gemm<T>{a.op, b.op, alpha, scale}, a.block(rows, term).stored, b.block(term, cols).stored,
                 sum);
  };

  if (output_stays(a, b, c)) {
    // Term by term, a rank needs only a panel of each input at a time.
    for (const Range term : terms) {
      for (const Range cols : col_cuts) {
        for (const Range rows : row_cuts)
          add_term(rows, term, cols, term.first == 0 ? beta : T(1), c.block(rows, cols));
      }
    }
    return;
  }
  // In a tie A travels, as a panel of reflectors does once for all the tile columns that it is applied to.
  const bool a_stays = elements_to_move(a) > elements_to_move(b);
  for (const Range cols : col_cuts) {
    for (const Range rows : row_cuts) {
      PerRank<T> sums(graph, {rows.count, cols.count}, {rows.count, cols.count});
      for (const Range term : terms) {
        const Region staying = (a_stays ? a.block(rows, term) : b.block(term, cols)).region();
        const T scale = sums.exists_beside(staying) ? 1 : 0;
        add_term(rows, term, cols, scale, sums.beside(staying));
      }
      add_up(graph, sums, beta, c.block(rows, cols));
    }
  }
}

#define INSTANTIATE(T)                                                          \
  template void add_up<T>(const Graph&, const PerRank<T>&, T, const Tiles<T>&); \
  template void multiply_distributed<T>(const Graph&, T, const Input<T>&, const Input<T>&, T, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
