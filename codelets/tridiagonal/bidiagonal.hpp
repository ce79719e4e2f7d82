// The tasks that only an upper bidiagonal matrix needs. It is two columns: the diagonal and the superdiagonal.
#pragma once

#include <cmath>
#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The tridiagonal matrix of twice the order whose eigenvalues are the singular values and their negatives.
struct GolubKahanForm {
  static constexpr std::string_view name = "golub-kahan form";

  void cpu(In<double> bidiagonal, Out<double> tridiagonal) const;
  void cuda(Stream& stream, In<double> bidiagonal, Out<double> tridiagonal) const;
};

/// The singular triplets, in no order, of a diagonal block. Unless that ends the matrix, it is taken without its last
/// row, and the null vectors come last. `left` may be empty. It is divide and conquer down to single columns, which
/// has no iteration that could fail.
template <class R> struct SolveBidiagonalLeaf {
  static constexpr std::string_view name = "leaf";
  Index first;  ///< The block's first row.

  void cpu(In<double> bidiagonal, Out<double> values, Out<R> left, Out<R> right) const;
  [[nodiscard]] Work work(Shape /*bidiagonal*/, Shape /*values*/, Shape left, Shape right) const {
    return {multiply_adds<R>(right.rows, right.rows, left.cols + right.cols)};
  }
};

/// Turns a merge's roots, which are squares, into singular values. A left vector is the merged matrix times the right
/// one, so it has the same form: its weights are multiplied by the poles' square roots, and its first entry, which is
/// -1 for every root, is the term of a pole that is far from all.
struct ToSingularValues {
  static constexpr std::string_view name = "singular values";

  void cpu(In<double> unit, In<double> equation, In<double> weights, InOut<double> roots, Out<double> left_poles,
           Out<double> left_weights) const;
  void cuda(Stream& stream, In<double> unit, In<double> equation, In<double> weights, InOut<double> roots,
            Out<double> left_poles, Out<double> left_weights) const;

  TILEWAVE_HOST_DEVICE static void convert(Index i, double unit, double pole, double weight, double& root,
                                           double& left_pole, double& left_weight) {
    constexpr double far = 0x1p100;
    root = unit * std::sqrt(root);
    left_pole = i == 0 ? -far : pole;
    left_weight = i == 0 ? far : std::sqrt(pole) * weight;
  }
};

}  // namespace tilewave::codelets
