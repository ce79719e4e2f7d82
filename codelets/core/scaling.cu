#include "codelets/core/scaling.hpp"
#include "codelets/cuda/reduce_lines.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class T> void measure_rows(Stream& stream, View<const T> block, View<LineScale> scales, bool starts) {
  for_each_element(stream, block.rows, 1, [=] __device__(Index i, Index) {
    LineScale scale = starts ? LineScale{} : scales[i];
#pragma unroll 8
    for (Index j = 0; j < block.cols; ++j) scale.note(block(i, j));
    scale.choose_exponent<RealPart<T>>();
    scales[i] = scale;
  });
}

template <class T> void measure_columns(Stream& stream, View<const T> block, View<LineScale> scales, bool starts) {
  using Extremes = Complex<double>;
  const auto share = [=] __device__(Index j, Index first, Index step) {
    LineScale scale = starts || first > 0 ? LineScale{} : scales[j];
#pragma unroll 8
    for (Index i = first; i < block.rows; i += step) scale.note(block(i, j));
    return Extremes{scale.largest, scale.smallest};
  };
  const auto combine = [] __device__(Extremes a, Extremes b) { return Extremes{fmax(a.re, b.re), fmin(a.im, b.im)}; };
  reduce_lines(stream, block.cols, block.rows, share, combine, [=] __device__(Index j, Extremes extremes) {
    scales[j] = {extremes.re, extremes.im};
    scales[j].choose_exponent<RealPart<T>>();
  });
}

}  // namespace

template <Scalar T> void MeasureLines<T>::cuda(Stream& stream, In<T> block, InOut<LineScale> scales) const {
  const auto measure = lines == Lines::rows ? measure_rows<OnDevice<T>> : measure_columns<OnDevice<T>>;
  measure(stream, on_device(block), scales, starts);
}

template <Scalar T> void ScaleLines<T>::cuda(Stream& stream, In<LineScale> scales, InOut<T> block) const {
  const auto elements = on_device(block);
  const View<const LineScale> exponents = scales;
  const ScaleLines self = *this;
  for_each_element(stream, elements.rows, elements.cols,
                   [=] __device__(Index i, Index j) { self.scale(exponents, elements, i, j); });
}

TILEWAVE_INSTANTIATE(MeasureLines);
TILEWAVE_INSTANTIATE(ScaleLines);

}  // namespace tilewave::codelets
