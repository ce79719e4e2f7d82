#include "runtime/distributed/message_buffer_pool.hpp"

#include <bit>

namespace tilewave::detail {

std::size_t MessageBufferPool::size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 64);
  return (bytes + step - 1) / step * step;
}

Allocation MessageBufferPool::take(std::size_t bytes, Memory memory) {
  const std::size_t size = size_class(bytes);
  const std::scoped_lock lock(mutex_);
  lent_ += size;
  most_lent_ = std::max(most_lent_, lent_);
  Block block = memory == Memory::pageable ? nullptr : allocator_.for_message(size, memory);
  if (!block) {
    memory = Memory::pageable;
    block = take_pageable(size);
  }
  auto on_return = [pool = shared_from_this(), block, size, memory](std::byte*) mutable {
    pool->give_back(std::move(block), size, memory);
  };
  return {.block = {block.get(), std::move(on_return)}, .memory = memory};
}

Block MessageBufferPool::take_pageable(std::size_t size) {
  const auto wake = [this](auto entry) {
    resting_ -= entry->first;
    return std::move(idle_.extract(entry).mapped());
  };
  const auto fitting = idle_.find(size);
  Block block = fitting != idle_.end() ? wake(fitting) : nullptr;
  // The pool never holds more than has been in use at once.
  while (!idle_.empty() && lent_ + resting_ > most_lent_) wake(std::prev(idle_.end()));
  return block ? block : allocator_.host(size, Memory::pageable);
}

void MessageBufferPool::give_back(Block block, std::size_t size, Memory memory) {
  {
    const std::scoped_lock lock(mutex_);
    if (memory == Memory::pageable) {
      idle_.emplace(size, block);
      resting_ += size;
    }
    block = nullptr;
    lent_ -= size;
  }
  dispatcher_.wake();
}

std::size_t MessageBufferPool::lent() const {
  const std::scoped_lock lock(mutex_);
  return lent_;
}

}  // namespace tilewave::detail
