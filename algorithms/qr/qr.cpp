#include "algorithms/qr/qr.hpp"

#include "algorithms/core/diagonal.hpp"
#include "algorithms/core/out_of_core.hpp"
#include "algorithms/householder/panel_qr.hpp"

namespace tilewave::algorithms {
namespace {

template <Scalar T> class QrSteps final : public PanelSteps<T> {
 public:
  QrSteps(const Graph& graph, const Tiles<T>& a, Tiles<T> tau, std::optional<Index> slab)
      : a_(a),
        tau_(std::move(tau)),
        slab_(slab ? slab : slab_width(graph, a, 2 * panels_at_once(graph, a))),
        reflectors_(graph, a, panels_at_once(graph, a), owners_of_reflectors(graph, a)),
        panels_(a) {
    const Index width = std::min(a.cols(), a.tile_shape().cols);
    const Shape weights{std::min(a.rows(), width), width};
    for (Index j = 0; j < std::min(tasks_in_flight(graph), std::ssize(a.tile_cols())); ++j) {
      weights_.push_back(graph.workspace<T>(weights));
    }
    spare_ = graph.workspace<T>(weights, tile_within(weights, block_sizes(graph).critical_weights_tile));
  }

  void run(const Graph& graph, const NormScan<T>* scan) { eliminate<T>(graph, a_, {slab_}, *this, scan); }

  void factor(const Graph& graph, const Piece<T>& panel) override {
    const bool updates_nothing = panel.cols.end() == a_.cols();
    if (updates_nothing && is_small_for_qr(graph, panel.tiles))
      return factor_unblocked(graph, panel.tiles, tau_.row_block(panel.cols));
    reflector_ = reflectors_.next(shape_of(panel.tiles));
    panels_.factor(graph, panel.tiles, tau_.row_block(panel.cols), reflector_, spare_);
  }

  void recall(const Graph& graph, const Piece<T>& panel) override {
    reflector_ = reflectors_.rebuild(graph, panel.tiles, tau_.row_block(panel.cols), spare_);
  }

  void update(const Graph& graph, const Piece<T>& target, bool critical) override {
    reflector_.apply(graph, Op::adjoint, target.tiles, weights_for(graph, target.tiles, critical));
  }

 private:
  Tiles<T> weights_for(const Graph& graph, const Tiles<T>& target, bool critical) {
    const Shape shape{reflector_.v.cols(), target.cols()};
    // Only the ranks that hold these columns need them.
    if (is_distributed(reflector_.v)) return graph.workspace<T>(shape, {}, beside(target));
    return (critical ? spare_ : weights_[updates_++ % weights_.size()]).block({0, shape.rows}, {0, shape.cols});
  }

  static Index panels_at_once(const Graph& graph, const Tiles<T>& a) {
    return std::min(*graph.settings().lookahead + block_sizes(graph).spare_reflectors, std::ssize(a.tile_cols()));
  }

  Tiles<T> a_;
  Tiles<T> tau_;
  std::optional<Index> slab_;
  ReflectorRing<T> reflectors_;
  WidePanelQr<T> panels_;
  std::vector<Tiles<T>> weights_;
  std::size_t updates_ = 0;
  Tiles<T> spare_;
  BlockReflector<T> reflector_;
};

}  // namespace

template <Scalar T>
QrFactors<T> factor_qr(const Graph& graph, const Tiles<T>& a, const NormScan<T>& scan, const Gate& gate,
                       bool transposed, std::optional<Index> slab) {
  const Tiles<T> tau = per_column<T>(graph, a, std::min(a.rows(), a.cols()));
  if (!slab && is_small_for_qr(graph, a)) {
    scan.add_all(graph, a);
    factor_unblocked(graph, a, tau);
  } else {
    QrSteps<T>(graph, a, tau, slab).run(graph, &scan);
  }
  scan.require_finite(graph, gate, transposed);
  check_diagonal(graph, a, gate, true);
  return {a, tau, scan.scales()};
}

template <Scalar T> PackedQ<T> factor_finite_qr(const Graph& graph, const Tiles<T>& a) {
  const Tiles<T> tau = per_column<T>(graph, a, std::min(a.rows(), a.cols()));
  QrSteps<T>(graph, a, tau, std::nullopt).run(graph, nullptr);
  return {a, tau};
}

template <Scalar T>
void solve_with_qr(const Graph& graph, const QrFactors<T>& qr, Op op, const Tiles<T>& b, const Tiles<T>& x,
                   const Tiles<T>& remainder) {
  const Range top{0, qr.factors.cols()};
  const Range rest = between(top.end(), qr.factors.rows());
  const Tiles<T> r = qr.factors.row_block(top);
  if (op == Op::none) {
    const Tiles<T> rotated = graph.workspace_like<T>(shape_of(b), b.region());
    copy(graph, b, rotated);
    const Scales sides = solve_scaled(graph, qr.scales, op, rotated, x, [&] {
      apply_q(graph, Side::left, Op::adjoint, qr.q(), rotated);
      copy(graph, rotated.row_block(top), x);
      solve_triangular(graph, {Side::left, Triangle::upper, Op::none}, 1, r, x);
    });
    if (remainder.empty()) return;
    copy(graph, rotated.row_block(rest), remainder);
    scale_lines(graph, {.lines = Lines::columns, .undo = true}, sides, remainder);
  } else {
    copy(graph, b, x.row_block(top));
    fill(graph, x.row_block(rest), 0);
    solve_scaled(graph, qr.scales, op, x.row_block(top), x, [&] {
      solve_triangular(graph, {Side::left, Triangle::upper, Op::adjoint}, 1, r, x.row_block(top));
      apply_q(graph, Side::left, Op::none, qr.q(), x);
    });
  }
}

#define INSTANTIATE(T)                                                                                  \
  template QrFactors<T> factor_qr(const Graph&, const Tiles<T>&, const NormScan<T>&, const Gate&, bool, \
                                  std::optional<Index>);                                                \
  template PackedQ<T> factor_finite_qr(const Graph&, const Tiles<T>&);                                  \
  template void solve_with_qr(const Graph&, const QrFactors<T>&, Op, const Tiles<T>&, const Tiles<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
