#include "tilewave/graph.hpp"

#include <algorithm>

#include "runtime/calls/call.hpp"
#include "runtime/calls/fusion.hpp"
#include "runtime/memory/part.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave {

using namespace detail;

namespace {

/// Wakes the dispatcher when it dies, which it also does if it is skipped.
struct Signal {
  static constexpr std::string_view name = "wait for data";
  std::shared_ptr<void> on_death;

  void cpu(In<std::byte> /*awaited*/) const {}
};

BlockCyclic dealt_like(const Region& like, Shape shape) {
  BlockCyclic distribution = *like.storage->distribution;
  distribution.shape = shape;
  distribution.serial = 0;
  return distribution;
}

BlockCyclic dealt_to(Owners owners, const Layout& layout, int ranks) {
  if (owners.down < 1 || owners.across < 1 || owners.first < 0 ||
      owners.down > (ranks - owners.first) / owners.across) {
    throw InvalidArgument(text("a workspace cannot be dealt to ", owners.down, " x ", owners.across,
                               " ranks from rank ", owners.first, " of ", ranks));
  }
  return {layout.shape, {layout.tile.rows, owners.down}, {layout.tile.cols, owners.across}, owners.first};
}

Region make_on_host(const Call& call, const Layout& layout, Ownership ownership,
                    std::optional<BlockCyclic> distribution = {}) {
  const Index ld = padded_ld(layout.shape.rows);
  Block block = call.executor().host_block(bytes_of(ld, layout.shape.cols, layout.element_size));
  return make_region(call.shared_engine(), layout, {std::move(block), ld}, ownership, distribution);
}

/// Empty if it does not fit.
std::optional<Region> make_on_gpu(const Call& call, const Layout& layout, Ownership ownership,
                                  std::optional<BlockCyclic> distribution = {}) {
  const Index ld = padded_ld(layout.shape.rows);
  Block block = call.executor().device_block(bytes_of(ld, layout.shape.cols, layout.element_size), ownership);
  if (!block) return std::nullopt;
  return make_region(call.shared_engine(), layout, {std::move(block), ld, Memory::device}, ownership, distribution);
}

Layout local_layout(const Call& call, const BlockCyclic& distribution, std::size_t element_size) {
  return {distribution.local_shape(call.engine().info.rank),
          {distribution.down.block, distribution.across.block},
          element_size};
}

Region make_distributed_workspace(const Call& call, BlockCyclic distribution, std::size_t element_size) {
  distribution.fits_gpus = fit_gpus(call.matrices());
  Region region =
      make_on_host(call, local_layout(call, distribution, element_size), Ownership::workspace, distribution);
  region.storage->follows_first_task = distribution.fits_gpus;
  return region;
}

Region make_result_in(Memory memory, const Call& call, const Layout& layout,
                      std::optional<BlockCyclic> distribution = {}) {
  // Not pinned, which takes longer than staging the same bytes once.
  if (memory != Memory::device) return make_on_host(call, layout, Ownership::owned, distribution);
  if (auto region = make_on_gpu(call, layout, Ownership::owned, distribution)) return *std::move(region);
  throw OutOfMemory(Memory::device, bytes_of(padded_ld(layout.shape.rows), layout.shape.cols, layout.element_size),
                    call.engine().allocator->device_available());
}

/// A failed call goes on being built, to learn which matrices it spoils. Only other ranks still need its tasks.
bool drops_tasks(const Call& call) { return call.failed() && !call.is_distributed(); }

/// Whether a task can take it where it lies.
bool lies_on_one_gpu(const Part& part) {
  return part.owners()->fits_gpus && (part.bounds().empty() || part.lies_on(part.owner()));
}

}  // namespace

void Graph::submit_task(TaskRequest request) const {
  Executor& executor = call_->executor();
  for (const Operand& operand : request.operands) {
    if (!operand.region.empty()) call_->note_use(*Part(operand.region).bounds().storage, operand.access);
  }
  if (drops_tasks(*call_)) return;
  if (fusion_) {
    // Copies of overlapping operands would not see each other's changes.
    const auto is_in_place = [&](const Operand& operand) {
      const Part part(operand.region);
      return part.is_rectangle() && (part.owners() == nullptr || ranks() == 1) &&
             place({operand.region}) == Grain::tile_columns;
    };
    if (device_ == Device::gpu && request.has_cuda_body && std::ranges::all_of(request.operands, is_in_place)) {
      return fusion_->add(std::move(request));
    }
    fusion_->flush();
    if (drops_tasks(*call_)) return;
  }
  executor.submit(std::move(request), stage_, {device_, priority_, urgent_});
}

