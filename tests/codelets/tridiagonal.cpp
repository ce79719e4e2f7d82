#include <numbers>
#include <random>

#include "codelets/tridiagonal/bisection.hpp"
#include "codelets/tridiagonal/leaf.hpp"
#include "codelets/tridiagonal/merge.hpp"
#include "tests/codelets/expectations.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

/// Poles with gaps, and weights, that span many orders of magnitude.
Grid<double> secular_equation(Index size, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto magnitude = [&] { return std::pow(10.0, -static_cast<double>(engine() % 1400) / 100); };
  Grid<double> equation(size, 2);
  for (Index i = 0; i < size; ++i) {
    equation(i, 0) = (i > 0 ? equation(i - 1, 0) : -1) + magnitude();
    equation(i, 1) = engine() % 2 == 0 ? magnitude() : -magnitude();
  }
  return equation;
}

TEST_CASE("secular roots interlace the poles and belong to nearly the given weights") {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    const Index size = 1 + static_cast<Index>(seed % 40);
    Grid<double> equation = secular_equation(size, seed);
    Grid<Root> roots(size, 1);
    Grid<double> values(size, 1);
    Grid<double> weights(size, 1);
    FindRoots{0}.cpu({equation.view()}, {roots.view()}, {values.view()});
    CorrectWeights{0}.cpu({equation.view()}, {roots.view()}, {weights.view()});
    for (Index j = 0; j < size; ++j) {
      CHECK(roots(j, 0).distance_to(equation(j, 0)) < 0);
      if (j + 1 < size) CHECK(roots(j, 0).distance_to(equation(j + 1, 0)) > 0);
      CHECK(std::abs(weights(j, 0) - equation(j, 1)) <= rounding<double>(size));
    }
  }
}

Numbers column_of(const Spectrum& values, Index first, Index count) {
  return tabulate<Entry>(count, 1, [&](Index k, Index) { return values[first + k]; });
}

TEST_ON_EACH_DEVICE("the body of bisection agrees with LAPACK") {
  Testbed bed(device);
  auto tridiagonal = random_matrix<double>(500, 2, 1);
  tridiagonal(499, 1) = 0;
  const Spectrum values = eigenvalues(tabulate<double>(500, 500, [&](Index i, Index j) {
    return std::abs(i - j) <= 1 ? tridiagonal(std::min(i, j), std::abs(i - j)) : 0;
  }));
  // The first tolerance is for LAPACK's own error. The second is a unit in the last of 28 bits, and as much again.
  check_body(bed, Bisect{0, 57}, sum_rounding<double>(500), {column_of(values, 0, 500)}, tridiagonal,
             unset<double>(500, 1));
  check_body(bed, Bisect{123, 28}, std::ldexp(1.0, -26), {column_of(values, 123, 7)}, tridiagonal, unset<double>(7, 1));
}

TEST_CASE("the body of a leaf finds the eigenpairs of a torn block") {
  Testbed bed(Device::cpu);
  constexpr Index n = 20;
  // Torn from both neighbours, a block of K has ones in its corners, and cosines for vectors.
  const auto k = tabulate<double>(50, 2, [](Index, Index j) { return j == 0 ? 2 : -1; });
  const auto torn = tabulate<double>(50, 2, [](Index i, Index j) {
    const bool ends_leaf = i % n == n - 1;
    return j == 1 ? (ends_leaf ? 0 : -1) : ends_leaf || (i > 0 && i % n == 0) ? 1 : 2;
  });
  check_body(bed, TearLeaves{n}, 0, {numbers(torn)}, k, unset<double>(50, 2));
  const auto leaf = tabulate<double>(n, 2, [&](Index i, Index j) { return torn(n + i, j); });
  const auto angle = [](Index j) { return std::numbers::pi * double(j) / n; };
  const auto values = tabulate<Entry>(n, 1, [&](Index j, Index) { return 2 - 2 * std::cos(angle(j)); });
  const auto vectors = tabulate<Entry>(n, n, [&](Index i, Index j) {
    return std::sqrt((j == 0 ? 1.0 : 2.0) / n) * std::cos(angle(j) * (double(i) + 0.5));
  });
  const auto check = [&]<class R>(R) {
    const auto found =
        run_body(bed.runtime, Device::cpu, SolveLeaf<R>{}, Grid(leaf), Grid<double>(n, 1), Grid<R>(n, n));
    const Numbers q = numbers(std::get<2>(found));
    const auto upright =
        tabulate<Entry>(n, n, [&](Index i, Index j) { return q(0, j).real() < 0 ? -q(i, j) : q(i, j); });
    // The smallest gap is about ‖T‖ / n².
    check_outcome({{Numbers(n, 1), numbers(std::get<1>(found)), values, sum_rounding<double>(n)},
                   {Numbers(n, n), upright, vectors, sum_rounding<R>(1) + n * n * sum_rounding<double>(n)}});
  };
  check(float{});
  check(double{});
}

