// Choosing pivots from a matrix of any size, in one launch. A block keeps some columns, in shared memory if they fit,
// and they never move: each only knows its position. In a step every block offers its longest column, and all take the
// longest offer.
#pragma once

#include <cooperative_groups.h>

#include "codelets/core/normalize.hpp"
#include "codelets/cuda/resident.cuh"

namespace tilewave::codelets::pivots_in_memory {

using namespace gpu;

constexpr int threads = 512;
constexpr int lanes_per_column = 4;
constexpr int teams = threads / lanes_per_column;

struct alignas(16) Offer {
  double square = -1;  ///< Of what is left of the column.
  int position = 0;
  int holder = 0;  ///< Its column within a block, or in an offer the block.

  __device__ void keep_better(const Offer& other) {
    if (other.square > square || (other.square == square && other.position < position)) *this = other;
  }
};

template <class T> struct Problem {
  View<const T> a;
  bool is_triangular;
  const double* largest;
  View<Index> swaps;
  int* positions;
  int share, ld;  ///< Of a block's columns.
  T* overflow;    ///< Where they lie, unless that is shared memory.
  Offer* offers;  ///< Two sets take turns.
  T* offered_columns;
};

template <class T> class PivotThread {
 public:
  __device__ PivotThread(const Problem<T>& problem, T* shared)
      : problem_(problem),
        rows_(problem.a.rows),
        first_(blockIdx.x * problem.share),
        count_(min(problem.share, static_cast<int>(problem.a.cols) - first_)),
        x_(shared),
        columns_(problem.overflow != nullptr ? problem.overflow + Index{first_} * problem.ld : shared + problem.ld) {}

  __device__ void run() {
    Offer own = load();
    for (int k = 0; k < problem_.swaps.rows; ++k) {
      const int pivot = fetch_pivot(k, best_in_block(own));
      if (global_thread() == 0) problem_.swaps[k] = pivot;
      own = eliminate(k, pivot);
    }
  }

 private:
  __device__ static int member() { return threadIdx.x % lanes_per_column; }

  template <class Number> __device__ static Number team_sum(Number sum) {
    sum += from_lane(sum, lane_index() ^ 1);
    return sum + from_lane(sum, lane_index() ^ 2);
  }

  __device__ static Offer best_in_block(Offer best) {
    __shared__ Offer of_warp[threads / warp_size];
    const auto best_in_warp = [&] {
      for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        const int lane = lane_index() ^ distance;
        best.keep_better({from_lane(best.square, lane), from_lane(best.position, lane), from_lane(best.holder, lane)});
      }
    };
    best_in_warp();
    if (lane_index() == 0) of_warp[warp_index()] = best;
    __syncthreads();
    best = of_warp[lane_index() % (threads / warp_size)];
    best_in_warp();
    return best;
  }

  /// `visit(column, j, whether it exists)` returns a candidate with the lane's share of the square, and a negative
  /// position if it is none. A team without a column still takes part in the shuffles.
  template <class Visit> __device__ Offer longest_after(Visit visit) const {
    Offer best;
    for (int j = threadIdx.x / lanes_per_column; j - static_cast<int>(threadIdx.x / lanes_per_column) < count_;
         j += teams) {
      Offer own = visit(columns_ + Index{j} * problem_.ld, j, j < count_);
      own.square = team_sum(own.square);
      if (own.position >= 0) best.keep_better(own);
    }
    return best;
  }

  __device__ Offer load() const {
    const int exponent = working_exponent<RealPart<T>> - exponent_of(*problem_.largest);
    return longest_after([&](T* column, int j, bool exists) {
      if (!exists) return Offer{0, -1};
      double square = 0;
      for (int i = member(); i < rows_; i += lanes_per_column) {
        column[i] =
            problem_.is_triangular && i > first_ + j ? T(0) : times_power_of_two(problem_.a(i, first_ + j), exponent);
        square += wide_square(column[i]);
      }
      if (member() == 0) problem_.positions[first_ + j] = first_ + j;
      return Offer{square, first_ + j, j};
    });
  }

