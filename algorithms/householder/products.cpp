#include "algorithms/householder/products.hpp"

#include <bit>

#include "algorithms/core/diagonal.hpp"
#include "codelets/householder/as_applied.hpp"
#include "codelets/householder/unblocked.hpp"

namespace tilewave::algorithms {
namespace {

/// Calls `visit(first_row, reflector)` for Q's factors, from the left or from the right. None has over `width` columns.
template <Scalar T, class Visit>
void for_each_reflector(const Graph& graph, const PackedQ<T>& q, Index width, bool forward, Visit visit) {
  const Tiles<T> panels = q.factors.col_block({0, q.tau.rows()});
  ReflectorRing<T> ring(graph, panels.col_block({0, width}), 2);
  const Tiles<T> spare = graph.workspace<T>({width, width});
  Pieces blocks = common_refinement(panels.tile_cols(), cut(panels.cols(), width));
  if (!forward) std::ranges::reverse(blocks);
  for (const Range cols : blocks) {
    const Tiles<T> panel = panels.block(between(cols.first, panels.rows()), cols);
    visit(cols.first, ring.rebuild(graph.urgent(), panel, q.tau.row_block(cols), spare));
  }
}

/// Rebuilding a block reflector costs as much as applying it to as many vectors as it has columns.
Index reflector_width(const Graph& graph, Index reflectors, Index vectors) {
  const Index widest = block_sizes(graph).widest_rebuilt_reflector;
  const auto balanced = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(vectors / 8)));
  return std::min(reflectors, std::clamp(balanced, widest / 4, widest));
}

}  // namespace

template <Scalar T> void apply_q(const Graph& graph, Side side, Op op, const PackedQ<T>& q, const Tiles<T>& c) {
  if (c.empty() || q.tau.empty()) return;
  const bool left = side == Side::left;
  const Index width = reflector_width(graph, q.tau.rows(), left ? c.cols() : c.rows());
  const Tiles<T> weights = left ? graph.workspace<T>({width, c.cols()}, Shape{width, c.tile_shape().cols})
                                : graph.workspace<T>({c.rows(), width}, Shape{c.tile_shape().rows, width});
  for_each_reflector(graph, q, width, left != (op == Op::none), [&](Index first, const BlockReflector<T>& reflector) {
    const Range touched = between(first, q.factors.rows());
    const Range own{0, reflector.v.cols()};
    if (left) {
      reflector.apply(graph, op, c.row_block(touched), weights.row_block(own));
    } else {
      reflector.apply_from_right(graph, op, c.col_block(touched), weights.col_block(own));
    }
  });
}

template <Scalar T> void form_q(const Graph& graph, const PackedQ<T>& q, const Tiles<T>& columns) {
  // A reflector leaves the identity's columns before its own alone.
  const Range used{0, std::min(q.tau.rows(), columns.cols())};
  if (used.count > 0 && suits_unblocked_qr(graph, columns))
    return graph.submit(codelets::FormSmallQ<T>{}, q.factors.col_block(used), q.tau.row_block(used), columns);
  set_identity(graph, columns);
  if (used.count == 0) return;
  const Index width = reflector_width(graph, used.count, columns.cols());
  const Tiles<T> weights = graph.workspace<T>({width, columns.cols()}, Shape{width, columns.tile_shape().cols});
  const PackedQ<T> leading{q.factors, q.tau.row_block(used)};
  for_each_reflector(graph, leading, width, false, [&](Index first, const BlockReflector<T>& reflector) {
    const Range cols = between(first, columns.cols());
    reflector.apply(graph, Op::none, columns.block(between(first, columns.rows()), cols),
                    weights.block({0, reflector.v.cols()}, cols));
  });
}

template <Scalar T> KeptQ<T> keep_q(const Graph& graph, const Input<T>& factors, const Tiles<T>& tau, Index offset) {
  const Index order = factors.rows();
  const BlockSizes& sizes = block_sizes(graph);
  const Index width = std::min(sizes.kept_reflector(order), is_complex<T> ? sizes.widest_kept_complex : uncut);
  KeptQ<T> blocks;
  for (const Range cols : cut(tau.rows(), graph.settings().reflectors.value_or(width))) {
    const Range rows = between(cols.first + offset, order);
    const Owners keeper = on_rank(graph, std::ssize(blocks));
    blocks.push_back({graph.workspace<T>({rows.count, cols.count}, {}, keeper),
                      {},
                      graph.workspace<T>({cols.count, cols.count}, {}, keeper)});
    blocks.back().form(graph, factors.block(rows, cols), tau.row_block(cols));
  }
  return blocks;
}

template <Scalar T> void apply_q(const Graph& graph, Op op, const KeptQ<T>& q, const Tiles<T>& c) {
  const auto apply = [&](Index strip, Range cols, const BlockReflector<T>& block) {
    const Range rows{c.rows() - block.v.rows(), block.v.rows()};
    block.apply(graph.with_priority(priority_of_strip(graph, strip)), op, c.block(rows, cols));
  };
  for_each_strip_and_block(graph, c.tile_cols(), codelets::as_applied(q, op), apply);
}

#define INSTANTIATE(T)                                                                \
  template void apply_q(const Graph&, Side, Op, const PackedQ<T>&, const Tiles<T>&);  \
  template void form_q(const Graph&, const PackedQ<T>&, const Tiles<T>&);             \
  template KeptQ<T> keep_q<T>(const Graph&, const Input<T>&, const Tiles<T>&, Index); \
  template void apply_q(const Graph&, Op, const KeptQ<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
