#include "codelets/core/largest.cuh"
#include "codelets/qr/pivots.hpp"
#include "codelets/qr/pivots_in_memory.cuh"
#include "codelets/qr/pivots_in_registers.cuh"

namespace tilewave::codelets {

using namespace gpu;

template <Scalar T> void DrawSketch<T>::cuda(Stream& stream, Out<T> block) const {
  for_each_element(stream, block.rows, block.cols, [to = on_device(block), self = *this] __device__(Index i, Index j) {
    to(i, j) = self.entry(i, j, to.cols);
  });
}

template <Scalar T> void ChoosePivots<T>::cuda(Stream& stream, In<T> a, Out<Index> swaps) const {
  const View<double> largest = scratch<double>(stream, 1, 1);
  find_largest_of_each(stream, on_device(a), largest, is_triangular);
  const bool fits = pivots_in_registers::choose(stream, on_device(a), is_triangular, largest.data, swaps);
  stream.name_kernel(fits ? "column pivots in registers" : "column pivots in memory");
  if (!fits) pivots_in_memory::choose(stream, on_device(a), is_triangular, largest.data, swaps);
}

// The swaps touch twice as many positions as there are swaps. Each finds where its column comes from.
template <class Element> void SwapColumns<Element>::cuda(Stream& stream, In<Index> swaps, InOut<Element> a) const {
  const View<Index> moves = scratch<Index>(stream, 2 * swaps.rows, 2);
  for_each_element(stream, moves.rows, 1, [=] __device__(Index move, Index) {
    const Index target = move < swaps.rows ? move : swaps[move - swaps.rows];
    Index source = target;
#pragma unroll 8
    for (Index k = swaps.rows - 1; k >= 0; --k) source = source == k ? swaps[k] : source == swaps[k] ? k : source;
    const bool is_listed_twice = move >= swaps.rows && target < swaps.rows;
    moves(move, 0) = is_listed_twice ? target : source;
    moves(move, 1) = target;
  });
  constexpr Index rows_at_once = 1 << 13;  // Bounds the scratch memory.
  const auto moved = on_device(scratch<Element>(stream, std::min(a.rows, rows_at_once), moves.rows));
  for (const Range rows : cut(a.rows, rows_at_once)) {
    const auto columns = on_device(a.block(rows.first, 0, rows.count, a.cols));
    for (const bool back : {false, true}) {
      for_each_element(stream, rows.count, moved.cols, [=] __device__(Index i, Index move) {
        if (moves(move, 0) == moves(move, 1)) return;
        (back ? columns(i, moves(move, 1)) : moved(i, move)) = back ? moved(i, move) : columns(i, moves(move, 0));
      });
    }
  }
}

#define INSTANTIATE(T)                                                   \
  template void DrawSketch<T>::cuda(Stream&, Out<T>) const;              \
  template void ChoosePivots<T>::cuda(Stream&, In<T>, Out<Index>) const; \
  template void SwapColumns<T>::cuda(Stream&, In<Index>, InOut<T>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
