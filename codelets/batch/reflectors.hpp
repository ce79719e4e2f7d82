// The back-transformation of a run on the GPU.
#pragma once

#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Up to this order a vector stays in registers, and meets one reflector at a time. Above it they act in blocks.
inline constexpr Index longest_vector_in_registers = 64;
inline constexpr Index most_reflectors_in_block = 128;

/// Less than half the order, which keeps the room below that of divide and conquer.
constexpr Index reflectors_in_block(Index order) {
  return order > 256 ? most_reflectors_in_block : order > 128 ? 64 : 32;
}

/// In elements, for at most as many reflectors as rows. `values` has a row for each vector of a matrix, and a column
/// for each matrix.
constexpr Index room_for_reflectors(Index rows, Shape values) {
  return rows <= longest_vector_in_registers ? 0 : 2 * reflectors_in_block(rows) * (rows + values.rows) * values.cols;
}

/// The Q of matrices that stand side by side, in LAPACK's layout.
template <class T> struct RunOfQ {
  View<T> reflectors;
  const T* tau;
  Index cols;    ///< Of each matrix.
  Index offset;  ///< How far below the diagonal each reflector has its 1.
};

/// Z = Q Z for each matrix and its share of the columns. The reflectors are left unspecified.
template <Scalar T> void apply_reflectors_to_each(Stream& stream, RunOfQ<T> q, View<T> z, T* room);

}  // namespace tilewave::codelets
