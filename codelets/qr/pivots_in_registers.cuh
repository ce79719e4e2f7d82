// Choosing pivots from a sketch, in one launch and in double precision. Eight lanes keep a few columns in their
// registers, and those never move: each only knows its position. The rows shift up after every eight steps.
#pragma once

#include "codelets/core/normalize.hpp"
#include "codelets/cuda/candidates.cuh"
#include "codelets/cuda/resident.cuh"

namespace tilewave::codelets::pivots_in_registers {

using namespace gpu;

inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;
inline constexpr int team = 8;
inline constexpr int rows_per_lane = 17;
inline constexpr int most_rows = team * rows_per_lane;
template <class T> inline constexpr int cols_per_team = ComplexNumber<T> ? 2 : 4;
template <class T> inline constexpr int cols_per_block = threads / team* cols_per_team<T>;

template <class T> struct Problem {
  View<const T> a;
  bool is_triangular;
  const double* largest;
  View<Index> swaps;
  /// Each block's best in a step: its squared length, and its position with the step. Two sets take turns.
  Message<double>* offers;
  Letter<Wide<T>>* offered_columns;
};

template <class T> class Thread {
 public:
  using E = Wide<T>;

  struct Shared {
    Shortlist<warps> of_warps[2], of_blocks;
    int holders[warps];
    E columns[2][warps][most_rows];
    E chosen[most_rows];
  };

  __device__ Thread(const Problem<T>& problem, Shared& shared) : problem_(problem), shared_(shared) {}

  __device__ void run() {
    load();
    take_steps<rows_per_lane, 12>();
    take_steps<12, 8>();
    take_steps<8, 4>();
    take_steps<4, 0>();
  }

 private:
  static constexpr int cols = cols_per_team<T>;

  __device__ static int member() { return threadIdx.x % team; }

  template <class Number> __device__ static Number team_sum(Number sum) {
    unrolled<3>([&](int bit) { sum += from_lane(sum, lane_index() ^ 1 << bit); });
    return sum;
  }

  __device__ void load() {
    const View<const T> a = problem_.a;
    const TwoFactors<double> factors(working_exponent<double> - exponent_of(*problem_.largest));
    unrolled<cols>([&](int c) {
      const int col = global_thread() / team * cols + c;
      positions_[c] = col < a.cols ? col : -1;
      unrolled<rows_per_lane>([&](int r) {
        const int row = r * team + member();
        const bool counts = row < a.rows && col < a.cols && !(problem_.is_triangular && row > col);
        a_[c][r] = counts ? widen(a(row, col)) * factors.first * factors.second : E(0);
      });
    });
  }

  /// While a lane has at most `Live` rows left, and more than `Next`.
  template <int Live, int Next> __device__ __forceinline__ void take_steps() {
    const int left = problem_.a.rows - Next * team;
    for (const int end = min(static_cast<int>(round_up(max(left, 0), team)), static_cast<int>(problem_.swaps.rows));
         step_ < end; ++step_) {
      const E* x = nullptr;
      Candidate pivot = best_in_block<Live>(x);
      if (gridDim.x > 1) pivot = best_in_grid<Live>(pivot, x);
      const int position = pivot.position;
      if (global_thread() == 0) problem_.swaps[step_] = position;
      unrolled<cols>([&](int c) {
        positions_[c] = positions_[c] == position ? -1 : positions_[c] == step_ ? position : positions_[c];
      });
      reflect<Live>(x, __longlong_as_double(pivot.size - 1));
      if (step_ % team < team - 1) continue;
      unrolled<cols * Live>([&](int e) {
        a_[e / Live][e % Live] = e % Live + 1 < Live ? a_[e / Live][min(e % Live + 1, Live - 1)] : E(0);
      });
    }
  }

  /// The lengths are measured anew, since downdating them loses digits.
  template <int Live> __device__ __forceinline__ Candidate best_in_block(const E*& column) {
    Candidate own;
    unrolled<cols>([&](int c) {
      double squares[2] = {};
      unrolled<Live>([&](int r) { squares[r % 2] += wide_square(a_[c][r]); });
      const Candidate offered{rank_of(team_sum(squares[0] + squares[1])), static_cast<unsigned>(positions_[c])};
      if (positions_[c] >= 0 && offered.beats(own)) own = offered;
    });
    const Candidate in_warp = best_in_warp(own);
    shared_.of_warps[step_ % 2].enter(in_warp);
    E* const shown = shared_.columns[step_ % 2][warp_index()] + member();
    unrolled<cols>([&](int c) {
      if (positions_[c] >= 0 && positions_[c] == in_warp.position)
        unrolled<Live>([&](int r) { shown[r * team] = a_[c][r]; });
    });
    __syncthreads();
    int winner = 0;
    const Candidate best = shared_.of_warps[step_ % 2].best(winner);
    column = shared_.columns[step_ % 2][winner];
    return best;
  }

  template <int Live> __device__ __forceinline__ Candidate best_in_grid(Candidate own, const E*& column) {
    const int turn = step_ + 1;
    Message<double>* const offers = problem_.offers + step_ % 2 * gridDim.x;
    Letter<E>* const letters = problem_.offered_columns + step_ % 2 * gridDim.x * most_rows + threadIdx.x;
    if (threadIdx.x == 0)
      post(offers + blockIdx.x, {__longlong_as_double(own.size), __hiloint2double(turn, own.position)});
    if (threadIdx.x < Live * team) letters[blockIdx.x * most_rows].send(column[threadIdx.x], turn);

    Candidate offered;
    if (threadIdx.x < gridDim.x) {
      Message<double> seen = look_at(offers + threadIdx.x);
      while (__double2hiint(seen.second) != turn) seen = look_at(offers + threadIdx.x);
      offered = {static_cast<std::uint64_t>(__double_as_longlong(seen.first)),
                 static_cast<unsigned>(__double2loint(seen.second))};
    }
    const Candidate in_warp = best_in_warp(offered);
    shared_.of_blocks.enter(in_warp);
    if (in_warp.size > 0 && offered.position == in_warp.position) shared_.holders[warp_index()] = threadIdx.x;
    __syncthreads();
    int winner = 0;
    const Candidate best = shared_.of_blocks.best(winner);
    if (threadIdx.x < Live * team)
      shared_.chosen[threadIdx.x] = letters[shared_.holders[winner] * most_rows].receive(turn);
    __syncthreads();
    column = shared_.chosen;
    return best;
  }

  /// By I - 2 w wᴴ / wᴴ w, where w is x with its head moved outwards by its length. Then drops the head's row.
  template <int Live> __device__ __forceinline__ void reflect(const E* x, double square) {
    constexpr double negligible = 0x1p-960;
    const bool has_head = member() == step_ % team;
    const E head = x[step_ % team];
    const double length = square * rsqrt(square);
    const double head_square = wide_square(head);
    const E phase = head_square > negligible ? head * rsqrt(head_square) : E(1);
    const double scale = -reciprocal(fma(length, real_part(conjugate(phase) * head), square));
    if (square > negligible) {
      E w[Live];
      unrolled<Live>([&](int r) { w[r] = x[r * team + member()]; });
      if (has_head) w[0] += phase * length;
      E weights[cols];
      unrolled<cols>([&](int c) {
        E sum(0);
        unrolled<Live>([&](int r) { sum = fused(conjugate(w[Live - 1 - r]), a_[c][Live - 1 - r], sum); });
        weights[c] = team_sum(sum) * scale;
      });
      unrolled<cols * Live>(
          [&](int e) { a_[e / Live][e % Live] = fused(w[e % Live], weights[e / Live], a_[e / Live][e % Live]); });
    }
    if (has_head) unrolled<cols>([&](int c) { a_[c][0] = E(0); });
  }

  const Problem<T>& problem_;
  Shared& shared_;
  int step_ = 0;
  E a_[cols][rows_per_lane];
  int positions_[cols];  ///< Negative for a column that has been chosen, or does not exist.
};

template <class T> __global__ __launch_bounds__(threads, 1) void kernel(const __grid_constant__ Problem<T> problem) {
  __shared__ typename Thread<T>::Shared shared;
  Thread<T>(problem, shared).run();
}

/// False, with nothing done, if the registers do not hold A, or its blocks cannot all run at once.
template <class T>
bool choose(Stream& stream, View<const T> a, bool is_triangular, const double* largest, View<Index> swaps) {
  const Index blocks = ceil_div(a.cols, cols_per_block<T>);
  if (a.rows > most_rows || blocks > std::min(stream.multiprocessors(), threads)) return false;
  Problem<T> problem{a, is_triangular, largest, swaps};
  if (blocks == 1) {
    kernel<<<1, threads, 0, cuda_stream(stream)>>>(problem);
    return true;
  }
  const Index messages = 2 * blocks * (1 + most_rows * parts_of<T>);
  problem.offers = stream.scratch<Message<double>>(messages);
  problem.offered_columns = reinterpret_cast<Letter<Wide<T>>*>(problem.offers + 2 * blocks);
  check_cuda(cudaMemsetAsync(problem.offers, 0, messages * sizeof(Message<double>), cuda_stream(stream)));
  return launch_together(stream, kernel<T>, blocks, threads, 0, problem);
}

}  // namespace tilewave::codelets::pivots_in_registers
