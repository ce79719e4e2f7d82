// Substitution for a few vectors with a triangle of any order, in one launch and in double precision. A warp has 32
// entries of a solution, a lane for each, and takes off the earlier ones as they appear.
#pragma once

#include "codelets/blas/forward_form.hpp"
#include "codelets/cuda/arrivals.cuh"

namespace tilewave::codelets::substitution_relay {

using namespace gpu;

/// Solves for a warp's entries, given the triangle by columns. A shuffle takes longer than a few steps of arithmetic,
/// so every lane solves a whole group itself.
template <int Group, class W, class Divide>
__device__ __forceinline__ W substitute(const W (&triangle)[warp_size][warp_size], W x, Divide divided) {
  const int lane = lane_index();
  W solved = x;
#pragma unroll 1
  for (int first = 0; first < warp_size; first += Group) {
    W group[Group];
    unrolled<Group>([&](int k) { group[k] = from_lane(x, first + k); });
    unrolled<Group>([&](int k) {
      const W entry = divided(group[k], first + k);
      unrolled<Group>([&](int i) {
        if (i > k) group[i] = fused(-triangle[first + k][first + i], entry, group[i]);
      });
      x = fused(-triangle[first + k][lane], entry, x);
      if (lane == first + k) solved = entry;
    });
  }
  return solved;
}

/// `solved` has a column for each vector. The tickets' counter follows them.
template <class T>
__global__ __launch_bounds__(warp_size) void kernel(ForwardForm<T> problem, T alpha, View<Wide<T>> solved) {
  using W = Wide<T>;
  __shared__ __align__(16) W diagonal_block[warp_size][warp_size];
  __shared__ __align__(16) W inverses[warp_size];
  __shared__ __align__(16) W earlier[warp_size];
  const int ticket = take_ticket(&solved(0, solved.cols));
  const int vector = ticket % problem.count;
  const int first = ticket / problem.count * warp_size;
  const int lane = lane_index();
  const int row = min(first + lane, problem.order - 1);  // Spare lanes repeat the last row.
  const int size = min(warp_size, problem.order - first);

#pragma unroll 8
  for (int k = 0; k < warp_size; ++k)
    diagonal_block[k][lane] = first + k < row ? widen(problem.entry(row, first + k)) : W(0);
  const W pivot = problem.unit_diagonal ? W(1) : widen(problem.entry(row, row));
  inverses[lane] = problem.quotient(W(1), pivot);
  __syncwarp();
  const bool divides = __any_sync(whole_warp, problem.needs_division(row));
  W x = widen(alpha) * widen(problem.vectors(row, vector));

  for (int col = 0; col < first; col += warp_size) {
    T entries[warp_size];
    unrolled<warp_size>([&](int k) { entries[k] = problem.entry(row, col + k); });
    W known = peek(solved(col + lane, vector));
    while (!__all_sync(whole_warp, has_arrived(known))) known = peek(solved(col + lane, vector));
    __syncwarp();
    earlier[lane] = known;
    __syncwarp();
    W sums[4] = {};
    unrolled<warp_size>([&](int k) { sums[k % 4] = fused(widen(entries[k]), earlier[k], sums[k % 4]); });
    x -= total<4>(sums);
  }
  if (problem.unit_diagonal) {
    x = substitute<4>(diagonal_block, x, [](W rest, int) { return rest; });
  } else if (divides) {
    x = substitute<1>(diagonal_block, x, [&](W rest, int k) { return problem.quotient(rest, from_lane(pivot, k)); });
  } else {
    x = substitute<4>(diagonal_block, x, [&](W rest, int k) { return rest * inverses[k]; });
  }
  if (lane >= size) return;
  send(solved(row, vector), x);
  problem.vectors(row, vector) = converted<T>(x);
}

template <class T> void solve(Stream& stream, ForwardForm<T> problem, T alpha) {
  const Index ld = round_up(problem.order, warp_size);
  const View<Wide<T>> solved{awaited_numbers<Wide<T>>(stream, ld * problem.count + 1), ld, problem.count, ld};
  kernel<<<ld / warp_size * problem.count, warp_size, 0, cuda_stream(stream)>>>(problem, alpha, solved);
}

}  // namespace tilewave::codelets::substitution_relay
