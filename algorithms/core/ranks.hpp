// Placing work on the ranks of a distributed call. In any other call there is one rank, and these change nothing.
#pragma once

#include <map>

#include "algorithms/core/pieces.hpp"

namespace tilewave::algorithms {

/// Turns past the last rank wrap around.
inline Owners on_rank(const Graph& graph, Index turn) { return {.first = static_cast<int>(turn % graph.ranks())}; }
/// Each rank gets whole rows.
inline Owners by_rows(const Graph& graph) { return {.down = graph.ranks()}; }
/// Each rank gets whole columns.
inline Owners by_cols(const Graph& graph) { return {.across = graph.ranks()}; }

template <class Rectangle> bool is_distributed(const Rectangle& a) { return detail::is_distributed(a.region()); }

/// Places A. Returns whether each rank's elements of it lie whole on its GPU, where one task may take them all.
template <class Rectangle> bool place_shares_whole(const Graph& graph, const Rectangle& a) {
  return place_whole(graph, a.block({0, std::min<Index>(a.rows(), 1)}, {0, std::min<Index>(a.cols(), 1)}));
}

/// A rectangle's rows or columns, cut wherever their owner may change.
template <class Rectangle> Pieces owned_rows(const Rectangle& a) {
  return is_distributed(a) ? a.tile_rows() : in_one_piece(a.rows());
}
template <class Rectangle> Pieces owned_cols(const Rectangle& a) {
  return is_distributed(a) ? a.tile_cols() : in_one_piece(a.cols());
}

/// The columns that one task takes where tasks need all rows: the GPU takes all that its rank has side by side.
template <class T> Pieces column_strips(const Graph& graph, const Tiles<T>& a) {
  return on_gpu(graph) ? owned_cols(a) : a.tile_cols();
}

/// Calls `visit(number of the strip, its columns, block)` so that each strip meets all blocks in order. One strip
/// follows another, but in a distributed call they go abreast: a rank then needs each block only once.
template <class Block, class Visit>
void for_each_strip_and_block(const Graph& graph, const Pieces& strips, const std::vector<Block>& blocks, Visit visit) {
  const Index count = std::ssize(strips);
  for (const Range abreast : cut(count, graph.is_distributed() ? count : 1)) {
    for (const Block& block : blocks) {
      for (Index strip = abreast.first; strip < abreast.end(); ++strip) visit(strip, strips[strip], block);
    }
  }
}

/// For a call's last stage. On one GPU the strips finish one after another, and can leave it meanwhile.
inline int priority_of_strip(const Graph& graph, Index strip) {
  return on_gpu(graph) && !graph.is_distributed() ? -1 - static_cast<int>(strip) : -1;
}

/// The owner of a rectangle's first element.
template <class Rectangle> Owners beside(const Rectangle& a) { return {.first = Graph::owner(a.region())}; }

/// For the reflectors of A's panels. If they are dealt, a rank is sent only the rows that meet its own tiles. Else
/// every rank has them all, as suits a GPU, which takes them in one task.
template <class T> std::optional<Owners> owners_of_reflectors(const Graph& graph, const Tiles<T>& a) {
  return is_distributed(a) && !on_gpu(graph) ? std::optional(by_rows(graph)) : std::nullopt;
}

/// A workspace for each rank that asks for one.
template <class T> class PerRank {
 public:
  PerRank(const Graph& graph, Shape shape, Shape tile) : graph_(graph), shape_(shape), tile_(tile) {}

  /// Whether the owner of the region's first element has its workspace yet.
  [[nodiscard]] bool exists_beside(const Region& region) const { return by_rank_.contains(Graph::owner(region)); }

  const Tiles<T>& on(int rank) {
    const auto [entry, is_new] = by_rank_.try_emplace(rank);
    if (is_new) entry->second = graph_.workspace<T>(shape_, tile_, on_rank(graph_, rank));
    return entry->second;
  }

  const Tiles<T>& beside(const Region& region) { return on(Graph::owner(region)); }

  [[nodiscard]] const std::map<int, Tiles<T>>& all() const { return by_rank_; }

 private:
  Graph graph_;
  Shape shape_, tile_;
  std::map<int, Tiles<T>> by_rank_;
};

}  // namespace tilewave::algorithms
