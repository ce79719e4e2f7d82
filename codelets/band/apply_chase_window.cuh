// Applies 128 sweeps in one pass over Z. A warp keeps a window of 192 rows of 16 columns in registers, transposed, so
// that each 8-row tile serves as the tensor cores' left operand and as their accumulator. The window slides by a slab
// of 64 rows a step. Meanwhile the next slab and the next groups' fragments arrive in shared memory.
// Where Z has too few columns for all multiprocessors, several passes follow each other in one launch.
#pragma once

#include <cuda_pipeline.h>

#include <cuda/atomic>

#include "codelets/band/apply_chase_fragments.cuh"
#include "codelets/cuda/arrivals.cuh"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/cuda/tensor_cores.cuh"
#include "codelets/gpu_sizes.hpp"

namespace tilewave::codelets::window {

using namespace gpu;

inline constexpr int warp_cols = 16;
inline constexpr int most_warps = 8;
inline constexpr int tiles = groups + step_tiles;
inline constexpr int slab_rows = step_tiles * tile;
inline constexpr int window_slabs = tiles / step_tiles;
inline constexpr int pass_rows = groups * tile;  ///< How far apart the passes start.

template <class R> struct Passes {
  View<R> z;  ///< From the first row of the longest.
  int count;
  const Factors<R>* fragments;  ///< In the order of their use. Each pass has room for as many as the longest.
  /// A ticket counter, and then for each block the last slab that it has stored. They start at -1.
  int* progress = nullptr;
  int across = 0;  ///< The blocks of each pass.

  __host__ __device__ int longest() const { return ceil_div(z.rows, slab_rows); }
};

/// A lane's elements of Z, by tiles that count from the window's top. What lies outside Z reads as zero.
template <class R, bool Upwards> class Cursor {
 public:
  __device__ Cursor(View<R> z, int steps, int block) {
    const int t = lane_index() % 4;
    const Index col = (Index{block} * blockDim.x + threadIdx.x) / warp_size * warp_cols + lane_index() / 4;
    row_ = Upwards ? ((steps - 1) * step_tiles + tiles) * tile - 1 - t : t;
    for (int half = 0; half < 2; ++half) {
      top_[half] = &z(row_, col + 8 * half);
      rows_[half] = col + 8 * half < z.cols ? z.rows : 0;
    }
  }

  /// Calls `visit(index in the tile, address, whether that is in Z)`.
  template <class Visit> __device__ __forceinline__ void each_of(int index, Visit visit) const {
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      const int offset = direction * (index * tile + e % 2 * 4);
      visit(e, top_[e / 2] + offset, static_cast<unsigned>(row_ + offset) < rows_[e / 2]);
    }
  }

  __device__ __forceinline__ void advance() {
    constexpr int distance = direction * step_tiles * tile;
    row_ += distance;
    top_[0] += distance;
    top_[1] += distance;
  }

 private:
  static constexpr int direction = Upwards ? -1 : 1;
  R* top_[2];
  unsigned rows_[2];
  int row_;
};

/// The block meets once in each of a step's stages. It needs `rows` only for the warps that it has.
template <class R, int Stages> struct Staging {
  static constexpr int stage_fragments = groups / Stages * group_fragments;
  static constexpr int bytes_for(int warps) { return sizeof(fragments) + warps * sizeof(rows[0]); }

  Factors<R> fragments[2][stage_fragments];
  R rows[most_warps][step_tiles][4][warp_size];
};

/// A block's place among the passes, and what it tells the block that follows it over the same columns.
template <class R, bool Upwards, bool Several> struct Turn {
  using Progress = cuda::atomic_ref<int, cuda::thread_scope_device>;
  const Passes<R>& passes;
  int ticket = Several ? take_ticket(passes.progress) : blockIdx.x;

  __device__ int pass() const { return Several ? ticket / passes.across : 0; }
  __device__ int block() const { return Several ? ticket % passes.across : ticket; }

  __device__ View<R> z() const {
    const int skipped = Several ? (Upwards ? pass() : passes.count - 1 - pass()) * pass_rows : 0;
    return passes.z.block(skipped, 0, passes.z.rows - skipped, passes.z.cols);
  }

  /// Before a barrier.
  __device__ void await_slab(int slab) const {
    if (!Several || ticket < passes.across || threadIdx.x > 0) return;
    const int in_earlier_pass = Upwards ? slab : slab - pass_rows / slab_rows;
    while (Progress(passes.progress[1 + ticket - passes.across]).load(cuda::memory_order_acquire) < in_earlier_pass)
      __nanosleep(100);
  }

  /// After a barrier.
  __device__ void announce_slab(int slab) const {
    if (Several && threadIdx.x == blockDim.x - 1)
      Progress(passes.progress[1 + ticket]).store(slab, cuda::memory_order_release);
  }
};

