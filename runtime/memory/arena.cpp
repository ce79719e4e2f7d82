#include "runtime/memory/arena.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tilewave::detail {

class Arena::Chunk : public std::enable_shared_from_this<Chunk> {
 public:
  Chunk(Block memory, std::size_t size) : memory_(std::move(memory)), size_(size) {}

  /// From the first gap that is wide enough.
  Block take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::size_t gap = 0;
    for (const auto& [start, end] : taken_) {
      if (start - gap >= bytes) break;
      gap = end;
    }
    if (size_ - gap < bytes) return nullptr;
    taken_.emplace(gap, gap + bytes);
    return {memory_.get() + gap, [chunk = shared_from_this(), gap](std::byte*) {
              const std::scoped_lock relock(chunk->mutex_);
              chunk->taken_.erase(gap);
            }};
  }

 private:
  Block memory_;
  std::size_t size_;
  std::mutex mutex_;
  std::map<std::size_t, std::size_t> taken_;  ///< Each block's end, by its start.
};

Block Arena::take(std::size_t bytes) {
  const std::size_t aligned = (std::max<std::size_t>(bytes, 1) + alignment - 1) / alignment * alignment;
  const std::scoped_lock lock(mutex_);
  for (const auto& chunk : chunks_) {
    if (Block block = chunk->take(aligned)) return block;
  }
  const std::size_t size = std::max(aligned, least_chunk_);
  Block memory = obtain_(size);
  return memory ? chunks_.emplace_back(std::make_shared<Chunk>(std::move(memory), size))->take(aligned) : nullptr;
}

bool Arena::trim() {
  const std::scoped_lock lock(mutex_);
  return !std::exchange(chunks_, {}).empty();
}

}  // namespace tilewave::detail
