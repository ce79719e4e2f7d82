// Where a sparse matrix's entries lie.
//
// Rows are grouped into slices of 32. A slice starts with an ELLPACK rectangle of pitch 32 and a width of its own, so
// that a warp reads it with a row for each lane. What a row has beyond that width is its tail. The tails follow the
// rectangle, each in one piece, so that a long row pads no other and a whole warp can share them.
#pragma once

#include <algorithm>

#include "codelets/scalars.hpp"

namespace tilewave::detail {

struct Slice {
  Index start;  ///< Its first slot in the arrays of columns and values.
  Index width;
};

}  // namespace tilewave::detail

namespace tilewave::codelets {

using detail::Slice;

inline constexpr int slice_rows = 32;

struct Pattern {
  View<const Slice> slices;
  View<const std::int32_t> lengths;  ///< Of each row, and 0 for those that fill up the last slice.

  /// Calls `visit(k, slot)` for each of the row's entries.
  template <class Visit> TILEWAVE_HOST_DEVICE void for_each_slot(Index row, Visit visit) const {
    const auto [start, width] = slices[row / slice_rows];
    const Index lane = row % slice_rows;
    const Index length = lengths[row];
    Index k = 0;
    for (; k < std::min(length, width); ++k) visit(k, start + k * slice_rows + lane);
    if (length <= width) return;
    Index slot = start + width * slice_rows;
    for (Index above = row - lane; above < row; ++above) slot += std::max<Index>(lengths[above] - width, 0);
    for (; k < length; ++k) visit(k, slot++);
  }
};

}  // namespace tilewave::codelets
