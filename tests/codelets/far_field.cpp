#include "algorithms/tridiagonal/far_field.hpp"

#include <random>

#include "tests/codelets/expectations.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

constexpr Index size = 600;

/// Even, with gaps that span many orders of magnitude, a few roundings apart, or graded.
std::vector<double> poles_of_kind(int kind) {
  std::mt19937_64 engine(kind);
  std::vector<double> poles{kind == 3 ? 1e-9 : -1};
  while (std::ssize(poles) < size) {
    const std::array gaps{1e-3, std::pow(10.0, -static_cast<double>(engine() % 1400) / 100), 0x1p-51,
                          poles.back() / 128};
    poles.push_back(poles.back() + gaps.at(kind));
  }
  return poles;
}

TEST_CASE("a far field's plan takes each root once, and only distant poles") {
  for (int kind = 0; kind < 4; ++kind) {
    CAPTURE(kind);
    const std::vector<double> poles = poles_of_kind(kind);
    const algorithms::FarFieldPlan plan = algorithms::plan_far_field(poles, cut(size, 50), 8);
    std::vector<int> uses(size);
    for (const auto& runs : {plan.direct, plan.interpolated}) {
      for (const Range run : runs) std::for_each_n(uses.begin() + run.first, run.count, [](int& count) { ++count; });
    }
    CHECK(std::ranges::count(uses, 1) == size);
    REQUIRE(plan.intervals.size() >= 6);
    for (std::size_t k = 0; k < plan.intervals.size(); ++k) {
      const auto [centre, radius, near] = plan.intervals[k];
      CHECK(centre - poles.at(plan.interpolated[k].first) <= radius);
      CHECK(poles.at(plan.interpolated[k].end()) - centre <= radius);
      if (near.first > 0) CHECK(centre - poles[near.first - 1] >= 2 * radius);
      if (near.end() < size) CHECK(poles[near.end()] - centre >= 2 * radius);
    }
  }
}

/// The roots of one interval, some of them all but on a pole, and the far poles' terms for them.
struct FarTerms {
  explicit FarTerms(int kind) {
    const std::vector<double> poles = poles_of_kind(kind);
    const Range run{300, roots.rows};
    interval = algorithms::plan_far_field(poles, {run}, 8).intervals.at(0);
    equation.elements = poles;
    for (Index i = 0; i < size; ++i) picks(i, 0) = i;
    for (Index j = 0; j < run.count; ++j) {
      const double gap = poles[run.first + j + 1] - poles[run.first + j];
      roots(j, 0) = {poles[run.first + j], gap * (j % 3 == 0 ? 1e-30 : 0.4)};
      scales(j, 0) = interval.radius * static_cast<double>(1 + j % 2);
    }
  }

  [[nodiscard]] double exact(Index i, Index j) const {
    const bool is_near = i >= interval.near_poles.first && i < interval.near_poles.end();
    return is_near ? 0 : scales(j, 0) * weights(i, 0) / roots.elements[j].distance_to(equation(i, 0));
  }

  Dense<double> equation{size, 1}, weights = random_matrix<double>(size, 1, 1), scales{50, 1};
  Grid<Root> roots{50, 1};
  Grid<Index> picks{size, 1};
  RootInterval interval{};
};

template <class R> void check_far_field(Testbed& bed, const FarTerms& far) {
  const ChebyshevPoints<R> points;
  Grid<RootInterval> intervals(2, 1);
  intervals.elements = {{far.interval.centre, far.interval.radius, {0, size}}, far.interval};
  const auto terms = tabulate<Entry>(size, 2 * points.count, [&](Index i, Index j) {
    const double distance =
        (far.equation(i, 0) - far.interval.centre) - far.interval.radius * points.at[j % points.count];
    return j < points.count || far.exact(i, 0) == 0 ? 0 : far.weights(i, 0) * far.interval.radius / distance;
  });
  const auto old = random_matrix<R>(70, size, 2);
  check_body(bed, SampleFarField<R>{}, sum_rounding<R>(size), {product(numbers(old), terms)}, old, far.picks,
             far.equation, far.weights, intervals, unset<R>(70, terms.cols));

  // With the identity for the old vectors, each entry is a single term.
  const auto samples = tabulate<R>(size, points.count,
                                   [&](Index i, Index k) { return static_cast<R>(terms(i, points.count + k).real()); });
  const auto exact = tabulate<Entry>(size, far.roots.rows, [&](Index i, Index j) { return far.exact(i, j); });
  const AddFarField<R> add{far.interval};
  const auto ones = constant_matrix<R>(size, exact.cols, 1);
  check_body(bed, add, sum_rounding<R>(points.count),
             {tabulate<Entry>(size, exact.cols, [&](Index i, Index j) { return exact(i, j) + 1.0; })}, samples,
             far.roots, far.scales, ones);
  const Numbers found = numbers(std::get<3>(run_body(bed.runtime, bed.device, add, Grid(samples), far.roots,
                                                     Grid(far.scales), Grid(Dense<R>(size, exact.cols)))));
  Index inexact = 0;
  for (std::size_t k = 0; k < found.elements.size(); ++k) {
    const double allowed = 8 * std::numeric_limits<R>::epsilon() * std::abs(exact.elements[k]);
    inexact += std::abs(found.elements[k] - exact.elements[k]) <= allowed ? 0 : 1;
  }
  CHECK(inexact == 0);
}

TEST_ON_EACH_DEVICE("the far field's bodies give each distant pole's term to a few roundings") {
  Testbed bed(device);
  for (int kind = 0; kind < 4; ++kind) {
    CAPTURE(kind);
    check_far_field<float>(bed, FarTerms(kind));
    check_far_field<double>(bed, FarTerms(kind));
  }
}

}  // namespace
}  // namespace tilewave::test
