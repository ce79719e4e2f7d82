#include "tests/support/operand.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "tests/support/precisions.hpp"

#if TILEWAVE_CUDA
#include "tilewave/cuda.hpp"
#endif

namespace tilewave::test {
namespace {

std::shared_ptr<void> allocate(std::size_t bytes, [[maybe_unused]] Memory memory) {
#if TILEWAVE_CUDA
  if (memory != Memory::pageable) {
    void* data = nullptr;
    check_cuda(memory == Memory::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes));
    return {data, memory == Memory::device ? cudaFree : cudaFreeHost};
  }
#endif
  return {std::malloc(bytes), std::free};
}

/// `memory` is that of the side which is not a Dense.
template <class T> void transfer(View<const T> from, View<T> to, [[maybe_unused]] Memory memory) {
  if (from.empty()) return;
  const std::size_t column_bytes = from.rows * sizeof(T);
#if TILEWAVE_CUDA
  if (memory == Memory::device) {
    check_cuda(cudaMemcpy2D(to.data, to.ld * sizeof(T), from.data, from.ld * sizeof(T), column_bytes, from.cols,
                            cudaMemcpyDefault));
    check_cuda(cudaStreamSynchronize(nullptr));  // An upload from pageable memory may return before it has landed.
    return;
  }
#endif
  for (Index col = 0; col < from.cols; ++col) std::memcpy(&to(0, col), &from(0, col), column_bytes);
}

template <Scalar T> Dense<T> to_dense(View<const T> from, Memory memory) {
  Dense<T> a(from.rows, from.cols);
  transfer<T>(from, a.view(), memory);
  return a;
}

}  // namespace

doctest::String toString(const Layout& layout) {
  std::ostringstream text;
  text << std::array{"pageable", "pinned", "device"}.at(static_cast<std::size_t>(layout.memory)) << ", tile "
       << (layout.tile ? std::to_string(*layout.tile) : "auto") << ", padding " << layout.padding << ", margin "
       << layout.margin << ", drop " << layout.drop << (layout.nan_around ? ", NaN around" : "");
  return text.str().c_str();
}

template <Scalar T> template <class Visit> void Operand<T>::for_each_element(Visit visit) const {
  for (Index col = 0; col < shape_.cols; ++col) {
    for (Index row = 0; row < shape_.rows; ++row) {
      if (triangle_ && !in_triangle(*triangle_, row, col)) continue;
      visit(row, col, row + layout_.margin + layout_.drop, col + layout_.margin);
    }
  }
}

template <Scalar T>
Operand<T>::Operand(Runtime& runtime, const Dense<T>& contents, const Layout& layout, std::optional<Triangle> triangle)
    : shape_{contents.rows, contents.cols},
      layout_(layout),
      triangle_(triangle),
      initial_(constant_matrix<T>(contents.rows + 2 * layout.margin + layout.drop + layout.padding,
                                  contents.cols + 2 * layout.margin,
                                  layout.nan_around ? not_a_number<T> : Real<T>(-7.25))),
      memory_(allocate((initial_.elements.size() + 1) * sizeof(T), layout.memory)) {
  for_each_element([&](Index row, Index col, Index i, Index j) { initial_(i, j) = contents(row, col); });
  T* data = static_cast<T*>(memory_.get());
  transfer<T>(initial_.view(), {data, initial_.rows, initial_.cols, initial_.ld()}, layout.memory);
  matrix_ = wrap(runtime, data, initial_.rows - layout.padding, initial_.cols, initial_.ld(), {.tile = layout.tile})
                .block({layout.margin + layout.drop, shape_.rows}, {layout.margin, shape_.cols});
}

template <Scalar T> Dense<T> Operand<T>::snapshot() const {
  return to_dense<T>({static_cast<const T*>(memory_.get()), initial_.rows, initial_.cols, initial_.ld()},
                     layout_.memory);
}

template <Scalar T> Dense<T> Operand<T>::read() const {
  Dense<T> surroundings = snapshot();
  Dense<T> contents(shape_.rows, shape_.cols);
  for_each_element([&](Index row, Index col, Index i, Index j) {
    contents(row, col) = std::exchange(surroundings(i, j), initial_(i, j));
  });
  CHECK(identical(surroundings, initial_));
  return contents;
}

template <Scalar T> Dense<T> download(const Matrix<T>& matrix) {
  if (matrix.tiles().empty()) return {matrix.rows(), matrix.cols()};
  return to_dense<T>(matrix.view(), matrix.memory());
}

#define INSTANTIATE(T)       \
  template class Operand<T>; \
  template Dense<T> download(const Matrix<T>&);
TILEWAVE_TEST_INSTANTIATE(INSTANTIATE)

}  // namespace tilewave::test
