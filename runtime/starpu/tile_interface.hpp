// Our StarPU data interface. The stock one has 32-bit sizes, blocks on pageable memory and times no transfer.
#pragma once

#include <starpu.h>

#include "runtime/memory/allocator.hpp"
#include "runtime/memory/link.hpp"
#include "runtime/memory/message_layout.hpp"

namespace tilewave::detail {

/// A tile as one memory node holds it. StarPU copies this struct byte by byte.
struct TileCopy {
  Allocator* allocator = nullptr;
  const Link* link = nullptr;
  std::byte* data = nullptr;  ///< A window into a whole matrix, or for a streamed tile an allocation of its own.
  Index ld = 0;
  Shape shape{};
  std::size_t element_size = 0;
  bool pageable = false;
  bool is_message = false;

  [[nodiscard]] std::size_t bytes() const {
    return is_message ? message_bytes(shape, element_size)
                      : static_cast<std::size_t>(shape.rows * shape.cols) * element_size;
  }
};

starpu_data_handle_t register_tile(TileCopy home, unsigned home_node);

/// Gives the tile a fixed place on another node, from which StarPU never evicts it.
void add_window(starpu_data_handle_t handle, const TileCopy& window, unsigned node);

}  // namespace tilewave::detail
