// A test's matrix in memory of the test's own, wrapped for the library and watched for stray reads and writes.
#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <optional>

#include "tests/support/dense.hpp"
#include "tilewave/matrix.hpp"

namespace tilewave::test {

struct Layout {
  Memory memory = Memory::pageable;
  std::optional<Index> tile{};
  Index padding = 0;  ///< What the leading dimension exceeds the rows by.
  Index margin = 0;   ///< The operand is a block this far inside the wrapped matrix.
  Index drop = 0;     ///< And this much further down, so that its diagonal misses the tiles' corners.
  /// What surrounds the operand. NaN shows a stray read; only a number shows a stray update.
  bool nan_around = true;
};

doctest::String toString(const Layout& layout);

template <Scalar T> class Operand {
 public:
  /// Given a triangle, the other one counts as surroundings.
  Operand(Runtime& runtime, const Dense<T>& contents, const Layout& layout, std::optional<Triangle> triangle = {});

  [[nodiscard]] const Matrix<T>& matrix() const { return matrix_; }

  /// The memory as it is now, zero outside the triangle. Checks that the surroundings are as they were.
  [[nodiscard]] Dense<T> read() const;
  void check_surroundings() const { (void)read(); }
  [[nodiscard]] bool unchanged() const { return identical(snapshot(), initial_); }

 private:
  [[nodiscard]] Dense<T> snapshot() const;
  template <class Visit> void for_each_element(Visit visit) const;

  Shape shape_;
  Layout layout_;
  std::optional<Triangle> triangle_;
  Dense<T> initial_;  ///< With the surroundings.
  std::shared_ptr<void> memory_;
  Matrix<T> matrix_;
};

/// The elements of a matrix in any memory.
template <Scalar T> Dense<T> download(const Matrix<T>& matrix);

}  // namespace tilewave::test
