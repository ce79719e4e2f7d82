#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Golub and Kahan's reduction to real upper bidiagonal form, A = Q B Pᴴ, of normalized matrices that stand side
/// by side and are not wide. As in LAPACK, Q's reflectors are left below the diagonal and the conjugates of P's right
/// of the superdiagonal; those two are left unspecified. `tau` has a column for Q and one for P. The matrices' taus,
/// and their bidiagonal forms, follow each other in `cols` rows each. P's last tau and a last superdiagonal entry are
/// 0.
template <Scalar T> struct Bidiagonalize {
  static constexpr std::string_view name = "bidiagonalize";
  Index cols;           ///< Of each matrix.
  bool on_chip = true;  ///< Else the GPU takes the path for when its blocks cannot all run at once.

  void cpu(InOut<T> matrices, Out<T> tau, Out<double> bidiagonal) const;
  void cuda(Stream& stream, InOut<T> matrices, Out<T> tau, Out<double> bidiagonal) const;
  [[nodiscard]] Work work(Shape matrices, Shape /*tau*/, Shape /*bidiagonal*/) const {
    return {multiply_adds<T>(3 * matrices.rows - cols, cols, matrices.cols) * 2 / 3};
  }
};

}  // namespace tilewave::codelets
