#include "codelets/cuda/kernels.cuh"
#include "codelets/lu/lu.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// After all the swaps, row `to` holds what row `from` held.
struct Move {
  int to, from;
};

constexpr int composing_threads = 128;

/// A move for each top row, then one for each partner below them, which always ends up with a top row.
/// Every thread follows one row backwards through the swaps. A partner among the top rows gets a move in place.
template <Scalar T> __global__ void compose(SwapRows<T> swaps, View<const int> pivots, int rows, Move* moves) {
  __shared__ int partners[composing_threads];
  const int count = pivots.rows;
  const int slot = std::min<Index>(global_thread(), 2 * count - 1);
  const int to = slot < count ? slot : swaps.partner(pivots.data, slot - count, rows);
  int from = to;
  for (int first = (count - 1) / composing_threads * composing_threads; first >= 0; first -= composing_threads) {
    const int own = first + threadIdx.x;
    __syncthreads();
    partners[threadIdx.x] = own < count ? swaps.partner(pivots.data, own, rows) : own;
    __syncthreads();
#pragma unroll 16
    for (int k = composing_threads - 1; k >= 0; --k)
      from = from == first + k ? partners[k] : from == partners[k] ? first + k : from;
  }
  if (global_thread() == slot) moves[slot] = {to, slot < count || to >= count ? from : to};
}

constexpr int threads = 1024;

/// A block takes one column after another, and sets aside all that moves before it writes any of it.
template <class T>
__global__ __launch_bounds__(threads) void move_rows(const Move* __restrict__ moves, bool undo, View<T> a,
                                                     View<T> aside) {
  const int count = aside.rows;
  T* __restrict__ held = &aside(0, blockIdx.x);
  for (Index col = blockIdx.x; col < a.cols; col += gridDim.x) {
    T* __restrict__ column = &a(0, col);
#pragma unroll 4
    for (int i = threadIdx.x; i < count; i += threads) held[i] = column[undo ? moves[i].to : moves[i].from];
    __syncthreads();
#pragma unroll 4
    for (int i = threadIdx.x; i < count; i += threads) {
      const Move move = moves[i];
      const T value = held[i];
      if (move.to != move.from) column[undo ? move.from : move.to] = value;
    }
  }
}

}  // namespace

template <Scalar T> void SwapRows<T>::cuda(Stream& stream, In<int> pivots, InOut<T> a) const {
  if (pivots.empty() || a.empty()) return;
  Move* const moves = stream.scratch<Move>(2 * pivots.rows);
  compose<<<ceil_div(2 * pivots.rows, composing_threads), composing_threads, 0, cuda_stream(stream)>>>(*this, pivots,
                                                                                                       a.rows, moves);
  // Scattered rows saturate the memory from a few multiprocessors, which leaves the others to products.
  const Index blocks = std::min<Index>(a.cols, stream.multiprocessors() / 2 + 1);
  const View<T> aside = scratch<T>(stream, a.rows > pivots.rows ? 2 * pivots.rows : pivots.rows, blocks);
  move_rows<<<blocks, threads, 0, cuda_stream(stream)>>>(moves, undo, on_device(a), on_device(aside));
}

TILEWAVE_INSTANTIATE(SwapRows);

}  // namespace tilewave::codelets
