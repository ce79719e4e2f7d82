#include "runtime/distributed/messenger.hpp"

#include "runtime/distributed/move.hpp"
#include "runtime/distributed/seals.hpp"
#include "runtime/memory/message_layout.hpp"

namespace tilewave::detail {
namespace {

std::size_t element_bytes(const Region& buffer) {
  return bytes_of(buffer.rows.count, buffer.cols.count, buffer.storage->layout.element_size);
}

}  // namespace

std::size_t MessageBuffer::pooled_bytes() const {
  if (!exists()) return 0;
  const Layout& layout = region.storage->layout;
  return MessageBufferPool::size_class(message_bytes(layout.shape, layout.element_size));
}

Messenger::Messenger(const Rank& local, std::shared_ptr<CallState> call)
    : local_(local),
      call_(std::move(call)),
      pool_(std::make_shared<MessageBufferPool>(local.allocator, local.dispatcher)) {}

MessageBuffer Messenger::buffer_in(Memory memory, const Layout& layout) const {
  local_.residency.forget_retired();
  Allocation home = pool_->take(message_bytes(layout.shape, layout.element_size), memory);
  home.ld = layout.shape.rows;
  return {make_region(nullptr, layout, std::move(home), Ownership::workspace)};
}

MessageBuffer Messenger::for_message(Shape shape, std::size_t element_size) const {
  const Memory memory = device_ == Device::cpu ? Memory::pageable : local_.cluster.memory_for_gpu_messages;
  return buffer_in(memory, {.shape = shape, .tile = shape, .element_size = element_size, .is_message = true});
}

MessageBuffer Messenger::blank(const Part& like) const {
  MessageBuffer buffer = buffer_in(Memory::pageable, {like.shape(), like.shape(), like.element_size()});
  buffer.region.storage->follows_first_task = true;
  return buffer;
}

MessageBuffer Messenger::pack(const Part& from) const {
  MessageBuffer buffer = for_message(from.shape(), from.element_size());
  Placement wish = placement();
  wish.despite_failure = true;
  // The GPU had no room for it then, and MPI could not map a mirror there.
  if (buffer.region.storage->home.memory == Memory::pageable) wish.device = Device::cpu;
  buffer.task = submit(pack_task(from, buffer.region, *call_), wish);
  return buffer;
}

void Messenger::unpack(const Part& from, const Part& to) const {
  submit(move_task("unpack", from, to, Access::update), placement());  // If it is skipped, `to` stays as it was.
}

void Messenger::send(const MessageBuffer& buffer, int peer) {
  note({peer, true, element_bytes(buffer.region), buffer.task});
  local_.cluster.network().send(message_for(buffer, peer, true), priority_);
}

MessageBuffer Messenger::receive(Shape shape, std::size_t element_size, int peer) {
  MessageBuffer buffer = for_message(shape, element_size);
  local_.cluster.network().receive(message_for(buffer, peer, false));
  buffer.task = submit(open_task(buffer.region, peer), placement());
  note({peer, false, element_bytes(buffer.region), buffer.task});
  return buffer;
}

Placement Messenger::placement() const {
  constexpr int ahead_of_all_others = 1 << 22;  // Other ranks may be idle for want of these short tasks.
  return {device_, priority_ + ahead_of_all_others, device_ == Device::gpu};
}

std::uint64_t Messenger::submit(TaskRequest request, Placement wish) const {
  return local_.submitter.submit(call_, stage_, std::move(request), wish);
}

void Messenger::note(const MessageEnd& end) const {
  (end.outgoing ? local_.counters.sent : local_.counters.received) += end.bytes;
  if (end.outgoing) ++local_.counters.messages_sent;
  if (local_.recorder.recording()) local_.recorder.add_message(end);
}

Message Messenger::message_for(const MessageBuffer& buffer, int peer, bool outgoing) {
  // StarPU-MPI keeps synchronous sends and receives in one table, so the two directions must not share a tag.
  const bool upwards = outgoing == (local_.cluster.rank() < peer);
  const std::int64_t tag = 2 * ++messages_[{peer, outgoing}] + (upwards ? 1 : 0);
  call_->add_task(stage_, 0);
  const auto on_done = [call = call_, stage = stage_, storage = buffer.region.storage]() mutable {
    storage = nullptr;
    call->finish_task(stage, 0, std::nullopt);
  };
  // StarPU-MPI chooses among the copies, so there has to be room for one on the host.
  return {local_.residency.prepare(buffer.region.storage, Device::cpu).tiles.front().handle, peer, tag, on_done};
}

}  // namespace tilewave::detail
