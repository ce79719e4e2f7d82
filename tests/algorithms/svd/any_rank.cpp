// Least squares of any rank, and the pseudo-inverse.
#include "tests/algorithms/svd/checks.hpp"
#include "tests/support/entrywise.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("svd");

template <Scalar T>
std::pair<Dense<T>, RankResult> solve(Testbed& bed, const Dense<T>& a, const Dense<T>& b,
                                      const RankOptions& options = {}) {
  const Operand<T> system(bed.runtime, a, {});
  const Operand<T> sides(bed.runtime, b, {});
  const Operand<T> x(bed.runtime, Dense<T>(a.cols, b.cols), {});
  const RankResult result = least_squares_svd(system.matrix(), sides.matrix(), x.matrix(), options).get();
  return {x.read(), result};
}

TEST_ON_EACH_DEVICE("least squares by the SVD give the shortest solution at any shape and rank") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{0, 4}, Shape{4, 0}, Shape{1, 1}, Shape{50, 50}, Shape{90, 40}, Shape{40, 90}}) {
      const Index order = std::min(shape.rows, shape.cols);
      for (const Index rank : {Index{0}, order / 3, order}) {
        Spectrum values;
        for (Index k = 0; k < rank; ++k) values.push_back(2 - double(k) / double(rank));
        const auto a = with_singular_values<T>(shape, values, bed.next_seed());
        for (const SvdAlgorithm algorithm : svd_algorithms) {
          check_any_rank(bed, a, rank, 2, {.algorithm = algorithm}, bed.next_layout({13, 32, std::nullopt}));
        }
      }
    }
  });
}

TEST_ON_EACH_DEVICE("the rows 1 2 3, 4 5 6 and 7 8 9 have rank 2 at any scale") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    using Limits = std::numeric_limits<Real<T>>;
    const auto a = tabulate<T>(3, 3, [](Index i, Index j) { return double(3 * i + j + 1); });
    const auto b = tabulate<T>(3, 1, [](Index i, Index) { return double(3 * i + 1); });
    const auto expected = tabulate<Wide<T>>(3, 1, [](Index i, Index) { return double(5 - 3 * i) / 6; });
    for (const int exponent : {0, Limits::max_exponent - 5, Limits::min_exponent - 9}) {
      const auto [x, result] = solve(bed, times_power_of_two(a, exponent), times_power_of_two(b, exponent));
      CHECK(result.rank == 2);
      CHECK(difference_ratio<T>(widen(x), expected, 3, one_norm(expected)) <= ratio_limit);
    }
    CHECK_THROWS_WITH_AS(solve(bed, times_power_of_two(a, -100), times_power_of_two(b, Limits::max_exponent - 5)),
                         doctest::Contains("overflows"), NumericalError);
    auto spoilt = b;
    spoilt(1, 0) = not_a_number<T>;
    CHECK_THROWS_WITH_AS(solve(bed, a, spoilt), doctest::Contains("B's"), NotFinite);

    const Operand<T> system(bed.runtime, a, {});
    const Operand<T> sides(bed.runtime, b, {});
    CHECK_THROWS_WITH_AS(least_squares(system.matrix(), sides.matrix(), Matrix<T>(bed.runtime, 3, 1)).get(),
                         doctest::Contains("least_squares_svd"), RankDeficient);
  });
}

TEST_ON_EACH_DEVICE("the cutoff and the floor decide the rank") {
  Testbed bed(device);
  const auto a = diagonal_matrix<double>({8, 4, 1e-30, 0});
  const auto b = constant_matrix<double>(4, 1, 1);
  CHECK(solve(bed, a, b).second.rank == 2);
  CHECK(solve(bed, a, b, {.cutoff = 0.5}).second.rank == 1);
  CHECK(solve(bed, a, b, {.floor = 5}).second.rank == 1);
  const auto [x, result] = solve(bed, a, b, {.cutoff = 0});
  CHECK(result.rank == 3);
  CHECK(x(2, 0) == doctest::Approx(1e30));
  CHECK(x(3, 0) == 0);
}

TEST_ON_EACH_DEVICE("a long fit in single precision keeps its rank, and its remainder is as long as its residual") {
  Testbed bed(device);
  constexpr Index m = 300000;
  const auto a = tabulate<float>(m, 2, [](Index k, Index j) { return j == 0 ? 1 : 0.05 * double(k) / m; });
  const auto b = tabulate<float>(m, 1, [&](Index k, Index) { return 2 + 3 * a(k, 1) + (k % 2 == 0 ? 0.5 : -0.5); });
  const Operand<float> system(bed.runtime, a, {});
  const Operand<float> sides(bed.runtime, b, {});
  const Operand<float> x(bed.runtime, Dense<float>(2, 1), {});
  const Operand<float> remainder(bed.runtime, Dense<float>(m - 2, 1), {});
  CHECK(least_squares_svd(system.matrix(), sides.matrix(), x.matrix(), {}, remainder.matrix()).get().rank == 2);
  check_best_solution(a, x.read(), b);
  CHECK(column_lengths(remainder.read())[0] == doctest::Approx(0.5 * std::sqrt(m)).epsilon(1e-3));
}

TEST_ON_EACH_DEVICE("without a cutoff, values whose ratio overflows are still inverted") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const double large = std::ldexp(1.0, std::numeric_limits<Real<T>>::max_exponent / 2 + 4);
    const auto a = diagonal_matrix<T>({large, 1 / large});
    CHECK(solve(bed, a, identity_matrix<T>(2), {.cutoff = 0}).first == diagonal_matrix<T>({1 / large, large}));
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
