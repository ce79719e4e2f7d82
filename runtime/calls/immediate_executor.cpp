// The executor of small calls whose caller waits anyway. Handing a task to another thread costs more than running it.
#include <algorithm>
#include <map>

#include "runtime/calls/executor.hpp"
#include "runtime/hardware/blas_threads.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

Device device_of(const Allocation& allocation) {
  return allocation.memory == Memory::device ? Device::gpu : Device::cpu;
}

View<std::byte> view_of(const Region& region, const Allocation& whole) {
  const Index offset = region.rows.first + region.cols.first * whole.ld;
  return {whole.block.get() + bytes_of(offset, 1, region.storage->layout.element_size), region.rows.count,
          region.cols.count, whole.ld};
}

/// All of a CPU call's matrices and workspaces lie on the host.
class OnCpu : public Executor {
 public:
  OnCpu(Engine& engine, CallState& call) : engine_(engine), call_(call) {}

  void submit(TaskRequest request, std::size_t stage, Placement wish) final {
    const Device device = request.has_cuda_body ? wish.device : Device::cpu;
    call_.add_task(stage, request.work.flops);
    try {
      std::vector<View<std::byte>> views;
      for (const auto& [region, access] : request.operands) {
        views.push_back(region.empty() ? empty_view(region) : view_of(region, fetch(region.storage, device, access)));
      }
      run(*request.body, views, device);
    } catch (...) {
      call_.fail(std::current_exception());
    }
    engine_.counters.add_task(device, request.work.flops);
    call_.finish_task(stage, request.work.flops, device);
  }

  bool place_on_gpu(const Region& /*region*/) final { return true; }
  Block device_block(std::size_t /*bytes*/, Ownership /*ownership*/) override { return nullptr; }
  Block host_block(std::size_t bytes) final { return engine_.allocator->host(bytes, Memory::pageable); }

  void await(const Dispatcher::Condition& /*arrived*/) final {
    if (call_.failed()) std::rethrow_exception(call_.error());
  }

 protected:
  /// The storage's current elements in that device's memory.
  virtual const Allocation& fetch(const std::shared_ptr<Storage>& storage, Device /*device*/, Access /*access*/) {
    return storage->home;
  }

  virtual void run(const Body& body, RawViews views, Device /*device*/) {
    if (!sequential_) sequential_.emplace();
    body.cpu(views);
  }

  Engine& engine_;
  CallState& call_;

 private:
  std::optional<SequentialBlasScope> sequential_;
};

/// Kernels queue up on one stream. Only a CPU task that reads their results, or a status check, waits for them.
class OnGpu final : public OnCpu {
 public:
  OnGpu(Engine& engine, CallState& call, std::shared_ptr<Lane> lane) : OnCpu(engine, call), lane_(std::move(lane)) {}

  /// Allocating takes as long as a small kernel, so workspaces share blocks.
  Block device_block(std::size_t bytes, Ownership ownership) override {
    constexpr std::size_t shared_bytes = std::size_t{1} << 20;
    if (ownership != Ownership::workspace) return results_.emplace_back(engine_.allocator->device(bytes));
    if (bytes > shared_bytes / 2) return engine_.allocator->device(bytes);
    if (!shared_ || used_ + bytes > shared_bytes) {
      shared_ = engine_.allocator->device(shared_bytes);
      used_ = 0;
    }
    if (!shared_) return nullptr;
    const std::size_t offset = std::exchange(used_, used_ + padded(bytes));
    return {shared_, shared_.get() + offset};
  }

  void conclude() override {
    try {
      for (auto& [storage, copies] : copies_) {
        if (storage->ownership != Ownership::workspace) fetch(storage, device_of(storage->home), Access::read);
      }
      lane_->synchronize();
    } catch (...) {
      call_.fail(std::current_exception());
    }
  }

 private:
  static std::size_t padded(std::size_t bytes) {
    constexpr std::size_t alignment = 256;
    return (bytes / alignment + 1) * alignment;
  }

  struct Copies {
    Allocation away;
    bool is_blank = false;  ///< Nothing has been written to it yet, so there is nothing to copy.
    bool home_is_current = true;
    bool away_is_current = false;
  };

