// Finding the best pivot among a warp's lanes.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Ordered as sizes that are not negative are, with NaN on top, and above 0, which stands for no candidate.
__device__ inline std::uint64_t rank_of(double size) {
  return (__double_as_longlong(size) & std::numeric_limits<std::int64_t>::max()) + std::uint64_t{1};
}

/// The larger size wins, and then the earlier position, as in LAPACK.
struct Candidate {
  std::uint64_t size = 0;  ///< From rank_of().
  unsigned position = ~0U;

  __device__ bool beats(Candidate other) const {
    return size != other.size ? size > other.size : position < other.position;
  }
};

__device__ inline Candidate best_in_warp(Candidate own) {
  const unsigned high = __reduce_max_sync(whole_warp, static_cast<unsigned>(own.size >> 32));
  const unsigned low = __reduce_max_sync(whole_warp, own.size >> 32 == high ? static_cast<unsigned>(own.size) : 0U);
  const std::uint64_t size = std::uint64_t{high} << 32 | low;
  return {size, __reduce_min_sync(whole_warp, own.size == size ? own.position : ~0U)};
}

/// Each warp's best, in shared memory.
template <int Warps> struct Shortlist {
  std::uint64_t sizes[Warps];
  unsigned positions[Warps];

  __device__ void enter(Candidate of_warp) {
    if (lane_index() > 0) return;
    sizes[warp_index()] = of_warp.size;
    positions[warp_index()] = of_warp.position;
  }

  /// For whole warps, after a barrier. Sets `warp` to the one that entered it.
  __device__ Candidate best(int& warp) const {
    const Candidate own{sizes[lane_index() % Warps], positions[lane_index() % Warps]};
    const Candidate found = best_in_warp(own);
    warp = __ffs(__ballot_sync(whole_warp, own.position == found.position)) - 1;
    return found;
  }
};

}  // namespace tilewave::codelets::gpu
