#include "runtime/distributed/messenger.hpp"

#include "runtime/distributed/move.hpp"
#include "runtime/text.hpp"

namespace tilewave::detail {
namespace {

std::size_t element_bytes(const Region& buffer) {
  return bytes_of(buffer.rows.count, buffer.cols.count, buffer.storage->layout.element_size);
}

/// The message's last word: 0 until the buffer has been packed.
std::uint64_t& seal_of(const Region& buffer) {
  return reinterpret_cast<std::uint64_t*>(buffer.storage->home.block.get())[message_words(element_bytes(buffer)) - 1];
}

class Open final : public Body {
 public:
  Open(const std::uint64_t& seal, int sender) : seal_(seal), sender_(sender) {}

  void cpu(RawViews /*views*/) const override {
    if (seal_ == 0) throw FailedElsewhere{};
  }
  void cuda(Stream& /*stream*/, RawViews /*views*/) const override {}
  [[nodiscard]] std::string describe() const override { return text("from rank ", sender_); }

 private:
  const std::uint64_t& seal_;
  int sender_;
};

}  // namespace

std::size_t MessageBuffer::pooled_bytes() const {
  return exists() ? MessageBufferPool::size_class(sizeof(std::uint64_t) * message_words(element_bytes(region))) : 0;
}

Messenger::Messenger(const Rank& local, std::shared_ptr<CallState> call)
    : local_(local),
      call_(std::move(call)),
      pool_(std::make_shared<MessageBufferPool>(local.allocator, local.dispatcher)) {}

MessageBuffer Messenger::unsealed(Shape shape, std::size_t element_size) const {
  local_.residency.forget_retired();
  Block block = pool_->take(sizeof(std::uint64_t) * message_words(bytes_of(shape.rows, shape.cols, element_size)));
  MessageBuffer buffer{
      make_region(nullptr, {shape, shape, element_size}, {std::move(block), shape.rows}, Ownership::workspace)};
  seal_of(buffer.region) = 0;
  return buffer;
}

MessageBuffer Messenger::blank(const Part& like) const {
  MessageBuffer buffer = unsealed(like.shape(), like.element_size());
  buffer.region.storage->follows_first_task = true;
  return buffer;
}

MessageBuffer Messenger::pack(const Part& from) const {
  MessageBuffer buffer = unsealed(from.shape(), from.element_size());
  buffer.task = submit(move_task("pack", from, buffer.region, Access::write, &seal_of(buffer.region)));
  return buffer;
}

void Messenger::unpack(const Part& from, const Part& to) const {
  submit(move_task("unpack", from, to, Access::update, nullptr));  // If it is skipped, `to` stays as it was.
}

void Messenger::send(const MessageBuffer& buffer, int peer) {
  note({peer, true, element_bytes(buffer.region), buffer.task});
  local_.cluster.network().send(message_for(buffer, peer, true), priority_);
}

MessageBuffer Messenger::receive(Shape shape, std::size_t element_size, int peer) {
  MessageBuffer buffer = unsealed(shape, element_size);
  local_.cluster.network().receive(message_for(buffer, peer, false));
  buffer.task = submit(
      {"receive", false, {}, {{buffer.region, Access::update}}, std::make_unique<Open>(seal_of(buffer.region), peer)});
  note({peer, false, element_bytes(buffer.region), buffer.task});
  return buffer;
}

std::uint64_t Messenger::submit(TaskRequest request) const {
  constexpr int ahead_of_all_others = 1 << 22;  // Other ranks may be idle for want of these short tasks.
  return local_.submitter.submit(call_, stage_, std::move(request),
                                 {device_, priority_ + ahead_of_all_others, device_ == Device::gpu});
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
  return {local_.residency.prepare(buffer.region.storage, Device::cpu).tiles.front().handle, peer, tag, on_done};
}

}  // namespace tilewave::detail
