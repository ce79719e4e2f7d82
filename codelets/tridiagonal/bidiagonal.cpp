#include "codelets/tridiagonal/bidiagonal.hpp"

#include <cmath>

#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/merge.hpp"

namespace tilewave::codelets {
namespace {

template <class T> View<T> rows_of(View<T> a, Range rows) { return a.block(rows.first, 0, rows.count, a.cols); }
template <class T> View<T> cols_of(View<T> a, Range cols) { return a.block(0, cols.first, a.rows, cols.count); }

/// The merges of algorithms/tridiagonal/, one after another. They share their workspaces.
class SerialMerges {
 public:
  SerialMerges(View<const double> bidiagonal, Index first, View<double> values, View<double> left, View<double> right)
      : bidiagonal_(bidiagonal), first_(first), values_(values), left_(left), right_(right) {}

  /// The vectors start as the identity.
  void solve(Range span) {
    if (span.count > 1) {
      const Range top{span.first, span.count / 2};
      const Range bottom{top.end(), span.count - top.count};
      solve(top);
      solve(bottom);
      return merge(top, bottom);
    }
    const double entry = ends_matrix(span) ? bidiagonal_[first_ + span.first] : 0;
    values_[span.first] = std::abs(entry);
    if (entry < 0) right_(span.first, span.first) = -1;
  }

 private:
  enum Vector { border, merged, weights, left_poles, left_weights, scales, unit, vector_count };

  [[nodiscard]] bool ends_matrix(Range span) const { return first_ + span.end() == bidiagonal_.rows; }
  [[nodiscard]] View<double> vector(Vector which, Index length) const { return vectors_.block(0, which, length, 1); }

  void merge(Range top, Range bottom) {
    const Range span{top.first, top.count + bottom.count};
    for (Index j = span.first; j < span.end(); ++j)
      vectors_(j - span.first, border) = right_(j < top.end() ? top.end() - 1 : top.end(), j);
    DeflateBidiagonal<double>{counts_, ends_matrix(span)}.cpu(
        {rows_of(bidiagonal_, {first_ + top.end() - 1, 1})}, {rows_of(values_, top)}, {rows_of(values_, bottom)},
        {vector(border, span.count)}, {equation_}, {indices_}, {rotations_}, {vector(merged, span.count)},
        {vector(unit, 1)});

    const Index kept = counts_->kept;
    const View<double> equation = rows_of<double>(equation_, {0, kept});
    const View<Root> roots = rows_of<Root>(roots_, {0, kept});
    FindRoots{0}.cpu({equation}, {roots}, {vector(merged, kept)});
    CorrectWeights{0}.cpu({equation}, {roots}, {vector(weights, kept)});
    ToSingularValues{}.cpu({vector(unit, 1)}, {equation}, {vector(weights, kept)}, {vector(merged, kept)},
                           {vector(left_poles, kept)}, {vector(left_weights, kept)});
    std::copy_n(&vectors_(0, merged), span.count, &values_[span.first]);

    const auto own = [span](View<double> q) { return cols_of(rows_of(q, span), span); };
    merge_vectors(own(right_), top.count, 0, equation, vector(weights, kept));
    if (left_.empty()) return;
    merge_vectors(own(left_), top.count, DeflateBidiagonal<double>::first_left_rotation, vector(left_poles, kept),
                  vector(left_weights, kept));
  }

  void merge_vectors(View<double> q, Index top_rows, Index first_rotation, View<double> poles,
                     View<double> numerators) const {
    const Range kept{0, counts_->kept};
    const View<Root> roots = rows_of<Root>(roots_, kept);
    const View<double> old = buffer_.block(0, 0, q.rows, q.cols);
    ScaleVectors{}.cpu({poles}, {numerators}, {roots}, {vector(scales, kept.count)});
    RotateColumns<double>{}.cpu({rows_of<Rotation>(rotations_, {first_rotation, counts_->rotations - first_rotation})},
                                {q});
    GatherColumns<double>{}.cpu({q}, {indices_.block(0, MergeIndex::source, q.cols, 1)}, {old});
    for (const Range rows : {Range{0, top_rows}, Range{top_rows, q.rows - top_rows}}) {
      const Range nonzero = rows.first == 0 ? counts_->in_top_half() : counts_->in_bottom_half();
      CombineVectors<double>{}.cpu(
          {cols_of(rows_of(old, rows), nonzero)}, {indices_.block(nonzero.first, MergeIndex::pole, nonzero.count, 1)},
          {poles}, {numerators}, {roots}, {vector(scales, kept.count)}, {cols_of(rows_of(q, rows), kept)});
    }
    for (Index j = kept.end(); j < q.cols; ++j) std::copy_n(&old(0, j), q.rows, &q(0, j));
  }

  View<const double> bidiagonal_;
  Index first_;
  View<double> values_, left_, right_;
  Index order_ = values_.rows;
  std::shared_ptr<MergeCounts> counts_ = std::make_shared<MergeCounts>();
  Scratch<double> vectors_{order_, vector_count}, equation_{order_, 2}, buffer_{order_, order_};
  Scratch<Index> indices_{order_, MergeIndex::count};
  Scratch<Rotation> rotations_{order_, 1};
  Scratch<Root> roots_{order_, 1};
};

}  // namespace

void GolubKahanForm::cpu(In<double> bidiagonal, Out<double> tridiagonal) const {
  for (Index i = 0; i < tridiagonal.rows; ++i) {
    tridiagonal(i, 0) = 0;
    tridiagonal(i, 1) = i + 1 < tridiagonal.rows ? bidiagonal(i / 2, i % 2) : 0;
  }
}

template <class R>
void SolveBidiagonalLeaf<R>::cpu(In<double> bidiagonal, Out<double> values, Out<R> left, Out<R> right) const {
  const Scratch<double> wide_left(left.rows, left.cols);
  const Scratch<double> wide_right(right.rows, right.cols);
  const auto sides = {std::pair<View<double>, View<R>>(wide_left, left), {wide_right, right}};
  for (const auto& [wide, given] : sides) {
    std::fill_n(wide.data, wide.rows * wide.cols, 0);
    for (Index j = 0; j < wide.cols; ++j) wide(j, j) = 1;
  }
  SerialMerges(bidiagonal, first, values, wide_left, wide_right).solve({0, values.rows});
  for (const auto& [wide, given] : sides) {
    for (Index j = 0; j < wide.cols; ++j) std::copy_n(&wide(0, j), wide.rows, &given(0, j));
  }
}

void ToSingularValues::cpu(In<double> unit, In<double> equation, In<double> weights, InOut<double> roots,
                           Out<double> left_poles, Out<double> left_weights) const {
  for (Index i = 0; i < roots.rows; ++i)
    convert(i, unit[0], equation(i, 0), weights[i], roots[i], left_poles[i], left_weights[i]);
}

TILEWAVE_INSTANTIATE_REAL(SolveBidiagonalLeaf);

}  // namespace tilewave::codelets
