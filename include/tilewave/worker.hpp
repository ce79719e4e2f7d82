// Which thread runs a call's tasks.
#pragma once

#include "tilewave/types.hpp"

namespace tilewave {

/// Whether the calling thread runs tasks, and so must not wait for a call. It needs no running Runtime.
bool inside_codelet();

/// Says that this thread waits for each call that it makes meanwhile. It then runs small calls itself, before their
/// drivers return, which costs far less than handing them to the workers.
class BlockingScope {
 public:
  BlockingScope();
  ~BlockingScope();
  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;
};

namespace detail {

/// Says that the call which this thread queues meanwhile is one chain of tasks, on GPU matrices up to this order. So
/// under a BlockingScope it counts as small.
class OneChainScope {
 public:
  static constexpr Index longest = 8192;

  explicit OneChainScope(Index order);
  ~OneChainScope();
  OneChainScope(const OneChainScope&) = delete;
  OneChainScope& operator=(const OneChainScope&) = delete;

 private:
  Index outer_order_;
};

}  // namespace detail
}  // namespace tilewave