  /// Leaves its column in `x_`, and returns its position.
  __device__ int fetch_pivot(int k, Offer best) const {
    const T* from = columns_ + Index{best.holder} * problem_.ld;
    if (gridDim.x > 1) {
      Offer* const offers = problem_.offers + k % 2 * gridDim.x;
      T* const offered = problem_.offered_columns + k % 2 * gridDim.x * rows_;
      for (int i = k + threadIdx.x; i < rows_; i += threads) offered[blockIdx.x * rows_ + i] = from[i];
      if (threadIdx.x == 0) offers[blockIdx.x] = {best.square, best.position, static_cast<int>(blockIdx.x)};
      cooperative_groups::this_grid().sync();
      best = best_in_block(threadIdx.x < gridDim.x ? offers[threadIdx.x] : Offer{});
      from = offered + best.holder * rows_;
    }
    for (int i = k + threadIdx.x; i < rows_; i += threads) x_[i] = from[i];
    __syncthreads();
    return best.position;
  }

  __device__ Offer eliminate(int k, int pivot) const {
    double squared_tail = 0;
    for (int i = k + 1 + lane_index(); i < rows_; i += warp_size) squared_tail += wide_square(x_[i]);
    const Reflector<T> reflector = make_reflector(x_[k], warp_sum(squared_tail));
    const auto v = [&](int i) { return i == k ? T(1) : x_[i] * reflector.scale; };
    return longest_after([&](T* column, int j, bool exists) {
      const int before = exists ? problem_.positions[first_ + j] : -1;
      const int position = before == pivot ? -1 : before == k ? pivot : before;
      const int end = position >= 0 ? rows_ : 0;
      T sum(0);
#pragma unroll 4
      for (int i = k + member(); i < end; i += lanes_per_column) sum = fused(conjugate(v(i)), column[i], sum);
      const T weight = -conjugate(reflector.tau) * team_sum(sum);
      __syncwarp();
      if (member() == 0 && position != before) problem_.positions[first_ + j] = position;
      double square = 0;
#pragma unroll 4
      for (int i = k + member(); i < end; i += lanes_per_column) {
        column[i] = fused(v(i), weight, column[i]);
        square += i > k ? wide_square(column[i]) : 0;
      }
      return Offer{square, position, j};
    });
  }

  const Problem<T>& problem_;
  const int rows_, first_, count_;
  T* const x_;
  T* const columns_;
};

template <class T> __global__ __launch_bounds__(threads) void kernel(const __grid_constant__ Problem<T> problem) {
  extern __shared__ double2 shared[];
  PivotThread<T>(problem, reinterpret_cast<T*>(shared)).run();
}

/// False, with nothing done, if so many blocks cannot all run at once.
template <class T> bool choose_by(Stream& stream, Index most_blocks, Problem<T> problem) {
  problem.share = ceil_div(problem.a.cols, most_blocks);
  problem.ld = round_up(problem.a.rows - lanes_per_column, 16) + lanes_per_column;  // Teams then use different banks.
  const Index blocks = ceil_div(problem.a.cols, problem.share);
  Index bytes = Index{problem.share + 1} * problem.ld * sizeof(T);
  if (bytes > stream.shared_bytes() || resident_blocks(stream, kernel<T>, threads, bytes) < blocks) {
    bytes = problem.ld * sizeof(T);
    problem.overflow = stream.scratch<T>(problem.a.cols * problem.ld);
  }
  if (blocks == 1) {
    kernel<<<1, threads, bytes, cuda_stream(stream)>>>(problem);
    return true;
  }
  problem.offers = stream.scratch<Offer>(2 * blocks);
  problem.offered_columns = stream.scratch<T>(2 * blocks * problem.a.rows);
  return launch_together(stream, kernel<T>, blocks, threads, bytes, problem);
}

template <class T>
void choose(Stream& stream, View<const T> a, bool is_triangular, const double* largest, View<Index> swaps) {
  const Problem<T> problem{a, is_triangular, largest, swaps, stream.scratch<int>(a.cols)};
  const Index blocks = a.cols <= teams ? 1 : std::min<Index>({ceil_div(a.cols, 16), stream.multiprocessors(), threads});
  if (!choose_by(stream, blocks, problem)) choose_by(stream, 1, problem);
}

}  // namespace tilewave::codelets::pivots_in_memory
