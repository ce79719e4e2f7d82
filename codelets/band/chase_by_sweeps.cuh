// Bulge chasing for any order and bandwidth. A block takes the next sweep by ticket, so the one it follows is always
// running, and keeps a step's two blocks in registers: a warp has some columns, and a lane one or two rows of them.
#pragma once

#include <climits>

#include "codelets/band/chase_problem.cuh"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets::gpu {

inline constexpr int sweep_warps = 8;

/// A block of the band. Offsets of 32 bits save many registers.
template <class T> struct Patch {
  T* data;
  int rows, cols, ld;

  __device__ T& operator()(int row, int col) const { return data[row + col * ld]; }
};

/// One thread's part in a sweep, as far as the Hermitian and the general band share it.
template <class T, int Width> class SweepStep {
 public:
  static constexpr int warps = sweep_warps;

  struct Shared {
    T row_shares[2][warps][Width];
    T first_column[Width];
    T column_sums[2][Width];  ///< For the left block, and for the diagonal one.
  };

 protected:
  __device__ explicit SweepStep(Shared& shared) : shared_(shared) {}

  static constexpr int rows = Width / warp_size;
  static constexpr int cols = Width / warps;

  /// The visitors get a register's index and the index in the block.
  template <class Visit> __device__ __forceinline__ static void each_row(Visit visit) {
#pragma unroll
    for (int r = 0; r < rows; ++r) visit(r, r * warp_size + lane_index());
  }
  template <class Visit> __device__ __forceinline__ static void each_col(Visit visit) {
#pragma unroll
    for (int c = 0; c < cols; ++c) visit(c, warp_index() * cols + c);
  }

  __device__ __forceinline__ static T entry_of(const T (&vector)[rows], int index) {
    return from_lane(index < warp_size ? vector[0] : vector[rows - 1], index % warp_size);
  }

  __device__ __forceinline__ T row_total(int set, int i) const {
    T sum(0);
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) sum += shared_.row_shares[set][warp][i];
    return sum;
  }

  __device__ __forceinline__ void load(Patch<T> left, Patch<T> diagonal, bool whole_diagonal) {
    each_col([&](int c, int j) {
      each_row([&](int r, int i) {
        left_[r][c] = i < left.rows && j < left.cols ? load_shared_by_blocks(&left(i, j)) : T(0);
      });
    });
    each_col([&](int c, int j) {
      each_row([&](int r, int i) {
        diagonal_[r][c] = i < diagonal.rows && (whole_diagonal ? j < diagonal.cols : j <= i)
                              ? load_shared_by_blocks(&diagonal(i, j))
                              : T(0);
      });
    });
  }

  /// Leaves the left block's new first column in `v_`, in every warp.
  __device__ __forceinline__ void apply_previous_reflector() {
    each_row([&](int r, int i) {
      T share(0);
      each_col([&](int c, int) { share += left_[r][c] * v_of_col_[c]; });
      shared_.row_shares[0][warp_index()][i] = share;
      if (warp_index() == 0) shared_.first_column[i] = left_[r][0];
    });
    __syncthreads();
    each_row([&](int r, int i) {
      const T weight = row_total(0, i) * reflector_.tau;
      v_[r] = shared_.first_column[i] - weight;
      each_col([&](int c, int) { left_[r][c] -= weight * conjugate(v_of_col_[c]); });
    });
  }

  __device__ __forceinline__ void choose_reflector() {
    double squared_tail = 0;
    each_row([&](int r, int i) { squared_tail += i > 0 ? wide_square(v_[r]) : 0; });
    reflector_ = make_reflector(entry_of(v_, 0), warp_sum(squared_tail));
    each_row([&](int r, int i) { v_[r] = i == 0 ? T(1) : v_[r] * reflector_.scale; });
    each_col([&](int c, int j) { v_of_col_[c] = entry_of(v_, j); });
  }

  __device__ __forceinline__ void keep_reflector(T* stored, int length) const {
    each_row([&](int r, int i) {
      if (warp_index() == 1 && i < length) stored[i] = i == 0 ? reflector_.tau : v_[r];
    });
  }

  /// Each of a lane's columns has a term for the left block, and then one for the diagonal block.
  __device__ __forceinline__ void share_column_sums(T (&sums)[2 * cols]) {
    const T sum = sum_each(sums);
    constexpr int lanes_per_sum = warp_size / (2 * cols);
    const int which = lane_index() / lanes_per_sum;
    if (lane_index() % lanes_per_sum == 0) shared_.column_sums[which / cols][warp_index() * cols + which % cols] = sum;
    __syncthreads();
  }

  __device__ __forceinline__ void finish_left(Patch<T> left) const {
    each_col([&](int c, int j) {
      const T weight = conjugate(reflector_.tau) * shared_.column_sums[0][j];
      each_row([&](int r, int i) {
        const T cleared(i == 0 ? reflector_.beta : 0);
        if (i < left.rows && j < left.cols) left(i, j) = j == 0 ? cleared : left_[r][c] - v_[r] * weight;
      });
    });
  }

  Shared& shared_;
  T left_[rows][cols];
  T diagonal_[rows][cols];
  T v_[rows];
  T v_of_col_[cols] = {};
  Reflector<T> reflector_ = {};
};