void Graph::fuse(std::string_view name, const std::function<void(const Graph&)>& build) const {
  if (fusion_) return build(*this);
  Graph fusing = *this;
  fusing.fusion_ = std::make_shared<Fusion>(
      name, [call = call_, stage = stage_, wish = Placement{device_, priority_, urgent_}](TaskRequest whole) {
        if (!drops_tasks(*call)) call->executor().submit(std::move(whole), stage, wish);
      });
  build(fusing);
  fusing.fusion_->flush();
}

Graph Graph::stage(std::string_view name) const {
  Graph graph = *this;
  graph.stage_ = call_->stage(name);
  return graph;
}

Graph Graph::with_priority(int priority) const {
  Graph graph = *this;
  graph.priority_ = priority;
  return graph;
}

Graph Graph::urgent() const {
  Graph graph = *this;
  graph.urgent_ = true;
  return graph;
}

Graph Graph::on_cpu() const {
  Graph graph = *this;
  graph.device_ = Device::cpu;
  return graph;
}

Grain Graph::place(std::initializer_list<Region> operands) const {
  const auto is_scattered = [&](const Part& part) {
    return part.owners() != nullptr && (device_ == Device::cpu || !lies_on_one_gpu(part));
  };
  if (is_distributed() && std::ranges::any_of(operands, is_scattered)) return Grain::single_tiles;
  if (device_ == Device::cpu) return Grain::output_tiles;
  const auto lies_whole = [&](const Region& region) {
    return region.empty() || call_->executor().place_on_gpu(region);
  };
  return std::ranges::all_of(operands, lies_whole) ? Grain::tile_columns : Grain::single_tiles;
}

const Settings& Graph::settings() const { return call_->settings(); }

const Info& Graph::info() const { return call_->engine().info; }

Index Graph::cpu_workers() const {
  return is_distributed() ? call_->engine().cluster->cpu_workers() : call_->engine().info.cpu_workers;
}

bool Graph::is_distributed() const { return call_->is_distributed(); }

int Graph::ranks() const { return is_distributed() ? call_->engine().info.ranks : 1; }

int Graph::owner(const Region& region) {
  const Part part(region);
  return part.owners() != nullptr ? part.owner() : 0;
}

void Graph::agree_on_bytes(const void* bytes, std::size_t count) const {
  call_->executor().agree_on({static_cast<const char*>(bytes), count});
}

Region Graph::make_workspace_like(Shape shape, const Region& like, std::size_t element_size) const {
  if (!detail::is_distributed(like)) return make_workspace(shape, like.tile, element_size, {});
  return make_distributed_workspace(*call_, dealt_like(like, shape), element_size);
}

Region Graph::make_workspace(Shape shape, Shape tile, std::size_t element_size, std::optional<Owners> owners) const {
  const Layout layout{shape, {std::max<Index>(tile.rows, 1), std::max<Index>(tile.cols, 1)}, element_size};
  if (owners && is_distributed()) {
    return make_distributed_workspace(*call_, dealt_to(*owners, layout, ranks()), element_size);
  }
  auto on_gpu = device_ == Device::gpu ? make_on_gpu(*call_, layout, Ownership::workspace) : std::nullopt;
  return on_gpu ? *std::move(on_gpu) : make_on_host(*call_, layout, Ownership::workspace);
}

Region Graph::make_result(Shape shape, const Region& like, std::size_t element_size) const {
  const auto owners = detail::is_distributed(like) ? std::optional(dealt_like(like, shape)) : std::nullopt;
  const Layout layout = owners ? local_layout(*call_, *owners, element_size)
                               : Layout{shape, like.tile, element_size, has_chosen_tile(like)};
  Region region = make_result_in(memory_of(like), *call_, layout, owners);
  call_->add_matrix(region.storage);
  return region;
}

void Graph::overwrites(const Region& region) const {
  const Shape whole = region.storage->shape();
  const bool is_whole = region.rows.count == whole.rows && region.cols.count == whole.cols;
  if (is_whole && !region.storage->is_read_only) region.storage->set_last_writer(call_);
}

void Graph::wait_for(const Region& region) const {
  const auto arrived = std::make_shared<std::atomic<bool>>(false);
  const auto announce = [&dispatcher = call_->engine().dispatcher, arrived](void* /*nothing*/) {
    *arrived = true;
    dispatcher.wake();
  };
  on_cpu().submit(Signal{{nullptr, announce}}, Tiles<std::byte>(region));
  call_->executor().await([&] { return arrived->load(); });
}

void Graph::set_method(std::string_view method) const { call_->set_method(method); }

}  // namespace tilewave
