// The elements behind a matrix or a workspace, at their home. Residency knows of their copies elsewhere.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/dispatch/call_state.hpp"
#include "runtime/memory/allocator.hpp"
#include "runtime/memory/block_cyclic.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::detail {

class Engine;
class Part;

enum class Ownership { wrapped, owned, workspace };

struct Layout {
  Shape shape;
  Shape tile;
  std::size_t element_size = 0;
  bool tile_is_chosen = false;  ///< By the user.
  bool is_message = false;      ///< As in message_layout.hpp.

  [[nodiscard]] Shape tile_counts() const { return {ceil_div(shape.rows, tile.rows), ceil_div(shape.cols, tile.cols)}; }
};

/// One column-major allocation.
struct Allocation {
  Block block;
  Index ld = 1;
  Memory memory = Memory::pageable;
};

class Storage {
 public:
  Storage(std::shared_ptr<Engine> engine, const Layout& layout, Allocation home, Ownership ownership,
          std::optional<BlockCyclic> distribution);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// Of the whole matrix.
  [[nodiscard]] Shape shape() const { return distribution ? distribution->shape : layout.shape; }

  /// Unfinished calls, oldest first, which may not have been built yet.
  [[nodiscard]] std::vector<std::shared_ptr<CallState>> calls();
  [[nodiscard]] bool idle();
  /// Whether an unfinished call has been built on it, or is being built.
  [[nodiscard]] bool is_in_a_graph();
  void add_call(std::shared_ptr<CallState> call);

  [[nodiscard]] std::shared_ptr<CallState> last_writer() const;
  void set_last_writer(std::shared_ptr<CallState> call);

  /// Kept alive, for the calls that are made on a matrix. Null for a message's buffer.
  const std::shared_ptr<Engine> engine;
  /// If there is one, regions count in the whole matrix, while `layout` and `home` are this rank's local array.
  const std::optional<BlockCyclic> distribution;
  const Layout layout;
  const Allocation home;
  const Ownership ownership;
  const std::uint64_t id;
  // These are set before its first use.
  bool is_read_only = false;
  /// Its home moves to the GPU if its first task runs there. So it takes no room before, and nothing is uploaded.
  bool follows_first_task = false;
  std::shared_ptr<const Part> stands_for;  ///< A selection has no elements of its own.

  Dispatcher::Ticket last_job = 0;
  std::atomic<bool> has_copy_away = false;

  // Only the job that is building a call on this memory uses these.
  std::function<void()> on_death;
  std::weak_ptr<CallState> last_user;
  bool is_ahead_of_aliases = false;  ///< It was written, which other matrices on its memory have yet to wait for.

 private:
  void forget_finished_calls();

  mutable std::mutex mutex_;
  std::shared_ptr<CallState> last_writer_;
  std::deque<std::shared_ptr<CallState>> calls_;
};

/// Whether all those that are distributed do.
bool fit_gpus(const std::vector<std::shared_ptr<Storage>>& matrices);

/// What a body gets for a region without elements.
View<std::byte> empty_view(const Region& region);

/// The whole of a new storage.
Region make_region(std::shared_ptr<Engine> engine, const Layout& layout, Allocation home, Ownership ownership,
                   std::optional<BlockCyclic> distribution = {});

}  // namespace tilewave::detail
