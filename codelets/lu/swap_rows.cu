// All swaps as one permutation of the rows that they touch. Those rows are read and written in ascending order, so that
// neighbouring threads share cache lines and the memory's pages.
#include "codelets/cuda/kernels.cuh"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/lu/lu.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// After all the swaps, `row` holds what the row of slot `source` held. If it stays, the source is this very slot.
struct alignas(8) Slot {
  int row, source;
};

constexpr int composing_threads = 128;

/// Calls `visit(k, partner)` with all threads of a block for each swap, and for some idle ones past the last.
template <bool backwards, Scalar T, class Visit>
__device__ void for_each_swap(SwapRows<T> swaps, View<const int> pivots, int rows, Visit visit) {
  __shared__ int partners[composing_threads];
  const int runs = ceil_div(pivots.rows, composing_threads);
  for (int run = 0; run < runs; ++run) {
    const int first = (backwards ? runs - 1 - run : run) * composing_threads;
    const int own = first + threadIdx.x;
    __syncthreads();
    partners[threadIdx.x] = own < pivots.rows ? swaps.partner(pivots.data, own, rows) : own;
    __syncthreads();
#pragma unroll 16
    for (int step = 0; step < composing_threads; ++step) {
      const int k = backwards ? composing_threads - 1 - step : step;
      visit(first + k, partners[k]);
    }
  }
}

/// Every row has a slot if there are as many. Else the top rows have the first half, and their partners the second,
/// even those that have a slot already. A thread follows one row through the swaps, against their order.
template <Scalar T> __global__ void compose(SwapRows<T> swaps, View<const int> pivots, int rows, View<Slot> slots) {
  const int count = pivots.rows;
  const bool are_all_rows = slots.rows == rows;
  const int own = std::min(global_thread(), slots.rows - 1);
  const bool is_partner = !are_all_rows && own >= count;
  const int row = is_partner ? swaps.partner(pivots.data, own - count, rows) : own;

  int origin = row;
  const auto follow = [&](int k, int partner) { origin = origin == k ? partner : origin == partner ? k : origin; };
  swaps.undo ? for_each_swap<false>(swaps, pivots, rows, follow) : for_each_swap<true>(swaps, pivots, rows, follow);

  int before_row = 0;
  int before_origin = 0;
  if (!are_all_rows) {
    for_each_swap<false>(swaps, pivots, rows, [&](int k, int partner) {
      before_row += k < count && partner < row + (count + k < own);
      before_origin += k < count && partner < origin;
    });
  }
  const int slot = is_partner ? count + before_row : own;
  const int source = are_all_rows || origin < count ? origin : count + before_origin;
  if (global_thread() == own) slots[slot] = {row, origin == row ? slot : source};
}

constexpr int most_threads = 1024;
constexpr int batch = 4;  // A thread's slots whose loads are under way together.

/// Calls `put(i, slot, get(slot))` for each slot i whose row changes, and waits for the block.
template <class T, class Get, class Put> __device__ void for_each_move(View<const Slot> slots, Get get, Put put) {
  const int count = slots.rows;
  for (int first = threadIdx.x; first < count; first += batch * blockDim.x) {
    const auto number = [&](int k) -> int { return first + k * blockDim.x; };
    Slot own[batch];
    T values[batch];
    unrolled<batch>([&](int k) { own[k] = number(k) < count ? slots[number(k)] : Slot{0, number(k)}; });
    unrolled<batch>([&](int k) { values[k] = own[k].source != number(k) ? get(own[k]) : T(0); });
    unrolled<batch>([&](int k) {
      if (own[k].source != number(k)) put(number(k), own[k], values[k]);
    });
  }
  __syncthreads();
}

/// A block takes one column after another, and holds all that moves before it writes any of it: in shared memory, or
/// in `aside` if there is one.
template <class T>
__global__ __launch_bounds__(most_threads, 1) void move_rows(View<const Slot> slots, View<T> a, View<T> aside) {
  extern __shared__ double2 shared[];
  T* const held = aside.data != nullptr ? &aside(0, blockIdx.x) : reinterpret_cast<T*>(shared);
  for (Index col = blockIdx.x; col < a.cols; col += gridDim.x) {
    T* const column = &a(0, col);
    for_each_move<T>(
        slots, [&](Slot slot) { return column[slot.row]; }, [&](int i, Slot, T value) { held[i] = value; });
    for_each_move<T>(
        slots, [&](Slot slot) { return held[slot.source]; },
        [&](int, Slot slot, T value) { column[slot.row] = value; });
  }
}

}  // namespace

template <Scalar T> void SwapRows<T>::cuda(Stream& stream, In<int> pivots, InOut<T> a) const {
  if (pivots.empty() || a.empty()) return;
  const View<Slot> slots = scratch<Slot>(stream, std::min(a.rows, 2 * pivots.rows), 1);
  compose<<<ceil_div(slots.rows, composing_threads), composing_threads, 0, cuda_stream(stream)>>>(*this, pivots, a.rows,
                                                                                                  slots);

  // Scattered rows saturate the memory from a few multiprocessors, which leaves the others to products.
  const Index multiprocessors = slots.rows < a.rows ? stream.multiprocessors() / 4 + 1 : stream.multiprocessors();
  const Index threads = std::min<Index>(round_up(ceil_div(slots.rows, batch), warp_size), most_threads);
  const Index blocks = std::min(a.cols, multiprocessors * (most_threads / threads));
  const Index bytes = slots.rows * sizeof(T);
  const bool fits = bytes <= allow_shared_memory(stream, move_rows<OnDevice<T>>);
  const View<T> aside = fits ? View<T>{} : scratch<T>(stream, slots.rows, blocks);
  move_rows<OnDevice<T>>
      <<<blocks, threads, fits ? bytes : 0, cuda_stream(stream)>>>(slots, on_device(a), on_device(aside));
}

TILEWAVE_INSTANTIATE(SwapRows);

}  // namespace tilewave::codelets
