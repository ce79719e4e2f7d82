#pragma once

#include "codelets/cuda/reduce_lines.cuh"
#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets::gpu {

/// Doubles that are not negative are ordered as their bits are.
__device__ inline void raise_to(double* largest, double size) {
  atomicMax(reinterpret_cast<unsigned long long*>(largest),
            static_cast<unsigned long long>(__double_as_longlong(size)));
}

/// The largest part of an entry in each of the matrices that stand side by side, or in their upper triangles.
template <class E>
void find_largest_of_each(Stream& stream, View<const E> run, View<double> largest, bool is_triangular = false) {
  check_cuda(cudaMemsetAsync(largest.data, 0, largest.rows * sizeof(double), cuda_stream(stream)));
  const Index cols = run.cols / largest.rows;
  const auto share = [=] __device__(Index col, Index first, Index step) {
    const Index end = is_triangular ? std::min(run.rows, col % cols + 1) : run.rows;
    double size = 0;
#pragma unroll 8
    for (Index row = first; row < end; row += step) size = fmax(size, double{larger_part(run(row, col))});
    return size;
  };
  reduce_lines(
      stream, run.cols, run.rows, share, [] __device__(double a, double b) { return fmax(a, b); },
      [=] __device__(Index col, double size) { raise_to(&largest[col / cols], size); });
}

}  // namespace tilewave::codelets::gpu
