// Cuppen's divide and conquer.
#include "algorithms/core/arguments.hpp"
#include "algorithms/tridiagonal/merge.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"
#include "codelets/tridiagonal/leaf.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::algorithms {
namespace {

template <class R> class Merge {
 public:
  Merge(const Graph& graph, const Tiles<double>& tridiagonal, const Tiles<R>& q, const Subproblem& top,
        const Subproblem& bottom)
      : junction_(graph, top, bottom), q_(q) {
    graph.submit(codelets::Deflate<R>{junction_.counts}, tridiagonal.block({top.span.end() - 1, 1}, {1, 1}), top.values,
                 bottom.values, junction_.border(q), junction_.equation, junction_.indices, junction_.rotations,
                 merged().values);
  }

  [[nodiscard]] const Subproblem& merged() const { return junction_.merged; }

  Index find_values() {
    secular_ = junction_.solve();
    return secular_.roots.rows();
  }

  void form_vectors(Range wanted_roots) const { junction_.merge_vectors(q_, 0, secular_, wanted_roots); }

 private:
  Junction junction_;
  Tiles<R> q_;
  SecularVectors secular_;
};

/// Calls `solve(leaf's matrix, its values, its span)` for each.
template <class Solve>
std::vector<Subproblem> for_each_leaf(const Graph& graph, const Tiles<double>& tridiagonal, Index order, Solve solve) {
  const Tiles<double> torn = graph.workspace<double>(shape_of(tridiagonal));
  graph.submit(codelets::TearLeaves{order}, tridiagonal, torn);
  std::vector<Subproblem> leaves;
  for (const Range span : cut(torn.rows(), order)) {
    leaves.push_back({span, make_vector<double>(graph, span.count)});
    solve(torn.row_block(span), leaves.back().values, span);
  }
  return leaves;
}

template <class R>
std::vector<Subproblem> solve_small_leaves(const Graph& graph, const Tiles<double>& tridiagonal, const Tiles<R>& q) {
  const Tiles<R> vectors = make_leaf_vectors(graph, q);
  const auto solve = [&](const Tiles<double>& leaf, const Tiles<double>& values, Range span) {
    const Tiles<R> own = vectors.block({0, span.count}, span);
    graph.submit(codelets::SolveLeaf<R>{}, leaf, values, own);
    copy(graph, own, q.block(span, span));
  };
  return for_each_leaf(graph, tridiagonal, vectors.tile_shape().cols, solve);
}

/// Small merges would leave a GPU waiting for the host, so where it has room each leaf is a whole subtree.
template <class R>
std::vector<Subproblem> solve_leaves(const Graph& graph, const Tiles<double>& tridiagonal, const Tiles<R>& q) {
  using Subtree = codelets::DivideAndConquer<R>;
  const Index largest_subtree = block_sizes(graph).largest_subtree;
  fill(graph, q, 0);
  if (q.rows() <= largest_subtree || !place_shares_whole(graph, q)) return solve_small_leaves(graph, tridiagonal, q);
  // A leaf that lies on one rank need not travel.
  const Index most =
      graph.ranks() > 1 ? std::clamp(q.tile_shape().rows, largest_subtree / 4, largest_subtree) : largest_subtree;
  const Index order = round_up(ceil_div(q.rows(), ceil_div(q.rows(), most)), 4);
  const Shape largest_room = Subtree::room_for(largest_subtree, {largest_subtree, 1});
  PerRank<R> rooms(graph, largest_room, largest_room);
  if (!graph.is_distributed() && lies_on_host(rooms.on(0))) return solve_small_leaves(graph, tridiagonal, q);
  const auto solve = [&](const Tiles<double>& leaf, const Tiles<double>& values, Range span) {
    const Shape used = Subtree::room_for(span.count, {span.count, 1});
    const Tiles<R> vectors = q.block(span, span);
    graph.submit(Subtree{}, leaf, rooms.beside(vectors.region()).block({0, used.rows}, {0, used.cols}), values,
                 vectors);
  };
  return for_each_leaf(graph, tridiagonal, order, solve);
}

}  // namespace

template <Scalar T>
Tiles<double> divide_and_conquer(const Graph& graph, const Tiles<double>& tridiagonal, Range wanted,
                                 const Tiles<Real<T>>& work, const Tiles<T>& z) {
  const auto join = [&](const Subproblem& top, const Subproblem& bottom) {
    return Merge<Real<T>>(graph, tridiagonal, work, top, bottom);
  };
  const SortedValues sorted = merge_all(graph, solve_leaves(graph, tridiagonal, work), {wanted}, join);
  collect_columns(graph, work, sorted.sources, z);
  return sorted.values;
}

#define INSTANTIATE(T)                                                                                        \
  template Tiles<double> divide_and_conquer(const Graph&, const Tiles<double>&, Range, const Tiles<Real<T>>&, \
                                            const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
