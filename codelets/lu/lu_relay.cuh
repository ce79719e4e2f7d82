// LU of a short panel in one launch. A block keeps a few whole columns in its registers, so it finds their pivots
// alone. It takes the multipliers of all earlier columns as they appear, and then publishes its own. Rows never move:
// each only knows its position.
#pragma once

#include "codelets/cuda/arrivals.cuh"
#include "codelets/lu/pivoting.cuh"

namespace tilewave::codelets::relay {

using namespace gpu;

inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;
inline constexpr int fewest_rows = 2, most_rows = 16;  ///< Of a thread.

/// A block's columns take half of its registers.
template <class T> constexpr int width_for(int rows) { return std::min<int>(16, 512 / (rows * sizeof(T))); }

/// Published in place of a multiplier for the pivot's own row. No other multiplier is so large.
inline constexpr float pivot_mark = 16;

template <class T> struct Problem {
  View<T> panel;
  View<T> multipliers;  ///< By the rows' first positions. The tickets' counter follows them.
  int* positions;       ///< Each row's last.
  int* pivots;
  int first_row;
};

template <class T, int Rows> class Thread {
 public:
  static constexpr int width = width_for<T>(Rows);

  struct Shared {
    Shortlist<warps> shortlist[2];
    alignas(16) T rows[2][warps][width];
  };

  __device__ Thread(const Problem<T>& problem, Shared& shared, int first)
      : problem_(problem), shared_(shared), first_(first), end_(min(first + width, int(problem.panel.cols))) {}

  __device__ void run() {
    unrolled<Rows>([&](int r) {
      positions_[r] = exists(r) ? row(r) : -1;
      unrolled<width>(
          [&](int j) { a_[r][j] = exists(r) && first_ + j < end_ ? problem_.panel(row(r), first_ + j) : T(0); });
    });
    follow_earlier_columns();
    for (int step = first_; step < end_; ++step) eliminate(step);
    if (end_ < problem_.panel.cols) return;
    unrolled<Rows>([&](int r) {
      if (exists(r)) problem_.positions[row(r)] = positions_[r];
    });
  }

 private:
  static constexpr bool looks_ahead = Rows * sizeof(T) <= 128;

  __device__ static int row(int r) { return r * threads + threadIdx.x; }
  __device__ bool exists(int r) const { return row(r) < static_cast<int>(problem_.panel.rows); }

  __device__ void look(int step, T (&multipliers)[Rows]) const {
    T* const column = &problem_.multipliers(threadIdx.x, step);
    unrolled<Rows>([&](int r) { multipliers[r] = exists(r) ? peek(column[r * threads]) : T(0); });
  }

  __device__ static bool have_arrived(const T (&multipliers)[Rows]) {
    bool all = true;
    unrolled<Rows>([&](int r) { all &= has_arrived(multipliers[r]); });
    return all;
  }

  __device__ void show_row(int r, T* to) const {
    unrolled<width>([&](int j) { to[j] = a_[r][j]; });
  }

  /// The pivot's row is final, and goes straight to its place in U.
  __device__ void finish_row(int step, int pivot, const T* u, int first_col) {
    unrolled<Rows>([&](int r) { positions_[r] = after_swap(positions_[r], step, pivot); });
    if (first_col + static_cast<int>(threadIdx.x) < end_)
      problem_.panel(step, first_col + threadIdx.x) = u[threadIdx.x];
  }

  __device__ void follow_earlier_columns() {
    T ahead[Rows];
    if (looks_ahead) look(0, ahead);
    for (int step = 0; step < first_; ++step) {
      T l[Rows];
      if (looks_ahead) unrolled<Rows>([&](int r) { l[r] = ahead[r]; });
      if (!looks_ahead) look(step, l);
      while (!have_arrived(l)) look(step, l);
      if (looks_ahead) look(step + 1, ahead);

      T* const u = shared_.rows[step % 2][0];
      unsigned& pivot = shared_.shortlist[step % 2].positions[0];
      unrolled<Rows>([&](int r) {
        if (real_part(l[r]) != pivot_mark) return;
        show_row(r, u);
        pivot = positions_[r];
      });
      __syncthreads();
      unrolled<width>([&](int j) {
        const T factor = -u[j];
        unrolled<Rows>([&](int r) { a_[r][j] = fused(l[r], factor, a_[r][j]); });
      });
      finish_row(step, pivot, u, first_);
    }
  }

  /// The rows shift by an entry, so that the pivot's column is always the first. Finished rows hold nothing of use.
  __device__ void eliminate(int step) {
    Candidate candidates[Rows];
    unrolled<Rows>([&](int r) {
      candidates[r] = {positions_[r] >= step ? rank_of(size_of(a_[r][0])) : 0, static_cast<unsigned>(positions_[r])};
    });
#pragma unroll
    for (int half = Rows / 2; half > 0; half /= 2) {
      unrolled<Rows / 2>([&](int r) {
        if (r < half && candidates[r + half].beats(candidates[r])) candidates[r] = candidates[r + half];
      });
    }
    const Candidate in_warp = best_in_warp(candidates[0]);
    shared_.shortlist[step % 2].enter(in_warp);
    if (in_warp.size > 0 && candidates[0].position == in_warp.position) {
      unrolled<Rows>([&](int r) {
        if (positions_[r] == in_warp.position) show_row(r, shared_.rows[step % 2][warp_index()]);
      });
    }
    __syncthreads();

    int winner = 0;
    const int pivot = shared_.shortlist[step % 2].best(winner).position;
    const T* const u = shared_.rows[step % 2][winner];
    finish_row(step, pivot, u, step);
    if (threadIdx.x == 0) problem_.pivots[step] = problem_.first_row + pivot + 1;
    T l[Rows];
    unrolled<Rows>([&](int r) { l[r] = positions_[r] > step ? a_[r][0] : T(0); });
    to_multipliers(l, u[0]);
    T* const column = &problem_.multipliers(threadIdx.x, step);
    unrolled<Rows>([&](int r) {
      if (exists(r)) send(column[r * threads], positions_[r] == step ? T(pivot_mark) : l[r]);
    });
    unrolled<width - 1>([&](int j) {
      const T factor = -u[j + 1];
      unrolled<Rows>([&](int r) { a_[r][j] = fused(l[r], factor, a_[r][j + 1]); });
    });
  }

  const Problem<T>& problem_;
  Shared& shared_;
  const int first_, end_;
  T a_[Rows][width];
  int positions_[Rows];  ///< Negative past the panel's end.
};

template <class T, int Rows>
__global__ __launch_bounds__(threads, 1) void kernel(const __grid_constant__ Problem<T> problem) {
  using Own = Thread<T, Rows>;
  __shared__ typename Own::Shared shared;
  Own(problem, shared, take_ticket(&problem.multipliers(0, problem.panel.cols)) * Own::width).run();
}

template <int Rows, class T> void launch(Stream& stream, const Problem<T>& problem) {
  if constexpr (Rows < most_rows) {
    if (problem.panel.rows > Rows * threads) return launch<2 * Rows>(stream, problem);
  }
  kernel<T, Rows><<<ceil_div(problem.panel.cols, width_for<T>(Rows)), threads, 0, cuda_stream(stream)>>>(problem);
}

/// The columns that all multiprocessors hold at once. None if there are too many rows.
template <class T> Index widest(Stream& stream, Index rows) {
  int each = fewest_rows;
  while (each <= most_rows && rows > each * threads) each *= 2;
  return each > most_rows ? 0 : Index{stream.multiprocessors()} * width_for<T>(each);
}

template <class T> void factor(Stream& stream, View<T> panel, int* pivots, Index first_row) {
  const Index ld = round_up(panel.rows, warp_size);
  const View<T> multipliers{awaited_numbers<T>(stream, ld * panel.cols + 1), panel.rows, panel.cols, ld};
  int* const positions = stream.scratch<int>(panel.rows);
  launch<fewest_rows>(stream, Problem<T>{panel, multipliers, positions, pivots, static_cast<int>(first_row)});
  for_each_element(stream, panel.rows, panel.cols, [=] __device__(Index i, Index j) {
    if (positions[i] > j) panel(positions[i], j) = multipliers(i, j);
  });
}

}  // namespace tilewave::codelets::relay
