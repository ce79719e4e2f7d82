// A Team shares out a loop and its sums: one thread, or the lanes of a warp.
#pragma once

#include "codelets/scalars.hpp"
#ifdef __CUDACC__
#include "codelets/cuda/kernels.cuh"
#endif

namespace tilewave::codelets {

struct OneThread {
  static constexpr Index size = 1;
  TILEWAVE_HOST_DEVICE static Index member() { return 0; }
  TILEWAVE_HOST_DEVICE static double sum(double value) { return value; }
  TILEWAVE_HOST_DEVICE static double product(double value) { return value; }
  TILEWAVE_HOST_DEVICE static double largest(double value) { return value; }
  TILEWAVE_HOST_DEVICE static void synchronize() {}
};

#ifdef __CUDACC__
struct Warp {
  static constexpr Index size = gpu::warp_size;
  __device__ static Index member() { return gpu::lane_index(); }
  __device__ static double sum(double value) { return gpu::warp_sum(value); }
  __device__ static double product(double value) {
    for (int distance = size / 2; distance > 0; distance /= 2) value *= gpu::from_lane(value, member() ^ distance);
    return value;
  }
  __device__ static double largest(double value) {
    for (int distance = size / 2; distance > 0; distance /= 2)
      value = fmax(value, gpu::from_lane(value, member() ^ distance));
    return value;
  }
  __device__ static void synchronize() { __syncwarp(); }
};
#endif

}  // namespace tilewave::codelets
