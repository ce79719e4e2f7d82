// The whole panel is one launch, and stays in registers: a block has some rows, and a warp every 16th column of them.
// A column costs one grid-wide sum, since its products with itself and with all later columns give both its reflector
// and that reflector's action. The blocks' shares of a sum are their own arrival flags, so no barrier or fence is
// needed.
#include "codelets/cuda/arrivals.cuh"
#include "codelets/cuda/resident.cuh"
#include "codelets/householder/block_reflector.hpp"
#include "codelets/householder/gram_panel.hpp"
#include "codelets/householder/panel.hpp"
#include "codelets/householder/reflector.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

constexpr int warps = 16;

/// As many as leave a thread some of its 128 registers.
template <class T, int Slots> constexpr int rows_per_lane = std::min<int>(12, 256 / (sizeof(T) * Slots));

template <class T> struct PanelProblem {
  View<T> panel;
  T* tau;
  /// For each pivot and column, each block's share of their product and then the pivot row's entry.
  T* shares;
};

template <class T> struct Totals {
  T product;
  T pivot_row;
};

/// Each team of lanes waits for one column's shares, or gets zeros if it does not want them.
template <int Team, class T> __device__ __forceinline__ Totals<T> receive(T* shares, int blocks, bool wanted) {
  constexpr int in_flight = 4;
  Totals<T> totals{T(0), T(0)};
  bool complete = !wanted;
  do {
    if (complete) continue;
    totals = {T(0), peek(shares[blocks])};
    bool arrived = true;
#pragma unroll 1
    for (int first = lane_index() % Team; first < blocks; first += in_flight * Team) {
      T batch[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) batch[i] = peek(shares[min(first + i * Team, blocks)]);
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        arrived &= has_arrived(batch[i]);
        totals.product += first + i * Team < blocks ? batch[i] : T(0);
      }
    }
    complete = arrived && has_arrived(totals.pivot_row);
  } while (!__all_sync(whole_warp, complete));
  for (int distance = Team / 2; distance > 0; distance /= 2)
    totals.product += from_lane(totals.product, lane_index() ^ distance);
  return totals;
}

template <class T, int Slots>
__global__ __launch_bounds__(warps* warp_size, 1) void panel_kernel(PanelProblem<T> problem) {
  constexpr int rows = rows_per_lane<T, Slots>;
  constexpr int team = warp_size / Slots;
  __shared__ T pivot_columns[2][rows][warp_size];
  __shared__ Reflector<T> reflectors[Slots * warps];
  const View<T> panel = problem.panel;
  const int cols = panel.cols;
  const int pivots = std::min(panel.rows, panel.cols);
  const int blocks = gridDim.x;
  const int lane = lane_index();
  const int first_row = blockIdx.x * rows * warp_size + lane;
  const auto each_element = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < Slots * rows; ++i) {
      const int row = first_row + i % rows * warp_size;
      const int col = i / rows * warps + warp_index();
      if (row < panel.rows && col < cols) visit(i / rows, i % rows, row, col);
    }
  };
  T a[Slots][rows] = {};
  each_element([&](int slot, int r, int row, int col) { a[slot][r] = panel(row, col); });
  const auto col_of = [&](int slot) { return slot * warps + warp_index(); };
  const auto shares_in = [&](int round, int slot) {
    return problem.shares + (round * Slots * warps + col_of(slot)) * (blocks + 1);
  };
  const int own_slot = lane / team;

  // The squares of floats have little range, so one more sum brings each column's norm near 1. That changes R alone.
  __shared__ int exponents[Slots * warps];
  constexpr bool rescales = std::same_as<RealPart<T>, float>;
  if constexpr (rescales) {
    T sizes[Slots] = {};
    unrolled<Slots * rows>([&](int i) { sizes[i / rows] += T(larger_part(a[i / rows][i % rows])); });
    const T share = sum_each(sizes);
    if (lane % team == 0) send(shares_in(cols, own_slot)[blockIdx.x], share);
    if (lane % team == 0 && blockIdx.x == 0) send(shares_in(cols, own_slot)[blocks], T(0));
    const int exponent = exponent_of(real_part(receive<team>(shares_in(cols, own_slot), blocks, true).product));
    if (lane % team == 0) exponents[col_of(own_slot)] = exponent;
    __syncwarp();
    each_element([&](int slot, int r, int, int col) { a[slot][r] = times_power_of_two(a[slot][r], -exponents[col]); });
  }

