// Decides which matrices lie whole on the GPU and which stream through it, and brings tiles back home.
// Only the dispatcher's jobs and chores use it, but for has_matrices_away().
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <map>
#include <vector>

#include "runtime/memory/link.hpp"
#include "runtime/memory/storage.hpp"
#include "runtime/starpu/workers.hpp"
#include "runtime/tracing/log.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name.

namespace tilewave::detail {

struct TileCopy;
struct WriteBack;

struct Tile {
  /// What tasks submitted so far will have done to the copy away from home.
  enum class Away : std::uint8_t { unused, read, written };

  _starpu_data_state* handle = nullptr;
  Away away = Away::unused;
  std::uint64_t last_task = 0;  ///< With `slot`, finds a tile that one task names twice.
  std::size_t slot = 0;
};

/// A storage as StarPU knows it.
struct Registration {
  std::weak_ptr<Storage> storage;
  Allocation home;
  Allocation mirror;  ///< The whole matrix in the other memory, if there is room.
  bool streamed = false;
  bool is_matrix_away = false;  ///< Counted in has_matrices_away().
  bool has_tiles_away = false;
  std::uint64_t last_use = 0;
  std::vector<Tile> tiles;  ///< Column by column.
  std::weak_ptr<WriteBack> travelling;
  std::shared_future<void> write_back;
};

enum class Claim {
  read,        ///< The home copy becomes current.
  read_write,  ///< And the only one, so that the caller may change it.
};

class Residency {
 public:
  Residency(Allocator& allocator, const Link& link, Workers& workers, Ledger& ledger, Log& log)
      : allocator_(allocator), link_(link), workers_(workers), ledger_(ledger), log_(log) {}

  /// For the GPU, this finds room for the whole matrix or marks it streamed, and may suspend.
  Registration& prepare(const std::shared_ptr<Storage>& storage, Device device);

  /// Suspends for earlier calls and evicts idle matrices until the block fits. Null if it never will.
  Block make_room(std::size_t bytes);

  /// Suspends for earlier calls until the block fits. Throws OutOfMemory if it never will.
  Block host_block(std::size_t bytes);

  /// Each tile leaves as soon as the tasks submitted so far are done with it. Wait for the result, if it is valid.
  std::shared_future<void> bring_home(const Storage& storage, Claim claim);
  /// Claims all wrapped memory that no call is using: the caller may now change any of it.
  std::vector<std::shared_future<void>> return_wrapped_memory();

  /// Whether any of the caller's matrices has a copy outside its home. If not, a wait needs no trip to the dispatcher.
  [[nodiscard]] bool has_matrices_away() const { return matrices_away_ > 0; }

  /// Unregisters the storages that have died.
  void forget_retired();
  void evict_idle();
  void evict_all();

 private:
  using Registrations = std::map<std::uint64_t, Registration>;

  /// From any thread.
  void retire(std::uint64_t storage_id);
  [[nodiscard]] std::vector<TileCopy> windows(const Layout& layout, const Allocation& allocation) const;
  Registration& register_tiles(const std::shared_ptr<Storage>& storage, Device first_user);
  void place_on_gpu(const Storage& storage, Registration& registration);
  void add_mirror(const Storage& storage, Registration& registration, Block block, Memory memory);
  bool evict_one();
  void unregister(Registrations::iterator entry);
  [[nodiscard]] unsigned node_of(const Allocation& allocation) const;

  Allocator& allocator_;
  const Link& link_;
  Workers& workers_;
  Ledger& ledger_;
  Log& log_;

  std::mutex retired_mutex_;
  std::vector<std::uint64_t> retired_;
  Registrations registrations_;
  std::uint64_t uses_ = 0;
  Index streamed_matrices_ = 0;
  std::atomic<Index> matrices_away_ = 0;
};

}  // namespace tilewave::detail
