#include "algorithms/lu/lu.hpp"

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "algorithms/core/column_ring.hpp"
#include "algorithms/core/condition.hpp"
#include "algorithms/core/diagonal.hpp"
#include "algorithms/core/out_of_core.hpp"
#include "algorithms/lu/row_swaps.hpp"
#include "codelets/lu/lu.hpp"
#include "codelets/lu/subtract_product.hpp"

namespace tilewave::algorithms {
namespace {

constexpr Index recalled_panels = 2;

template <Scalar T> class LuSteps final : public PanelSteps<T> {
 public:
  /// `first_row` is A's in the matrix that the pivots count in.
  LuSteps(const Graph& graph, const Tiles<T>& a, Tiles<int> pivots, Index first_row, Arithmetic arithmetic,
          std::optional<Index> slab)
      : a_(a),
        pivots_(std::move(pivots)),
        first_row_(first_row),
        arithmetic_(arithmetic),
        slab_(slab),
        recalled_(graph, a, slab_ ? recalled_panels : 0, a.tile_shape()) {}

  void run(const Graph& graph, const NormScan<T>* scan) {
    eliminate<T>(graph, a_, {.slab = slab_, .group = block_sizes(graph).columns_per_update}, *this, scan);
    swap_rows_of_l(graph);
  }

  void factor(const Graph& graph, const Piece<T>& panel) override {
    cols_ = panel.cols;
    panel_ = panel.tiles;
    const Index first_row = first_row_ + cols_.first;
    const std::optional<Shape> tile = shared_panel_tile(graph, shape_of(panel_));
    if (!tile) return graph.submit(codelets::FactorLuPanel<T>{first_row}, panel_, pivots_.row_block(cols_));
    const Tiles<T> spread = shared_.next(graph, a_, panel_, *tile);
    copy(graph, panel_, spread);
    LuSteps(graph, spread, pivots_.row_block(cols_), first_row, arithmetic_, std::nullopt).run(graph, nullptr);
    copy(graph, spread, panel_);
  }

  void recall(const Graph& graph, const Piece<T>& panel) override {
    cols_ = panel.cols;
    panel_ = recalled_.next(shape_of(panel.tiles));
    copy(graph, panel.tiles, panel_);
  }

  void update(const Graph& graph, const Piece<T>& piece, bool critical) override {
    const Tiles<T>& target = piece.tiles;
    constexpr TriangularForm by_l{Side::left, Triangle::lower, Op::none, Diagonal::unit};
    const Range top{0, cols_.count};
    const Range rest = between(top.end(), target.rows());
    const Tiles<T> u = target.row_block(top);
    swap_rows(graph, cols_, target);
    if (place_whole(graph, panel_, target)) {
      graph.submit(codelets::Trsm<T>{by_l, 1}, panel_.row_block(top), u);
      if (rest.count == 0) return;
      graph.submit(codelets::SubtractProduct<T>{arithmetic_}, panel_.row_block(rest), u, target.row_block(rest));
    } else {
      solve_triangular(graph, by_l, 1, panel_.row_block(top), u);
      const Tiles<T> trailing = a_.block(between(cols_.end(), a_.rows()), between(cols_.end(), a_.cols()));
      const Index tiles = std::ssize(trailing.tile_rows()) * std::ssize(trailing.tile_cols());
      multiply(graph, -1, panel_.row_block(rest), u, 1, target.row_block(rest),
               critical ? 1 : tiles_per_task_for(graph, tiles));
    }
  }

 private:
  /// L waits for the swaps of later panels until no update reads it. Those of the last columns come in a pass of
  /// their own, so that the rows above them are final, and can be written back, while the GPU is still busy.
  void swap_rows_of_l(const Graph& graph) const {
    const Pieces columns = elimination_columns(a_);
    const Index earlier = std::ssize(columns) - slab_.value_or(std::max<Index>(std::ssize(columns) / 4, 1));
    const Index split = earlier > 0 ? std::min(columns[earlier].first, pivots_.rows()) : 0;
    for (const Range pass : {Range{0, split}, between(split, pivots_.rows())}) {
      for (const Range cols : columns) {
        const Index first = std::max(pass.first, cols.end());
        if (first < pass.end()) swap_rows(graph, between(first, pass.end()), a_.block(between(first, a_.rows()), cols));
      }
    }
  }

  void swap_rows(const Graph& graph, Range steps, const Tiles<T>& target) const {
    apply_swaps<T>(graph, {first_row_ + steps.first}, pivots_.row_block(steps), target);
  }

  Tiles<T> a_;
  Tiles<int> pivots_;
  Index first_row_;
  Arithmetic arithmetic_;
  std::optional<Index> slab_;
  ColumnRing<T> recalled_;
  RingsBesidePanels<T> shared_{1};
  Range cols_;
  Tiles<T> panel_;
};

/// With L U, whatever the pivots.
template <Scalar T> void substitute(const Graph& graph, const LuFactors<T>& lu, Op op, const Tiles<T>& b) {
  const TriangularForm lower{Side::left, Triangle::lower, op, Diagonal::unit};
  const TriangularForm upper{Side::left, Triangle::upper, op};
  const bool plain = op == Op::none;
  solve_triangular(graph, plain ? lower : upper, 1, lu.factors, b);
  solve_triangular(graph, plain ? upper : lower, 1, lu.factors, b);
}

}  // namespace

template <Scalar T>
LuFactors<T> factor_lu(const Graph& graph, const Tiles<T>& a, const NormScan<T>* scan, Arithmetic arithmetic,
                       std::optional<Index> slab) {
  const Tiles<int> pivots = per_column<int>(graph, a, std::min(a.rows(), a.cols()));
  LuSteps<T>(graph, a, pivots, 0, arithmetic, slab ? slab : slab_width(graph, a, recalled_panels)).run(graph, scan);
  return {a, pivots, scan != nullptr ? scan->scales() : std::nullopt};
}

template <Scalar T>
LuFactors<T> factor_lu_checked(const Graph& graph, const Tiles<T>& a, const NormScan<T>& scan, const Gate& gate,
                               bool allow_singular, bool transposed) {
  LuFactors<T> lu = factor_lu(graph, a, &scan);
  scan.require_finite(graph, gate, transposed);
  check_diagonal(graph, a, gate, allow_singular);
  if (a.rows() > 0 && a.cols() > a.rows()) {
    // An overflow spreads down its column, and these have no pivot to show it.
    const Tiles<T> last_row = a.block({a.rows() - 1, 1}, between(a.rows(), a.cols()));
    const NormScan<T> beyond(graph, last_row);
    beyond.add_all(graph, last_row);
    beyond.require_no_overflow(graph, gate);
  }
  return lu;
}

template <Scalar T> void permute(const Graph& graph, const Tiles<int>& pivots, const Tiles<T>& b, bool undo) {
  if (b.empty()) return;
  for (const Range cols : b.tile_cols()) apply_swaps<T>(graph, {0, undo}, pivots, b.col_block(cols));
}

template <Scalar T> void solve_with_lu(const Graph& graph, const LuFactors<T>& lu, Op op, const Tiles<T>& b) {
  solve_scaled(graph, lu.scales, op, b, b, [&] {
    if (op == Op::none) permute(graph, lu.pivots, b, false);
    substitute(graph, lu, op, b);
    if (op != Op::none) permute(graph, lu.pivots, b, true);
  });
}

template <Scalar T> double reciprocal_condition(const Graph& graph, const LuFactors<T>& lu, double norm) {
  // The pivots only reorder the inverse's columns, which leaves its norm alone.
  return estimate_reciprocal_condition<T>(
      graph, lu.factors, norm, [&](const Graph& probing, Op op, const Tiles<T>& x) { substitute(probing, lu, op, x); });
}

template <Scalar T>
LuFactors<T> solve_by_lu(const Graph& graph, const Tiles<T>& a, const NormScan<T>& scan, Op op, const Tiles<T>& b) {
  const Gate gate = make_gate(graph);
  LuFactors<T> lu = factor_lu_checked(graph.stage("lu"), a, scan, gate);
  const Graph solving = graph.stage("solve");
  hold_until(solving, gate, b);
  solve_with_lu(solving, lu, op, b);
  return lu;
}

#define INSTANTIATE(T)                                                                                                 \
  template LuFactors<T> solve_by_lu(const Graph&, const Tiles<T>&, const NormScan<T>&, Op, const Tiles<T>&);           \
  template LuFactors<T> factor_lu(const Graph&, const Tiles<T>&, const NormScan<T>*, Arithmetic,                       \
                                  std::optional<Index>);                                                               \
  template LuFactors<T> factor_lu_checked(const Graph&, const Tiles<T>&, const NormScan<T>&, const Gate&, bool, bool); \
  template double reciprocal_condition(const Graph&, const LuFactors<T>&, double);                                     \
  template void permute(const Graph&, const Tiles<int>&, const Tiles<T>&, bool);                                       \
  template void solve_with_lu(const Graph&, const LuFactors<T>&, Op, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
