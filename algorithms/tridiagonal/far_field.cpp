#include "algorithms/tridiagonal/far_field.hpp"

namespace tilewave::algorithms {
namespace {

using codelets::RootInterval;

RootInterval interval_around(std::span<const double> poles, Range roots) {
  const double low = poles[roots.first];
  const double high = poles[roots.end()];
  const double centre = low + (high - low) / 2;
  const double radius = std::max(centre - low, high - centre);
  const auto first_beyond = [&](double radii) {
    return std::ranges::partition_point(poles, [&](double pole) { return pole - centre < radii * radius; }) -
           poles.begin();
  };
  return {centre, radius, between(first_beyond(-RootInterval::far), first_beyond(RootInterval::far))};
}

/// Sampling costs as much as `points` roots do, and should leave at least half of what it spares.
bool pays(Index poles, Index near_poles, Range roots, Index points) {
  return (poles - near_poles) * roots.count >= 2 * points * poles;
}

}  // namespace

bool may_have_far_field(Index poles, const Pieces& runs, Index points) {
  if (runs.empty()) return false;
  const Range longest = std::ranges::max(runs, {}, &Range::count);
  return pays(poles, 3 * longest.count, longest, points);
}

FarFieldPlan plan_far_field(std::span<const double> poles, const Pieces& runs, Index points) {
  const Index last = std::ssize(poles) - 1;
  FarFieldPlan plan;
  for (const Range run : runs) {
    const Range bounded = between(run.first, std::min(run.end(), last));  // No pole lies above the last root.
    const RootInterval interval = interval_around(poles, bounded);
    if (!pays(std::ssize(poles), interval.near_poles.count, bounded, points)) {
      plan.direct.push_back(run);
      continue;
    }
    plan.interpolated.push_back(bounded);
    plan.intervals.push_back(interval);
    if (run.end() > last) plan.direct.push_back({last, 1});
  }
  return plan;
}

}  // namespace tilewave::algorithms
