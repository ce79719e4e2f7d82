// What the system has left for this process.
#pragma once

#include <cstddef>

namespace tilewave::detail {

/// The bytes that other libraries and programs have left free, swap included, within the limit on address space.
std::size_t obtainable_host_memory();

}  // namespace tilewave::detail