#pragma unroll
  for (int pivot_slot = 0; pivot_slot < Slots; ++pivot_slot) {
    for (int c = pivot_slot * warps; c < min(pivots, (pivot_slot + 1) * warps); ++c) {
      auto& x = pivot_columns[c % 2];
      if (warp_index() == c % warps) {
#pragma unroll
        for (int r = 0; r < rows; ++r) x[r][lane] = first_row + r * warp_size > c ? a[pivot_slot][r] : T(0);
      }
      __syncthreads();

      const auto is_active = [&](int slot) { return col_of(slot) >= c && col_of(slot) < cols; };
      const auto shares_of = [&](int slot) { return shares_in(c, slot); };
      const int pivot_r = pivot_slot * warps / warp_size;
      const bool has_pivot_row = first_row + pivot_r * warp_size == c;
      T products[Slots] = {};
#pragma unroll
      for (int slot = pivot_slot; slot < Slots; ++slot) {
        if (has_pivot_row && is_active(slot)) send(shares_of(slot)[blocks], a[slot][pivot_r]);
#pragma unroll
        for (int r = 0; r < rows; ++r) products[slot] += conjugate(x[r][lane]) * a[slot][r];
      }
      const T share = sum_each(products);
      if (is_active(own_slot) && lane % team == 0) send(shares_of(own_slot)[blockIdx.x], share);
      const Totals<T> totals = receive<team>(shares_of(own_slot), blocks, is_active(own_slot));
      if (warp_index() == c % warps && lane == pivot_slot * team)
        reflectors[c] = make_reflector(totals.pivot_row, real_part(totals.product));
      __syncthreads();

      const Reflector<T> reflector = reflectors[c];
      const T own_weight = conjugate(reflector.tau) * (totals.pivot_row + conjugate(reflector.scale) * totals.product);
#pragma unroll
      for (int slot = pivot_slot; slot < Slots; ++slot) {
        if (col_of(slot) <= c) continue;
        const T weight = from_lane(own_weight, slot * team);
        const T factor = reflector.scale * weight;
#pragma unroll
        for (int r = 0; r < rows; ++r) a[slot][r] -= x[r][lane] * factor;
        if (has_pivot_row) a[slot][pivot_r] -= weight;
      }
    }
  }

  each_element([&](int slot, int r, int row, int col) {
    const T in_r = row == col ? T(reflectors[col].beta) : a[slot][r];
    panel(row, col) = row > col  ? a[slot][r] * reflectors[col].scale
                      : rescales ? times_power_of_two(in_r, exponents[col])
                                 : in_r;
    if (row == col) problem.tau[col] = reflectors[col].tau;
  });
}

/// False if the panel is taller than all the registers hold, or its blocks cannot all run at once.
template <int Slots, class T> bool factor_in_registers(Stream& stream, View<T> panel, T* tau) {
  const Index blocks = ceil_div(panel.rows, rows_per_lane<T, Slots> * warp_size);
  if (blocks > stream.multiprocessors()) return false;
  const Index shares = (panel.cols + 1) * Slots * warps * (blocks + 1);
  const PanelProblem<T> problem{panel, tau, awaited_numbers<T>(stream, shares)};
  return launch_together(stream, panel_kernel<T, Slots>, blocks, warps * warp_size, 0, problem);
}

template <Scalar T> void factor_with_cusolver(Stream& stream, View<T> panel, T* tau) {
  int size = 0;
  check_cuda(for_precision<T>(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize, cusolverDnCgeqrf_bufferSize,
                              cusolverDnZgeqrf_bufferSize)(cusolver(stream), panel.rows, panel.cols, native(panel.data),
                                                           panel.ld, &size));
  check_cuda(for_precision<T>(cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf, cusolverDnZgeqrf)(
      cusolver(stream), panel.rows, panel.cols, native(panel.data), panel.ld, native(tau),
      native(stream.scratch<T>(size)), size, stream.scratch<int>(1)));
}

}  // namespace

template <Scalar T> void FactorPanel<T>::cuda(Stream& stream, InOut<T> panel, Out<T> tau, Out<T> v, Out<T> u) const {
  if (factor_from_gram<T>(stream, panel, tau, v, u)) return stream.name_kernel("QR panel from its Gram matrix");
  const auto factored = on_device(panel);
  const bool fits = panel.cols <= 2 * warps ? factor_in_registers<2>(stream, factored, on_device(tau).data)
                                            : factor_in_registers<4>(stream, factored, on_device(tau).data);
  stream.name_kernel(fits ? "QR panel in registers" : "QR panel by cuSOLVER");
  if (!fits) factor_with_cusolver(stream, panel, tau.data);
  const auto vectors = on_device(v);
  for_each_element(stream, v.rows, v.cols, [=] __device__(Index i, Index j) {
    vectors(i, j) = i > j ? factored(i, j) : OnDevice<T>(i == j ? 1 : 0);
  });
  const View<T> t = scratch<T>(stream, v.cols, v.cols);
  form_block_factor(stream, v, tau, t);
  gemm(stream, Op::none, Op::none, 1, v, t, 0, u);
}

TILEWAVE_INSTANTIATE(FactorPanel);

}  // namespace tilewave::codelets
