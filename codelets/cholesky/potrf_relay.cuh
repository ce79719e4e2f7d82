// Cholesky of a small matrix in one launch. A block has one tile of L, and takes off the tiles on its left as they
// appear. It also works on its own copy of the diagonal tile, so that a column of tiles costs a single exchange.
#pragma once

#include "codelets/cuda/arrivals.cuh"

namespace tilewave::codelets::cholesky_relay {

using namespace gpu;

inline constexpr int tile = warp_size;
inline constexpr int side = tile / 2;  ///< Of the square of threads. Each has 2 x 2 entries of both tiles.
inline constexpr int threads = side * side;
inline constexpr int per_thread = tile * tile / threads;

template <class T> struct Problem {
  View<T> a;
  bool is_upper;
  T* tiles;  ///< L's, column by column. The tickets' counter and the first bad pivot follow them.

  __host__ __device__ int count() const { return ceil_div(a.rows, tile); }
  __host__ __device__ int number(int i, int j) const { return j * count() - j * (j + 1) / 2 + i; }
  __host__ __device__ T* tile_at(int number) const { return tiles + Index{number} * tile * tile; }
  __host__ __device__ T* after_tiles() const { return tile_at(number(count(), count())); }
  __host__ __device__ unsigned* first_bad() const { return reinterpret_cast<unsigned*>(after_tiles() + 1); }

  /// Of the lower triangle, which the identity continues.
  __device__ T entry(int row, int col) const {
    if (row >= a.rows || col > row) return T(row == col ? 1 : 0);
    return is_upper ? conjugate(a(col, row)) : a(row, col);
  }
};

template <class T> class Thread {
 public:
  /// The diagonal's tile row first, and then the block's own. By columns.
  using Shared = T[2][tile][tile];

  __device__ Thread(const Problem<T>& problem, Shared& shared, int ticket)
      : problem_(problem), shared_(shared), i_(ticket) {
    while (i_ >= problem.count()) i_ -= problem.count() - ++j_;
  }

  __device__ void run() {
    each_entry([&](int which, int row, int col, T& x) {
      x = problem_.entry((which == 0 ? j_ : i_) * tile + row, j_ * tile + col);
    });
    for (int k = 0; k < j_; ++k) {
      receive(k);
#pragma unroll 8
      for (int term = 0; term < tile; ++term) take_off(term, 1);
      __syncthreads();
    }
    eliminate();
    publish();
  }

 private:
  __device__ static int own_row(int r) { return 2 * (threadIdx.x % side) + r; }
  __device__ static int own_col(int c) { return 2 * (threadIdx.x / side) + c; }

  template <class Visit> __device__ __forceinline__ void each_entry(Visit visit) {
    unrolled<8>([&](int e) { visit(e / 4, own_row(e % 2), own_col(e / 2 % 2), x_[e / 4][e / 2 % 2][e % 2]); });
  }

  __device__ __forceinline__ void take_off(int term, RealPart<T> scale) {
    each_entry([&](int which, int row, int col, T& x) {
      x = fused(shared_[which][term][row] * scale, -conjugate(shared_[0][term][col] * scale), x);
    });
  }

  __device__ void receive(int k) {
    T* const from[2] = {problem_.tile_at(problem_.number(j_, k)), problem_.tile_at(problem_.number(i_, k))};
    T entries[2 * per_thread];
    while (true) {
      bool complete = true;
      unrolled<2 * per_thread>(
          [&](int e) { entries[e] = peek(from[e / per_thread][e % per_thread * threads + threadIdx.x]); });
      unrolled<2 * per_thread>([&](int e) { complete &= has_arrived(entries[e]); });
      if (__syncthreads_and(complete)) break;
      // Blocks that are not next keep out of the way of those that are.
      if (k + 1 < j_ && threadIdx.x == 0) {
        while (!has_arrived(peek(*from[1]))) __nanosleep(200);
      }
      if (k + 1 < j_) __syncthreads();
    }
    unrolled<2 * per_thread>([&](int e) { (&shared_[0][0][0])[e * threads + threadIdx.x] = entries[e]; });
    __syncthreads();
  }

  __device__ RealPart<T> pivot(int col) const { return real_part(shared_[0][col][col]); }

  /// Leaves the columns in shared memory, not yet divided by their pivots' roots.
  __device__ void eliminate() {
#pragma unroll 2
    for (int step = 0; step < tile; ++step) {
      if (threadIdx.x / side == step / 2)
        unrolled<4>([&](int e) {
          shared_[e / 2][step][own_row(e % 2)] = step % 2 == 0 ? x_[e / 2][0][e % 2] : x_[e / 2][1][e % 2];
        });
      __syncthreads();
      take_off(step, rsqrt(pivot(step)));
    }
  }

  __device__ void publish() const {
    T* const own = problem_.tile_at(problem_.number(i_, j_));
    unrolled<per_thread>([&](int e) {
      const int row = lane_index();
      const int col = e * threads / tile + warp_index();
      const bool is_pivot = i_ == j_ && row == col;
      send(own[col * tile + row], is_pivot ? T(sqrt(pivot(col))) : shared_[1][col][row] * rsqrt(pivot(col)));
      if (is_pivot && !(pivot(col) > 0 && isfinite(pivot(col)))) atomicMin(problem_.first_bad(), j_ * tile + col);
    });
  }

  const Problem<T>& problem_;
  Shared& shared_;
  int i_, j_ = 0;
  T x_[2][2][2];
};

template <class T> __global__ __launch_bounds__(threads) void kernel(const __grid_constant__ Problem<T> problem) {
  __shared__ __align__(16) typename Thread<T>::Shared shared;
  Thread<T>(problem, shared, take_ticket(problem.after_tiles())).run();
}

/// Returns, on the device, the first pivot that is not positive and finite.
template <class T> const unsigned* factor(Stream& stream, Triangle triangle, View<T> a) {
  Problem<T> problem{a, triangle == Triangle::upper};
  const Index blocks = problem.number(problem.count(), problem.count());
  problem.tiles = awaited_numbers<T>(stream, blocks * tile * tile + 2);
  kernel<<<blocks, threads, 0, cuda_stream(stream)>>>(problem);
  for_each_element(stream, a.rows, a.cols, [=] __device__(Index i, Index j) {
    const int row = problem.is_upper ? j : i;
    const int col = problem.is_upper ? i : j;
    if (row < col) return;
    const T entry = problem.tile_at(problem.number(row / tile, col / tile))[col % tile * tile + row % tile];
    a(i, j) = problem.is_upper && row > col ? conjugate(entry) : entry;
  });
  return problem.first_bad();
}

}  // namespace tilewave::codelets::cholesky_relay
