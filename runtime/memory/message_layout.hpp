// A message is a tile without padding, rounded up to whole words, and one more word: its seal. Every copy of it, on
// the host or the GPU, is laid out so.
#pragma once

#include <cstdint>

#include "tilewave/types.hpp"

namespace tilewave::detail {

/// 0 if the sender's call had failed, so that the message is void.
using Seal = std::uint64_t;

constexpr std::size_t message_bytes(Shape shape, std::size_t element_size) {
  const std::size_t elements = static_cast<std::size_t>(shape.rows * shape.cols) * element_size;
  return ((elements + sizeof(Seal) - 1) / sizeof(Seal) + 1) * sizeof(Seal);
}

inline Seal* seal_of(View<std::byte> message, std::size_t element_size) {
  return reinterpret_cast<Seal*>(message.data + message_bytes({message.rows, message.cols}, element_size)) - 1;
}

}  // namespace tilewave::detail