Dense<double> table(Index cols, std::initializer_list<double> by_columns) {
  Dense<double> a(std::ssize(by_columns) / cols, cols);
  a.elements = by_columns;
  return a;
}

TEST_CASE("the body of deflation drops a column without weight, and rotates equal values together") {
  Testbed bed(Device::cpu);
  const auto check = [&]<class R>(R) {
    const Deflate<R> deflate{std::make_shared<MergeCounts>()};
    // With a coupling of 1, the weights are the border's entries.
    auto [coupling, top, bottom, border, equation, indices, rotations, values] =
        run_body(bed.runtime, Device::cpu, deflate, Grid(table(1, {1})), Grid(table(1, {1, 2, 5})),
                 Grid(table(1, {2, 3})), Grid(cast<R>(table(1, {0.5, 0.375, 0, 0.5, -0.25}))), Grid<double>(5, 2),
                 Grid<Index>(5, 2), Grid<Rotation>(5, 1), Grid<double>(5, 1));
    const MergeCounts counts = *deflate.counts;
    CHECK(std::array{counts.top_only, counts.mixed, counts.kept, counts.rotations} == std::array<Index, 4>{1, 1, 3, 1});
    const Rotation turn = rotations(0, 0);
    const auto written = [](const Numbers& got, const Dense<double>& expected) {
      return Written{Numbers(got.rows, got.cols), got, numbers(expected), sum_rounding<double>(1)};
    };
    check_outcome({written(tabulate<Entry>(3, 2, std::ref(equation)), table(2, {1, 2, 3, 0.5, 0.625, -0.25})),
                   written(tabulate<Entry>(5, 1, std::ref(indices)), table(1, {0, 3, 4, 1, 2})),
                   written(tabulate<Entry>(3, 1, [poles = &indices(0, 1)](Index i, Index) { return poles[i]; }),
                           table(1, {0, 1, 2})),
                   written(numbers(table(1, {double(turn.first), double(turn.second), turn.cosine, turn.sine})),
                           table(1, {1, 3, 0.8, -0.6})),
                   written(numbers(values), table(1, {1, 2, 3, 2, 5}))});
  };
  check(float{});
  check(double{});

  const SortSpectrum sort{{{1, 3}}, 3, std::make_shared<Range>()};
  check_body(bed, sort, 0, {numbers(table(1, {2, 2.5, 4})), numbers(table(1, {3, 1, 2}))},
             table(1, {1.5, 2.5, 4, 2, 5}), unset<double>(3, 1), Grid<Index>(3, 1));
  CHECK(sort.wanted_roots->first == 1);
  CHECK(sort.wanted_roots->count == 2);
}

