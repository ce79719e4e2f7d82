// Products and solves with a triangular matrix.
#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The GPU solves for so many with a triangle of any order in one launch.
inline constexpr Index few_vectors = 4;

/// How a triangular A meets B.
struct TriangularForm {
  Side side;
  Triangle triangle;
  Op op;
  Diagonal diagonal = Diagonal::stored;

  /// Whether substitution starts at A's first row and column.
  [[nodiscard]] bool solves_forward() const {
    return ((triangle == Triangle::lower) == (op == Op::none)) == (side == Side::left);
  }
};

/// B = alpha op(A)⁻¹ B, or alpha B op(A)⁻¹.
template <Scalar T> struct Trsm {
  static constexpr std::string_view name = "trsm";
  TriangularForm form;
  T alpha;

  void cpu(In<T> a, InOut<T> b) const;
  void cuda(Stream& stream, In<T> a, InOut<T> b) const;
  [[nodiscard]] Work work(Shape a, Shape b) const { return {multiply_adds<T>(a.rows, b.rows, b.cols) / 2}; }
};

/// B = op(A) B, or B op(A).
template <Scalar T> struct Trmm {
  static constexpr std::string_view name = "trmm";
  TriangularForm form;

  void cpu(In<T> a, InOut<T> b) const;
  void cuda(Stream& stream, In<T> a, InOut<T> b) const;
  [[nodiscard]] Work work(Shape a, Shape b) const { return {multiply_adds<T>(a.rows, b.rows, b.cols) / 2}; }
};

}  // namespace tilewave::codelets
