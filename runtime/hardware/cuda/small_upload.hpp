#pragma once

#include "runtime/hardware/gpu.hpp"
#include "tilewave/cuda.hpp"

namespace tilewave::detail {

/// From pinned memory, with less delay than a copy engine has. False, with nothing done, unless it is small.
bool upload_by_kernel(const Transfer& transfer, cudaStream_t stream);

}  // namespace tilewave::detail
