// Dense to upper band. QR of a column panel alternates with the same step on the adjoint, which is LQ of a row panel.
// Each changes the trailing matrix by a product of two narrow factors. That update waits until several have gathered,
// so that it has a large inner dimension; until then each panel corrects what it reads by the pending terms.
#include "algorithms/core/arguments.hpp"
#include "algorithms/householder/panel_qr.hpp"
#include "algorithms/svd/bidiagonalization.hpp"

namespace tilewave::algorithms {
namespace {

template <Scalar T> class BandReduction {
 public:
  BandReduction(const Graph& graph, const UpperBand<T>& band)
      : graph_(graph),
        band_(band),
        whole_on_gpu_(place_whole(graph, a_)),
        deferred_(deferred_columns(graph, band.geometry)),
        left_(narrow(2 * deferred_)),
        right_(narrow(2 * deferred_)),
        u_(narrow(bandwidth_)),
        row_panel_(narrow(bandwidth_)) {
    const Shape overlaps{2 * deferred_, bandwidth_};
    overlaps_ = graph.workspace<T>(overlaps, tile_within(overlaps, block_sizes(graph).inner_product_tile(n_)));
  }

  void run() {
    for (const Range group : cut(n_, deferred_)) {
      // A panel's many short products are queued while it is being factored.
      graph_.fuse("reduce panels", [&](const Graph& fused) {
        for (const Range panel : cut(group.count, bandwidth_)) {
          const Range cols{group.first + panel.first, panel.count};
          reduce_panel(fused, {a_, left_, right_, band_.q_tau}, cols, cols.first);
          if (cols.end() < n_) reduce_panel(fused, {adjoint(a_), right_, left_, band_.p_tau}, cols, cols.end());
        }
      });
      update_trailing_matrix(between(group.end(), n_));
    }
  }

 private:
  /// A or its adjoint, which lacks -own otherᴴ.
  struct Half {
    Oriented<T> matrix;
    Tiles<T> own, other, tau;
  };

  [[nodiscard]] Tiles<T> narrow(Index cols) const {
    return graph_.workspace<T>({n_, cols}, Shape{whole_on_gpu_ ? n_ : a_.tile_shape().rows, bandwidth_});
  }

  /// Clears the columns below a triangle that starts in the row `top`. The reflectors I - U Vᴴ subtract V (Mᴴ U)ᴴ.
  void reduce_panel(const Graph& graph, const Half& half, Range cols, Index top) {
    const Range rows = between(top, n_);
    const Range beyond = between(cols.end(), n_);
    const Range pending{0, pending_};
    const Range count{0, std::min(rows.count, cols.count)};
    const Range added{pending_, count.count};
    const Oriented<T> given = half.matrix.block(rows, cols);
    const Tiles<T> panel = given.flipped() ? row_panel_.block(rows, {0, cols.count}) : given.stored;
    const Tiles<T> u = u_.block(rows, count);
    const Tiles<T> earlier = half.own.block(rows, pending);

    if (given.flipped()) copy(graph, given, panel);
    if (pending_ > 0) multiply(graph, -1, earlier, adjoint(half.other.block(cols, pending)), 1, panel);
    factor_narrow_panel(graph, panel, half.tau.row_block({cols.first, count.count}), {half.own.block(rows, added), u});
    if (given.flipped()) copy(graph, adjoint(panel), given.stored);
    if (beyond.count == 0) return;

    const Tiles<T> w = half.other.block(beyond, added);
    multiply(graph, 1, half.matrix.block(rows, beyond).adjoint(), u, 0, w);
    if (pending_ > 0) {
      const Tiles<T> overlaps = overlaps_.block(pending, count);
      multiply(graph, 1, adjoint(earlier), u, 0, overlaps);
      multiply(graph, -1, half.other.block(beyond, pending), overlaps, 1, w);
    }
    pending_ = added.end();
  }

  void update_trailing_matrix(Range trailing) {
    const Range pending{0, std::exchange(pending_, 0)};
    const Tiles<T> rest = a_.block(trailing, trailing);
    const Index tiles = std::ssize(rest.tile_cols());
    multiply(graph_, -1, left_.block(trailing, pending), adjoint(right_.block(trailing, pending)), 1, rest,
             tiles_per_task_for(graph_, tiles * tiles));
  }

  Graph graph_;
  const UpperBand<T>& band_;
  const Tiles<T>& a_ = band_.matrix;
  Index n_ = band_.geometry.order;
  Index bandwidth_ = band_.geometry.bandwidth;
  bool whole_on_gpu_;
  Index deferred_;
  Tiles<T> left_, right_;  ///< A lacks -left_ right_ᴴ, in their first `pending_` columns.
  Index pending_ = 0;
  Tiles<T> u_, row_panel_, overlaps_;
};

}  // namespace

template <Scalar T> UpperBand<T> reduce_to_upper_band(const Graph& outer, const Tiles<T>& a) {
  const Graph graph = outer.stage("dense to band");
  const Index n = a.rows();
  const Index bandwidth = bandwidth_for<T>(graph, n);
  UpperBand<T> band{
      {n, bandwidth}, a, graph.workspace<T>({n, 1}), graph.workspace<T>({std::max<Index>(n - bandwidth, 0), 1})};
  BandReduction<T>(graph, band).run();
  return band;
}

#define INSTANTIATE(T) template UpperBand<T> reduce_to_upper_band(const Graph&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
