#include "codelets/band/apply_chase.hpp"
#include "codelets/band/apply_chase_fragments.cuh"
#include "codelets/band/apply_chase_window.cuh"
#include "codelets/householder/as_applied.hpp"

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

template <class T> void apply_in_passes(Stream& stream, SweepReflectors<T> sweeps, Op op, View<T> z) {
  const bool adjoint = op != Op::none;
  using R = RealPart<T>;
  constexpr int parts = sizeof(T) / sizeof(R);
  const int bandwidth = sweeps.geometry.bandwidth;
  const int tiles = ceil_div(parts * (bandwidth - 1), tile) + 1;
  const bool fits_window = bandwidth == tensor_core_band<T>;
  const Index at_once = fits_window ? window::passes_at_once(stream, z.cols) : 1;
  const auto fragments_for = [&](Index rows) {
    return ceil_div(rows, bandwidth) * window::groups * window::fragments_in(tiles);
  };
  auto* const fragments = stream.scratch<Factors<R>>(at_once * fragments_for(z.rows));
  constexpr Index pass_sweeps = window::pass_rows / parts;
  for (const Range launch : as_applied(cut(sweeps.stored.cols, at_once * pass_sweeps), op)) {
    const Index rows = z.rows - launch.first;
    int count = 0;
    for (const Range pass : as_applied(cut(launch.count, pass_sweeps), op)) {
      const dim3 blocks(ceil_div(rows - pass.first, bandwidth), window::groups);
      window::prepare_fragments<parts * widest_band / tile + 1><<<blocks, tiles * tile, 0, cuda_stream(stream)>>>(
          sweeps, launch.first + pass.first, adjoint, fragments + count++ * fragments_for(rows));
    }
    const View<R> real{reinterpret_cast<R*>(&z(launch.first, 0)), parts * rows, z.cols, parts * z.ld};
    if (fits_window) {
      (adjoint ? window::slide<R, true> : window::slide<R, false>)(stream, {real, count, fragments});
    } else {
      stream.name_kernel("chase reflectors through the cache");
      apply_through_cache<R>(
          stream, {fragments, static_cast<int>(ceil_div(rows, bandwidth)), parts * bandwidth, tiles, adjoint}, real);
    }
  }
}

}  // namespace

template <Scalar T> void ApplyChase<T>::cuda(Stream& stream, In<T> reflectors, InOut<T> z) const {
  if (z.empty()) return;
  const SweepReflectors<OnDevice<T>> sweeps{on_device(reflectors), geometry, first_sweep};
  apply_in_passes(stream, sweeps, op, on_device(z));
}

TILEWAVE_INSTANTIATE(ApplyChase);

}  // namespace tilewave::codelets
