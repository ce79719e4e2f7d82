#include "codelets/band/apply_chase.hpp"
#include "codelets/band/apply_chase_fragments.cuh"
#include "codelets/band/apply_chase_window.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;
using window::tile;

/// Where a pass's groups lie, in rows of Z as a real matrix.
template <class R> struct Pass {
  const Factors<R>* fragments;
  int steps, step_rows, tiles;
  bool adjoint;
};

/// For a bandwidth that no window of registers fits: a warp takes some columns through one group after another, and
/// their rows stay in the cache.
template <class R> void apply_through_cache(Stream& stream, Pass<R> pass, View<R> z) {
  for_each_by_warp(stream, ceil_div(z.cols, window::warp_cols), [=] __device__(Index warp) {
    const Index col = warp * window::warp_cols + lane_index() / 4;
    const Factors<R>* x = pass.fragments + lane_index();
    for (int turn = 0; turn < pass.steps * window::groups; ++turn, x += window::fragments_in(pass.tiles)) {
      const int step = pass.adjoint ? pass.steps - 1 - turn / window::groups : turn / window::groups;
      const int group = pass.adjoint ? turn % window::groups : window::groups - 1 - turn % window::groups;
      const auto each_of = [&](int index, auto visit) {
#pragma unroll
        for (int e = 0; e < 4; ++e) {
          const int within = index * tile + lane_index() % 4 + e % 2 * 4;
          const Index row =
              step * pass.step_rows + group * tile + (pass.adjoint ? pass.tiles * tile - 1 - within : within);
          if (row < z.rows && col + e / 2 * 8 < z.cols) visit(e, z(row, col + e / 2 * 8));
        }
      };
      Fragment<R> weights = {};
#pragma unroll 4
      for (int i = 0; i < pass.tiles; ++i) {
        Fragment<R> entries = {};
        each_of(i, [&](int e, R entry) { entries[e] = entry; });
        multiply_add(entries, x[i * warp_size], weights);
      }
      for (int i = 0; i < pass.tiles; ++i) {
        Fragment<R> entries = {};
        each_of(i, [&](int e, R entry) { entries[e] = entry; });
        multiply_add(weights, x[(pass.tiles + i) * warp_size], entries);
        each_of(i, [&](int e, R& entry) { entry = entries[e]; });
      }
      __syncwarp();
    }
  });
}

template <class T> void apply_in_passes(Stream& stream, SweepReflectors<T> sweeps, bool adjoint, View<T> z) {
  using R = RealPart<T>;
  constexpr int parts = sizeof(T) / sizeof(R);
  const int bandwidth = sweeps.geometry.bandwidth;
  const int tiles = ceil_div(parts * (bandwidth - 1), tile) + 1;
  auto* fragments =
      stream.scratch<Factors<R>>(ceil_div(z.rows, bandwidth) * window::groups * window::fragments_in(tiles));
  std::vector<Range> passes = cut(sweeps.stored.cols, window::groups * tile / parts);
  if (!adjoint) std::reverse(passes.begin(), passes.end());
  for (const Range pass : passes) {
    const View<T> rest = z.block(pass.first, 0, z.rows - pass.first, z.cols);
    const int steps = ceil_div(rest.rows, bandwidth);
    window::prepare_fragments<parts * widest_band / tile + 1>
        <<<dim3(steps, window::groups), tiles * tile, 0, cuda_stream(stream)>>>(sweeps, pass.first, adjoint, fragments);
    const View<R> real{reinterpret_cast<R*>(rest.data), parts * rest.rows, rest.cols, parts * rest.ld};
    if (bandwidth != tensor_core_band<T>) {
      stream.name_kernel("chase reflectors through the cache");
      apply_through_cache<R>(stream, {fragments, steps, parts * bandwidth, tiles, adjoint}, real);
    } else {
      (adjoint ? window::slide<R, true> : window::slide<R, false>)(stream, fragments, steps, real);
    }
  }
}

}  // namespace

template <Scalar T> void ApplyChase<T>::cuda(Stream& stream, In<T> reflectors, InOut<T> z) const {
  const SweepReflectors<OnDevice<T>> sweeps{on_device(reflectors), geometry, first_sweep};
  apply_in_passes(stream, sweeps, op != Op::none, on_device(z));
}

TILEWAVE_INSTANTIATE(ApplyChase);

}  // namespace tilewave::codelets
