// Cholesky of a matrix's first columns in one launch. A block has one tile of L, and takes off the tiles on its left as
// they appear. It also works on its own copy of the diagonal tile, so that a column of tiles costs a single exchange.
#pragma once

#include "codelets/cuda/arrivals.cuh"
#include "codelets/cuda/tensor_cores.cuh"
#include "codelets/from_parts.hpp"

namespace tilewave::codelets::cholesky_relay {

using namespace gpu;

inline constexpr int tile = warp_size;
inline constexpr int per_thread = 4;  ///< Of each tile, where the tensor cores keep them. A warp has 16 x 8.
inline constexpr int threads = tile * tile / per_thread;

/// Those left of a tile column, from the diagonal down, in a matrix of `count` tile rows.
template <class Integer> __host__ __device__ constexpr Integer tiles_before(Integer col, Integer count) {
  return col * count - col * (col - 1) / 2;
}

template <class T> struct Problem {
  View<T> a;
  bool is_upper;
  int first_col;        ///< A's in the matrix that `first_bad` counts in.
  unsigned* first_bad;  ///< The first pivot that is not positive and finite.
  T* tiles;             ///< L's, column by column.
  void* tickets;

  __host__ __device__ int count() const { return ceil_div(a.rows, tile); }
  __host__ __device__ int number(int i, int j) const { return tiles_before(j, count()) + i - j; }
  __host__ __device__ T* tile_at(int number) const { return tiles + Index{number} * tile * tile; }

  /// Of the lower triangle, which the identity continues.
  __device__ T entry(int row, int col) const {
    if (row >= a.rows || col > row) return T(row == col ? 1 : 0);
    return is_upper ? conjugate(a(col, row)) : a(row, col);
  }
};

template <class T> class Thread {
 public:
  /// The diagonal's tile row first, and then the block's own. By columns, padded for the tensor cores' loads.
  using Shared = T[2][tile][tile + (ComplexNumber<T> ? 2 : 4)];

  __device__ Thread(const Problem<T>& problem, Shared& shared, int ticket)
      : problem_(problem), shared_(shared), i_(ticket) {
    while (i_ >= problem.count()) i_ -= problem.count() - ++j_;
  }

  __device__ void run() {
    each_entry(x_, [&](int which, int row, int col, T& x) {
      x = problem_.entry((which == 0 ? j_ : i_) * tile + row, j_ * tile + col);
    });
    for (int k = 0; k < j_; ++k) {
      receive(k);
      take_off_tiles();
      __syncthreads();
    }
    eliminate();
    publish();
  }

 private:
  using Entries = T[2][per_thread];

  __device__ static int warp_col() { return warp_index() / 2 * 8; }
  /// They are neighbours where one load can take both.
  __device__ static int own_row(int r) {
    const int g = lane_index() / 4;
    return warp_index() % 2 * 16 + (sizeof(T) < 16 ? 2 * g + r : g + 8 * r);
  }
  __device__ static int own_col(int c) { return warp_col() + lane_index() % 4 * 2 + c; }

  template <class Visit> __device__ __forceinline__ static void each_entry(Entries& entries, Visit visit) {
    unrolled<8>([&](int e) { visit(e / 4, own_row(e / 2 % 2), own_col(e % 2), entries[e / 4][e % 4]); });
  }

  __device__ __forceinline__ void take_off(int term, RealPart<T> scale, Entries& entries) const {
    each_entry(entries, [&](int which, int row, int col, T& x) {
      x = fused(shared_[which][term][row] * scale, -conjugate(shared_[0][term][col] * scale), x);
    });
  }

  /// The terms are summed apart, or each would be rounded to the size of a large diagonal entry.
  __device__ __forceinline__ void take_off_tiles() {
    if constexpr (std::same_as<RealPart<T>, float>) {
      Entries sums = {};
#pragma unroll 8
      for (int term = 0; term < tile; ++term) take_off(term, 1, sums);
      unrolled<8>([&](int e) { x_[e / 4][e % 4] += sums[e / 4][e % 4]; });
    } else {
      Fragment<double> real[2] = {};
      Fragment<double> imaginary[2] = {};
#pragma unroll 2
      for (int term = lane_index() % 4; term < tile; term += 4) {
        const T b = shared_[0][term][warp_col() + lane_index() / 4];
        unrolled<2>([&](int which) {
          const T a[2] = {shared_[which][term][own_row(0)], shared_[which][term][own_row(1)]};
          multiply_add(double2{real_part(a[0]), real_part(a[1])}, real_part(b), real[which]);
          if constexpr (ComplexNumber<T>) {
            multiply_add(double2{a[0].im, a[1].im}, b.re, imaginary[which]);
            multiply_add(double2{a[0].im, a[1].im}, b.im, real[which]);
            multiply_add(double2{a[0].re, a[1].re}, -b.im, imaginary[which]);
          }
        });
      }
      unrolled<8>([&](int e) { x_[e / 4][e % 4] -= from_parts<T>(real[e / 4][e % 4], imaginary[e / 4][e % 4]); });
    }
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
    unrolled<2 * per_thread>([&](int e) {
      shared_[e / per_thread][e % per_thread * threads / tile + warp_index()][lane_index()] = entries[e];
    });
    __syncthreads();
  }

  __device__ RealPart<T> pivot(int col) const { return real_part(shared_[0][col][col]); }

  /// Leaves the columns in shared memory, not yet divided by their pivots' roots.
  __device__ void eliminate() {
#pragma unroll 2
    for (int step = 0; step < tile; ++step) {
      if (own_col(step % 2) == step)
        unrolled<4>([&](int e) {
          shared_[e / 2][step][own_row(e % 2)] = step % 2 == 0 ? x_[e / 2][e % 2 * 2] : x_[e / 2][e % 2 * 2 + 1];
        });
      __syncthreads();
      if (step < warp_col() + 7) take_off(step, rsqrt(pivot(step)), x_);
    }
  }

  __device__ void publish() const {
    T* const own = problem_.tile_at(problem_.number(i_, j_));
    unrolled<per_thread>([&](int e) {
      const int row = lane_index();
      const int col = e * threads / tile + warp_index();
      const bool is_pivot = i_ == j_ && row == col;
      send(own[col * tile + row], is_pivot ? T(sqrt(pivot(col))) : shared_[1][col][row] * rsqrt(pivot(col)));
      if (is_pivot && !(pivot(col) > 0 && isfinite(pivot(col))))
        atomicMin(problem_.first_bad, problem_.first_col + j_ * tile + col);
    });
  }

  const Problem<T>& problem_;
  Shared& shared_;
  int i_, j_ = 0;
  Entries x_;
};

template <class T> __global__ __launch_bounds__(threads) void kernel(const __grid_constant__ Problem<T> problem) {
  __shared__ __align__(16) typename Thread<T>::Shared shared;
  Thread<T>(problem, shared, take_ticket(problem.tickets)).run();
}

/// Those of L's first columns.
constexpr Index tiles_in(Index rows, Index cols) { return tiles_before(ceil_div(cols, tile), ceil_div(rows, tile)); }

/// Factors a matrix's panels from the left. None has more than `most_tiles`.
template <class T> class Relay {
 public:
  Relay(Stream& stream, Triangle triangle, View<T> a, Index most_tiles)
      : stream_(stream),
        a_(a),
        is_upper_(triangle == Triangle::upper),
        room_(stream.scratch<T>(header + most_tiles * tile * tile)) {}

  /// On the device, the first pivot that is not positive and finite.
  [[nodiscard]] unsigned* first_bad() const { return reinterpret_cast<unsigned*>(room_); }

  /// They are whole tiles, or reach the matrix's end. Of an upper triangle, they are rows.
  void factor(Range cols) const {
    const Index order = a_.rows - cols.first;
    const Index blocks = tiles_in(order, cols.count);
    T* const tickets = room_ + header / 2;
    T* const cleared = cols.first == 0 ? room_ : tickets;
    await_anew(stream_, cleared, room_ + header + blocks * tile * tile - cleared);
    const Problem<T> problem{a_.block(cols.first, cols.first, order, order),
                             is_upper_,
                             static_cast<int>(cols.first),
                             first_bad(),
                             room_ + header,
                             tickets};
    kernel<<<blocks, threads, 0, cuda_stream(stream_)>>>(problem);
    const Shape done = is_upper_ ? Shape{cols.count, order} : Shape{order, cols.count};
    for_each_element(stream_, done.rows, done.cols, [=] __device__(Index i, Index j) {
      const int row = problem.is_upper ? j : i;
      const int col = problem.is_upper ? i : j;
      if (row < col) return;
      const T entry = problem.tile_at(problem.number(row / tile, col / tile))[col % tile * tile + row % tile];
      problem.a(i, j) = problem.is_upper && row > col ? conjugate(entry) : entry;
    });
  }

 private:
  static constexpr int header = 2 * tile;  ///< For the first bad pivot and the tickets. It keeps the tiles aligned.

  Stream& stream_;
  View<T> a_;
  bool is_upper_;
  T* room_;
};

}  // namespace tilewave::codelets::cholesky_relay
