#include "codelets/core/norm_scan.hpp"
#include "codelets/cuda/reduce_lines.cuh"

namespace tilewave::codelets {

using namespace gpu;

template <Scalar T> void ScanColumns<T>::cuda(Stream& stream, In<T> block, InOut<ColumnNorm> norms) const {
  const auto elements = on_device(block);
  const ScanColumns self = *this;
  const auto share = [=] __device__(Index line, Index first, Index step) {
    const Range range = self.terms({elements.rows, elements.cols}, line);
    double value = 0;
    if (self.kind == NormKind::one) {
#pragma unroll 8
      for (Index k = range.first + first; k < range.end(); k += step) value += self.modulus(elements, line, k);
    } else {
#pragma unroll 8
      for (Index k = range.first + first; k < range.end(); k += step)
        value = fmax(value, self.largest_part(elements, line, k));
    }
    return value;
  };
  reduce_lines(
      stream, norms.rows, std::max(block.rows, block.cols), share,
      [=] __device__(double a, double b) { return self.kind == NormKind::one ? a + b : fmax(a, b); },
      [=] __device__(Index line, double value) { self.add(elements, line, value, norms[line]); });
}

TILEWAVE_INSTANTIATE(ScanColumns);

}  // namespace tilewave::codelets