template <class R, bool Upwards, int Stages, bool Several>
__global__ __launch_bounds__(most_warps* warp_size, 1) void slide_kernel(const __grid_constant__ Passes<R> passes) {
  extern __shared__ __align__(16) char shared_memory[];
  constexpr int stage_fragments = Staging<R, Stages>::stage_fragments;
  auto& staging = *reinterpret_cast<Staging<R, Stages>*>(shared_memory);
  auto& arriving = staging.rows[warp_index()];
  const int lane = lane_index();
  const Turn<R, Upwards, Several> own{passes};
  const int steps = ceil_div(own.z().rows, slab_rows);
  const Factors<R>* fragments = passes.fragments + Index{own.pass()} * passes.longest() * groups * group_fragments;
  Cursor<R, Upwards> cursor(own.z(), steps, own.block());
  Fragment<R> window[tiles] = {};

  const auto fetch_fragments = [&](int buffer) {
    for (int i = threadIdx.x; i < stage_fragments; i += blockDim.x) {
      __pipeline_memcpy_async(&staging.fragments[buffer][i], fragments + i, sizeof(*fragments));
    }
    fragments += stage_fragments;
  };
  const auto fetch_tile = [&](int index) {
    cursor.each_of(index, [&](int e, R* address, bool inside) {
      R* slot = &arriving[index % step_tiles][e][lane];
      if (inside) __pipeline_memcpy_async(slot, address, sizeof(R));
      if (!inside) *slot = 0;
    });
  };
  const auto store_tile = [&](int index) {
    cursor.each_of(index, [&](int e, R* address, bool inside) {
      if (inside) *address = window[index][e];
    });
  };

  fetch_fragments(0);
  own.await_slab(window_slabs - 1);
  if (Several) __syncthreads();
#pragma unroll
  for (int i = groups; i < tiles; ++i) fetch_tile(i);
  __pipeline_commit();
#pragma unroll
  for (int i = 0; i < groups; ++i)
    cursor.each_of(i, [&](int e, R* address, bool inside) { window[i][e] = inside ? *address : 0; });

  for (int step = 0; step < steps; ++step) {
    own.await_slab(step + window_slabs);
#pragma unroll
    for (int stage = 0; stage < Stages; ++stage) {
      __pipeline_wait_prior(0);
      if (stage == 0) {
#pragma unroll
        for (int i = 0; i < 4 * step_tiles; ++i) window[groups + i / 4][i % 4] = arriving[i / 4][i % 4][lane];
      }
      __syncthreads();
      if (stage == 0) own.announce_slab(step - 1);
      if (stage + 1 < Stages || step + 1 < steps) fetch_fragments((stage + 1) % 2);
#pragma unroll
      for (int i = 0; i < step_tiles / Stages; ++i) fetch_tile(tiles + stage * step_tiles / Stages + i);
      __pipeline_commit();

#pragma unroll
      for (int turn = 0; turn < groups / Stages; ++turn) {
        const int top = groups - 1 - stage * groups / Stages - turn;
        const Factors<R>* x = &staging.fragments[stage % 2][turn * group_fragments + lane];
        const Factors<R>* y = x + group_fragments / 2;
        Fragment<R> weights = {};
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(window[top + i], x[i * warp_size], weights);
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(weights, y[i * warp_size], window[top + i]);
      }
    }
#pragma unroll
    for (int i = 0; i < step_tiles; ++i) store_tile(i);
#pragma unroll
    for (int i = 0; i < 4 * groups; ++i) window[i / 4][i % 4] = window[step_tiles + i / 4][i % 4];
    cursor.advance();
  }
#pragma unroll
  for (int i = 0; i < groups; ++i) store_tile(i);
  __pipeline_wait_prior(0);
  if (Several) __syncthreads();
  own.announce_slab(std::numeric_limits<int>::max());
}

/// How many passes one launch should have.
inline Index passes_at_once(Stream& stream, Index cols) {
  return std::clamp<Index>(stream.multiprocessors() / ceil_div(cols, most_warps * warp_cols), 1, 8);
}

/// With as many warps in a block as its shared memory allows.
template <class R, bool Upwards, int Stages = 4> void slide(Stream& stream, Passes<R> passes) {
  using Room = Staging<R, Stages>;
  if constexpr (Stages < step_tiles) {
    if (!GpuSizes(stream).has_large_window<R>()) return slide<R, Upwards, step_tiles>(stream, passes);
  }
  stream.name_kernel(Stages < step_tiles ? "chase reflectors in a window" : "chase reflectors in a small window");
  const auto kernel =
      passes.count > 1 ? slide_kernel<R, Upwards, Stages, true> : slide_kernel<R, Upwards, Stages, false>;
  const int shared_bytes = allow_shared_memory(stream, kernel);
  int widest = most_warps;
  while (widest > most_warps / 2 && Room::bytes_for(widest) > shared_bytes) --widest;
  const View<R> z = passes.z;
  const auto launch = [&](Range cols, int warps) {
    if (cols.count == 0) return;
    passes.across = ceil_div(cols.count, warps * warp_cols);
    const int blocks = passes.across * passes.count;
    passes.z = z.block(0, cols.first, z.rows, cols.count);
    if (passes.count > 1) passes.progress = awaited_numbers<int>(stream, blocks + 1);
    kernel<<<blocks, warps * warp_size, Room::bytes_for(widest), cuda_stream(stream)>>>(passes);
  };
  // A last wave that is at most half full ends sooner with one warp for each tensor core.
  const Index wave = Index{stream.multiprocessors()} * widest * warp_cols;
  const Index thin = passes.count == 1 && z.cols % wave <= wave / 2 ? z.cols % wave : 0;
  launch({0, z.cols - thin}, widest);
  launch({z.cols - thin, thin}, most_warps / 2);
}

}  // namespace tilewave::codelets::window
