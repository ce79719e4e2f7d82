// Allocates and counts host and GPU memory.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "runtime/hardware/gpu.hpp"
#include "runtime/memory/arena.hpp"

namespace tilewave::detail {

/// Throws OutOfMemory if the size does not fit 63 bits.
std::size_t bytes_of(Index ld, Index cols, std::size_t element_size);

/// Aligns columns, and keeps them from being a large power of two apart, which caches handle badly.
Index padded_ld(Index rows);

class Allocator : public std::enable_shared_from_this<Allocator> {
 public:
  Allocator(std::size_t host_memory, std::shared_ptr<Gpu> gpu, std::size_t gpu_cap);

  /// Throws OutOfMemory.
  Block host(std::size_t bytes, Memory memory);
  /// Host memory that costs nothing until it is touched, and is not counted. For tiles that may never leave the GPU.
  static Block address_space(std::size_t bytes);

  /// Null if it does not fit beside the other blocks and the streaming area.
  Block device(std::size_t bytes);
  [[nodiscard]] std::size_t device_available();
  /// What the cap leaves, without asking the device.
  [[nodiscard]] std::size_t under_cap() const;
  [[nodiscard]] std::size_t gpu_cap() const { return gpu_cap_; }

  /// Pinned, or on the GPU where MPI can reach it. Null if it does not fit.
  Block for_message(std::size_t bytes, Memory memory);
  /// Hands back the GPU memory that is kept for later messages. Returns whether there was any.
  bool drop_room_for_messages() { return device_messages_.trim(); }
  /// Hands back all pinned and GPU memory that is only kept for later use.
  void trim();

  /// Sets most of the remaining GPU memory aside for single tiles, unless that has been done, and returns its size.
  std::size_t open_streaming_area();
  void close_streaming_area();
  /// Null if the streaming area is full.
  std::byte* streamed_tile(std::size_t bytes);
  void release_streamed_tile(std::byte* memory, std::size_t bytes);

  [[nodiscard]] MemoryUse use(Device device) const;
  /// `observer` hears the GPU bytes in use after each change.
  void observe_gpu(std::function<void(std::size_t)> observer);

 private:
  void count(Device device, std::size_t bytes, int sign);
  Block counted(Device device, const Block& block, std::size_t bytes);

  std::size_t host_memory_;
  std::shared_ptr<Gpu> gpu_;
  std::size_t gpu_cap_;
  Arena pinned_messages_;
  Arena device_messages_;

  mutable std::recursive_mutex mutex_;
  MemoryUse host_use_;
  MemoryUse gpu_use_;
  std::size_t streaming_area_ = 0;
  std::size_t streamed_ = 0;
  std::size_t last_available_ = 0;  ///< On the device, less what has been allocated since.
  std::function<void(std::size_t)> observer_;
};

}  // namespace tilewave::detail
