// Turns the chase's reflectors into the operands of the tensor cores' 16 x 8 x 8 product.
//
// A group is the same step of 8 neighbouring sweeps, and acts on 72 rows as Z += Y (Xᵀ Z). A complex entry becomes a
// real 2 x 2 block, so 4 complex reflectors of 32 rows make a group of the same shape. For the adjoint the rows are
// numbered upwards, which makes the order of the groups the same. Any other bandwidth is padded with zeros, to
// as many tiles as it needs.
#pragma once

#include "codelets/band/apply_chase.hpp"
#include "codelets/cuda/tensor_cores.cuh"

namespace tilewave::codelets::window {

inline constexpr int tile = 8;        ///< Rows in an operand, and reflectors in a group.
inline constexpr int step_tiles = 8;  ///< How far a step moves down.
inline constexpr int groups = 16;     ///< In each step of one pass over Z.
inline constexpr int group_tiles = step_tiles + 1;
/// X's tiles and then Y's, with two numbers of each for each lane.
constexpr int fragments_in(int tiles) { return 2 * tiles * gpu::warp_size; }
inline constexpr int group_fragments = fragments_in(group_tiles);

using gpu::Factors;
using gpu::widen;

template <class T, int Rows, int Cols> __device__ double real_entry(const T (&matrix)[Rows][Cols], int row, int col) {
  if constexpr (ComplexNumber<T>) {
    const T entry = matrix[row / 2][col / 2];
    return row % 2 == col % 2 ? entry.re : row % 2 == 1 ? entry.im : -entry.im;
  } else {
    return matrix[row][col];
  }
}

/// A block for each step and group, with a thread for each row of the group's tiles, which are at most `MostTiles`.
/// Writes groups in the order of their use.
template <int MostTiles, class T>
__global__ void prepare_fragments(SweepReflectors<T> sweeps, Index first_sweep, bool adjoint,
                                  Factors<RealPart<T>>* fragments) {
  using Wide = gpu::Wide<T>;
  constexpr int members = ComplexNumber<T> ? tile / 2 : tile;
  const int group_rows = blockDim.x;
  const int rows = group_rows / tile * members;
  const int size = fragments_in(group_rows / tile);
  // The group's product is I + U Vᴴ.
  __shared__ Wide v[MostTiles * members][members + 1];
  __shared__ Wide u[MostTiles * members][members + 1];
  __shared__ Wide gram[members][members];
  const int step = adjoint ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const Index sweep = first_sweep + members * (adjoint ? blockIdx.y : groups - 1 - blockIdx.y);
  const int i = threadIdx.x;

  if (i < rows) {
    for (int c = 0; c < members; ++c)
      v[i][c] = widen(sweeps.entry(sweep + c, step, sweep + step * sweeps.geometry.bandwidth + i));
  }
  __syncthreads();
  for (int pair = i; pair < members * members; pair += group_rows) {
    Wide sum(0);
#pragma unroll 8
    for (int row = 0; row < rows; ++row) sum += conjugate(v[row][pair / members]) * v[row][pair % members];
    gram[pair / members][pair % members] = sum;
  }
  __syncthreads();
  if (i < rows) {
    for (int c = 0; c < members; ++c) {
      Wide sum = v[i][c];
      for (int j = 0; j < c; ++j) sum += u[i][j] * gram[j][c];
      u[i][c] = -sum * widen(sweeps.tau(sweep + c, step));
    }
  }
  __syncthreads();

  const auto x = [&](int row, int col) {
    return adjoint ? real_entry(u, group_rows - 1 - row, col) : real_entry(v, row, col);
  };
  const auto y = [&](int row, int col) {
    return adjoint ? real_entry(v, group_rows - 1 - row, col) : real_entry(u, row, col);
  };
  auto* const own = fragments + (Index{blockIdx.x} * groups + blockIdx.y) * size;
  for (int slot = i; slot < size / 2; slot += group_rows) {
    // PTX calls these a lane's group and its place in that group.
    const int g = slot % gpu::warp_size / 4;
    const int t = slot % 4;
    const int top = slot / gpu::warp_size * tile;
    own[slot] = gpu::make_factors<RealPart<T>>(x(top + t, g), x(top + t + 4, g));
    const int row = top + g / 2 + g % 2 * 4;  // The products' column pairs stand for rows t and t + 4.
    own[size / 2 + slot] = gpu::make_factors<RealPart<T>>(y(row, 2 * t), y(row, 2 * t + 1));
  }
}

}  // namespace tilewave::codelets::window
