// Householder QR of a matrix's panels. Each is left in LAPACK's layout, and its Q is also given as V and U.
#pragma once

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/elimination.hpp"
#include "algorithms/householder/block_reflector.hpp"
#include "algorithms/householder/products.hpp"
#include "codelets/householder/qr_panel.hpp"
#include "codelets/householder/unblocked.hpp"

namespace tilewave::algorithms {

/// Whether one task is fastest for it.
template <Scalar T> bool is_small_for_qr(const Graph& graph, const Tiles<T>& a) {
  if (!on_gpu(graph)) return suits_unblocked_qr(graph, a);
  return !a.empty() && a.cols() <= a.rows() && a.rows() <= codelets::tallest_small_qr &&
         !must_be_tiled(graph, a.region()) && place_whole(graph, a);
}

/// For a small matrix, whose Q is applied to nothing.
template <Scalar T> void factor_unblocked(const Graph& graph, const Tiles<T>& a, const Tiles<T>& tau) {
  graph.submit(codelets::FactorSmallQr<T>{}, a, tau);
}

/// For panels as wide as A's tiles, at any scale.
template <Scalar T> class WidePanelQr {
 public:
  explicit WidePanelQr(Tiles<T> a) : a_(std::move(a)) {}

  /// The weights are a workspace with a row and a column for each of the panel's columns.
  void factor(const Graph& graph, const Tiles<T>& panel, const Tiles<T>& tau, const BlockReflector<T>& q,
              const Tiles<T>& weights) {
    const std::optional<Shape> tile = shared_panel_tile(graph, shape_of(panel));
    if (!tile) return graph.submit(codelets::FactorQrPanel<T>{}, panel, tau, q.v, q.u);
    const Tiles<T> spread = shared_.next(graph, a_, panel, *tile);
    copy(graph, panel, spread);
    if (is_distributed(panel)) {
      // The strips' many products stay on the panel's rank.
      const auto buffer = [&] { return local_reflector_.next(graph, a_, panel, *tile); };
      const BlockReflector<T> local{buffer(), buffer()};
      factor_by_strips(graph, spread, tau, local,
                       graph.workspace<T>(shape_of(weights), weights.tile_shape(), beside(panel)));
      copy(graph, local.v, q.v);
      copy(graph, local.u, q.u);
    } else {
      factor_by_strips(graph, spread, tau, q, weights);
    }
    copy(graph, spread, panel);
  }

 private:
  /// Each strip's reflectors go to the later strips, and Q₁ Q₂ = I - [U₁, Q₁ U₂] [V₁, V₂]ᴴ joins them to the earlier.
  static void factor_by_strips(const Graph& graph, const Tiles<T>& panel, const Tiles<T>& tau,
                               const BlockReflector<T>& q, const Tiles<T>& weights) {
    for (const Tiles<T>& half : {q.v, q.u}) fill(graph, half.row_block({0, panel.cols()}), 0);
    for (const Range strip : panel.tile_cols()) {
      const Range below = between(strip.first, panel.rows());
      const Range earlier{0, strip.first};
      const Range later = between(strip.end(), panel.cols());
      const BlockReflector<T> own = q.part(strip.first, strip);
      graph.submit(codelets::FactorQrPanel<T>{}, panel.block(below, strip), tau.row_block(strip), own.v, own.u);
      own.apply(graph, Op::adjoint, panel.block(below, later), weights.block({0, strip.count}, later));
      if (earlier.count == 0) continue;
      q.part(0, earlier).apply(graph, Op::none, q.u.col_block(strip), weights.block(earlier, strip));
    }
  }

  Tiles<T> a_;
  RingsBesidePanels<T> shared_{1};
  RingsBesidePanels<T> local_reflector_{2};
};

/// For a reduction to band form: panels of at most 64 columns that end in a normalized A's last row.
template <Scalar T>
void factor_narrow_panel(const Graph& graph, const Tiles<T>& panel, const Tiles<T>& tau, const BlockReflector<T>& q) {
  graph.with_priority(1).submit(codelets::FactorPanel<T>{}, panel, tau, q.v, q.u);
}

}  // namespace tilewave::algorithms
