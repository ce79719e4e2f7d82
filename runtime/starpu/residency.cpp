#include "runtime/starpu/residency.hpp"

#include <algorithm>
#include <utility>

#include "runtime/starpu/tile_interface.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {

/// Fulfils its promise when the last tile has arrived and let go of it.
struct WriteBack {
  std::shared_ptr<WriteBack> next;  ///< A later one is not over before this one is.
  std::shared_ptr<void> awake;
  std::promise<void> done;

  ~WriteBack() {
    awake = nullptr;
    done.set_value();
  }
};

namespace {

Index mirror_ld(const Layout& layout) { return layout.is_message ? layout.shape.rows : padded_ld(layout.shape.rows); }

std::size_t mirror_bytes(const Layout& layout) {
  return layout.is_message ? message_bytes(layout.shape, layout.element_size)
                           : bytes_of(mirror_ld(layout), layout.shape.cols, layout.element_size);
}

struct TravellingTile {
  starpu_data_handle_t handle;
  int node;
  std::shared_ptr<WriteBack> write_back;
};

void release_arrived_tile(void* argument) {
  const std::unique_ptr<TravellingTile> tile(static_cast<TravellingTile*>(argument));
  starpu_data_release_on_node(tile->handle, tile->node);
}

}  // namespace

std::vector<TileCopy> Residency::windows(const Layout& layout, const Allocation& allocation) const {
  std::vector<TileCopy> list;
  for (const Range cols : cut(layout.shape.cols, layout.tile.cols)) {
    for (const Range rows : cut(layout.shape.rows, layout.tile.rows)) {
      const Index offset = rows.first + cols.first * allocation.ld;
      list.push_back({.allocator = &allocator_,
                      .link = &link_,
                      .data = allocation.block.get() + bytes_of(offset, 1, layout.element_size),
                      .ld = allocation.ld,
                      .shape = {rows.count, cols.count},
                      .element_size = layout.element_size,
                      .pageable = allocation.memory == Memory::pageable,
                      .is_message = layout.is_message});
    }
  }
  return list;
}

unsigned Residency::node_of(const Allocation& allocation) const {
  return allocation.memory == Memory::device ? workers_.gpu_node() : STARPU_MAIN_RAM;
}

Registration& Residency::register_tiles(const std::shared_ptr<Storage>& storage, Device first_user) {
  const Layout& layout = storage->layout;
  Allocation home = storage->home;
  if (storage->follows_first_task && first_user == Device::gpu) {
    if (Block block = make_room(mirror_bytes(layout))) home = {std::move(block), mirror_ld(layout), Memory::device};
  }
  Registration& registration = registrations_[storage->id];
  registration.storage = storage;
  registration.home = home;
  storage->on_death = [this, id = storage->id] { retire(id); };
  for (const TileCopy& window : windows(layout, home))
    registration.tiles.push_back({register_tile(window, node_of(home))});
  return registration;
}

Registration& Residency::prepare(const std::shared_ptr<Storage>& storage, Device device) {
  const auto entry = registrations_.find(storage->id);
  Registration& registration = entry != registrations_.end() ? entry->second : register_tiles(storage, device);
  registration.last_use = ++uses_;
  const Device home = registration.home.memory == Memory::device ? Device::gpu : Device::cpu;
  if (device != home && !registration.mirror.block && !registration.streamed) {
    storage->has_copy_away = true;
    if (storage->ownership != Ownership::workspace && !std::exchange(registration.is_matrix_away, true))
      ++matrices_away_;
    if (device == Device::gpu) {
      place_on_gpu(*storage, registration);
    } else {
      add_mirror(*storage, registration, Allocator::address_space(mirror_bytes(storage->layout)), Memory::pageable);
    }
  }
  return registration;
}

void Residency::place_on_gpu(const Storage& storage, Registration& registration) {
  if (Block block = make_room(mirror_bytes(storage.layout))) {
    add_mirror(storage, registration, std::move(block), Memory::device);
    return;
  }
  registration.streamed = true;
  ++streamed_matrices_;
  log_.write(text("a matrix of ", text_of(storage.layout.shape), " does not fit the GPU and streams through ",
                  allocator_.open_streaming_area(), " bytes"));
}

void Residency::add_mirror(const Storage& storage, Registration& registration, Block block, Memory memory) {
  registration.mirror = {std::move(block), mirror_ld(storage.layout), memory};
  auto tile = registration.tiles.begin();
  for (const TileCopy& window : windows(storage.layout, registration.mirror)) {
    add_window((tile++)->handle, window, node_of(registration.mirror));
  }
}

