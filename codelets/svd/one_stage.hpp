#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The most rows that such a GPU's registers and shared memory hold, as a square of blocks with a patch each.
template <Scalar T> constexpr Index largest_svd_on_chip(Index multiprocessors, Index shared_bytes) {
  Index side = 11;
  while (side * side > multiprocessors) --side;
  if (shared_bytes < 160 << 10) return side * (sizeof(T) < 16 ? 128 : 64);
  return side * (sizeof(T) == 4 ? 256 : sizeof(T) == 8 ? 192 : 128);
}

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
