// What the bodies of divide and conquer in one task share: where everything lies, the leaves, and each level's
// products.
#pragma once

#include "codelets/tridiagonal/bidiagonal_level.hpp"
#include "codelets/tridiagonal/tridiagonal_level.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::codelets {

/// C = A B for `count` triples, each of which starts some elements after the one before.
template <class R> struct Products {
  View<const R> a, b;
  View<R> c;
  Index count, input_stride, output_stride;
};

/// E is the element of the results, and Form the kind of Level.
template <class E, class Form> class TreePlan {
  using R = RealPart<E>;

 public:
  /// `numbers` has LevelArrays::doubles_per_row for each of rows_for(). Either side's vectors may be empty, and each
  /// problem's may be followed by spare rows and columns.
  TreePlan(View<const double> matrix, View<R> room, double* numbers, Index first, View<double> values, View<E> vectors,
           View<E> other_side = {})
      : tree_(matrix.rows / values.cols),
        matrix_(matrix),
        room_(room),
        arrays_(numbers, rows_for(matrix.rows, values.cols)),
        first_(static_cast<int>(first)),
        sides_(other_side.empty() ? 1 : 2),
        values_(values),
        vectors_{vectors, other_side} {}

  static Index rows_for(Index matrix_rows, Index problems) {
    const MergeTree tree(matrix_rows / problems);
    return tree.levels > 0 ? tree.padded() * problems : 0;
  }
  [[nodiscard]] TILEWAVE_HOST_DEVICE Index rows() const { return tree_.padded() * values_.cols; }
  [[nodiscard]] int levels() const { return tree_.levels; }
  [[nodiscard]] int sides() const { return sides_; }
  [[nodiscard]] TILEWAVE_HOST_DEVICE Index leaves() const { return values_.cols << tree_.levels; }
  [[nodiscard]] TILEWAVE_HOST_DEVICE Index leaf_order() const { return tree_.leaf; }
  [[nodiscard]] TILEWAVE_HOST_DEVICE Index doubles_per_leaf() const {
    return tree_.leaf * LevelArrays::doubles_per_row +
           ceil_div((2 + sides_) * leaf_ld() * tree_.leaf * sizeof(R), sizeof(double));
  }

  /// `each(visit)` calls `visit(i)` for every i below leaf_order(), and returns when all calls have.
  template <class Each> TILEWAVE_HOST_DEVICE void solve_leaf(Index leaf, double* memory, Each each) const {
    const Index problem = leaf >> tree_.levels;
    const Index start = (leaf - (problem << tree_.levels)) * tree_.leaf;
    const int size = static_cast<int>(std::min(Index{tree_.leaf}, std::max(tree_.order - start, Index{0})));
    R* const squares = reinterpret_cast<R*>(memory + tree_.leaf * LevelArrays::doubles_per_row);
    const auto square = [&](int k) { return View<R>{squares + k * leaf_ld() * tree_.leaf, size, size, leaf_ld()}; };
    const auto each_row = [&](auto visit) {
      each([&](Index i) {
        if (i < size) visit(i);
      });
    };
    View<R> spare = square(1);
    View<R> known[2] = {square(2), square(3)};
    Form level{
        {matrix_.block(problem * tree_.order + start, 0, size, 2), size, size, 1, {memory, tree_.leaf}, {}, square(0)}};
    level.ends_matrix = start + size == tree_.order;
    each_row([&](Index i) {
      each_side([&](int side) { known[side](i, 0) = 1; });
      level.solve_single(i, start + i == 0, known[0](i, 0));
    });
    for (; size > level.half || level.half == 1; level.half *= 2) {
      if (tree_.levels == 0 && 2 * level.half >= size) make_last(level, values_.block(0, problem, values_.rows, 1));
      level.halves = known[0];
      each_row([&](Index i) { level.template sort<OneThread>(i); });
      each_row([&](Index i) { level.deflate(i); });
      each_row([&](Index i) { level.template find_value<OneThread>(i); });
      each_row([&](Index i) { level.template correct_weight<OneThread>(i); });
      each_side([&](int side) {
        const View<R> halves = known[side];
        level.side = side;
        level.halves = halves;
        each_row([&](Index i) { level.template mix<OneThread>(i); });
        each_row([&](Index i) { multiply_row(level, i, spare); });
        known[side] = spare;
        spare = halves;
      });
    }
    each([&](Index i) {
      const Index row = leaf * tree_.leaf + i;
      if (tree_.levels > 0 && i < size) arrays_.values[row] = level.arrays.values[i];
      each_side([&](int side) {
        for (Index j = 0; tree_.levels == 0 && !vectors_[side].empty() && j < values_.rows; ++j)
          result(side, problem, i, j) = known[side](i, j);
        for (Index j = 0; tree_.levels > 0 && j < tree_.leaf; ++j)
          vectors_before(0, side)(row, j) = i < size && j < size ? known[side](i, j) : 0;
      });
    });
  }

  [[nodiscard]] Form level(int k, int side = 0) const {
    const Index half = tree_.leaf << k;
    Form level{{matrix_, static_cast<int>(tree_.order), static_cast<int>(tree_.padded()), static_cast<int>(half),
                arrays_, vectors_before(k, side), room_.block(side * rows(), tree_.padded(), rows(), 2 * half)}};
    level.side = side;
    if (k + 1 == tree_.levels) make_last(level, values_);
    return level;
  }

  /// Calls `multiply(Products)` for what turns a level's halves into its merges' vectors.
  template <class Multiply> void for_each_product(int k, Multiply multiply) const {
    const Index half = tree_.leaf << k;
    const auto product = [&](int side, Range rows, View<R> c, Index count, Index input_stride, Index output_stride) {
      const Form own = level(k, side);
      multiply(Products<R>{own.halves.block(rows.first, 0, rows.count, rows.count),
                           own.mixing.block(rows.first, 0, rows.count, own.mixing.cols),
                           c.block(rows.first, 0, rows.count, own.mixing.cols), count, input_stride, output_stride});
    };
    // The second side's halves follow the first's.
    if (k + 1 < tree_.levels) return product(0, {0, half}, vectors_before(k + 1, 0), room_.rows / half, half, half);
    for (int side = 0; side < sides_; ++side) {
      if (vectors_[side].empty()) continue;
      const View<R> result = real_vectors(side);
      for (const Range rows : {Range{0, half}, Range{half, tree_.order - half}}) {
        product(side, rows, result, values_.cols, tree_.padded(),
                ComplexNumber<E> ? tree_.padded() : result.cols / values_.cols * result.ld);
      }
    }
  }

  /// The last products leave complex vectors in the room, from where widen() takes each element of this shape.
  [[nodiscard]] Shape to_widen() const {
    return {ComplexNumber<E> && tree_.levels > 0 ? tree_.order : 0, values_.rows * values_.cols};
  }
  TILEWAVE_HOST_DEVICE void widen(Index row, Index col) const {
    const Index problem = col / values_.rows;
    const Index j = col % values_.rows;
    each_side([&](int side) {
      if (!vectors_[side].empty())
        result(side, problem, row, j) = real_vectors(side)(problem * tree_.padded() + row, j);
    });
  }

 private:
  template <class Visit> TILEWAVE_HOST_DEVICE void each_side(Visit visit) const {
    visit(0);
    if (Form::has_two_sides && sides_ > 1) visit(1);
  }

  [[nodiscard]] TILEWAVE_HOST_DEVICE E& result(int side, Index problem, Index row, Index col) const {
    return vectors_[side](row, vectors_[side].cols / values_.cols * problem + col);
  }

  /// Odd, so that a column for each lane meets no bank conflict.
  [[nodiscard]] TILEWAVE_HOST_DEVICE Index leaf_ld() const { return tree_.leaf | 1; }

  /// The levels take turns with two places.
  [[nodiscard]] TILEWAVE_HOST_DEVICE View<R> vectors_before(int level, int side) const {
    return room_.block(side * rows(), level % 2 * tree_.padded() / 2, rows(), tree_.leaf << level);
  }

  [[nodiscard]] TILEWAVE_HOST_DEVICE View<R> real_vectors(int side) const {
    if constexpr (ComplexNumber<E>) {
      return room_.block(side * rows(), room_.cols - values_.rows, rows(), values_.rows);
    } else {
      return vectors_[side];
    }
  }

  TILEWAVE_HOST_DEVICE void make_last(Form& level, View<double> values) const {
    level.wanted = values;
    level.first_wanted = first_;
    level.mixing.cols = values.rows;
  }

  TILEWAVE_HOST_DEVICE static void multiply_row(const Form& level, Index row, View<R> product) {
    const auto at = level.place_of(row);
    const int offset = at.index < level.half ? 0 : level.half;
    const int inner = std::min(int{level.half}, at.size - offset);
    const int cols = std::min(static_cast<int>(level.mixing.cols), int{at.size});
    const int ld = static_cast<int>(product.ld);
    const R* const own = &level.halves(row, 0);
    const R* const mixing = &level.mixing(at.first + offset, 0);
    for (int j = 0; j < cols; ++j) {
      R sum = 0;
      for (int k = 0; k < inner; ++k) sum += own[k * ld] * mixing[k + j * ld];
      product(row, j) = sum;
    }
  }

  MergeTree tree_;
  View<const double> matrix_;
  View<R> room_;
  LevelArrays arrays_;
  int first_, sides_;
  View<double> values_;
  View<E> vectors_[2];
};

}  // namespace tilewave::codelets