__device__ inline void publish(int* counter, int value) {
  asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(counter), "r"(value) : "memory");
}

__device__ inline void await(const int* counter, int value) {
  for (int seen = -1; seen < value;)
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}

/// Sweeps from their first step to their last. The other kind of extent is a ChaseSteps.
struct WholeSweeps {};

template <class Step, class T, int Width, class Extent>
__global__ __launch_bounds__(sweep_warps* warp_size,
                             sizeof(T) * Width <= 512 ? 2 : 1) void sweep_kernel(ChaseProblem<T> problem, int* tickets,
                                                                                 int* steps_done, Extent extent) {
  __shared__ typename Step::Shared shared;
  __shared__ int next_ticket;
  const ChaseGeometry geometry = problem.geometry;
  const auto block = [&](Range rows, Range cols) {
    return Patch<T>{&problem.matrix(rows.first - problem.origin, cols.first - problem.origin),
                    static_cast<int>(rows.count), static_cast<int>(cols.count), static_cast<int>(problem.matrix.ld)};
  };
  while (true) {
    if (threadIdx.x == 0) next_ticket = atomicAdd(tickets, 1);
    __syncthreads();
    const int ticket = next_ticket;
    if (ticket >= problem.sweeps.count) return;
    const Index sweep = problem.sweeps.first + ticket;
    int first = 0;
    int end = geometry.steps(sweep);
    Step thread(shared);
    if constexpr (std::same_as<Extent, ChaseSteps>) {
      const Range own = extent.steps_of(sweep);
      first = own.first, end = own.end();
      if (first > 0 && first < end)
        thread.resume(&problem.from_left((first - 1) * geometry.bandwidth, ticket), geometry.bandwidth);
    }
    for (int step = first; step < end; ++step) {
      // Two warps, so that telling the next sweep and waiting for the one before overlap.
      if (threadIdx.x == 0 && step > 0) publish(steps_done + ticket, step);
      if (threadIdx.x == warp_size && ticket > 0) await(steps_done + ticket - 1, step + 2);
      __syncthreads();
      if (step == 0) note_time(problem.times, 2 * ticket);
      const Range rows = geometry.rows(sweep, step);
      thread.step(block(rows, geometry.left_cols(sweep, step)), block(rows, rows),
                  &problem.from_left(step * geometry.bandwidth, ticket),
                  &problem.from_right(step * geometry.bandwidth, ticket));
      __syncthreads();
    }
    if (threadIdx.x == 0) publish(steps_done + ticket, INT_MAX);
    note_time(problem.times, 2 * ticket + 1);
    __syncthreads();
  }
}

template <template <class, int> class Step, class T, class Extent = WholeSweeps>
void chase_by_sweeps(Stream& stream, const ChaseProblem<T>& problem, Extent extent = {}) {
  stream.name_kernel(std::same_as<Extent, WholeSweeps> ? "chase by sweeps" : "chase by parts of sweeps");
  int* counters = stream.scratch<int>(problem.sweeps.count + 1);
  check_cuda(cudaMemsetAsync(counters, 0, (problem.sweeps.count + 1) * sizeof(int), cuda_stream(stream)));
  // Sweeps run two steps apart, so more blocks than this would only wait.
  const Index under_way = problem.geometry.steps(problem.sweeps.first) / 2 + 2;
  const Index blocks = std::min({under_way, problem.sweeps.count, Index{4} * stream.multiprocessors()});
  const auto kernel = problem.geometry.bandwidth <= 32 ? sweep_kernel<Step<T, 32>, T, 32, Extent>
                                                       : sweep_kernel<Step<T, widest_band>, T, widest_band, Extent>;
  kernel<<<blocks, sweep_warps * warp_size, 0, cuda_stream(stream)>>>(problem, counters, counters + 1, extent);
}

}  // namespace tilewave::codelets::gpu
