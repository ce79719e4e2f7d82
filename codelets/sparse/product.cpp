#include "codelets/sparse/product.hpp"

#include <array>
#include <span>

#include "codelets/host/vectorized.hpp"

namespace tilewave::codelets {
namespace {

template <class T> using SliceSums = std::array<T, slice_rows>;

/// The products with a slice's first `width` entries, which all of its rows have.
template <class T>
TILEWAVE_VECTORIZED SliceSums<T> multiply_rectangle(const std::int32_t* columns, const T* values, Index width,
                                                    const T* x) {
  SliceSums<T> sums{};
  for (Index slot = 0; slot < width * slice_rows; slot += slice_rows) {
#pragma omp simd
    for (int lane = 0; lane < slice_rows; ++lane) sums[lane] += times(values[slot + lane], x[columns[slot + lane]]);
  }
  return sums;
}

}  // namespace

template <Scalar T>
void SparseProduct<T>::cpu(In<Slice> slices, In<std::int32_t> lengths, In<std::int32_t> columns, In<T> values, In<T> x,
                           InOut<T> y) const {
  const Index end_row = first_row + y.rows;
  for (Index top = first_row / slice_rows * slice_rows; top < end_row; top += slice_rows) {
    const auto [start, width] = slices[top / slice_rows];
    const auto [shortest, longest] = std::ranges::minmax(std::span(&lengths[top], slice_rows));
    const Index common = std::min<Index>(shortest, width);
    const Index first = std::max(top, first_row);
    const Index end = std::min(top + slice_rows, end_row);
    for (Index col = 0; col < y.cols; ++col) {
      const T* vector = x.data + col * x.ld;
      SliceSums<T> sums = multiply_rectangle(columns.data + start, values.data + start, common, vector);
      Index tail = start + width * slice_rows;
      for (Index lane = 0; top + lane < end && longest > common; ++lane) {
        const auto add = [&](Index slot) { sums[lane] += times(values[slot], vector[columns[slot]]); };
        const Index length = lengths[top + lane];
        for (Index k = common; k < std::min(length, width); ++k) add(start + k * slice_rows + lane);
        for (Index k = width; k < length; ++k) add(tail++);
      }
      for (Index row = first; row < end; ++row) {
        T& element = y(row - first_row, col);
        const T product = times(alpha, shift == 0 ? sums[row - top] : sums[row - top] - vector[row] * shift);
        element = beta == T(0) ? product : product + times(beta, element);
      }
    }
  }
}

TILEWAVE_INSTANTIATE(SparseProduct);

}  // namespace tilewave::codelets
