#include "algorithms/tridiagonal/merge_product.hpp"

#include "algorithms/core/transfer.hpp"

namespace tilewave::algorithms {

using namespace codelets;

template <class R>
MergeProduct<R>::MergeProduct(const Junction& junction, const SecularVectors& secular, Range wanted_roots,
                              const Tiles<R>& q, Index slab_rows)
    : junction_(junction), secular_(secular), q_(q) {
  const Graph& graph = junction.graph;
  const MergeCounts& counts = *junction.counts;
  const auto half = [&](Range nonzero) {
    const Tiles<Index> own = junction.indices.row_block(nonzero);
    return Half{own.col_block({MergeIndex::source, 1}), own.col_block({MergeIndex::pole, 1}), {}};
  };
  halves_ = {half(counts.in_top_half()), half(counts.in_bottom_half())};

  const Tiles<R> wanted = q.col_block(wanted_roots);
  const auto runs_at = [&](Pieces cuts) {
    for (Range& run : cuts) run.first += wanted_roots.first;
    return cuts;
  };
  const Pieces runs = runs_at(common_refinement(
      wanted.tile_cols(), cut(wanted.cols(), block_sizes(graph).roots_per_interval, wanted.region().cols.first)));
  constexpr Index points = ChebyshevPoints<R>::count;
  if (may_have_far_field(counts.kept, runs, points))
    plan_ = plan_far_field(fetch(graph, junction.equation.block({0, counts.kept}, {0, 1})), runs, points);
  if (plan_.intervals.empty()) {
    plan_.direct = runs_at(wanted.tile_cols());
    return;
  }
  for (Half& each : halves_) sort_by_pole(each);
  intervals_ = column_of(graph, plan_.intervals);
  const Shape samples{slab_rows, intervals_.rows() * points};
  samples_.emplace(graph, samples, shared_tile(graph, samples, tile_within(samples, {slab_rows, 2 * points})));
}

template <class R> void MergeProduct<R>::sort_by_pole(Half& half) const {
  const Graph& graph = junction_.graph;
  const std::vector<Index> sources = fetch(graph, half.sources);
  std::vector<Index> poles = fetch(graph, half.poles);
  std::vector<Index> source_of(junction_.counts->kept);
  for (std::size_t i = 0; i < poles.size(); ++i) source_of[poles[i]] = sources[i];
  std::ranges::sort(poles);
  std::vector<Index> sorted_sources(poles.size());
  std::ranges::transform(poles, sorted_sources.begin(), [&](Index pole) { return source_of[pole]; });

  const auto place_of = [&](Index pole) { return std::ranges::lower_bound(poles, pole) - poles.begin(); };
  for (const RootInterval& interval : plan_.intervals)
    half.near.push_back(between(place_of(interval.near_poles.first), place_of(interval.near_poles.end())));
  half.sources = column_of(graph, std::move(sorted_sources));
  half.poles = column_of(graph, std::move(poles));
}

template <class R> void MergeProduct<R>::form(Range rows, const Tiles<R>& old_vectors) {
  const Graph& graph = junction_.graph;
  const Half& half = half_of(rows);
  const Tiles<R> slab = q_.row_block(rows);
  const auto combine = [&](Range terms, Range roots) {
    graph.submit(CombineVectors<R>{}, old_vectors.col_block(terms), half.poles.row_block(terms), secular_.equation,
                 secular_.weights, secular_.roots.row_block(roots), secular_.scales.row_block(roots),
                 slab.col_block(roots));
  };
  for (const Range roots : plan_.direct) combine({0, old_vectors.cols()}, roots);
  if (!samples_) return;

  constexpr Index points = ChebyshevPoints<R>::count;
  const Tiles<R> samples = samples_->beside(slab.region()).row_block({0, rows.count});
  for (const Range cols : samples.tile_cols()) {
    graph.submit(SampleFarField<R>{}, old_vectors, half.poles, secular_.equation, secular_.weights,
                 intervals_.row_block({cols.first / points, cols.count / points}), samples.col_block(cols));
  }
  for (Index k = 0; k < intervals_.rows(); ++k) {
    const Range roots = plan_.interpolated[k];
    combine(half.near[k], roots);
    graph.submit(AddFarField<R>{plan_.intervals[k]}, samples.col_block({k * points, points}),
                 secular_.roots.row_block(roots), secular_.scales.row_block(roots), slab.col_block(roots));
  }
}

#define INSTANTIATE(R) template class MergeProduct<R>;
TILEWAVE_FOR_EACH_REAL(INSTANTIATE)

}  // namespace tilewave::algorithms
