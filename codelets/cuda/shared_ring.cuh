// Parcels that all of a block's warps read in order, on their way through shared memory. The warps never meet, so one
// can keep a tensor core busy while its neighbour waits for memory.
#pragma once

#include <cuda_pipeline.h>

#include <cuda/ptx>

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// It lies in shared memory, of which it needs only bytes_for() its slots. Those are a power of two.
template <class Parcel, int MostSlots> struct SharedRing {
  static constexpr int bytes_for(int slots) { return sizeof(SharedRing) - (MostSlots - slots) * sizeof(Parcel); }

  std::uint64_t filled[MostSlots], emptied[MostSlots];
  Parcel parcels[MostSlots];

  /// With the whole block.
  __device__ void start() {
    if (threadIdx.x < MostSlots) {
      cuda::ptx::mbarrier_init(&filled[threadIdx.x], 1);
      cuda::ptx::mbarrier_init(&emptied[threadIdx.x], blockDim.x);
    }
#if __CUDA_ARCH__ >= 900
    cuda::ptx::fence_proxy_async();
#endif
    __syncthreads();
  }

  /// With one whole warp. Waits until all have released the slot's last parcel.
  __device__ __forceinline__ void fetch(int number, int slots, const Parcel* all) {
    const int slot = number & (slots - 1);
    if (number >= slots) wait(emptied[slot], (number & slots) == 0);
#if __CUDA_ARCH__ >= 900
    namespace ptx = cuda::ptx;
    if (lane_index() > 0) return;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &filled[slot], sizeof(Parcel));
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, &parcels[slot], all + number, sizeof(Parcel),
                       &filled[slot]);
#else
    const auto* const from = reinterpret_cast<const float4*>(all + number);
#pragma unroll 4
    for (int i = lane_index(); i < sizeof(Parcel) / sizeof(float4); i += warp_size)
      __pipeline_memcpy_async(reinterpret_cast<float4*>(&parcels[slot]) + i, from + i, sizeof(float4));
    __pipeline_arrive_on(&filled[slot]);
    __syncwarp();
    if (lane_index() == 0) cuda::ptx::mbarrier_arrive(&filled[slot]);
#endif
  }

  __device__ __forceinline__ const Parcel& await(int number, int slots) {
    __syncwarp();
    wait(filled[number & (slots - 1)], (number & slots) != 0);
    return parcels[number & (slots - 1)];
  }

  /// Each lane says so itself, or racecheck could not follow.
  __device__ __forceinline__ void release(int number, int slots) {
    cuda::ptx::mbarrier_arrive(&emptied[number & (slots - 1)]);
  }

 private:
  __device__ __forceinline__ static void wait(std::uint64_t& barrier, bool odd_phase) {
#if __CUDA_ARCH__ >= 900
    while (!cuda::ptx::mbarrier_try_wait_parity(&barrier, odd_phase)) continue;
#else
    while (!cuda::ptx::mbarrier_test_wait_parity(&barrier, odd_phase)) continue;
#endif
  }
};

}  // namespace tilewave::codelets::gpu
