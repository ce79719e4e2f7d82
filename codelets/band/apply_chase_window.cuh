// Applies 128 sweeps in one pass over Z. A warp keeps a window of 192 rows of 16 columns in registers, transposed, so
// that each 8-row tile serves as the tensor cores' left operand and as their accumulator. The window slides by a slab
// of 64 rows a step. Meanwhile the next slab comes into the cache, and the next groups' fragments into shared memory.
// Where Z has too few columns for all multiprocessors, several passes follow each other in one launch.
#pragma once

#include <cuda/atomic>

#include "codelets/band/apply_chase_fragments.cuh"
#include "codelets/cuda/arrivals.cuh"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/cuda/shared_ring.cuh"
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
  /// A ticket counter, and then for each warp the last slab that it has stored. They start at -1.
  int* progress = nullptr;
  int across = 0;  ///< The blocks of each pass.
  int slots = 0;   ///< Of the ring.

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

  /// The slab below the window, with a request for every eighth row.
  __device__ __forceinline__ void prefetch() const {
    unrolled<4>([&](int e) {
      const int offset = direction * (tiles * tile + lane_index() % 4 * (2 * tile - 1) + e % 2 * tile);
      if (static_cast<unsigned>(row_ + offset) < rows_[e / 2])
        asm volatile("prefetch.global.L2 [%0];" ::"l"(top_[e / 2] + offset));
    });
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

inline constexpr int parcel_groups = 2;
inline constexpr int step_parcels = groups / parcel_groups;
inline constexpr int parcels_ahead = 2;  ///< The ring's other slots let the warps drift apart.

template <class R> struct Parcel { Factors<R> fragments[parcel_groups][group_fragments]; };
template <class R> using Ring = SharedRing<Parcel<R>, step_parcels>;

/// A block's place among the passes, and what its warps tell those that follow them over the same columns.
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

  __device__ Progress progress_of(int block) const {
    return Progress(passes.progress[1 + block * most_warps + warp_index()]);
  }

  __device__ void await_slab(int slab) const {
    if (!Several || ticket < passes.across) return;
    const int in_earlier_pass = Upwards ? slab : slab - pass_rows / slab_rows;
    while (progress_of(ticket - passes.across).load(cuda::memory_order_acquire) < in_earlier_pass) __nanosleep(100);
  }

  __device__ void announce_slab(int slab) const {
    if (!Several) return;
    __syncwarp();
    if (lane_index() == 0) progress_of(ticket).store(slab, cuda::memory_order_release);
  }
};

template <class R, bool Upwards, bool Several>
__global__ __launch_bounds__(most_warps* warp_size, 1) void slide_kernel(const __grid_constant__ Passes<R> passes) {
  extern __shared__ __align__(16) char shared_memory[];
  auto& ring = *reinterpret_cast<Ring<R>*>(shared_memory);
  const Turn<R, Upwards, Several> own{passes};
  const int steps = ceil_div(own.z().rows, slab_rows);
  const auto* const parcels =
      reinterpret_cast<const Parcel<R>*>(passes.fragments) + Index{own.pass()} * passes.longest() * step_parcels;
  Cursor<R, Upwards> cursor(own.z(), steps, own.block());
  Fragment<R> window[tiles] = {};

  const auto fetch = [&](int parcel) {
    if (warp_index() == 0 && parcel < steps * step_parcels) ring.fetch(parcel, passes.slots, parcels);
  };
  const auto load_tile = [&](int index) {
    cursor.each_of(index, [&](int e, R* address, bool inside) { window[index][e] = inside ? *address : 0; });
  };
  const auto store_tile = [&](int index) {
    cursor.each_of(index, [&](int e, R* address, bool inside) {
      if (inside) *address = window[index][e];
    });
  };

  ring.start();
  unrolled<parcels_ahead>(fetch);
  own.await_slab(window_slabs - 1);
  unrolled<groups>(load_tile);

  for (int step = 0; step < steps; ++step) {
    own.await_slab(step + window_slabs - 1);
    unrolled<step_tiles>([&](int i) { load_tile(tiles - 1 - i); });
    cursor.prefetch();
    unrolled<step_parcels>([&](int turn) {
      const int parcel = step * step_parcels + turn;
      // A step in float has more instructions than their cache holds, so warps do better to fetch them together.
      if (std::same_as<R, float> && turn % 2 == 0) __syncthreads();
      fetch(parcel + parcels_ahead);
      const Parcel<R>& arrived = ring.await(parcel, passes.slots);
      unrolled<parcel_groups>([&](int member) {
        const int top = groups - 1 - turn * parcel_groups - member;
        const Factors<R>* x = &arrived.fragments[member][lane_index()];
        const Factors<R>* y = x + group_fragments / 2;
        Fragment<R> weights = {};
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(window[top + i], x[i * warp_size], weights);
#pragma unroll
        for (int i = group_tiles - 1; i >= 0; --i) multiply_add(weights, y[i * warp_size], window[top + i]);
      });
      ring.release(parcel, passes.slots);
      if (turn == 0) own.announce_slab(step - 1);  // By now that does not wait for the stores.
    });
    unrolled<step_tiles>(store_tile);
    unrolled<4 * groups>([&](int i) { window[i / 4][i % 4] = window[step_tiles + i / 4][i % 4]; });
    cursor.advance();
  }
  unrolled<groups>(store_tile);
  own.announce_slab(std::numeric_limits<int>::max());
}

/// How many passes one launch should have.
inline Index passes_at_once(Stream& stream, Index cols) {
  return std::clamp<Index>(stream.multiprocessors() / ceil_div(cols, most_warps * warp_cols), 1, 8);
}

template <class R, bool Upwards> void slide(Stream& stream, Passes<R> passes) {
  const bool is_large = GpuSizes(stream).has_large_window();
  stream.name_kernel(is_large ? "chase reflectors in a window" : "chase reflectors in a small window");
  passes.slots = is_large ? step_parcels : step_parcels / 2;
  const auto kernel = passes.count > 1 ? slide_kernel<R, Upwards, true> : slide_kernel<R, Upwards, false>;
  allow_shared_memory(stream, kernel);
  const View<R> z = passes.z;
  const auto launch = [&](Range cols, int warps) {
    if (cols.count == 0) return;
    passes.across = ceil_div(cols.count, warps * warp_cols);
    const int blocks = passes.across * passes.count;
    passes.z = z.block(0, cols.first, z.rows, cols.count);
    if (passes.count > 1) passes.progress = awaited_numbers<int>(stream, blocks * most_warps + 1);
    kernel<<<blocks, warps * warp_size, Ring<R>::bytes_for(passes.slots), cuda_stream(stream)>>>(passes);
  };
  // A last wave that is at most half full ends sooner with one warp for each tensor core.
  const Index wave = Index{stream.multiprocessors()} * most_warps * warp_cols;
  const Index thin = passes.count == 1 && z.cols % wave <= wave / 2 ? z.cols % wave : 0;
  launch({0, z.cols - thin}, most_warps);
  launch({z.cols - thin, thin}, most_warps / 2);
}

}  // namespace tilewave::codelets::window
