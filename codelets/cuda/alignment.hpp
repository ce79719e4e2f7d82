#pragma once

#include <cstdint>

#include "tilewave/types.hpp"

namespace tilewave::codelets::gpu {

/// Whether every column starts at a multiple of `bytes`, which is a power of two.
template <class T> bool has_aligned_columns(View<T> a, std::size_t bytes) {
  return (reinterpret_cast<std::uintptr_t>(a.data) | a.ld * sizeof(T)) % bytes == 0;
}

}  // namespace tilewave::codelets::gpu
