// Loops over a run of matrices that stand side by side.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Calls `visit(matrix, col)` with a warp for each column, where a matrix has `each` of them.
template <class Visit> void for_each_column(Stream& stream, Index cols, unsigned each, Visit visit) {
  for_each_by_warp(stream, cols, [=] __device__(Index col) { visit(unsigned(col) / each, unsigned(col) % each); });
}

/// Calls `visit(matrix, row, col)` for each element of `count` matrices that have this shape together.
template <class Visit> void for_each_in_run(Stream& stream, Index count, Index rows, Index cols, Visit visit) {
  for_each_column(stream, cols, cols / count, [=] __device__(Index matrix, Index col) {
    for (Index row = lane_index(); row < rows; row += warp_size) visit(matrix, row, col);
  });
}

}  // namespace tilewave::codelets::gpu
