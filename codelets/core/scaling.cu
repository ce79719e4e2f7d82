#include "codelets/core/scaling.hpp"
#include "codelets/cuda/reduce_lines.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class T>
void measure(Stream& stream, bool by_rows, bool starts, View<const T> block, View<LineScale> scales) {
  const Index length = by_rows ? block.cols : block.rows;
  using Extremes = Complex<double>;
  const auto share = [=] __device__(Index j, Index first, Index step) {
    LineScale scale = starts || first > 0 ? LineScale{} : scales[j];
#pragma unroll 8
    for (Index i = first; i < length; i += step) scale.note(by_rows ? block(j, i) : block(i, j));
    return Extremes{scale.largest, scale.smallest};
  };
  const auto combine = [] __device__(Extremes a, Extremes b) { return Extremes{fmax(a.re, b.re), fmin(a.im, b.im)}; };
  reduce_lines(stream, by_rows ? block.rows : block.cols, length, share, combine,
               [=] __device__(Index j, Extremes extremes) {
                 scales[j] = {extremes.re, extremes.im};
                 scales[j].choose_exponent<RealPart<T>>();
               });
}

}  // namespace

template <Scalar T> void MeasureLines<T>::cuda(Stream& stream, In<T> block, InOut<LineScale> scales) const {
  measure<OnDevice<T>>(stream, lines == Lines::rows, starts, on_device(block), scales);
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
