#include "runtime/distributed/seals.hpp"

#include "runtime/distributed/cluster.hpp"
#include "runtime/distributed/move.hpp"
#include "runtime/hardware/gpu.hpp"
#include "runtime/memory/message_layout.hpp"
#include "runtime/memory/storage.hpp"
#include "runtime/text.hpp"

namespace tilewave::detail {
namespace {

class Pack final : public Body {
 public:
  Pack(std::unique_ptr<Body> move, std::size_t element_size, const CallState& call)
      : move_(std::move(move)), element_size_(element_size), call_(call) {}

  // A buffer may hold an earlier message's seal, which must go even if the move throws.
  void cpu(RawViews views) const override {
    Seal* const seal = seal_of(views[1], element_size_);
    *seal = 0;
    if (call_.failed()) return;
    move_->cpu(views);
    *seal = 1;
  }
  void cuda(Stream& stream, RawViews views) const override {
    Seal* const seal = seal_of(views[1], element_size_);
    set_on_gpu(stream, seal, 0);
    if (call_.failed()) return;
    move_->cuda(stream, views);
    set_on_gpu(stream, seal, 1);
  }
  [[nodiscard]] std::string describe() const override { return {}; }

 private:
  std::unique_ptr<Body> move_;
  std::size_t element_size_;
  const CallState& call_;
};

class Open final : public Body {
 public:
  Open(std::size_t element_size, int sender) : element_size_(element_size), sender_(sender) {}

  void cpu(RawViews views) const override { require_sound(*seal_of(views[0], element_size_)); }
  void cuda(Stream& stream, RawViews views) const override {
    stream.name_kernel("messages by CUDA-aware MPI");
    stream.check_status(reinterpret_cast<const int*>(seal_of(views[0], element_size_)), require_sound);
  }
  [[nodiscard]] std::string describe() const override { return text("from rank ", sender_); }

 private:
  static void require_sound(Seal seal) {
    if (seal == 0) throw FailedElsewhere{};
  }

  std::size_t element_size_;
  int sender_;
};

}  // namespace

TaskRequest pack_task(const Part& from, const Region& buffer, const CallState& call) {
  TaskRequest request = move_task("pack", from, buffer, Access::write);
  request.body = std::make_unique<Pack>(std::move(request.body), from.element_size(), call);
  return request;
}

TaskRequest open_task(const Region& buffer, int sender) {
  return {"receive",
          buffer.storage->home.memory == Memory::device,
          {},
          {{buffer, Access::update}},
          std::make_unique<Open>(buffer.storage->layout.element_size, sender)};
}

}  // namespace tilewave::detail
