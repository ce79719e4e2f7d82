// Applies 128 sweeps in one pass over Z. A warp keeps a window of 192 rows of 16 columns in registers, transposed, so
// that each 8-row tile serves as the tensor cores' left operand and as their accumulator. The window slides down by
// 64 rows a step, while the next rows and the next groups' fragments arrive in shared memory.
#pragma once

#include <cuda_pipeline.h>

#include "codelets/band/apply_chase_fragments.cuh"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/cuda/tensor_cores.cuh"
#include "codelets/gpu_sizes.hpp"

namespace tilewave::codelets::window {

inline constexpr int warp_cols = 16;
inline constexpr int most_warps = 8;
inline constexpr int tiles = groups + step_tiles;

using gpu::multiply_add;
template <class R> using Tile = gpu::Fragment<R>;  ///< Its vectors are columns of Z.

/// A lane's elements of Z, by tiles that count from the window's top. What lies outside Z reads as zero.
template <class R, bool Upwards> class Cursor {
 public:
  __device__ Cursor(View<R> z, int steps) {
    const int t = gpu::lane_index() % 4;
    const Index col = gpu::global_thread() / gpu::warp_size * warp_cols + gpu::lane_index() / 4;
    row_ = Upwards ? ((steps - 1) * step_tiles + tiles) * tile - 1 - t : t;
    for (int half = 0; half < 2; ++half) {
      top_[half] = &z(row_, col + 8 * half);
      rows_[half] = col + 8 * half < z.cols ? z.rows : 0;
    }
  }

  /// Calls `visit(index in the Tile, address, whether that is in Z)`.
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
  R rows[most_warps][step_tiles][4][gpu::warp_size];
};

template <class R, bool Upwards, int Stages>
__global__ __launch_bounds__(most_warps* gpu::warp_size, 1) void slide_kernel(const Factors<R>* fragments, int steps,
                                                                              View<R> z) {
  extern __shared__ __align__(16) char shared_memory[];
  constexpr int stage_fragments = Staging<R, Stages>::stage_fragments;
  auto& staging = *reinterpret_cast<Staging<R, Stages>*>(shared_memory);
  auto& arriving = staging.rows[gpu::warp_index()];
  const int lane = gpu::lane_index();
  Cursor<R, Upwards> cursor(z, steps);
  Tile<R> window[tiles] = {};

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
#pragma unroll
  for (int i = groups; i < tiles; ++i) fetch_tile(i);
  __pipeline_commit();
#pragma unroll
  for (int i = 0; i < groups; ++i)
    cursor.each_of(i, [&](int e, R* address, bool inside) { window[i][e] = inside ? *address : 0; });

  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int stage = 0; stage < Stages; ++stage) {
      __pipeline_wait_prior(0);
      if (stage == 0) {
#pragma unroll
        for (int i = 0; i < 4 * step_tiles; ++i) window[groups + i / 4][i % 4] = arriving[i / 4][i % 4][lane];
      }
      __syncthreads();
      if (stage + 1 < Stages || step + 1 < steps) fetch_fragments((stage + 1) % 2);
#pragma unroll
      for (int i = 0; i < step_tiles / Stages; ++i) fetch_tile(tiles + stage * step_tiles / Stages + i);
      __pipeline_commit();

#pragma unroll
      for (int turn = 0; turn < groups / Stages; ++turn) {
        const int top = groups - 1 - stage * groups / Stages - turn;
        const Factors<R>* x = &staging.fragments[stage % 2][turn * group_fragments + lane];
        const Factors<R>* y = x + group_fragments / 2;
        // Two sums halve the chain of products.
        Tile<R> sums[2] = {};
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(window[top + i], x[i * gpu::warp_size], sums[i % 2]);
        Tile<R> weights;
        gpu::unrolled<4>([&](int e) { weights[e] = sums[0][e] + sums[1][e]; });
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(weights, y[i * gpu::warp_size], window[top + i]);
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
}

/// With as many warps in a block as its shared memory allows.
template <class R, bool Upwards, int Stages = 4>
void slide(Stream& stream, const Factors<R>* fragments, int steps, View<R> z) {
  const int shared_bytes = stream.shared_bytes();
  using Room = Staging<R, Stages>;
  if constexpr (Stages < step_tiles) {
    if (!GpuSizes(stream).has_large_window<R>()) return slide<R, Upwards, step_tiles>(stream, fragments, steps, z);
  }
  int widest = most_warps;
  while (widest > most_warps / 2 && Room::bytes_for(widest) > shared_bytes) --widest;
  const auto kernel = slide_kernel<R, Upwards, Stages>;
  gpu::allow_shared_memory(stream, kernel);
  stream.name_kernel(Stages < step_tiles ? "chase reflectors in a window" : "chase reflectors in a small window");
  const auto launch = [&](Range cols, int warps) {
    if (cols.count == 0) return;
    kernel<<<ceil_div(cols.count, warps * warp_cols), warps * gpu::warp_size, Room::bytes_for(widest),
             cuda_stream(stream)>>>(fragments, steps, z.block(0, cols.first, z.rows, cols.count));
  };
  // A last wave that is at most half full ends sooner with one warp for each tensor core.
  const Index wave = Index{stream.multiprocessors()} * widest * warp_cols;
  const Index thin = z.cols % wave <= wave / 2 ? z.cols % wave : 0;
  launch({0, z.cols - thin}, widest);
  launch({z.cols - thin, thin}, most_warps / 2);
}

}  // namespace tilewave::codelets::window
