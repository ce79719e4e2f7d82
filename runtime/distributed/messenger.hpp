// Moves rectangles between ranks for one call. A task packs the elements into a buffer, StarPU-MPI carries it, and a
// task opens it. So messages are contiguous, hold just what is needed, and never keep a matrix's tiles waiting.
// A buffer that a GPU packs or reads lies on it if MPI can reach it there, and else in pinned memory.
#pragma once

#include <map>

#include "runtime/distributed/cluster.hpp"
#include "runtime/distributed/message_buffer_pool.hpp"
#include "runtime/memory/part.hpp"
#include "runtime/starpu/submitter.hpp"

namespace tilewave::detail {

/// What a distributed call uses of its rank's runtime.
struct Rank {
  Cluster& cluster;
  Dispatcher& dispatcher;
  Allocator& allocator;
  Residency& residency;
  Submitter& submitter;
  Recorder& recorder;
  Counters& counters;
};

/// A workspace of one tile without padding.
struct MessageBuffer {
  Region region;
  std::uint64_t task = 0;  ///< That packs or receives it.

  [[nodiscard]] bool exists() const { return region.storage != nullptr; }
  /// As the pool counts them.
  [[nodiscard]] std::size_t pooled_bytes() const;
};

class Messenger {
 public:
  Messenger(const Rank& local, std::shared_ptr<CallState> call);

  /// For the tasks and messages that follow. Elements are packed and unpacked on `device`.
  void serve(std::size_t stage, int priority, Device device) {
    stage_ = stage;
    priority_ = priority;
    device_ = device;
  }

  /// For an operand that is put together here, and is not sent as it is.
  [[nodiscard]] MessageBuffer blank(const Part& like) const;
  [[nodiscard]] MessageBuffer pack(const Part& from) const;
  /// Both lie on this rank, and have the same shape.
  void unpack(const Part& from, const Part& to) const;

  /// Two ranks send and receive their messages in the same order.
  void send(const MessageBuffer& buffer, int peer);
  [[nodiscard]] MessageBuffer receive(Shape shape, std::size_t element_size, int peer);

  [[nodiscard]] std::size_t bytes_in_use() const { return pool_->lent(); }

 private:
  [[nodiscard]] MessageBuffer buffer_in(Memory memory, const Layout& layout) const;
  [[nodiscard]] MessageBuffer for_message(Shape shape, std::size_t element_size) const;
  [[nodiscard]] Placement placement() const;
  std::uint64_t submit(TaskRequest request, Placement wish) const;
  [[nodiscard]] Message message_for(const MessageBuffer& buffer, int peer, bool outgoing);
  void note(const MessageEnd& end) const;

  Rank local_;
  std::shared_ptr<CallState> call_;
  std::shared_ptr<MessageBufferPool> pool_;
  std::size_t stage_ = 0;
  int priority_ = 0;
  Device device_ = Device::cpu;
  std::map<std::pair<int, bool>, std::int64_t> messages_;  ///< So far, by peer and whether they go out.
};

}  // namespace tilewave::detail
