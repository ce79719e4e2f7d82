#include "algorithms/lu/row_swaps.hpp"

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "codelets/lu/trade_rows.hpp"

namespace tilewave::algorithms {
namespace {

/// For a strip of one tile column, whose top rows lie in one tile. Each rank collects the rows that it gives to the new
/// top among zeros, so that a sum joins them.
template <Scalar T>
void trade_rows(const Graph& graph, codelets::SwapRows<T> swaps, const Tiles<int>& pivots, const Tiles<T>& strip) {
  const Tiles<T> top = strip.row_block({0, pivots.rows()});
  const Tiles<T> old_top = graph.workspace<T>(shape_of(top), {}, beside(top));
  copy(graph, top, old_top);
  PerRank<T> new_top(graph, shape_of(top), shape_of(top));
  for (const Range rows : strip.tile_rows()) {
    const Tiles<T> block = strip.row_block(rows);
    if (!new_top.exists_beside(block.region())) fill(graph, new_top.beside(block.region()), 0);
    graph.submit(codelets::TradeRows<T>{swaps, strip.rows(), rows.first}, pivots, old_top, block,
                 new_top.beside(block.region()));
  }
  add_up(graph, new_top, 0, top);
}

template <Scalar T> bool columns_are_split(const Tiles<T>& a) {
  const auto lies_elsewhere = [&](Range rows) {
    return Graph::owner(a.row_block(rows).region()) != Graph::owner(a.region());
  };
  return std::ranges::any_of(owned_rows(a), lies_elsewhere);
}

}  // namespace

template <Scalar T>
void apply_swaps(const Graph& graph, codelets::SwapRows<T> swaps, const Tiles<int>& pivots, const Tiles<T>& a) {
  if (!columns_are_split(a)) {
    for (const Range cols : owned_cols(a)) graph.submit(swaps, pivots, a.col_block(cols));
    return;
  }
  Pieces runs = a.row_block({0, pivots.rows()}).tile_rows();
  if (swaps.undo) std::ranges::reverse(runs);
  for (const Range run : runs) {
    for (const Range cols : a.tile_cols()) {
      trade_rows<T>(graph.on_cpu(), {swaps.first_row + run.first, swaps.undo}, pivots.row_block(run),
                    a.block(between(run.first, a.rows()), cols));
    }
  }
}

#define INSTANTIATE(T) \
  template void apply_swaps(const Graph&, codelets::SwapRows<T>, const Tiles<int>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
