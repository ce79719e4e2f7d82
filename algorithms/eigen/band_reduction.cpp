// Dense to band. A panel's reflectors I - U Vᴴ change the trailing matrix by -V Wᴴ - W Vᴴ. That update waits until
// several panels have gathered, so that it is a product with a large inner dimension; until then each panel corrects
// what it reads of the matrix by the pending terms.
#include "algorithms/core/blas.hpp"
#include "algorithms/eigen/stages.hpp"
#include "algorithms/householder/panel_qr.hpp"
#include "codelets/blas/update_hermitian.hpp"

namespace tilewave::algorithms {
namespace {

template <Scalar T> class BandReduction {
 public:
  BandReduction(const Graph& graph, const Tiles<T>& a, Index bandwidth)
      : graph_(graph),
        a_(a),
        n_(a.rows()),
        bandwidth_(bandwidth),
        whole_on_gpu_(place_shares_whole(graph, a)),
        deferred_(deferred_columns(graph, {n_, bandwidth})),
        left_(narrow(2 * deferred_)),
        right_(narrow(2 * deferred_)),
        next_left_(block_sizes(graph).overlaps_panels ? narrow(2 * deferred_) : left_),
        u_(narrow(bandwidth)),
        overlaps_(inner_products(2 * deferred_)),
        core_(inner_products(bandwidth)),
        tau_(graph.workspace<T>({std::max<Index>(n_ - bandwidth, 0), 1})) {}

  /// Leaves the band in A's lower triangle and the reflectors below it. Returns their taus.
  Tiles<T> run() {
    for (const Range cols : a_.tile_cols()) mirror(a_, cols);
    for (const Range group : cut(tau_.rows(), deferred_)) {
      const Range trailing = between(round_up(group.end(), bandwidth_), n_);
      // A panel's many short products are queued while it is being factored.
      graph_.fuse("reduce panels", [&](const Graph& fused) {
        for (const Range panel : cut(group.count, bandwidth_))
          reduce_panel(fused, {group.first + panel.first, panel.count});
        if (updates_at_once_) update_at_once(fused, trailing);
      });
      if (!updates_at_once_) update_by_columns(trailing);
      pending_ = 0;
      std::swap(left_, next_left_);
    }
    return tau_;
  }

 private:
  [[nodiscard]] Tiles<T> narrow(Index cols) const {
    const std::optional<Owners> owners = owners_of_reflectors(graph_, a_);
    // A product's sum is cut at the edges of tiles that have owners.
    const Shape tile{whole_on_gpu_ ? n_ : a_.tile_shape().rows, owners ? cols : bandwidth_};
    return graph_.workspace<T>({n_, cols}, tile, owners);
  }

  [[nodiscard]] Tiles<T> inner_products(Index rows) const {
    const Shape shape{rows, bandwidth_};
    return graph_.workspace<T>(shape, tile_within(shape, block_sizes(graph_).inner_product_tile(n_)));
  }

  /// Fills in as much of a tile column's upper part as multiply_hermitian() reads.
  void mirror(const Tiles<T>& a, Range cols) const {
    mirror_column(graph_, a, cols, {0, whole_on_gpu_ ? cols.first : 0});
  }

  /// W = A U. The GPU is fastest with one product. Elsewhere it is better to touch only half the tiles.
  void multiply_hermitian(const Graph& graph, const Tiles<T>& a, const Tiles<T>& u, const Tiles<T>& w) const {
    // Then a column of the grid has all the terms of its rows of W, and a grid of one row sends no partial sums.
    if (whole_on_gpu_ && graph.ranks() > 1) return multiply(graph, 1, adjoint(a), u, 0, w);
    const Pieces pieces = whole_on_gpu_ ? in_one_piece(a.rows()) : a.tile_rows();
    for (const Range rows : pieces) {
      const Range head{0, rows.end()};
      multiply(graph, 1, a.block(rows, head), u.row_block(head), 0, w.row_block(rows));
    }
    for (const Range rows : pieces) {  // The short tasks come last, so that the cores finish together.
      const Range tail = between(rows.end(), a.rows());
      if (tail.count > 0) multiply(graph, 1, adjoint(a.block(tail, rows)), u.row_block(tail), 1, w.row_block(rows));
    }
  }

  /// The last panel has fewer reflectors than columns.
  void reduce_panel(const Graph& graph, Range reflectors) {
    const Range cols{reflectors.first, bandwidth_};
    const Range from_diagonal = between(cols.first, n_);
    const Range below = between(cols.end(), n_);
    const Range pending{0, pending_};
    const Range first_half{pending_, reflectors.count};
    const Range second_half{first_half.end(), reflectors.count};
    const Range own{0, reflectors.count};
    const Tiles<T> v = left_.block(below, first_half);
    const Tiles<T> w = left_.block(below, second_half);
    const Tiles<T> u = u_.block(below, own);

    if (pending_ > 0) subtract_pending(graph, from_diagonal, cols);
    factor_narrow_panel(graph, a_.block(below, cols), tau_.row_block(reflectors), {v, u});
    multiply_hermitian(graph, a_.block(below, below), u, w);
    if (pending_ > 0) {
      const Tiles<T> overlaps = overlaps_.block(pending, own);
      multiply(graph, 1, adjoint(right_.block(below, pending)), u, 0, overlaps);
      multiply(graph, -1, left_.block(below, pending), overlaps, 1, w);
    }
    copy(graph, v, right_.block(below, second_half));
    const Tiles<T> core = core_.block(own, own);
    multiply(graph, 1, adjoint(u), w, 0, core);
    multiply(graph, -0.5, v, core, 1, w);
    copy(graph, w, right_.block(below, first_half));
    pending_ = second_half.end();
  }

  void subtract_pending(const Graph& graph, Range rows, Range cols, Index tiles_per_task = 1) const {
    const Range pending{0, pending_};
    multiply(graph, -1, left_.block(rows, pending), adjoint(right_.block(cols, pending)), 1, a_.block(rows, cols),
             tiles_per_task);
  }

  void update_at_once(const Graph& graph, Range trailing) const {
    if constexpr (is_double) {
      if (trailing.count == 0) return;
      graph.submit(codelets::UpdateHermitian<T>{}, left_.block(trailing, {0, pending_}),
                   right_.block(trailing, {0, pending_}), a_.block(trailing, trailing));
    }
  }

  void update_by_columns(Range trailing) const {
    const Index first = trailing.first;
    const Tiles<T> rest = a_.block(trailing, trailing);
    const Index tiles = std::ssize(rest.tile_cols());
    // That takes GPUs less time than sending each other the mirror image.
    const bool updates_both_triangles = whole_on_gpu_ && !place_whole(graph_, rest);
    for (const Range cols : rest.tile_cols()) {
      // The next panel waits for the first column.
      const Index tiles_per_task = cols.first == 0 ? 1 : tiles_per_task_for(graph_, tiles * tiles / 2);
      const Index top = updates_both_triangles ? first : first + cols.first;
      subtract_pending(graph_, between(top, n_), {first + cols.first, cols.count}, tiles_per_task);
      updates_both_triangles ? mirror_column(graph_, rest, cols, {}) : mirror(rest, cols);
    }
  }

  static constexpr bool is_double = std::same_as<Real<T>, double>;

  Graph graph_;
  Tiles<T> a_;
  Index n_;
  Index bandwidth_;
  bool whole_on_gpu_;  ///< Or each rank's share on its own.
  Index deferred_;
  /// The matrix lacks -left_ right_ᴴ, where left_ is V W V W ... and right_ is W V W V ...
  Tiles<T> left_, right_;
  Tiles<T> next_left_;  ///< Lets one core factor the next panel while the others finish the update.
  bool updates_at_once_ = is_double && place_whole(graph_, a_, left_, right_);
  Index pending_ = 0;
  Tiles<T> u_;
  Tiles<T> overlaps_, core_, tau_;
};

}  // namespace

template <Scalar T> Band<T> reduce_to_band(const Graph& outer, const Tiles<T>& a) {
  const Graph graph = outer.stage("dense to band");
  Band<T> band = make_band<T>(graph, {a.rows(), bandwidth_for<T>(graph, a.rows())});
  band.reduction = {a, BandReduction<T>(graph, a, band.geometry.bandwidth).run()};
  extract_band(graph, a, band.geometry.bandwidth, band.diagonals);
  return band;
}

#define INSTANTIATE(T) template Band<T> reduce_to_band(const Graph&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