  const Allocation& fetch(const std::shared_ptr<Storage>& storage, Device device, Access access) override {
    const bool is_new =
        storage->ownership == Ownership::workspace || std::ranges::count(results_, storage->home.block) > 0;
    Copies& copies = copies_.try_emplace(storage, Copies{.away = {}, .is_blank = is_new}).first->second;
    const bool at_home = device == device_of(storage->home);
    if (!at_home && !copies.away.block) copies.away = allocate(storage->layout, device);
    const Allocation& here = at_home ? storage->home : copies.away;
    bool& is_current = at_home ? copies.home_is_current : copies.away_is_current;
    if (!is_current && !copies.is_blank) copy(storage->layout, at_home ? copies.away : storage->home, here);
    is_current = true;
    if (access != Access::read) {
      (at_home ? copies.away_is_current : copies.home_is_current) = false;
      copies.is_blank = false;
    }
    return here;
  }

  Allocation allocate(const Layout& layout, Device device) {
    const Index ld = padded_ld(layout.shape.rows);
    const std::size_t bytes = bytes_of(ld, layout.shape.cols, layout.element_size);
    if (device == Device::cpu) {
      const std::span<std::byte> room = lane_->pinned_room().subspan(pinned_used_);
      if (padded(bytes) > room.size()) return {Allocator::address_space(bytes), ld, Memory::pageable};
      pinned_used_ += padded(bytes);
      return {Block(Block(), room.data()), ld, Memory::pinned};
    }
    Block block = device_block(bytes, Ownership::workspace);
    if (!block) throw OutOfMemory(Memory::device, bytes, engine_.allocator->device_available());
    return {std::move(block), ld, Memory::device};
  }

  /// Those blocks have no owner, unlike the caller's own pinned memory.
  static bool is_in_pinned_room(const Allocation& host) {
    return host.memory == Memory::pinned && host.block.use_count() == 0;
  }

  void copy(const Layout& layout, const Allocation& from, const Allocation& to) {
    const bool is_upload = to.memory == Memory::device;
    const Allocation& host = is_upload ? from : to;
    const Allocation& device = is_upload ? to : from;
    const auto bytes = [&](Index elements) { return bytes_of(elements, 1, layout.element_size); };
    engine_.link.transfer(
        {is_upload ? Direction::upload : Direction::download, host.block.get(), bytes(host.ld), device.block.get(),
         bytes(device.ld), bytes(layout.shape.rows), static_cast<std::size_t>(layout.shape.cols), /*pageable=*/false,
         /*is_awaited=*/is_upload && is_in_pinned_room(host)},
        lane_->stream_handle());
    is_copying_ |= !is_upload || host.memory == Memory::pinned;  // CUDA stages a pageable source before it returns.
  }

  void run(const Body& body, RawViews views, Device device) override {
    if (device == Device::cpu) {
      if (std::exchange(is_copying_, false)) lane_->synchronize();
      return OnCpu::run(body, views, device);
    }
    std::unique_ptr<Launch> launch;
    lane_->run([&](Stream& stream) { body.cuda(stream, views); }, false, Timing::off, launch);
    call_.add_kernels(launch->kernels());
    if (!launch->has_checks()) return;
    lane_->synchronize();  // A failure must skip the later tasks.
    launch->check();
  }

  /// Kernels may still use a workspace that the graph has let go, so all are kept.
  std::map<std::shared_ptr<Storage>, Copies> copies_;
  std::vector<Block> results_;
  Block shared_;
  std::size_t used_ = 0;
  std::size_t pinned_used_ = 0;
  bool is_copying_ = false;     ///< A copy may still be using host memory.
  std::shared_ptr<Lane> lane_;  ///< Last, since it waits for its kernels as it dies.
};

}  // namespace

std::unique_ptr<Executor> make_immediate_executor(Engine& engine, CallState& call, Device device) {
  if (device == Device::cpu) return std::make_unique<OnCpu>(engine, call);
  std::shared_ptr<Lane> lane = engine.gpu()->lend_lane();
  return lane ? std::make_unique<OnGpu>(engine, call, std::move(lane)) : nullptr;
}

}  // namespace tilewave::detail
