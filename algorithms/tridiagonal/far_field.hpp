// Which terms of a merge's product are formed one by one, and which are interpolated.
#pragma once

#include <span>
#include <vector>

#include "algorithms/core/pieces.hpp"
#include "codelets/tridiagonal/far_field.hpp"

namespace tilewave::algorithms {

/// A merge's wanted roots, cut into the runs that tasks take.
struct FarFieldPlan {
  Pieces direct;
  Pieces interpolated;
  std::vector<codelets::RootInterval> intervals;  ///< One for each interpolated run.
};

/// Whether the merge is so large that any run might be interpolated.
bool may_have_far_field(Index poles, const Pieces& runs, Index points);

/// Interpolates where that saves work. `poles` ascend, and root j lies between poles j and j + 1.
FarFieldPlan plan_far_field(std::span<const double> poles, const Pieces& runs, Index points);

}  // namespace tilewave::algorithms
