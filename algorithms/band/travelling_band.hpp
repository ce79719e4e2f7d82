#pragma once

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/ranks.hpp"
#include "codelets/blas/copy.hpp"

namespace tilewave::algorithms {

/// A band that ranks chase in turn. Each piece lies on the rank that last asked for it, and at first on rank 0.
template <Scalar T> class TravellingBand {
 public:
  TravellingBand(const Graph& graph, const Tiles<T>& home, Index piece_cols)
      : graph_(graph),
        home_(home),
        away_(graph, shape_of(home), home.tile_shape()),
        piece_cols_(piece_cols),
        holders_(ceil_div(home.cols(), piece_cols)) {}

  [[nodiscard]] Index start_of_piece(Index col) const { return col - col % piece_cols_; }

  /// Brings these columns to the rank, with a message for each run of pieces that another one holds.
  Tiles<T> on(int rank, Range cols) {
    for (Index next = start_of_piece(cols.first); next < cols.end();) {
      const Index first = next;
      const int holder = holder_of(first);
      for (; next < cols.end() && holder_of(next) == holder; next += piece_cols_) holder_of(next) = rank;
      if (holder == rank) continue;
      const Range run = between(first, std::min(next, home_.cols()));
      const Tiles<T> from = copy_on(holder).col_block(run);
      graph_.submit(codelets::Copy<T>{}, from, copy_on(rank).col_block(run));
    }
    return copy_on(rank).col_block(cols);
  }

  void come_home() { on(0, {0, home_.cols()}); }

 private:
  int& holder_of(Index col) { return holders_[col / piece_cols_]; }
  const Tiles<T>& copy_on(int rank) { return rank == 0 ? home_ : away_.on(rank); }

  Graph graph_;
  Tiles<T> home_;
  PerRank<T> away_;
  Index piece_cols_;
  std::vector<int> holders_;
};

}  // namespace tilewave::algorithms
