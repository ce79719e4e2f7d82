// Values by bisection, and vectors by Gu and Eisenstat's divide and conquer.
#include "algorithms/tridiagonal/bidiagonal.hpp"

#include "algorithms/core/transfer.hpp"
#include "algorithms/tridiagonal/merge.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"
#include "codelets/tridiagonal/bidiagonal.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::algorithms {
namespace {

/// The right vectors give the merges their weights, so only the left ones can be left out.
template <class R> struct BothSides { Tiles<R> left, right; };

template <class R> class Merge {
 public:
  Merge(const Graph& graph, const Tiles<double>& bidiagonal, const BothSides<R>& vectors, const Subproblem& top,
        const Subproblem& bottom)
      : junction_(graph, top, bottom), vectors_(vectors), unit_(graph.workspace<double>({1, 1})) {
    graph.submit(Deflate{junction_.counts, bottom.span.end() == bidiagonal.rows()},
                 bidiagonal.row_block({top.span.end() - 1, 1}), top.values, bottom.values,
                 junction_.border(vectors.right), junction_.equation, junction_.indices, junction_.rotations,
                 merged().values, unit_);
  }

  [[nodiscard]] const Subproblem& merged() const { return junction_.merged; }

  Index find_values() {
    const Graph& graph = junction_.graph;
    right_ = junction_.solve();
    const Index roots = right_.roots.rows();
    left_ = {graph.workspace<double>({roots, 1}), graph.workspace<double>({roots, 1}), right_.roots};
    if (roots == 0) return 0;
    graph.submit(codelets::ToSingularValues{}, unit_, right_.equation, right_.weights,
                 merged().values.row_block({0, roots}), left_.equation, left_.weights);
    if (!vectors_.left.empty()) left_.normalize(graph);
    return roots;
  }

  void form_vectors(Range wanted_roots) const {
    junction_.merge_vectors(vectors_.right, 0, right_, wanted_roots);
    if (!vectors_.left.empty())
      junction_.merge_vectors(vectors_.left, Deflate::first_left_rotation, left_, wanted_roots);
  }

 private:
  using Deflate = codelets::DeflateBidiagonal<R>;

  Junction junction_;
  BothSides<R> vectors_;
  Tiles<double> unit_;
  SecularVectors left_, right_;
};

template <class R>
std::vector<Subproblem> solve_leaves(const Graph& graph, const Tiles<double>& bidiagonal, const BothSides<R>& q) {
  const Tiles<R> right = make_leaf_vectors(graph, q.right);
  const Tiles<R> left = q.left.empty() ? Tiles<R>() : make_leaf_vectors(graph, q.right);
  fill(graph, q.right, 0);
  if (!left.empty()) fill(graph, q.left, 0);
  std::vector<Subproblem> leaves;
  for (const Range span : right.tile_cols()) {
    leaves.push_back({span, make_vector<double>(graph, span.count)});
    const auto own = [span](const Tiles<R>& all) { return all.empty() ? all : all.block({0, span.count}, span); };
    graph.submit(codelets::SolveBidiagonalLeaf<R>{span.first}, bidiagonal, leaves.back().values, own(left), own(right));
    copy(graph, own(right), q.right.block(span, span));
    if (!left.empty()) copy(graph, own(left), q.left.block(span, span));
  }
  return leaves;
}

/// Z itself, if it can hold all real vectors.
template <Scalar T> Tiles<Real<T>> room_for_vectors(const Graph& graph, const Tiles<T>& z, const Tiles<T>& like) {
  if constexpr (!is_complex<T>) {
    if (z.cols() == like.rows()) return z;
  }
  return graph.workspace<Real<T>>({like.rows(), like.rows()}, like.tile_shape());
}

/// False if the GPU has no room, or the order is one at which that is slower.
template <Scalar T>
bool solve_in_one_task(const Graph& graph, const Tiles<double>& bidiagonal, const Tiles<T>& u, const Tiles<T>& v) {
  using Whole = codelets::DivideBidiagonal<T>;
  const Shape values{std::max(u.cols(), v.cols()), 1};
  const auto is_whole = [&](const Tiles<T>& z) { return z.empty() || place_whole(graph, z); };
  if (bidiagonal.rows() > block_sizes(graph).largest_whole_tree || !is_whole(u) || !is_whole(v)) return false;
  const auto room = resident_workspace<Real<T>>(graph, Whole::room_for(bidiagonal.rows(), values, !u.empty()));
  if (room) graph.submit(Whole{}, bidiagonal, *room, graph.workspace<double>(values), u, v);
  return room.has_value();
}

}  // namespace

std::vector<double> bisect_singular_values(const Graph& graph, const Tiles<double>& bidiagonal, Index count,
                                           int digits) {
  if (count == 0) return {};
  const auto tridiagonal = graph.workspace<double>({2 * bidiagonal.rows(), 2});
  graph.submit(codelets::GolubKahanForm{}, bidiagonal, tridiagonal);
  std::vector<double> values = fetch(graph, bisect(graph, tridiagonal, {0, count}, digits));
  for (double& negative : values) negative = std::abs(negative);
  return values;
}

template <Scalar T>
void find_singular_vectors(const Graph& graph, const Tiles<double>& bidiagonal, const Tiles<T>& u, const Tiles<T>& v) {
  const Tiles<T>& either = v.empty() ? u : v;
  if (either.empty() || solve_in_one_task(graph, bidiagonal, u, v)) return;
  BothSides<Real<T>> work{{}, room_for_vectors(graph, v, either)};
  if (!u.empty()) work.left = room_for_vectors(graph, u, u);
  const auto join = [&](const Subproblem& top, const Subproblem& bottom) {
    return Merge<Real<T>>(graph, bidiagonal, work, top, bottom);
  };
  const SortedValues sorted = merge_all(graph, solve_leaves(graph, bidiagonal, work), {{0, either.cols()}, true}, join);
  if (!u.empty()) collect_columns(graph, work.left, sorted.sources, u);
  if (!v.empty()) collect_columns(graph, work.right, sorted.sources, v);
}

#define INSTANTIATE(T) \
  template void find_singular_vectors(const Graph&, const Tiles<double>&, const Tiles<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
