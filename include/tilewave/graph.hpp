// Submitting tasks. The library's algorithms and users' own are written against this header.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "tilewave/future.hpp"
#include "tilewave/matrix.hpp"
#include "tilewave/settings.hpp"
#include "tilewave/task.hpp"

namespace tilewave {

namespace detail {
class Fusion;
}

struct Info;

/// How finely an operation has to be cut into tasks.
enum class Grain {
  tile_columns,  ///< The operands lie whole on the GPU, which wants few, large tasks.
  output_tiles,  ///< CPU cores want a task for each tile written. Inputs may span tiles.
  single_tiles,  ///< An operand streams through the GPU or is distributed, so no operand should span tiles.
};

/// The ranks that a workspace's tiles are dealt to, in turn: a grid of them, numbered row by row from `first`.
struct Owners {
  int down = 1;
  int across = 1;
  int first = 0;
};

/// The tasks of one call. They run in any order that gives the result of running them as submitted.
/// A Graph is a light handle: the functions that return one change how its tasks are labelled or scheduled.
class Graph {
 public:
  Graph(std::shared_ptr<detail::Call> call, Device device) : call_(std::move(call)), device_(device) {}

  template <class Codelet, class... Elements> void submit(Codelet codelet, const Tiles<Elements>&... operands) const {
    static_assert(detail::HasCpuBody<Codelet>,
                  "a codelet's cpu must be one public const member function that returns void and takes In, Out or "
                  "InOut by value");
    if constexpr (detail::HasCpuBody<Codelet>) {
      submit_task(detail::TypedBody<Codelet>::request(std::move(codelet), operands...));
    }
  }

  /// Calls `build(graph)`. GPU tasks that it submits in a row become one task, whose kernels are all queued at once.
  /// That pays for chains of short tasks. A failure that the device finds in one of them does not stop the others.
  /// Meanwhile submit only through that `graph`, and do not keep it.
  void fuse(std::string_view name, const std::function<void(const Graph&)>& build) const;

  /// Names the stage that reports and traces give these tasks.
  [[nodiscard]] Graph stage(std::string_view name) const;
  /// Among ready tasks, higher priorities run first. The default is 0.
  [[nodiscard]] Graph with_priority(int priority) const;
  /// For the critical path: on the GPU these tasks get a stream of their own that overtakes the others.
  [[nodiscard]] Graph urgent() const;
  [[nodiscard]] Graph on_cpu() const;

  /// Where tasks run that have a body for it.
  [[nodiscard]] Device device() const { return device_; }
  /// Settles, in this order, which operands lie whole on the GPU and which stream through it, and says what follows.
  /// It may allocate, evict idle matrices and wait for earlier calls. A task places what has not been placed.
  Grain place(std::initializer_list<Region> operands) const;  // NOLINT(modernize-use-nodiscard)
  /// Another name for place().
  [[nodiscard]] Grain grain(std::initializer_list<Region> operands) const { return place(operands); }
  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const Info& info() const;
  [[nodiscard]] Index cpu_workers() const;

  /// Whether a matrix of the call is distributed. Every rank then builds the same graph. A task runs on the owner of
  /// the distributed tiles that it writes, or else reads; if it names none, or writes nothing, it runs on every rank.
  [[nodiscard]] bool is_distributed() const;
  /// 1 unless the call is distributed.
  [[nodiscard]] int ranks() const;
  /// The rank that holds a distributed region's first element, and 0 for any other region.
  [[nodiscard]] static int owner(const Region& region);
  /// Fails a distributed call unless all ranks give the same numbers. Shapes and tasks are compared without this.
  template <class... Numbers> void agree_on(Numbers... numbers) const {
    (agree_on_bytes(&numbers, sizeof numbers), ...);
  }

  /// Elements with unspecified values, freed after the last task that uses them. By default they are one tile.
  /// In a distributed call every rank has a copy, unless there are `owners`.
  template <class T>
  [[nodiscard]] Tiles<T> workspace(Shape shape, std::optional<Shape> tile = {},
                                   std::optional<Owners> owners = {}) const {
    return Tiles<T>(make_workspace(shape, tile.value_or(shape), sizeof(T), owners));
  }

  /// A workspace with the tiles of `like`, and distributed if that is.
  template <class T> [[nodiscard]] Tiles<T> workspace_like(Shape shape, const Region& like) const {
    return Tiles<T>(make_workspace_like(shape, like, sizeof(T)));
  }

  /// A matrix for the caller to keep, tiled and distributed as `like` is: on the device if that is, else pageable.
  template <class T> [[nodiscard]] Tiles<T> result(Shape shape, const Region& like) const {
    return Tiles<T>(make_result(shape, like, sizeof(T)));
  }

  /// Says that this call replaces `region`, so that the failure of an earlier call on it does not spread.
  void overwrites(const Region& region) const;

  /// Suspends this call's submission until the tasks that write `region` have run. For sizes that depend on data.
  /// Later calls on the same matrices wait too, and others go ahead. Throws if the call has failed.
  void wait_for(const Region& region) const;

  void set_method(std::string_view method) const;

 private:
  void submit_task(detail::TaskRequest request) const;
  void agree_on_bytes(const void* bytes, std::size_t count) const;
  [[nodiscard]] Region make_workspace(Shape shape, Shape tile, std::size_t element_size,
                                      std::optional<Owners> owners) const;
  [[nodiscard]] Region make_workspace_like(Shape shape, const Region& like, std::size_t element_size) const;
  [[nodiscard]] Region make_result(Shape shape, const Region& like, std::size_t element_size) const;

  std::shared_ptr<detail::Call> call_;
  Device device_;
  std::size_t stage_ = 0;
  int priority_ = 0;
  bool urgent_ = false;
  std::shared_ptr<detail::Fusion> fusion_;
};

namespace detail {
Completion enqueue(std::string_view name, const std::vector<Region>& matrices, std::function<void(const Graph&)> build);
/// Whether the user chose this matrix's tile size.
bool has_chosen_tile(const Region& region);
/// Takes the place of a distributed call that this rank will not make, so that it fails on the others.
void decline_call(const Region& distributed);
}  // namespace detail

/// Queues a call and returns at once. `build(graph, tiles...)` later submits its tasks, on a thread of the runtime.
template <class Build, Scalar... Elements>
Future<void> submit(std::string_view name, Build build, const Matrix<Elements>&... matrices) {
  auto bound = [build = std::move(build), ... tiles = matrices.tiles()](const Graph& graph) { build(graph, tiles...); };
  return {detail::enqueue(name, {matrices.tiles().region()...}, std::move(bound)), [] {}};
}

}  // namespace tilewave
