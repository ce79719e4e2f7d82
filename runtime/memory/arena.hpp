// Blocks cut from a few large chunks, for memory that is slow to get: pinned, or such as another process can map.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace tilewave::detail {

/// Freed when its last owner lets go, even after the runtime has stopped.
using Block = std::shared_ptr<std::byte>;

class Arena {
 public:
  static constexpr std::size_t alignment = 256;

  /// `obtain` gives a chunk, or null. It is asked for `least_chunk` bytes, or more if a block needs that.
  Arena(std::size_t least_chunk, std::function<Block(std::size_t)> obtain)
      : least_chunk_(least_chunk), obtain_(std::move(obtain)) {}

  /// Null if no chunk has room, and no more can be had. Any thread may let go of it, also after the arena's end.
  Block take(std::size_t bytes);
  /// Each chunk goes with the last of its blocks. Returns whether there was any.
  bool trim();

 private:
  class Chunk;

  std::size_t least_chunk_;
  std::function<Block(std::size_t)> obtain_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Chunk>> chunks_;
};

}  // namespace tilewave::detail