Block Residency::make_room(std::size_t bytes) {
  while (true) {
    const Index finished = ledger_.finished();
    forget_retired();
    if (Block block = allocator_.device(bytes)) return block;
    if (!allocator_.drop_room_for_messages() && !evict_one() && !ledger_.await_memory(finished)) return nullptr;
  }
}

Block Residency::host_block(std::size_t bytes) {
  while (true) {
    const Index finished = ledger_.finished();
    forget_retired();
    try {
      return allocator_.host(bytes, Memory::pageable);
    } catch (const OutOfMemory&) {
      if (!ledger_.await_memory(finished)) throw;
    }
  }
}

bool Residency::evict_one() {
  auto oldest = registrations_.end();
  for (auto entry = registrations_.begin(); entry != registrations_.end(); ++entry) {
    const Registration& candidate = entry->second;
    if (!candidate.streamed && candidate.mirror.memory != Memory::device) continue;
    const auto storage = candidate.storage.lock();
    if (storage && (storage->ownership == Ownership::workspace || storage->is_in_a_graph())) continue;
    if (oldest == registrations_.end() || candidate.last_use < oldest->second.last_use) oldest = entry;
  }
  if (oldest == registrations_.end()) return false;
  unregister(oldest);
  return true;
}

std::shared_future<void> Residency::bring_home(const Storage& storage, Claim claim) {
  const auto entry = registrations_.find(storage.id);
  if (entry == registrations_.end()) return {};
  Registration& registration = entry->second;
  if (!registration.has_tiles_away) return registration.write_back;

  const auto write_back = std::make_shared<WriteBack>();
  write_back->awake = workers_.keep_awake();
  if (const auto earlier = registration.travelling.lock()) earlier->next = write_back;
  registration.travelling = write_back;
  registration.write_back = write_back->done.get_future().share();
  const int node = static_cast<int>(node_of(registration.home));
  const Tile::Away harmless = claim == Claim::read ? Tile::Away::read : Tile::Away::unused;
  for (Tile& tile : registration.tiles) {
    if (tile.away <= harmless) continue;
    tile.away = harmless;
    starpu_data_acquire_on_node_cb(tile.handle, node, claim == Claim::read ? STARPU_R : STARPU_RW, release_arrived_tile,
                                   new TravellingTile{tile.handle, node, write_back});
  }
  registration.has_tiles_away = claim == Claim::read;
  return registration.write_back;
}

std::vector<std::shared_future<void>> Residency::return_wrapped_memory() {
  std::vector<std::shared_future<void>> write_backs;
  for (const auto& [id, registration] : registrations_) {
    const auto storage = registration.storage.lock();
    if (storage && storage->ownership == Ownership::wrapped && storage->idle()) {
      write_backs.push_back(bring_home(*storage, Claim::read_write));
    }
  }
  return write_backs;
}

void Residency::unregister(Registrations::iterator entry) {
  const auto awake = workers_.keep_awake();
  const Registration& registration = entry->second;
  const auto storage = registration.storage.lock();
  // All tiles travel at once this way, where unregistering would fetch them one by one.
  if (storage) bring_home(*storage, Claim::read_write);
  for (const Tile& tile : registration.tiles) starpu_data_unregister_no_coherency(tile.handle);
  if (registration.streamed && --streamed_matrices_ == 0) allocator_.close_streaming_area();
  if (registration.is_matrix_away) --matrices_away_;
  if (storage) storage->has_copy_away = false;
  registrations_.erase(entry);
}

void Residency::retire(std::uint64_t storage_id) {
  Dispatcher& dispatcher = ledger_.dispatcher();
  if (dispatcher.is_in_forked_child() || dispatcher.has_stopped()) return;
  const std::scoped_lock lock(retired_mutex_);
  if (retired_.empty()) dispatcher.post_chore([this] { forget_retired(); });
  retired_.push_back(storage_id);
}

void Residency::forget_retired() {
  std::unique_lock lock(retired_mutex_);
  const std::vector<std::uint64_t> ids = std::exchange(retired_, {});
  lock.unlock();
  if (ids.empty()) return;
  const auto awake = workers_.keep_awake();  // Once for all: waking the workers is slow.
  for (const std::uint64_t id : ids) {
    if (const auto entry = registrations_.find(id); entry != registrations_.end()) unregister(entry);
  }
}

void Residency::evict_idle() {
  while (evict_one()) {
  }
}

void Residency::evict_all() {
  while (!registrations_.empty()) unregister(registrations_.begin());
}

}  // namespace tilewave::detail
