// LU of a narrow strip of a panel in one launch. Each thread keeps one row in its registers, and a swap only changes
// the positions that two threads answer to. For each column, every block offers its best row to all the others.
// Being narrow, a strip needs few multiprocessors, so the updates go on beside it.
#pragma once

#include "codelets/lu/pivoting.cuh"

namespace tilewave::codelets::strip {

using namespace gpu;

inline constexpr int warps = 16;
inline constexpr int rows_per_block = warps * warp_size;
/// A row has eight bytes for each lane.
template <class T> constexpr int width = warp_size * sizeof(std::uint64_t) / sizeof(T);

/// Stored and loaded in one piece, so that it is its own arrival flag and needs no fence.
struct alignas(16) Message {
  std::uint64_t payload;
  unsigned position;
  unsigned stamp;  ///< The panel's column that it is about, from 1.
};

struct Offer {
  Message candidate;
  Message row[warp_size];
};

__device__ inline void send(Message& to, Message message) {
  asm volatile("{ .reg .b128 m; mov.b128 m, {%1, %2}; st.relaxed.gpu.global.b128 [%0], m; }" ::"l"(&to),
               "l"(message.payload), "l"(std::uint64_t{message.stamp} << 32 | message.position)
               : "memory");
}

__device__ inline Message peek(const Message& from) {
  std::uint64_t payload = 0;
  std::uint64_t rest = 0;
  asm volatile("{ .reg .b128 m; ld.relaxed.gpu.global.b128 m, [%2]; mov.b128 {%0, %1}, m; }"
               : "=l"(payload), "=l"(rest)
               : "l"(&from)
               : "memory");
  return {payload, static_cast<unsigned>(rest), static_cast<unsigned>(rest >> 32)};
}

/// Waits for all blocks' offers with a whole warp. Returns the lane's part of the best row.
__device__ inline Message best_offer(const Offer* offers, unsigned stamp) {
  constexpr int in_flight = 2;
  Candidate best;
  int best_block = 0;
  for (int first = lane_index(); first < gridDim.x; first += in_flight * warp_size) {
    const auto block = [&](int i) { return min(first + i * warp_size, gridDim.x - 1); };
    Message batch[in_flight];
    for (bool arrived = false; !arrived;) {
      arrived = true;
#pragma unroll
      for (int i = 0; i < in_flight; ++i) batch[i] = peek(offers[block(i)].candidate);
#pragma unroll
      for (const Message& message : batch) arrived &= message.stamp == stamp;
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const Candidate offered{batch[i].payload, batch[i].position};
      if (!offered.beats(best)) continue;
      best = offered;
      best_block = block(i);
    }
  }
  const bool found = best.position == best_in_warp(best).position;
  const Offer& winner = offers[__reduce_max_sync(whole_warp, found ? best_block : 0)];
  Message part = peek(winner.row[lane_index()]);
  while (part.stamp != stamp) part = peek(winner.row[lane_index()]);
  return part;
}

template <class T> struct Problem {
  View<T> rows;  ///< The whole width of the panel, from the strip's diagonal down.
  Range cols;    ///< The strip's.
  int* pivots;   ///< The strip's.
  int first_row;
  /// Two for each block, since it can be one column ahead of another. Zeroed before the panel's first strip.
  Offer* offers;
};

/// Repeats the strip's swaps in the rest of the panel, with a warp for each column.
template <class T> __device__ void swap_beside(const Problem<T>& problem, const int* partners) {
  constexpr int moves = 2 * width<T> / warp_size;
  const int count = problem.cols.count;
  int to[moves];
  int from[moves];
#pragma unroll
  for (int i = 0; i < moves; ++i) {
    const int slot = (i * warp_size + lane_index()) % (2 * count);
    from[i] = to[i] = slot < count ? slot : partners[slot - count];
    for (int k = count - 1; k >= 0; --k) from[i] = from[i] == k ? partners[k] : from[i] == partners[k] ? k : from[i];
  }
  for (Index other = global_thread() / warp_size; other < problem.rows.cols - count; other += gridDim.x * warps) {
    T* column = &problem.rows(0, other < problem.cols.first ? other : other + count);
    T values[moves];
#pragma unroll
    for (int i = 0; i < moves; ++i) values[i] = column[from[i]];
    __syncwarp();
#pragma unroll
    for (int i = 0; i < moves; ++i) column[to[i]] = values[i];
  }
}

template <class T> union alignas(16) SharedRow {
  T entries[width<T>];
  std::uint64_t parts[warp_size];
};

template <class T> __global__ __launch_bounds__(rows_per_block, 1) void factor(Problem<T> problem) {
  __shared__ std::uint64_t sizes[warps];
  __shared__ unsigned positions[warps];
  __shared__ SharedRow<T> offered;
  __shared__ SharedRow<T> pivot_row;
  __shared__ int partners[width<T>];
  const View<T> strip = problem.rows.block(0, problem.cols.first, problem.rows.rows, problem.cols.count);
  const int count = strip.cols;
  const int lane = lane_index();
  int position = global_thread();

  // The row rotates by one entry a step, so that the pivot column is always the first and no index varies.
  T row[width<T>];
#pragma unroll
  for (int j = 0; j < width<T>; ++j) row[j] = position < strip.rows && j < count ? strip(position, j) : T(0);

  for (int step = 0; step < count; ++step) {
    const bool competes = position >= step && position < strip.rows;
    const Candidate in_warp = best_in_warp({competes ? rank_of(size_of(row[0])) : 0, static_cast<unsigned>(position)});
    if (lane == 0) {
      sizes[warp_index()] = in_warp.size;
      positions[warp_index()] = in_warp.position;
    }
    __syncthreads();

    const Candidate in_block = best_in_warp({sizes[lane % warps], positions[lane % warps]});
    if (in_warp.position == in_block.position) {
      const unsigned stamp = problem.cols.first + step + 1;
      Offer* offers = problem.offers + step % 2 * gridDim.x;
      if (position == in_block.position) {
        send(offers[blockIdx.x].candidate, {in_block.size, in_block.position, stamp});
#pragma unroll
        for (int j = 0; j < width<T>; ++j) offered.entries[j] = row[j];
      }
      __syncwarp();
      send(offers[blockIdx.x].row[lane], {offered.parts[lane], in_block.position, stamp});
      const Message best = best_offer(offers, stamp);
      pivot_row.parts[lane] = best.payload;
      if (lane == 0) partners[step] = best.position;
    }
    __syncthreads();

    position = after_swap(position, step, partners[step]);
    const bool is_below = position > step;
    T multiplier[1] = {row[0]};
    to_multipliers(multiplier, pivot_row.entries[0]);
    const T first = is_below ? multiplier[0] : row[0];
    const int later = is_below ? count - step : 0;
#pragma unroll
    for (int j = 1; j < width<T>; ++j) row[j - 1] = j < later ? row[j] - first * pivot_row.entries[j] : row[j];
    row[width<T> - 1] = first;
  }

#pragma unroll
  for (int j = 0; j < width<T>; ++j) {
    const int col = j + count - width<T>;
    if (position < strip.rows && col >= 0) strip(position, col) = row[j];
  }
  if (global_thread() < count) problem.pivots[threadIdx.x] = problem.first_row + partners[threadIdx.x] + 1;
  swap_beside(problem, partners);
}

}  // namespace tilewave::codelets::strip
