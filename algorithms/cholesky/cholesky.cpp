#include "algorithms/cholesky/cholesky.hpp"

#include <map>

#include "algorithms/core/blas.hpp"
#include "algorithms/core/out_of_core.hpp"
#include "codelets/cholesky/potrf.hpp"

namespace tilewave::algorithms {
namespace {

/// Calls `visit(ranked graph, rows)` for a tile column, from its diagonal down.
/// The first columns of a host matrix go in parts, upper ones first, so that the GPU has work while they arrive.
/// Of an upper triangle, each task has one tile anyway.
template <Scalar T, class Visit>
void for_each_part(const Graph& graph, const Oriented<T>& a, Range panel, Range cols, Visit visit) {
  const Index early_columns = block_sizes(graph).early_columns;
  constexpr Index tiles_per_part = 2;  // Single tiles make products too small for the GPU.
  const Index tile = a.stored.tile_shape().cols;
  const bool is_arriving =
      lies_on_host(a) && !graph.is_distributed() && !a.flipped() && cols.end() <= early_columns * tile;
  const Pieces parts =
      is_arriving ? rows_from_diagonal(a.stored, cols, tiles_per_part) : Pieces{between(cols.first, a.rows())};
  Index priority =
      early_columns * std::ssize(parts) + priority_for(graph, panel.first / tile, ceil_div(cols.first, tile));
  for (const Range rows : parts) visit(graph.with_priority(static_cast<int>(priority -= early_columns)), rows);
}

template <Scalar T> void factor_panel(const Graph& graph, const Oriented<T>& a, Range panel, const char* name) {
  const TriangularForm by_diagonal{a.flipped() ? Side::left : Side::right, a.lower(), Op::adjoint};
  const Tiles<T> diagonal = a.block(panel, panel).stored;
  for_each_part(graph, a, panel, panel, [&](const Graph& ranked, Range rows) {
    if (rows.first == panel.first) ranked.submit(codelets::Potrf<T>{a.lower(), panel.first, name}, diagonal);
    const Range below = between(std::max(rows.first, panel.end()), rows.end());
    solve_triangular(ranked, by_diagonal, 1, diagonal, a.block(below, panel).stored);
  });
}

template <Scalar T>
void update_column(const Graph& graph, const Oriented<T>& a, Range panel, Range cols, Index tiles_per_task) {
  for_each_part(graph, a, panel, cols, [&](const Graph& ranked, Range rows) {
    if (rows.first == cols.first) {
      const Range leading{0, rows.end()};
      update_lower(ranked, -1, a.block(leading, panel), 1, a.block(leading, leading), cols, tiles_per_task);
    } else {
      multiply(ranked, -1, a.block(rows, panel), a.block(cols, panel).adjoint(), 1, a.block(rows, cols).stored);
    }
  });
}

template <Scalar T> void factor_in_core(const Graph& graph, const Oriented<T>& a, const char* name) {
  const bool is_small = a.rows() > 0 && a.rows() <= block_sizes(graph).largest_whole_cholesky;
  if (is_small && !lies_on_host(a) && !must_be_tiled(graph, a.region()))
    return graph.urgent().submit(codelets::Potrf<T>{a.lower(), 0, name}, a.stored);
  const Pieces columns = a.tile_cols();
  const Index count = std::ssize(columns);
  for (Index k = 0; k < count; ++k) {
    factor_panel(graph.urgent(), a, columns[k], name);
    const Index tiles_per_task = tiles_per_task_for(graph, (count - k - 1) * (count - k - 1) / 2);
    for (Index j = k + 1; j < count; ++j) {
      const bool is_next = j - k <= *graph.settings().lookahead;
      update_column(is_next ? graph.urgent() : graph, a, columns[k], columns[j], is_next ? 1 : tiles_per_task);
    }
  }
}

/// The same steps for single tiles, which the out-of-core driver has copied to the lower triangle.
template <Scalar T> class CholeskySteps final : public PanelSteps<T> {
 public:
  explicit CholeskySteps(const char* name) : name_(name) {}

  void factor(const Graph& graph, const Piece<T>& tile) override {
    recall(graph, tile);
    if (is_diagonal(tile)) return graph.submit(codelets::Potrf<T>{Triangle::lower, tile.cols.first, name_}, tile.tiles);
    solve_triangular(graph, {Side::right, Triangle::lower, Op::adjoint}, 1, panel_.at(tile.cols.first), tile.tiles);
  }

  void recall(const Graph& /*graph*/, const Piece<T>& tile) override { panel_[tile.rows.first] = tile.tiles; }

  void update(const Graph& graph, const Piece<T>& tile, bool /*critical*/) override {
    const Tiles<T>& left = panel_.at(tile.rows.first);
    if (is_diagonal(tile)) return update_lower<T>(graph, -1, left, 1, tile.tiles, {0, tile.cols.count});
    multiply(graph, -1, left, adjoint(panel_.at(tile.cols.first)), 1, tile.tiles);
  }

 private:
  static bool is_diagonal(const Piece<T>& tile) { return tile.rows.first == tile.cols.first; }

  const char* name_;
  std::map<Index, Tiles<T>> panel_;  ///< By their first rows.
};

}  // namespace

template <Scalar T>
bool factor_cholesky(const Graph& graph, const Oriented<T>& a, const char* name, std::optional<Index> buffers) {
  if (!buffers) buffers = room_in_tiles(graph, a.stored);
  CholeskySteps<T> steps(name);
  if (buffers && eliminate_out_of_core(graph, a, {Buffer::lower_tile, *buffers}, steps)) return true;
  factor_in_core(graph, a, name);
  return false;
}

template <Scalar T> void solve_with_cholesky(const Graph& graph, const Oriented<T>& l, const Tiles<T>& b) {
  solve_triangular(graph, {Side::left, l.lower(), l.op}, 1, l.stored, b);
  solve_triangular(graph, {Side::left, l.lower(), l.adjoint().op}, 1, l.stored, b);
}

#define INSTANTIATE(T)                                                                                \
  template bool factor_cholesky(const Graph&, const Oriented<T>&, const char*, std::optional<Index>); \
  template void solve_with_cholesky(const Graph&, const Oriented<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
