#pragma once

#include <map>
#include <vector>

#include "algorithms/core/ranks.hpp"

namespace tilewave::algorithms {

/// A ring of buffers that each hold a tile column of a matrix.
template <Scalar T> class ColumnRing {
 public:
  ColumnRing(const Graph& graph, const Tiles<T>& a, Index count, Shape tile, std::optional<Owners> owners = {}) {
    const Shape shape{a.rows(), std::min(a.cols(), a.tile_shape().cols)};
    for (Index k = 0; k < count; ++k) columns_.push_back(graph.workspace<T>(shape, tile, owners));
  }

  /// The bottom rows of the least recently used buffer.
  Tiles<T> next(Shape shape) {
    const Tiles<T>& column = columns_[turn_++ % columns_.size()];
    return column.block({column.rows() - shape.rows, shape.rows}, {0, shape.cols});
  }

 private:
  std::vector<Tiles<T>> columns_;
  std::size_t turn_ = 0;
};

/// A ring on each rank that holds the top of one of A's panels, made when it is first needed.
template <Scalar T> class RingsBesidePanels {
 public:
  explicit RingsBesidePanels(Index count) : count_(count) {}

  Tiles<T> next(const Graph& graph, const Tiles<T>& a, const Tiles<T>& panel, Shape tile) {
    const auto owners = is_distributed(panel) ? std::optional(beside(panel)) : std::nullopt;
    const auto ring = by_rank_.try_emplace(Graph::owner(panel.region()), graph, a, count_, tile, owners).first;
    return ring->second.next({panel.rows(), panel.cols()});
  }

 private:
  Index count_;
  std::map<int, ColumnRing<T>> by_rank_;
};

}  // namespace tilewave::algorithms
