// LU of a short panel by relay. Rows never move: each only knows its position.
#pragma once

#include "codelets/cuda/relay.cuh"
#include "codelets/lu/pivoting.cuh"

namespace tilewave::codelets::lu_relay {

using namespace relay;

inline constexpr int most_rows = 8;  ///< Of a thread.

/// Published in place of a multiplier for the pivot's own row. No other multiplier is so large.
inline constexpr float pivot_mark = 16;

template <class T> struct Problem {
  View<T> panel;
  Board<T> board;  ///< The multipliers, by the rows' first positions.
  int* positions;  ///< Each row's last.
  int* pivots;
  int first_row;
};

template <class T, int Rows> class Runner {
 public:
  static constexpr int width = width_for<T>(Rows);

  struct Shared {
    Shortlist<warps> shortlist[2];
    alignas(16) T rows[2][warps][width];
  };

  __device__ Runner(const Problem<T>& problem, Shared& shared, int first)
      : problem_(problem), shared_(shared), first_(first), end_(min(first + width, int(problem.panel.cols))) {}

  __device__ void run() {
    unrolled<Rows>([&](int r) {
      positions_[r] = exists(r) ? own_row(r) : -1;
      unrolled<width>(
          [&](int j) { a_[r][j] = exists(r) && first_ + j < end_ ? problem_.panel(own_row(r), first_ + j) : T(0); });
    });
    problem_.board.template follow<Rows>(first_, [&](int step, const T(&l)[Rows]) { follow(step, l); });
    for (int step = first_; step < end_; ++step) eliminate(step);
    if (end_ < problem_.panel.cols) return;
    unrolled<Rows>([&](int r) {
      if (exists(r)) problem_.positions[own_row(r)] = positions_[r];
    });
  }

 private:
  __device__ bool exists(int r) const { return problem_.board.exists(r); }

  __device__ void show_row(int r, T* to) const {
    unrolled<width>([&](int j) { to[j] = a_[r][j]; });
  }

  /// The pivot's row is final, and goes straight to its place in U.
  __device__ void finish_row(int step, int pivot, const T* u, int first_col) {
    unrolled<Rows>([&](int r) { positions_[r] = after_swap(positions_[r], step, pivot); });
    if (first_col + static_cast<int>(threadIdx.x) < end_)
      problem_.panel(step, first_col + threadIdx.x) = u[threadIdx.x];
  }

  __device__ __forceinline__ void follow(int step, const T (&l)[Rows]) {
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
    unrolled<Rows>([&](int r) { l[r] = positions_[r] == step ? T(pivot_mark) : l[r]; });
    problem_.board.publish(step, l);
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

/// The columns that all multiprocessors hold at once. None if there are too many rows.
template <class T> Index widest(Stream& stream, Index rows) {
  int each = 2;
  while (each <= most_rows && rows > each * threads) each *= 2;
  return each > most_rows ? 0 : Index{stream.multiprocessors()} * width_for<T>(each);
}

template <class T> void factor(Stream& stream, View<T> panel, int* pivots, Index first_row) {
  const Board<T> board(stream, panel.rows, panel.cols);
  int* const positions = stream.scratch<int>(panel.rows);
  launch<Runner, T, most_rows, 2>(stream, Problem<T>{panel, board, positions, pivots, static_cast<int>(first_row)});
  for_each_element(stream, panel.rows, panel.cols, [=] __device__(Index i, Index j) {
    if (positions[i] > j) panel(positions[i], j) = board.vectors(i, j);
  });
}

}  // namespace tilewave::codelets::lu_relay
