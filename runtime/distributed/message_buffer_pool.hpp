// Memory for elements on their way between ranks. It is reused, since fresh pages cost more than the copy into them.
#pragma once

#include <map>
#include <mutex>

#include "runtime/dispatch/dispatcher.hpp"
#include "runtime/memory/storage.hpp"

namespace tilewave::detail {

class MessageBufferPool : public std::enable_shared_from_this<MessageBufferPool> {
 public:
  MessageBufferPool(Allocator& allocator, Dispatcher& dispatcher) : allocator_(allocator), dispatcher_(dispatcher) {}

  /// Pageable, if there is no more of that kind of memory. Its return wakes the dispatcher.
  Allocation take(std::size_t bytes, Memory memory);
  /// Few sizes serve all requests.
  [[nodiscard]] static std::size_t size_class(std::size_t bytes);
  /// In bytes, each block counted by its size class.
  [[nodiscard]] std::size_t lent() const;

 private:
  Block take_pageable(std::size_t size);
  void give_back(Block block, std::size_t size, Memory memory);

  Allocator& allocator_;
  Dispatcher& dispatcher_;
  mutable std::mutex mutex_;
  std::size_t lent_ = 0;
  std::size_t most_lent_ = 0;
  std::multimap<std::size_t, Block> idle_;  ///< Pageable ones. The allocator keeps the other kinds from call to call.
  std::size_t resting_ = 0;
};

}  // namespace tilewave::detail