TEST_ON_EACH_DEVICE("the bodies of a merge agree with LAPACK and with their definitions") {
  Testbed bed(device);
  constexpr Index size = 150;
  const double tolerance = sum_rounding<double>(size);
  const auto noise = random_matrix<double>(size, 2, 1);
  const auto equation = tabulate<double>(size, 2, [&](Index i, Index j) {
    return j == 0 ? (double(i) + noise(i, 0) / 4) / size : (noise(i, 1) + std::copysign(1.0, noise(i, 1))) / 20;
  });
  const Spectrum values = eigenvalues(tabulate<double>(
      size, size, [&](Index i, Index j) { return (i == j ? equation(i, 0) : 0) + equation(i, 1) * equation(j, 1); }));
  Numbers from_poles(100, 2);
  for (Index j = 50; j < size; ++j) {
    const bool right = j + 1 < size && equation(j + 1, 0) - values[j] < values[j] - equation(j, 0);
    from_poles(j - 50, 0) = equation(right ? j + 1 : j, 0);
    from_poles(j - 50, 1) = values[j] - from_poles(j - 50, 0);
  }
  check_body(bed, FindRoots{50}, tolerance, {from_poles, column_of(values, 50, 100)}, equation, Grid<Root>(100, 1),
             unset<double>(100, 1));

  const auto column = unset<double>(size, 1);
  const auto roots =
      std::get<1>(run_body(bed.runtime, Device::cpu, FindRoots{0}, Grid(equation), Grid<Root>(size, 1), Grid(column)));
  const auto weights = tabulate<double>(size, 1, [&](Index i, Index) { return equation(i, 1); });
  // A weight is a product with a factor for each root, and each root has the error of a sum.
  check_body(bed, CorrectWeights{0}, size * tolerance, {numbers(weights)}, equation, roots, column);
  const auto directions = tabulate<double>(size, size, [&](Index i, Index j) {
    return weights(i, 0) / (equation(i, 0) - roots.elements[j].origin - roots.elements[j].offset);
  });
  const std::vector<double> lengths = column_lengths(directions);
  const auto scales = tabulate<double>(size, 1, [&](Index j, Index) { return 1 / lengths[j]; });
  check_body(bed, ScaleVectors{}, tolerance, {numbers(scales)}, equation, weights, roots, column);

  Grid<Index> picks(60, 1);
  Grid<Rotation> rotations(20, 1);
  for (Index i = 0; i < picks.rows; ++i) picks(i, 0) = i * 37 % size;
  for (Index i = 0; i < rotations.rows; ++i) rotations(i, 0) = {picks(i, 0), picks(i + 1, 0), 0.6, -0.8};
  const auto mixing =
      tabulate<Entry>(60, size, [&](Index i, Index j) { return directions(picks(i, 0), j) / lengths[j]; });
  for_each_precision([&]<class T>() {
    using R = Real<T>;
    const auto q = random_matrix<R>(300, size, 2);
    check_body(bed, GatherColumns<T>{}, 0,
               {tabulate<Entry>(300, 60, [&](Index i, Index j) { return q(i, picks(j, 0)); })}, q, picks,
               unset<T>(300, 60));
    Numbers rotated = numbers(q);
    for (const Rotation turn : rotations.elements) {
      for (Index i = 0; i < q.rows; ++i) {
        const Entry first = rotated(i, turn.first);
        rotated(i, turn.first) = 0.6 * first - 0.8 * rotated(i, turn.second);
        rotated(i, turn.second) = 0.8 * first + 0.6 * rotated(i, turn.second);
      }
    }
    check_body(bed, RotateColumns<R>{}, sum_rounding<R>(2), {rotated}, rotations, q);
    const auto old = random_matrix<R>(300, 60, 3);
    check_body(bed, CombineVectors<R>{}, sum_rounding<R>(60), {product(numbers(old), mixing)}, old, picks, equation,
               weights, roots, scales, unset<R>(300, size));
  });
}

TEST_CASE("the tasks of a merge have matching bodies where poles crowd" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index size = 150;
  const double tolerance = rounding<double>(size);
  const Grid<double> equation = secular_equation(size, 1);
  const Grid<double> column(size, 1);
  check_bodies_agree(bed, FindRoots{50}, tolerance, equation, Grid<Root>(100, 1), Grid<double>(100, 1));
  const auto roots =
      std::get<1>(run_body(bed.runtime, Device::cpu, FindRoots{0}, equation, Grid<Root>(size, 1), column));
  check_bodies_agree(bed, CorrectWeights{0}, tolerance, equation, roots, column);
  const auto weights = std::get<2>(run_body(bed.runtime, Device::cpu, CorrectWeights{0}, equation, roots, column));
  check_bodies_agree(bed, ScaleVectors{}, tolerance, equation, weights, roots, column);
  const auto scales = std::get<3>(run_body(bed.runtime, Device::cpu, ScaleVectors{}, equation, weights, roots, column));

  Grid<Index> picks(60, 1);
  for (Index i = 0; i < picks.rows; ++i) picks(i, 0) = i * 37 % size;
  for_each_precision([&]<class T>() {
    using R = Real<T>;
    const auto q = random_matrix<R>(300, size, 2);
    check_bodies_agree(bed, CombineVectors<R>{}, rounding<R>(60), random_matrix<R>(300, 60, 3), picks, equation,
                       weights, roots, scales, q);
  });
}

}  // namespace
}  // namespace tilewave::test
