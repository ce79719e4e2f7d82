// QR with column pivoting. Pivots that are chosen one at a time need a pass over the trailing matrix each. Here a whole
// panel's are chosen from a sketch Gᴴ A, which has a few more rows than the panel has columns, and is kept up to date
// as Martinsson, Quintana-Ortí, Heavner and van de Geijn do. The panel's own R then puts them in their exact order.
// The trailing matrix is updated only every few panels, by a product with a large inner dimension.
#include <numeric>

#include "algorithms/core/factorization_calls.hpp"
#include "algorithms/householder/panel_qr.hpp"
#include "algorithms/qr/qr.hpp"
#include "codelets/qr/pivots.hpp"

namespace tilewave {
namespace {

using namespace algorithms;

template <Scalar T> class PivotedFactorization {
 public:
  PivotedFactorization(const Graph& graph, const Tiles<T>& a) : graph_(graph), a_(a), panels_(trial_) {
    if (!needs_sketch(0)) return;
    random_ = narrow(width_ + oversampling);
    sketch_ = flat(random_.cols());
    overlaps_ = graph.workspace<T>({width_, std::max(deferred_, random_.cols())});
  }

  /// A is finite, and far from overflow.
  void run() {
    if (needs_sketch(0)) draw_sketch();
    for (const Range group : cut(tau_.rows(), deferred_)) {
      graph_.fuse("pivoted panels", [&](const Graph& fused) {
        for (const Range panel : cut(group.count, width_)) take_panel(fused, {group.first + panel.first, panel.count});
      });
    }
  }

  [[nodiscard]] const Tiles<T>& tau() const { return tau_; }

  /// Has a task take the swaps in `order`, which has an entry for each column.
  void deliver_order(const Gate& gate, std::shared_ptr<std::vector<int>> order) const {
    deliver(graph_, swaps_.row_block({0, rounds_.back().swaps.end()}), gate,
            [order = std::move(order), rounds = rounds_](const std::vector<Index>& swaps) {
              for (const auto& [own, first] : rounds) {
                for (Index k = 0; k < own.count; ++k)
                  std::swap((*order)[first + k], (*order)[first + swaps[own.first + k]]);
              }
            });
  }

 private:
  static constexpr Index oversampling = 8;
  static constexpr Index tallest_without_sketch = 512;  ///< Exact pivots take milliseconds there.

  [[nodiscard]] Tiles<T> narrow(Index cols) const {
    return graph_.workspace<T>({a_.rows(), cols}, Shape{a_.tile_shape().rows, cols});
  }
  [[nodiscard]] Tiles<T> flat(Index rows) const {
    const Shape shape{rows, a_.cols()};
    return graph_.workspace<T>(shape, shared_tile(graph_, shape, {rows, a_.tile_shape().cols}));
  }

  /// For the panel that starts there. A trailing matrix with few rows is its own sketch.
  [[nodiscard]] bool needs_sketch(Index first) const {
    return a_.rows() > tallest_without_sketch && a_.cols() - first > width_ &&
           a_.rows() - first > width_ + oversampling;
  }

  void draw_sketch() const {
    for (const Range rows : random_.tile_rows())
      graph_.submit(codelets::DrawSketch<T>{rows.first}, random_.row_block(rows));
    multiply(graph_, 1, adjoint(random_), a_, 0, sketch_);
  }

  void take_panel(const Graph& graph, Range cols) {
    const Range rows = between(cols.first, a_.rows());
    const Range rest = between(cols.first, a_.cols());
    if (rest.count > cols.count && !needs_sketch(cols.first)) {
      bring_forward(graph, a_.block(rows, rest), false, cols, rest);
    } else {
      if (rest.count > cols.count) {
        const Tiles<Index> swaps = bring_forward(graph, sketch_.col_block(rest), false, cols, rest);
        graph.submit(codelets::SwapColumns<T>{}, swaps, sketch_.col_block(rest));
        if (pending_ > 0) graph.submit(codelets::SwapColumns<T>{}, swaps, weights_.block({0, pending_}, rest));
      }
      subtract_pending(graph, rows, cols);
      const Tiles<T> trial = trial_.block(rows, {0, cols.count});
      copy(graph, a_.block(rows, cols), trial);
      factor(graph, trial, cols);
      bring_forward(graph, trial.row_block({0, cols.count}), true, cols, cols);
    }
    update(graph, factor(graph, a_.block(rows, cols), cols), cols);
  }

  /// Fills the panel from the columns `among`, in the order that pivoting gives their `proxies`. Returns the swaps.
  Tiles<Index> bring_forward(const Graph& graph, const Tiles<T>& proxies, bool is_triangular, Range panel,
                             Range among) {
    rounds_.push_back({{std::ssize(rounds_) * width_, panel.count}, among.first});
    Tiles<Index> swaps = swaps_.row_block(rounds_.back().swaps);
    graph.urgent().submit(codelets::ChoosePivots<T>{is_triangular}, proxies, swaps);
    for (const Range rows : row_pieces(graph, a_))
      graph.submit(codelets::SwapColumns<T>{}, swaps, a_.block(rows, among));
    return swaps;
  }

  BlockReflector<T> factor(const Graph& graph, const Tiles<T>& panel, Range cols) {
    const Range rows = between(cols.first, a_.rows());
    BlockReflector<T> reflector{v_.block(rows, {pending_, cols.count}), u_.block(rows, {0, cols.count})};
    panels_.factor(graph.urgent(), panel, tau_.row_block(cols), reflector, panel_weights_);
    return reflector;
  }

  /// Gᴴ A = (Qᴴ G)ᴴ Qᴴ A, so what remains of Qᴴ G sketches the trailing matrix once R's new rows are taken off.
  void update(const Graph& graph, const BlockReflector<T>& reflector, Range cols) {
    const Range rows = between(cols.first, a_.rows());
    const Range beyond = between(cols.end(), a_.cols());
    if (beyond.count == 0) return;
    const Range pending{0, pending_};
    const Tiles<T> added = weights_.block({pending_, cols.count}, beyond);
    multiply(graph, 1, adjoint(reflector.u), a_.block(rows, beyond), 0, added);
    if (pending_ > 0) {
      const Tiles<T> overlaps = overlaps_.block({0, cols.count}, pending);
      multiply(graph, 1, adjoint(reflector.u), v_.block(rows, pending), 0, overlaps);
      multiply(graph, -1, overlaps, weights_.block(pending, beyond), 1, added);
    }
    pending_ += cols.count;
    const bool can_wait = pending_ < deferred_ && needs_sketch(cols.end());
    subtract_pending(graph, can_wait ? cols : rows, beyond);
    if (!can_wait) pending_ = 0;
    if (!needs_sketch(cols.end())) return;
    reflector.apply_alone(graph, Op::adjoint, random_.row_block(rows), overlaps_.col_block({0, random_.cols()}));
    multiply(graph, -1, adjoint(random_.row_block(cols)), a_.block(cols, beyond), 1, sketch_.col_block(beyond));
  }

  void subtract_pending(const Graph& graph, Range rows, Range cols) const {
    if (pending_ > 0)
      multiply(graph, -1, v_.block(rows, {0, pending_}), weights_.block({0, pending_}, cols), 1, a_.block(rows, cols));
  }

  /// Some of `swaps_`, which count columns from `first`.
  struct Round {
    Range swaps;
    Index first;
  };

  Graph graph_;
  Tiles<T> a_;
  Index width_ = std::min({Index{128}, a_.rows(), a_.cols(), a_.tile_shape().cols});
  Tiles<T> tau_ = graph_.workspace<T>({std::min(a_.rows(), a_.cols()), 1});
  Tiles<T> trial_ = narrow(width_);
  Index deferred_ = needs_sketch(0) ? round_up(block_sizes(graph_).deferred_columns, width_) : width_;
  Tiles<T> v_ = narrow(deferred_), weights_ = flat(deferred_);  ///< Below R, A lacks -V times the weights.
  Index pending_ = 0;                                           ///< The reflectors in those.
  Tiles<T> u_ = narrow(width_);
  Tiles<T> panel_weights_ = graph_.workspace<T>({width_, width_});
  WidePanelQr<T> panels_;
  Shape most_swaps_{2 * round_up(tau_.rows(), width_), 1};
  Tiles<Index> swaps_ = graph_.workspace<Index>(most_swaps_, shared_tile(graph_, most_swaps_, {width_, 1}));
  std::vector<Round> rounds_;
  Tiles<T> random_, sketch_, overlaps_;
};

template <Scalar T>
void factor_pivoted(const Graph& graph, const Tiles<T>& a, const std::shared_ptr<PivotedQr<T>>& result) {
  result->columns.resize(a.cols());
  std::iota(result->columns.begin(), result->columns.end(), 1);
  if (a.empty()) return;
  // Pivots compare columns, so all get the same scale. Only a matrix at the ends of the range needs one.
  using Moderate = codelets::ModerateExponents<Real<T>>;
  const Scales scale = scan_for_scale(graph, a, std::nullopt, codelets::working_exponent<T>);
  const int exponent = codelets::working_exponent<T> - fetch_exponents(graph, scale).front();
  const bool is_scaled = exponent < Moderate::lowest || exponent > Moderate::highest;
  PivotedFactorization<T> factorization(graph, a);  // Its workspaces are taken while A is still whole.
  if (is_scaled) normalize(graph, scale, a, false);
  factorization.run();

  const Gate gate = make_gate(graph);
  deliver(graph, factorization.tau(), gate, [result](std::vector<T> tau) { result->tau = std::move(tau); });
  factorization.deliver_order(gate, {result, &result->columns});
  if (!is_scaled) return;
  scale_lines(graph, {Lines::all, true, Triangle::upper}, scale, a);
  check_diagonal(graph, a, gate, true);
  const NormScan<T> of_factors(graph, a);
  of_factors.add_all(graph, a);
  of_factors.require_no_overflow(graph, gate);
}

}  // namespace

template <Scalar T> Future<PivotedQr<T>> factor_qr_pivoted(const Matrix<T>& a, QrOptions options) {
  const DriverCall call("pivoted qr", a, options);
  refuse_distributed("pivoted QR", {a.tiles().region()});
  const auto build = [options](const Graph& given, const std::shared_ptr<PivotedQr<T>>& result, const Tiles<T>& input,
                               const Tiles<T>& factors) {
    const Graph graph = on_cpu_up_to(given, block_sizes(given).largest_qr_on_cpu, input);
    if (options.keep_input) duplicate<T>(graph, input, factors);
    factor_pivoted(graph, factors, result);
  };
  Matrix<T> PivotedQr<T>::*const factors = &PivotedQr<T>::factors;
  return submit_factorization(call, a, factors, options.keep_input, build);
}

#define INSTANTIATE(T) template Future<PivotedQr<T>> factor_qr_pivoted(const Matrix<T>&, QrOptions);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
