// Substitution with a real triangle of order up to 128, in one launch and in double precision. A warp keeps 16 vectors
// in its registers. It solves 8 entries at a time with shuffles, and the tensor cores take those out of all later ones.
// No block of the triangle is inverted, so the backward error is that of any substitution.
#pragma once

#include "codelets/blas/forward_form.hpp"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/cuda/tensor_cores.cuh"

namespace tilewave::codelets::substitution {

using namespace gpu;

inline constexpr int patch = 8;
inline constexpr int patches = 16;
inline constexpr int largest_order = patch * patches;
inline constexpr int vectors_per_warp = 16;
/// A block then fits in the place of one of cuBLAS's, so an urgent solve soon finds room.
inline constexpr int warps = 4;
inline constexpr int vectors_per_block = warps * vectors_per_warp;

/// By column and row: minus the triangle's entries, and the reciprocals of those on its diagonal.
using Patch = double[patch][patch];
constexpr int patch_number(int i, int j) { return i * (i + 1) / 2 + j; }
inline constexpr int shared_bytes = patch_number(patches, 0) * sizeof(Patch);

template <class R> __device__ void stage(const ForwardForm<R>& problem, Patch* staged) {
  const int r = threadIdx.x % patch;
  const int c = threadIdx.x / patch % patch;
  constexpr int at_once = warps * warp_size / (patch * patch);
#pragma unroll 8
  for (int i = 0; i < ceil_div(problem.order, patch); ++i) {
    const int row = i * patch + r;
    R entries[patches / at_once];
    const auto patch_col = [](int k) { return k * at_once + static_cast<int>(threadIdx.x) / (patch * patch); };
#pragma unroll
    for (int k = 0; k < patches / at_once; ++k) {
      const int col = patch_col(k) * patch + c;
      entries[k] = row < problem.order && col < row ? problem.lower(row, col) : 0;
    }
#pragma unroll
    for (int k = 0; k < patches / at_once; ++k) {
      if (patch_col(k) * patch + c != row && patch_col(k) <= i)
        staged[patch_number(i, patch_col(k))][c][r] = -entries[k];
    }
  }
  static_assert(warps * warp_size == largest_order);
  const int own = threadIdx.x;
  const bool is_one = problem.unit_diagonal || own >= problem.order;
  staged[patch_number(own / patch, own / patch)][r][r] = is_one ? 1 : 1.0 / problem.lower(own, own);
}

__device__ __forceinline__ void solve_patch(const Patch& diagonal, Fragment<double>& x) {
  const int t = lane_index() % 4;
#pragma unroll
  for (int step = 0; step < patch; ++step) {
#pragma unroll
    for (int vector = 0; vector < 2; ++vector) {
      const double solved = from_lane(x[2 * vector + step / 4], lane_index() - t + step % 4) * diagonal[step][step];
#pragma unroll
      for (int half = step / 4; half < 2; ++half) {
        const int entry = t + 4 * half;
        double& own = x[2 * vector + half];
        own = entry == step ? solved : entry > step ? own + diagonal[step][entry] * solved : own;
      }
    }
  }
}

template <class R>
__global__ __launch_bounds__(warps* warp_size, 2) void solve_kernel(ForwardForm<R> problem, double alpha) {
  extern __shared__ Patch staged[];
  const int g = lane_index() / 4;
  const int t = lane_index() % 4;
  const Index first_vector = global_thread() / warp_size * vectors_per_warp + g;
  const auto each_entry = [&](int i, auto visit) {
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      const int row = i * patch + t + slot % 2 * 4;
      const Index vector = first_vector + slot / 2 * 8;
      if (row < problem.order && vector < problem.count) visit(slot, problem.vectors(row, vector));
    }
  };
  // The reciprocal of any float is safe in double precision.
  if (std::same_as<R, double> && !problem.unit_diagonal && __syncthreads_or(problem.needs_division(threadIdx.x))) {
    const Index vector = Index{blockIdx.x} * vectors_per_block + threadIdx.x;
    if (threadIdx.x < vectors_per_block && vector < problem.count) problem.solve_by_division(alpha, vector);
    return;
  }
  stage(problem, staged);
  Fragment<double> x[patches] = {};
#pragma unroll
  for (int i = 0; i < patches; ++i) each_entry(i, [&](int slot, R entry) { x[i][slot] = alpha * entry; });
  __syncthreads();

  const int row = g / 2 + g % 2 * 4;
#pragma unroll
  for (int j = 0; j < patches; ++j) {
    if (j * patch >= problem.order) break;
    solve_patch(staged[patch_number(j, j)], x[j]);
    each_entry(j, [&](int slot, R& entry) { entry = static_cast<R>(x[j][slot]); });
#pragma unroll
    for (int i = j + 1; i < patches; ++i) {
      const Patch& below = staged[patch_number(i, j)];
      if (i * patch < problem.order) multiply_add(x[j], double2{below[t][row], below[t + 4][row]}, x[i]);
    }
  }
}

template <class R> void solve(Stream& stream, TriangularForm form, R alpha, View<const R> a, View<R> b) {
  if (b.empty()) return;
  const ForwardForm<R> problem(form, a, b);
  allow_shared_memory(stream, solve_kernel<R>);
  solve_kernel<<<ceil_div(problem.count, vectors_per_block), warps * warp_size, shared_bytes, cuda_stream(stream)>>>(
      problem, alpha);
}

}  // namespace tilewave::codelets::substitution
