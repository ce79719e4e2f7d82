// Choosing and moving the columns of a pivoted QR.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Real numbers, uniform between -1 and 1, that depend only on their positions.
template <Scalar T> struct DrawSketch {
  static constexpr std::string_view name = "draw sketch";
  Index first_row;

  void cpu(Out<T> block) const;
  void cuda(Stream& stream, Out<T> block) const;

  /// From SplitMix64's output for the entry's position.
  [[nodiscard]] TILEWAVE_HOST_DEVICE Real<T> entry(Index row, Index col, Index cols) const {
    std::uint64_t bits = static_cast<std::uint64_t>((first_row + row) * cols + col + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<Real<T>>(static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31))) * 0x1p-63);
  }
};

/// The first steps of Householder QR with column pivoting, on a copy. Step k swaps column k with column swaps[k].
template <Scalar T> struct ChoosePivots {
  static constexpr std::string_view name = "choose pivots";
  bool is_triangular = false;  ///< What lies below the diagonal counts as zero.

  void cpu(In<T> a, Out<Index> swaps) const;
  void cuda(Stream& stream, In<T> a, Out<Index> swaps) const;
  [[nodiscard]] Work work(Shape a, Shape swaps) const { return {2 * multiply_adds<T>(a.rows, a.cols, swaps.rows)}; }
};

template <class Element> struct SwapColumns {
  static constexpr std::string_view name = "swap columns";

  void cpu(In<Index> swaps, InOut<Element> a) const {
    for (Index k = 0; k < swaps.rows; ++k) {
      if (swaps[k] != k) std::swap_ranges(&a(0, k), &a(0, k) + a.rows, &a(0, swaps[k]));
    }
  }
  void cuda(Stream& stream, In<Index> swaps, InOut<Element> a) const;
};

}  // namespace tilewave::codelets
