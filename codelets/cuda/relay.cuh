// Factoring a short matrix in one launch. A block keeps a few whole columns in its registers, so a step needs no sum or
// search across blocks. It takes the vectors of all earlier columns as they appear, and then publishes its own.
#pragma once

#include "codelets/cuda/arrivals.cuh"

namespace tilewave::codelets::relay {

using namespace gpu;

inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;

/// With `rows` for each thread, a block's columns take at most half of its registers. More than 128 bytes of a row
/// would slow each step by more than the fewer handovers save.
template <class T> constexpr int width_for(int rows) {
  return std::min<int>(16, 512 / (std::max(rows, 4) * sizeof(T)));
}

/// A thread's r-th.
__device__ inline int own_row(int r) { return r * threads + threadIdx.x; }

/// The published vectors, a column for each step.
template <class T> struct Board {
  View<T> vectors;

  Board(Stream& stream, Index rows, Index cols) {
    const Index ld = round_up(rows, warp_size);
    vectors = {awaited_numbers<T>(stream, ld * cols + 1), rows, cols, ld};
  }

  /// The first of the block's columns.
  __device__ int claim(int width) const { return take_ticket(&vectors(0, vectors.cols)) * width; }

  __device__ bool exists(int r) const { return own_row(r) < static_cast<int>(vectors.rows); }

  template <int Rows> __device__ __forceinline__ void publish(int step, const T (&entries)[Rows]) const {
    T* const column = &vectors(threadIdx.x, step);
    unrolled<Rows>([&](int r) {
      if (exists(r)) send(column[r * threads], entries[r]);
    });
  }

  /// Calls `visit(step, entries)` for each step below `end`.
  template <int Rows, class Visit> __device__ __forceinline__ void follow(int end, Visit visit) const {
    constexpr int width = width_for<T>(Rows);
    constexpr bool looks_ahead = Rows * sizeof(T) <= 128;
    T ahead[Rows];
    for (int step = 0; step < end; ++step) {
      // If all blocks polled whole vectors, they would use up the cache's bandwidth. Distant ones keep behind.
      if (step % width == 0 && step + 3 * width <= end) await(step + width);
      T entries[Rows];
      if (looks_ahead && step > 0) {
        unrolled<Rows>([&](int r) { entries[r] = ahead[r]; });
      } else {
        look(step, entries);
      }
      while (!have_arrived(entries)) look(step, entries);
      if (looks_ahead) look(step + 1, ahead);
      visit(step, entries);
    }
  }

 private:
  __device__ void await(int step) const {
    while (threadIdx.x == 0 && !has_arrived(peek(vectors(0, step)))) __nanosleep(100);
    __syncthreads();
  }

  template <int Rows> __device__ __forceinline__ void look(int step, T (&entries)[Rows]) const {
    T* const column = &vectors(threadIdx.x, step);
    unrolled<Rows>([&](int r) { entries[r] = exists(r) ? peek(column[r * threads]) : T(0); });
  }

  template <int Rows> __device__ __forceinline__ static bool have_arrived(const T (&entries)[Rows]) {
    bool all = true;
    unrolled<Rows>([&](int r) { all &= has_arrived(entries[r]); });
    return all;
  }
};

/// A Runner is one thread, with `Shared`, `width`, a constructor from the problem, those and its first column, and
/// run().
template <class Runner, class Problem>
__global__ __launch_bounds__(threads, 1) void kernel(const __grid_constant__ Problem problem) {
  __shared__ typename Runner::Shared shared;
  Runner(problem, shared, problem.board.claim(Runner::width)).run();
}

/// With as few rows for a thread as will do.
template <template <class, int> class Runner, class T, int MostRows, int Rows = 1, class Problem>
void launch(Stream& stream, const Problem& problem) {
  const View<T> shape = problem.board.vectors;
  if constexpr (Rows < MostRows) {
    if (shape.rows > Rows * threads) return launch<Runner, T, MostRows, 2 * Rows>(stream, problem);
  }
  kernel<Runner<T, Rows>><<<ceil_div(shape.cols, width_for<T>(Rows)), threads, 0, cuda_stream(stream)>>>(problem);
}

}  // namespace tilewave::codelets::relay
