#include "codelets/qr/pivots.hpp"

#include "codelets/core/normalize.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/host/vectorized.hpp"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets {
namespace {

template <class T> double squared_length(const T* x, Index count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) sum += wide_square(x[i]);
  return sum;
}

/// Clears the first column, and measures what is left of the others. That costs no further pass over memory, and
/// unlike downdating it loses no digits.
template <class T> TILEWAVE_VECTORIZED void eliminate_first_column(View<T> a, double* squared_lengths) {
  T* v = a.data;
  const Reflector<T> reflector = make_reflector(v[0], squared_length(v + 1, a.rows - 1));
  for (Index i = 0; i < a.rows; ++i) v[i] = i == 0 ? T(1) : times(v[i], reflector.scale);
  for (Index j = 1; j < a.cols; ++j) {
    T* column = &a(0, j);
    const T weight = times(conjugate(reflector.tau), dot(v, column, a.rows));
#pragma omp simd
    for (Index i = 1; i < a.rows; ++i) column[i] -= times(v[i], weight);
    squared_lengths[j] = squared_length(column + 1, a.rows - 1);
  }
}

/// So that squares neither overflow nor, for all but the smallest columns, vanish.
template <class T> void normalize(View<T> a) {
  const Scratch<ColumnNorm> norms(a.cols, 1);
  const Scratch<LineScale> scale(1, 1);
  ScanColumns<T>{NormKind::max, 0, 0, std::nullopt}.cpu({a}, {norms});
  ChooseScale{working_exponent<T>}.cpu({norms}, {scale});
  ScaleLines<T>{{Lines::all}}.cpu({scale}, {a});
}

}  // namespace

template <Scalar T> void DrawSketch<T>::cpu(Out<T> block) const {
  for (Index j = 0; j < block.cols; ++j) {
    for (Index i = 0; i < block.rows; ++i) block(i, j) = entry(i, j, block.cols);
  }
}

template <Scalar T> void ChoosePivots<T>::cpu(In<T> a, Out<Index> swaps) const {
  const Scratch<T> work(a.rows, a.cols);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) work(i, j) = is_triangular && i > j ? T(0) : a(i, j);
  }
  normalize<T>(work);
  const Scratch<double> squares(a.cols, 1);
  for (Index j = 0; j < a.cols; ++j) squares[j] = squared_length(&work(0, j), a.rows);
  for (Index k = 0; k < swaps.rows; ++k) {
    swaps[k] = std::max_element(&squares[k], squares.data + a.cols) - squares.data;
    if (swaps[k] != k) std::swap_ranges(&work(k, k), &work(0, k) + a.rows, &work(k, swaps[k]));
    eliminate_first_column(work.block(k, k, a.rows - k, a.cols - k), &squares[k]);
  }
}

TILEWAVE_INSTANTIATE(DrawSketch);
TILEWAVE_INSTANTIATE(ChoosePivots);

}  // namespace tilewave::codelets
