// Who owns which elements of a distributed matrix. A rank's share of any rectangle is a rectangle of its local array.
#pragma once

#include <optional>
#include <vector>

#include "tilewave/tiles.hpp"

namespace tilewave::detail {

/// Rows or columns, dealt in blocks to the places along one side of the grid.
struct Axis {
  Index block = 1;
  int places = 1;
  int first_place = 0;

  [[nodiscard]] int place_of(Index index) const { return static_cast<int>((index / block + first_place) % places); }

  /// How many of the indices below `end` the place owns.
  [[nodiscard]] Index owned_below(Index end, int place) const {
    const Index turn = (place - first_place + places) % places;
    const Index last_turn = end / block % places;
    return end / block / places * block + (turn < last_turn ? block : turn == last_turn ? end % block : 0);
  }

  /// Where the place keeps its share of `range`.
  [[nodiscard]] Range local(Range range, int place) const {
    const Index first = owned_below(range.first, place);
    return {first, owned_below(range.end(), place) - first};
  }

  /// That share block by block, counted from the start of `range`.
  [[nodiscard]] std::vector<Range> runs(Range range, int place) const {
    std::vector<Range> runs = cut(range.count, block, range.first);
    std::erase_if(runs, [&](Range run) { return place_of(range.first + run.first) != place; });
    return runs;
  }

  /// How many places have a share of a range that is not empty. They follow the place of its first index.
  [[nodiscard]] int places_under(Range range) const {
    return static_cast<int>(std::min<Index>(ceil_div(range.end(), block) - range.first / block, places));
  }
};

struct GridPlace {
  int row = 0;
  int col = 0;
};

struct BlockCyclic {
  Shape shape;
  Axis down, across;
  int first_rank = 0;
  bool column_major = false;
  Index serial = 0;        ///< Numbers the caller's matrices from 1, alike on all ranks.
  bool fits_gpus = false;  ///< Whether every rank's array lies whole on its GPU, or can.

  [[nodiscard]] int rank_at(GridPlace place) const {
    return first_rank + (column_major ? place.row + place.col * down.places : place.row * across.places + place.col);
  }

  /// None for a rank outside the grid.
  [[nodiscard]] std::optional<GridPlace> place_of(int rank) const {
    const int number = rank - first_rank;
    if (number < 0 || number >= down.places * across.places) return {};
    if (column_major) return GridPlace{number % down.places, number / down.places};
    return GridPlace{number / across.places, number % across.places};
  }

  [[nodiscard]] Shape local_shape(int rank) const {
    const auto place = place_of(rank);
    if (!place) return {};
    return {down.owned_below(shape.rows, place->row), across.owned_below(shape.cols, place->col)};
  }

  /// Of the region's first element.
  [[nodiscard]] int owner(const Region& region) const {
    return rank_at({down.place_of(region.rows.first), across.place_of(region.cols.first)});
  }

  [[nodiscard]] bool lies_on(const Region& region, int rank) const {
    return down.places_under(region.rows) == 1 && across.places_under(region.cols) == 1 && owner(region) == rank;
  }

  /// The places that have a share of a region that is not empty.
  [[nodiscard]] std::vector<GridPlace> places_under(const Region& region) const {
    std::vector<GridPlace> places;
    for (int i = 0; i < down.places_under(region.rows); ++i) {
      for (int j = 0; j < across.places_under(region.cols); ++j) {
        places.push_back({(down.place_of(region.rows.first) + i) % down.places,
                          (across.place_of(region.cols.first) + j) % across.places});
      }
    }
    return places;
  }

  /// A place's share of the region, in the coordinates of its local array.
  [[nodiscard]] Region share(const Region& region, GridPlace place) const {
    return {region.storage, region.tile, down.local(region.rows, place.row), across.local(region.cols, place.col)};
  }
};

}  // namespace tilewave::detail
