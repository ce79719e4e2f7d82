#pragma once

#include "runtime/hardware/cuda/device_clock.hpp"
#include "runtime/hardware/gpu.hpp"

namespace tilewave::detail {

std::unique_ptr<Lane> make_cuda_lane(cudaStream_t worker_stream, cudaMemPool_t pool, DeviceClock& clock,
                                     const GpuInfo& gpu);

}  // namespace tilewave::detail
