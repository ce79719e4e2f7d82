#include "algorithms/tridiagonal/merge.hpp"

#include "algorithms/tridiagonal/merge_product.hpp"

namespace tilewave::algorithms {
namespace {

using namespace codelets;

template <class R> Pieces slabs_of(const Graph& graph, const Tiles<R>& q) {
  return row_runs(graph, q, block_sizes(graph).merge_rows);
}

Index tallest(const Pieces& slabs) { return std::ranges::max(slabs, {}, &Range::count).count; }

/// Room for the columns of any one of the slabs.
template <class R> PerRank<R> make_slab_buffer(const Graph& graph, const Pieces& slabs, const Tiles<R>& q) {
  const Index rows = tallest(slabs);
  return {graph, {rows, q.cols()}, shared_tile(graph, {rows, q.cols()}, {rows, q.tile_shape().cols})};
}

template <Scalar T>
void gather(const Graph& graph, const Tiles<Real<T>>& from, const Tiles<Index>& sources, const Tiles<T>& to) {
  for (const Range cols : to.tile_cols())
    graph.submit(GatherColumns<T>{}, from, sources.row_block(cols), to.col_block(cols));
}

/// Returns the tree's height.
Index plan_subtree(Range leaves, std::vector<std::vector<std::pair<Index, Index>>>& levels) {
  if (leaves.count == 1) return 0;
  const Index middle = leaves.first + leaves.count / 2;
  const Index level = std::max(plan_subtree(between(leaves.first, middle), levels),
                               plan_subtree(between(middle, leaves.end()), levels));
  if (level == std::ssize(levels)) levels.emplace_back();
  levels[level].emplace_back(leaves.first, middle);
  return level + 1;
}

}  // namespace

void SecularVectors::normalize(const Graph& graph) {
  scales = make_vector<double>(graph, roots.rows(), by_rows(graph));
  for (const Range run : roots.tile_rows())
    graph.submit(ScaleVectors{}, equation, weights, roots.row_block(run), scales.row_block(run));
}

Junction::Junction(const Graph& graph, const Subproblem& first, const Subproblem& second)
    : graph(graph),
      merged{between(first.span.first, second.span.end()),
             make_vector<double>(graph, first.span.count + second.span.count)},
      top{0, first.span.count},
      bottom{top.end(), second.span.count},
      equation(graph.workspace<double>({bottom.end(), 2})),
      indices(graph.workspace<Index>({bottom.end(), MergeIndex::count})),
      rotations(graph.workspace<Rotation>({bottom.end(), 1})) {}

template <class R> Tiles<R> Junction::border(const Tiles<R>& q) const {
  const Tiles<R> own = q.block(merged.span, merged.span);
  Tiles<R> rows = graph.workspace<R>({own.cols(), 1});
  copy(graph, adjoint(own.block({top.end() - 1, 1}, top)), rows.row_block(top));
  copy(graph, adjoint(own.block({top.end(), 1}, bottom)), rows.row_block(bottom));
  return rows;
}

SecularVectors Junction::solve() const {
  graph.wait_for(indices.region());
  SecularVectors found{equation.row_block({0, counts->kept}), make_vector<double>(graph, counts->kept, by_rows(graph)),
                       make_vector<Root>(graph, counts->kept, by_rows(graph))};
  const Pieces runs = found.roots.tile_rows();
  for (const Range run : runs)
    graph.submit(FindRoots{run.first}, found.equation, found.roots.row_block(run), merged.values.row_block(run));
  for (const Range run : runs)
    graph.submit(CorrectWeights{run.first}, found.equation, found.roots, found.weights.row_block(run));
  found.normalize(graph);
  return found;
}

template <class R>
void Junction::merge_vectors(const Tiles<R>& q, Index first_rotation, const SecularVectors& secular,
                             Range wanted_roots) const {
  const Tiles<R> own = q.block(merged.span, merged.span);
  if (counts->rotations > first_rotation) {
    const Tiles<Rotation> taken = rotations.row_block(between(first_rotation, counts->rotations));
    for (const Range rows : row_pieces(graph, own)) graph.submit(RotateColumns<R>{}, taken, own.row_block(rows));
  }
  const Range deflated = between(counts->kept, own.cols());
  const Pieces slabs = common_refinement(slabs_of(graph, own), {top, bottom});
  PerRank<R> buffers = make_slab_buffer(graph, slabs, own);
  MergeProduct<R> product(*this, secular, wanted_roots, own, tallest(slabs));
  for (const Range rows : slabs) {
    const Tiles<R> slab = own.row_block(rows);
    const Tiles<R> buffer = buffers.beside(slab.region()).row_block({0, rows.count});
    const Tiles<R> old_vectors = buffer.col_block({0, product.sources(rows).rows()});
    gather(graph, slab, product.sources(rows), old_vectors);
    gather(graph, slab, indices.block(deflated, {MergeIndex::source, 1}), buffer.col_block(deflated));
    product.form(rows, old_vectors);
    copy(graph, buffer.col_block(deflated), slab.col_block(deflated));
  }
}

std::vector<std::vector<std::pair<Index, Index>>> plan_merges(Index leaves) {
  std::vector<std::vector<std::pair<Index, Index>>> levels;
  plan_subtree({0, leaves}, levels);
  return levels;
}

template <Scalar T>
void collect_columns(const Graph& graph, const Tiles<Real<T>>& q, const Tiles<Index>& sources, const Tiles<T>& z) {
  const Pieces slabs = slabs_of(graph, q);
  const bool in_place = q.region().storage == z.region().storage;
  const bool buffered = in_place || is_distributed(q);
  // Ranks hold both matrices now, and so have the least room to spare.
  const Index width =
      buffered && !in_place ? std::min(z.cols(), round_up(ceil_div(z.cols(), 8), q.tile_shape().cols)) : z.cols();
  PerRank<T> buffer = make_slab_buffer(graph, slabs, z.col_block({0, width}));
  for (const Range rows : slabs) {
    const Tiles<Real<T>> slab = q.row_block(rows);
    for (const Range cols : cut(z.cols(), width)) {
      const Tiles<T> own = z.block(rows, cols);
      const Tiles<T> target = buffered ? buffer.beside(slab.region()).block({0, rows.count}, {0, cols.count}) : own;
      gather(graph, slab, sources.row_block(cols), target);
      if (buffered) copy(graph, target, own);
    }
  }
}

#define INSTANTIATE_REAL(R)                                  \
  template Tiles<R> Junction::border(const Tiles<R>&) const; \
  template void Junction::merge_vectors(const Tiles<R>&, Index, const SecularVectors&, Range) const;
TILEWAVE_FOR_EACH_REAL(INSTANTIATE_REAL)

#define INSTANTIATE(T) \
  template void collect_columns(const Graph&, const Tiles<Real<T>>&, const Tiles<Index>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
