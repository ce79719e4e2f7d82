// A product of Householder reflectors in compact WY form.
#pragma once

#include <tuple>

#include "algorithms/core/blas.hpp"
#include "algorithms/core/column_ring.hpp"
#include "codelets/householder/block_reflector.hpp"

namespace tilewave::algorithms {

/// I - V T Vᴴ = I - U Vᴴ, with T or U or both at hand. T is small, and so suits reflectors that are kept.
/// U = V T makes applying it two plain products, which can be cut into tasks.
template <Scalar T> struct BlockReflector {
  Tiles<T> v, u, t{};

  /// Fills V and T, and U unless that is empty, from reflectors in LAPACK's layout.
  void form(const Graph& graph, const Oriented<T>& panel, const Tiles<T>& tau) const {
    copy(graph, panel, v);
    graph.submit(codelets::PrepareBlockReflector<T>{}, v, tau, t);
    if (!u.empty()) multiply(graph, 1, v, t, 0, u);
  }

  [[nodiscard]] BlockReflector part(Index first_row, Range cols) const {
    const Range rows = between(first_row, v.rows());
    return {v.block(rows, cols), u.block(rows, cols)};
  }

  /// C = op(I - V T Vᴴ) C, in one task.
  void apply(const Graph& graph, Op op, const Tiles<T>& c) const {
    graph.submit(codelets::ApplyBlockReflector<T>{op}, v, t, c);
  }

  /// C = op(I - U Vᴴ) C. The weights have a row for each reflector and C's columns.
  void apply(const Graph& graph, Op op, const Tiles<T>& c, const Tiles<T>& weights) const {
    constexpr Index most_sums = 8;  // Each has a small result if C is tall, and could not fill the device.
    apply_alone(graph, op, c, weights, std::max(block_sizes(graph).longest_sum, ceil_div(c.rows(), most_sums)));
  }

  /// The same where no panel waits for room beside it, so that its sums can be of any length.
  void apply_alone(const Graph& graph, Op op, const Tiles<T>& c, const Tiles<T>& weights,
                   Index longest_sum = uncut) const {
    const auto& [inner, outer] = op == Op::none ? std::tie(v, u) : std::tie(u, v);
    for (const Range rows : cut(c.rows(), longest_sum)) {
      multiply(graph, 1, adjoint(inner.row_block(rows)), c.row_block(rows), rows.first == 0 ? 0 : 1, weights);
    }
    // The upper right quarter of V's top is zero. Leaving it out pays if the rest is still a large product.
    constexpr Index least_to_split = 2048;
    const Range corner{0, op != Op::none && v.cols() >= least_to_split ? v.cols() / 2 : 0};
    const Range below = between(corner.end(), c.rows());
    if (corner.count > 0)
      multiply(graph, -1, v.block(corner, corner), weights.row_block(corner), 1, c.row_block(corner));
    multiply(graph, -1, outer.row_block(below), weights, 1, c.row_block(below));
  }

  /// C = C op(I - U Vᴴ). The weights have C's rows and a column for each reflector.
  void apply_from_right(const Graph& graph, Op op, const Tiles<T>& c, const Tiles<T>& weights) const {
    const auto& [inner, outer] = op == Op::none ? std::tie(u, v) : std::tie(v, u);
    multiply(graph, 1, c, inner, 0, weights);
    multiply(graph, -1, weights, adjoint(outer), 1, c);
  }
};

/// Buffers for the V and U of a matrix's last few panels.
template <Scalar T> class ReflectorRing {
 public:
  ReflectorRing(const Graph& graph, const Tiles<T>& a, Index panels, std::optional<Owners> owners = {})
      : columns_(graph, a, 2 * panels, owners ? a.tile_shape() : block_sizes(graph).panel_tile.value_or(a.tile_shape()),
                 owners) {}

  BlockReflector<T> next(Shape shape) { return {columns_.next(shape), columns_.next(shape)}; }

  /// From a panel in LAPACK's layout. T is formed in the corner of `spare`.
  BlockReflector<T> rebuild(const Graph& graph, const Tiles<T>& panel, const Tiles<T>& tau, const Tiles<T>& spare) {
    BlockReflector<T> reflector = next({panel.rows(), panel.cols()});
    const Range all{0, panel.cols()};
    BlockReflector<T>{reflector.v, reflector.u, spare.block(all, all)}.form(graph, panel, tau);
    return reflector;
  }

 private:
  ColumnRing<T> columns_;
};

}  // namespace tilewave::algorithms
