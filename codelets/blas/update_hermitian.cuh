// C - A Bᴴ on the tensor cores, computed below the diagonal and stored on both sides of it. A complex product is three
// real ones, which is accurate relative to the moduli, as suits a unitary transformation.
#pragma once

#include <cuda_pipeline.h>

#include "codelets/cuda/tensor_cores.cuh"

namespace tilewave::codelets::hermitian_update {

using namespace gpu;

inline constexpr int bytes_per_copy = 16;  ///< The columns of A and B are aligned to that.

template <class T> struct Problem {
  View<const T> a, b;
  View<T> c;
};

/// A block has 2 x `WarpsAcross` patches of C, and `Stages` slabs of `Depth` terms in shared memory.
template <class T, int WarpsAcross, int Depth, int Stages> struct Tiling {
  using Number = T;
  static constexpr int warps_down = 2;
  static constexpr int threads = warps_down * WarpsAcross * warp_size;
  static constexpr int warp_rows = ComplexNumber<T> ? 32 : 64;
  static constexpr int warp_cols = 32;
  static constexpr int rows = warps_down * warp_rows;
  static constexpr int cols = WarpsAcross * warp_cols;
  static constexpr int depth = Depth;
  static constexpr int stages = Stages;
  /// Whether there are registers to load a step's terms during the step before, and so across a barrier.
  static constexpr bool looks_ahead = !ComplexNumber<T>;
  /// Blocks go down C in bands of this many columns, so that those which run together share operands in the cache.
  static constexpr int band = ComplexNumber<T> ? 1024 : 1536;
  static constexpr int padding = ComplexNumber<T> ? 2 : 4;  ///< Gives each lane of a fragment its own bank.

  struct Stage {
    T a[Depth][rows + padding];
    T b[Depth][cols + padding];
  };

  /// For the band that starts at `first`.
  __host__ __device__ static int across(int order, int first) { return ceil_div(std::min(+band, order - first), cols); }
  __host__ __device__ static int blocks(int order, int first) {
    return across(order, first) * ceil_div(order - first, rows);
  }
};

/// A thread's share of bringing `Length` rows of an operand to shared memory, term after term. Zeros continue it.
template <class T, int Length, int Threads> class Feed {
 public:
  static constexpr int per_copy = bytes_per_copy / sizeof(T);
  static constexpr int terms_at_once = Threads * per_copy / Length;

  __device__ Feed(const View<const T>& from, int first_row)
      : source_(&from(std::min<Index>(first_row + own_row(), (from.rows - 1) / per_copy * per_copy), own_term())),
        bytes_(std::clamp<int>(from.rows - first_row - own_row(), 0, +per_copy) * sizeof(T)) {}

  /// The next `Count` terms, of which `left` exist.
  template <int Count, class Line> __device__ __forceinline__ void fetch(Line* to, int left, Index ld) {
    static_assert(Count % terms_at_once == 0);
    const unsigned target = __cvta_generic_to_shared(&to[own_term()][own_row()]);
    unrolled<Count / terms_at_once>([&](int turn) {
      asm volatile(
          "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target + turn * terms_at_once * unsigned{sizeof(Line)}),
          "l"(source_), "r"(own_term() + turn * terms_at_once < left ? bytes_ : 0));
      source_ += terms_at_once * ld;
    });
  }

 private:
  __device__ static int own_row() { return threadIdx.x * per_copy % Length; }
  __device__ static int own_term() { return threadIdx.x * per_copy / Length; }

  const T* source_;
  int bytes_;
};

/// A warp's patch of the product.
template <class Tiles> class Patch {
 public:
  using T = typename Tiles::Number;
  static constexpr int down = Tiles::warp_rows / 16;
  static constexpr int across = Tiles::warp_cols / 8;
  static constexpr int step = ComplexNumber<T> ? 4 : 8;  ///< The sums of complex numbers leave few registers.

  struct Terms {
    T a[down][step / 2];
    T b[across][step / 4];
  };

  __device__ static int first_row() { return warp_index() % Tiles::warps_down * Tiles::warp_rows; }
  __device__ static int first_col() { return warp_index() / Tiles::warps_down * Tiles::warp_cols; }

  __device__ __forceinline__ static Terms load(const typename Tiles::Stage& stage, int first) {
    const int g = lane_index() / 4;
    const int term = first + lane_index() % 4;
    constexpr int each = step / 4;
    Terms terms;
    unrolled<2 * down * each>([&](int e) {
      terms.a[e / each / 2][e % (2 * each)] = stage.a[term + e % each * 4][first_row() + e / each * 8 + g];
    });
    unrolled<across * each>(
        [&](int e) { terms.b[e / each][e % each] = stage.b[term + e % each * 4][first_col() + e / each * 8 + g]; });
    return terms;
  }

  __device__ __forceinline__ void add(const Terms& terms) {
    unrolled<down * across>([&](int e) {
      const int i = e % down;
      const int j = e / down;
      const auto& a = terms.a[i];
      const auto& b = terms.b[j];
      if constexpr (ComplexNumber<T>) {
        multiply_add(double2{a[0].re, a[1].re}, b[0].re, sums_[0][i][j]);
        multiply_add(double2{a[0].im, a[1].im}, b[0].im, sums_[1][i][j]);
        multiply_add(double2{a[0].re + a[0].im, a[1].re + a[1].im}, b[0].re - b[0].im, sums_[2][i][j]);
      } else {
        multiply_add(a, double2{b[0], b[1]}, sums_[0][i][j]);
      }
    });
  }

  /// From the block of C that starts at `top` and `left`.
  __device__ __forceinline__ void subtract_from(const View<T>& c, int top, int left) const {
    unrolled<down>([&](int i) {
      const auto each_entry = [&](auto visit) {
        unrolled<4 * across>([&](int e) {
          const int row = top + first_row() + 16 * i + lane_index() / 4 + e / 2 % 2 * 8;
          const int col = left + first_col() + e / 4 * 8 + lane_index() % 4 * 2 + e % 2;
          if (row < static_cast<int>(c.rows) && col <= row) visit(row, col, e);
        });
      };
      T old[4 * across] = {};
      each_entry([&](int row, int col, int e) { old[e] = c(row, col); });
      each_entry([&](int row, int col, int e) {
        const T entry = old[e] - sum(i, e / 4, e % 4);
        c(row, col) = row == col ? T(real_part(entry)) : entry;
        if (row != col) c(col, row) = conjugate(entry);
      });
    });
  }

 private:
  __device__ __forceinline__ T sum(int i, int j, int e) const {
    if constexpr (ComplexNumber<T>) {
      return {sums_[0][i][j][e] + sums_[1][i][j][e], sums_[2][i][j][e] - sums_[0][i][j][e] + sums_[1][i][j][e]};
    } else {
      return sums_[0][i][j][e];
    }
  }

  Fragment<double> sums_[ComplexNumber<T> ? 3 : 1][down][across] = {};
};

template <class Tiles>
__global__ __launch_bounds__(Tiles::threads, 256 / Tiles::threads) void kernel(
    const __grid_constant__ Problem<typename Tiles::Number> problem) {
  using T = typename Tiles::Number;
  extern __shared__ __align__(bytes_per_copy) std::byte shared[];
  auto* const stages = reinterpret_cast<typename Tiles::Stage*>(shared);
  const int order = problem.c.rows;
  int block = blockIdx.x;
  int band = 0;
  for (; block >= Tiles::blocks(order, band); band += Tiles::band) block -= Tiles::blocks(order, band);
  const int top = band + block / Tiles::across(order, band) * Tiles::rows;
  const int left = band + block % Tiles::across(order, band) * Tiles::cols;
  if (top + Tiles::rows <= left) return;

  constexpr int step = Patch<Tiles>::step;
  constexpr int steps = Tiles::depth / step;
  Feed<T, Tiles::rows, Tiles::threads> a(problem.a, top);
  Feed<T, Tiles::cols, Tiles::threads> b(problem.b, left);
  int unfetched = problem.a.cols;
  const auto fetch = [&](int stage, int first) {
    a.template fetch<step>(stages[stage].a + first, unfetched, problem.a.ld);
    b.template fetch<step>(stages[stage].b + first, unfetched, problem.b.ld);
    unfetched -= step;
    if (first + step == Tiles::depth) __pipeline_commit();
  };
  const auto await_stage = [] {
    __pipeline_wait_prior(Tiles::stages - 2);
    __syncthreads();
  };
#pragma unroll 1
  for (int stage = 0; stage < Tiles::stages - 1; ++stage) unrolled<steps>([&](int k) { fetch(stage, k * step); });

  Patch<Tiles> patch;
  typename Patch<Tiles>::Terms next;
  if constexpr (Tiles::looks_ahead) {
    await_stage();
    next = patch.load(stages[0], 0);
  }
#pragma unroll 1
  for (int terms = problem.a.cols, stage = 0, spent = Tiles::stages - 1; terms > 0; terms -= Tiles::depth) {
    const int following = stage + 1 < Tiles::stages ? stage + 1 : 0;
    if constexpr (Tiles::looks_ahead) {
      unrolled<steps>([&](int k) {
        const auto current = next;
        fetch(spent, k * step);
        if (k == steps - 1) await_stage();
        next = k == steps - 1 ? patch.load(stages[following], 0) : patch.load(stages[stage], (k + 1) * step);
        patch.add(current);
      });
    } else {
      await_stage();
#pragma unroll 1
      for (int k = 0; k < steps; ++k) {
        const auto current = patch.load(stages[stage], k * step);
        fetch(spent, k * step);
        patch.add(current);
      }
    }
    spent = std::exchange(stage, following);
  }
  __pipeline_wait_prior(0);
  patch.subtract_from(problem.c, top, left);
}

template <class Tiles> inline constexpr int shared_bytes = Tiles::stages * sizeof(typename Tiles::Stage);

template <class Tiles> int blocks_for(int order) {
  int blocks = 0;
  for (int band = 0; band < order; band += Tiles::band) blocks += Tiles::blocks(order, band);
  return blocks;
}

}  // namespace tilewave::codelets::hermitian_update
