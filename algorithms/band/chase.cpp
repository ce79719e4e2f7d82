// On the GPU a task is many whole sweeps, unless ranks take turns. On the CPU it is a few steps of a few sweeps, and
// the dependencies on the band's tiles arrange the tasks into a wavefront.
//
// Ranks keep the reflectors of a block of sweeps each, in turn. While the band is long they also take turns at chasing
// a few sweeps, as a pipeline through which the band flows. Otherwise a block is chased where it will be kept.
#include "algorithms/band/wavefront.hpp"
#include "codelets/band/apply_chase.hpp"

namespace tilewave::algorithms {
namespace {

static_assert(gpu_block_sizes.real_bandwidth(1) == codelets::tensor_core_band<double> &&
              gpu_block_sizes.complex_bandwidth == codelets::tensor_core_band<std::complex<double>>);

/// Those of the longest sweep from this one on.
Index steps_from(ChaseGeometry geometry, Index sweep) { return geometry.steps(std::max<Index>(sweep, 1)); }

/// The steps of a sweep that one task takes.
Index chase_segment(const Graph& graph, Index bandwidth) {
  return ceil_div(block_sizes(graph).chase_rows.value_or(uncut), bandwidth);
}

/// Sweeps whose reflectors share an allocation. A multiple of what the tensor-core kernel takes in one pass.
/// Ranks pass them round, and each needs room for a few.
Index stored_sweeps(const Graph& graph, Index order) {
  return round_up(ceil_div(order, 8 * std::max(graph.ranks(), 2)), 128);
}

/// Where sweeps are cut into segments, the most that keep a tile of the band between a task and the one two segments
/// on. A group of sweeps can then follow two tasks behind the group before it, and not three.
Index sweeps_for(const Graph& graph, ChaseGeometry geometry) {
  const BlockSizes& sizes = block_sizes(graph);
  const Index fallback =
      sizes.chase_rows ? chase_segment(graph, geometry.bandwidth) - ceil_div(sizes.band_tile_cols, geometry.bandwidth)
                       : stored_sweeps(graph, geometry.order);
  return std::min(graph.settings().sweeps.value_or(fallback), geometry.order);
}

/// How the ranks share sweeps out as a pipeline.
struct Turns {
  Index sweeps;   ///< In a group.
  Index segment;  ///< The steps of each that a task takes.
  Index groups;   ///< In a rank's turn.
};

/// With a group for each worker, if that pays for sweeps of this many steps.
std::optional<Turns> turns_on_cores(const Graph& graph, ChaseGeometry geometry, Index steps) {
  // The whole band travels once in a turn, which takes about as long as this many sweeps.
  constexpr Index travel = 20;
  const Index workers = graph.cpu_workers();
  const Index segment = chase_segment(graph, geometry.bandwidth);
  // A group keeps this many steps behind the last sweep of the one before.
  const Index gap = 3 * segment;
  const Index filling_the_band = steps / (graph.ranks() * workers) - gap;
  const Index group = std::max({sweeps_for(graph, geometry), ceil_div(travel, workers), filling_the_band});
  const Index turn = group * workers;
  const double groups_at_once = double(steps) / double(group + gap);
  const bool pays = groups_at_once * double(turn) / double(turn + travel) > double(workers);
  return pays ? std::optional(Turns{group, segment, workers}) : std::nullopt;
}

/// One GPU starts a sweep every `steps / at_once` steps' time. In a pipeline a task lasts for its sweeps and its steps
/// together, and a group follows two tasks behind another. So square tasks start a sweep every four steps' time, or six
/// with their messages, and keep each GPU half busy.
std::optional<Turns> turns_on_gpus(const Graph& graph, Index steps) {
  const Index at_once = sizes_of(*graph.info().gpu).sweeps_at_once();
  const bool pays = graph.ranks() >= 4 && steps > 6 * at_once;
  return pays ? std::optional(Turns{at_once - 1, at_once, 1}) : std::nullopt;
}

std::optional<Turns> turns_from(const Graph& graph, ChaseGeometry geometry, Index sweep) {
  if (graph.ranks() == 1) return std::nullopt;
  const Index steps = steps_from(geometry, sweep);
  return on_gpu(graph) ? turns_on_gpus(graph, steps) : turns_on_cores(graph, geometry, steps);
}

std::deque<codelets::ChaseSteps> tasks_for(ChaseGeometry geometry, Range sweeps, Index steps_per_task) {
  std::deque<codelets::ChaseSteps> tasks;
  const Index count = steps_from(geometry, sweeps.first) + sweeps.count;
  for (const Range segment : cut(count, steps_per_task)) {
    if (const codelets::ChaseSteps steps{geometry, sweeps, segment}; steps.cols().count > 0) tasks.push_back(steps);
  }
  return tasks;
}

/// Cuts the sweeps into groups, and gives each its rank and room for its reflectors.
template <Scalar T> class Chaser {
 public:
  Chaser(const Graph& graph, ChaseGeometry geometry, const std::vector<Reflectors<T>*>& sides, Wavefront<T>& wavefront)
      : graph_(graph),
        geometry_(geometry),
        sides_(sides),
        wavefront_(wavefront),
        group_(sweeps_for(graph, geometry)),
        block_(round_up(stored_sweeps(graph, geometry.order), group_)),
        unkept_(sides.size(), {graph, {rows_from(0), std::min(block_, geometry.order)}, {rows_from(0), group_}}) {}

  void run() {
    for (const Range sweeps : cut(geometry_.order, block_)) {
      const Owners keeper = on_rank(graph_, sweeps.first / block_);
      const Index rows = rows_from(sweeps.first);
      for (Reflectors<T>* q : sides_) {
        if (q == nullptr) continue;
        q->geometry = geometry_;
        q->sweeps.push_back({sweeps.first, graph_.workspace<T>({rows, sweeps.count}, Shape{rows, group_}, keeper)});
      }
      const std::optional<Turns> turns = turns_from(graph_, geometry_, sweeps.first);
      turns ? run_in_turns(sweeps, *turns) : run_on(keeper.first, sweeps);
    }
  }

 private:
  [[nodiscard]] Index rows_from(Index sweep) const { return round_up(geometry_.order - sweep, geometry_.bandwidth); }

  [[nodiscard]] SweepGroup<T> group_of(int rank, Range sweeps, Range part, Index segment) const {
    return {rank, tasks_for(geometry_, {sweeps.first + part.first, part.count}, segment)};
  }

  void run_on(int keeper, Range sweeps) {
    for (const Range part : cut(sweeps.count, group_)) {
      SweepGroup<T> group = group_of(keeper, sweeps, part, chase_segment(graph_, geometry_.bandwidth));
      for (std::size_t side = 0; side < sides_.size(); ++side) {
        const Tiles<T>& stored = sides_[side] ? sides_[side]->sweeps.back().stored : unkept_[side].on(keeper);
        group.reflectors.push_back(stored.col_block(part));
      }
      wavefront_.add(std::move(group));
    }
  }

  void run_in_turns(Range sweeps, Turns turns) {
    for (const Range part : cut(sweeps.count, turns.sweeps)) {
      const Owners runner = on_rank(graph_, groups_dealt_++ / turns.groups);
      SweepGroup<T> group = group_of(runner.first, sweeps, part, turns.segment);
      for (const Reflectors<T>* q : sides_) {
        group.reflectors.push_back(graph_.workspace<T>({rows_from(sweeps.first), part.count}, {}, runner));
        if (q != nullptr)
          group.deliveries.push_back({group.reflectors.back(), q->sweeps.back().stored.col_block(part)});
      }
      wavefront_.add(std::move(group));
    }
  }

  const Graph& graph_;
  ChaseGeometry geometry_;
  const std::vector<Reflectors<T>*>& sides_;
  Wavefront<T>& wavefront_;
  Index group_;
  Index block_;
  std::vector<PerRank<T>> unkept_;  ///< By side. Every block of sweeps overwrites it.
  Index groups_dealt_ = 0;
};

}  // namespace

template <Scalar T>
void chase_band(const Graph& graph, ChaseGeometry geometry, const Tiles<T>& diagonals,
                const std::vector<Reflectors<T>*>& sides, const std::type_identity_t<SubmitSteps<T>>& submit) {
  // A GPU's band is one tile.
  const Index piece_cols = on_gpu(graph) ? geometry.bandwidth : diagonals.tile_shape().cols;
  Wavefront<T> wavefront(graph, diagonals, piece_cols, submit);
  Chaser<T>(graph, geometry, sides, wavefront).run();
  wavefront.finish();
}

#define INSTANTIATE(T)                                                                                          \
  template void chase_band<T>(const Graph&, ChaseGeometry, const Tiles<T>&, const std::vector<Reflectors<T>*>&, \
                              const SubmitSteps<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
