#pragma once

#include <memory>
#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets {

class Crew;

/// How divide and conquer cuts problems of one order: into a power of two of equal leaves, some of them padding.
struct MergeTree {
  static constexpr Index largest_leaf = 32;
  Index order;
  int levels = 0;  ///< Above the leaves.
  Index leaf;

  constexpr explicit MergeTree(Index n) : order(n), leaf(n) {
    while (leaf > largest_leaf) leaf = round_up(ceil_div(n, Index{1} << ++levels), 2);
  }
  [[nodiscard]] constexpr Index padded() const { return leaf << levels; }
};

/// All of divide and conquer in one task, which never waits for the host but saves no products by deflation.
/// The tridiagonal matrices follow each other. Each has a column of `values`, and as many columns of `vectors` as that
/// has rows, for its eigenpairs from position `first` on.
template <Scalar T> struct DivideAndConquer {
  static constexpr std::string_view name = "divide and conquer";
  Index first = 0;
  std::shared_ptr<Crew> crew{};

  void cpu(In<double> tridiagonal, Out<Real<T>> room, Out<double> values, Out<T> vectors) const;
  void cuda(Stream& stream, In<double> tridiagonal, Out<Real<T>> room, Out<double> values, Out<T> vectors) const;
  [[nodiscard]] Work work(Shape tridiagonal, Shape /*room*/, Shape values, Shape vectors) const {
    return {multiply_adds<Real<T>>(tridiagonal.rows, vectors.rows, values.rows / 2 + vectors.rows / 6)};
  }

  static constexpr Shape room_for(Index order, Shape values) {
    const MergeTree tree(order);
    if (tree.levels == 0) return {1, 1};
    return {tree.padded() * values.cols,
            tree.padded() + mixing_cols(tree, values.rows) + (is_complex<T> ? values.rows : 0)};
  }

  static constexpr Index mixing_cols(const MergeTree& tree, Index wanted) {
    return std::max(wanted, tree.padded() / 2);
  }
};

/// The same for upper bidiagonal matrices, and their largest singular triplets. U or V may be empty. They may have more
/// rows, and more columns for each matrix, which are left alone.
template <Scalar T> struct DivideBidiagonal {
  static constexpr std::string_view name = "divide and conquer";

  void cpu(In<double> bidiagonal, Out<Real<T>> room, Out<double> values, InOut<T> u, InOut<T> v) const;
  void cuda(Stream& stream, In<double> bidiagonal, Out<Real<T>> room, Out<double> values, InOut<T> u, InOut<T> v) const;
  [[nodiscard]] Work work(Shape bidiagonal, Shape /*room*/, Shape values, Shape u, Shape /*v*/) const {
    const Index order = bidiagonal.rows / values.cols;
    return {multiply_adds<Real<T>>(bidiagonal.rows, order, (u.cols > 0 ? 2 : 1) * (values.rows / 2 + order / 6))};
  }

  static constexpr Shape room_for(Index order, Shape values, bool with_u) {
    const Shape one_side = DivideAndConquer<T>::room_for(order, values);
    return {(with_u ? 2 : 1) * one_side.rows, one_side.cols};
  }
};

}  // namespace tilewave::codelets
