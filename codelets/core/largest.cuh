#pragma once

#include "codelets/powers_of_two.hpp"
#include "codelets/teams.hpp"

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
  for_each_by_warp(stream, run.cols, [=, cols = run.cols / largest.rows] __device__(Index col) {
    const Index end = is_triangular ? std::min(run.rows, col % cols + 1) : run.rows;
    double size = 0;
    for (Index row = lane_index(); row < end; row += warp_size) size = fmax(size, double{larger_part(run(row, col))});
    size = Warp::largest(size);
    if (lane_index() == 0) raise_to(&largest[col / cols], size);
  });
}

}  // namespace tilewave::codelets::gpu
