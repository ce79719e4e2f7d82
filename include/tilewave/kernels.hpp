// Which of the library's kernels a GPU gets. A call's Report names those that ran.
#pragma once

#include <string>
#include <vector>

#include "tilewave/runtime.hpp"

namespace tilewave {

/// A line for each kernel that depends on the GPU, in double precision.
std::vector<std::string> describe_kernels(const GpuInfo& gpu);

}  // namespace tilewave
