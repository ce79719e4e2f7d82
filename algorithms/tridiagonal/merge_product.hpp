// A merge's new vectors are its old ones times those of the secular equation.
#pragma once

#include <array>

#include "algorithms/tridiagonal/far_field.hpp"
#include "algorithms/tridiagonal/merge.hpp"

namespace tilewave::algorithms {

template <class R> class MergeProduct {
 public:
  /// `q` is the merge's block of the vectors, and no slab of it is taller than `slab_rows`.
  MergeProduct(const Junction& junction, const SecularVectors& secular, Range wanted_roots, const Tiles<R>& q,
               Index slab_rows);

  /// Where the old vectors lie that are not zero in these rows, in the order in which form() wants them.
  [[nodiscard]] const Tiles<Index>& sources(Range rows) const { return half_of(rows).sources; }
  /// Writes the wanted roots' columns of those rows.
  void form(Range rows, const Tiles<R>& old_vectors);

 private:
  struct Half {
    Tiles<Index> sources, poles;
    Pieces near;  ///< Among those, for each interval.
  };

  [[nodiscard]] const Half& half_of(Range rows) const { return halves_[rows.first < junction_.bottom.first ? 0 : 1]; }
  /// So that each interval's near poles are neighbours.
  void sort_by_pole(Half& half) const;

  const Junction& junction_;
  const SecularVectors& secular_;
  Tiles<R> q_;
  FarFieldPlan plan_;
  std::array<Half, 2> halves_;
  Tiles<codelets::RootInterval> intervals_;
  std::optional<PerRank<R>> samples_;
};

}  // namespace tilewave::algorithms
