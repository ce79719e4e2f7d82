#pragma once

#include "tilewave/matrix.hpp"
#include "tools/bench/buffer.hpp"

namespace tilewave::bench {

/// Where the host can work on a square matrix's tiles, one after another: in place, or else in one pinned buffer.
template <Scalar T> class TileRoom {
 public:
  explicit TileRoom(const Matrix<T>& a) {
    const Index order = std::min(a.tile(), a.rows());
    if (a.memory() == Memory::device && order > 0) staged_ = {order, order, Memory::pinned};
  }

  [[nodiscard]] Buffer<T> for_tile(View<T> tile) const {
    return {staged_.owner ? staged_.view.block(0, 0, tile.rows, tile.cols) : tile, Memory::pageable};
  }

 private:
  Buffer<T> staged_;
};

}  // namespace tilewave::bench
