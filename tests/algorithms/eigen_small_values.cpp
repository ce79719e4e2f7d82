// Values alone, where a bound in norm says nothing: matrices that split, or have one huge entry.
#include <algorithm>
#include <cmath>

#include "tests/algorithms/checks.hpp"

namespace tilewave::test {
namespace {

template <Scalar T> std::vector<double> huge_entries() {
  if (std::same_as<Real<T>, float>) return {1e12, 1e20, 1e30};
  return {1e20, 1e100, 1e240};
}

/// The lowest values are those of a block, and must be as good as if it stood alone.
template <Scalar T> void check_block(const std::vector<Real<T>>& values, const Spectrum& block) {
  const std::vector<Real<T>> lowest(values.begin(), values.begin() + std::ssize(block));
  CHECK(values_ratio<T>(lowest, block, 1, std::max(-block.front(), block.back())) <= 4 * ratio_limit);
}

template <Scalar T> void check_values(Testbed& bed, const Dense<T>& a, const Spectrum& block) {
  const Operand<T> input(bed.runtime, a, {});
  for (const EigenOptions& options : {EigenOptions{}, two_stage}) {
    CAPTURE(options.algorithm);
    check_block<T>(bed.finish(eigvalsh(input.matrix(), options)), block);
  }
}

TEST_ON_EACH_DEVICE("a diagonal's values are exact, whatever their sizes") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const double huge : huge_entries<T>()) {
      Spectrum diagonal;
      for (int i = -9; i < 390; ++i) diagonal.push_back(i);
      diagonal.push_back(static_cast<Real<T>>(huge));
      const Operand<T> input(bed.runtime, diagonal_matrix<T>(diagonal), {});
      for (const EigenOptions& options : {EigenOptions{}, two_stage}) {
        CHECK(std::ranges::equal(bed.finish(eigvalsh(input.matrix(), options)), diagonal));
      }
    }
  });
}

TEST_ON_EACH_DEVICE("a penalty entry leaves the other values their digits") {
  Testbed bed(device);
  constexpr Index n = 400;
  for_each_precision([&]<class T>() {
    for (const double huge : huge_entries<T>()) {
      CAPTURE(huge);
      for (const Index row : {Index{0}, n - 1}) {
        Dense<T> a = second_difference<T>(n);
        a(row, row) = static_cast<Real<T>>(huge);
        check_values(bed, a, second_difference_spectrum(n - 1));
      }
      Dense<T> a = random_hermitian<T>(n, 1);
      a(0, 0) = static_cast<Real<T>>(huge);
      check_values(bed, a, eigenvalues(tabulate<T>(n - 1, n - 1, [&](Index i, Index j) { return a(i + 1, j + 1); })));
    }
  });

  Dense<double> a = second_difference<double>(n);
  a(0, 0) = 1e12;
  const Operand<double> input(bed.runtime, a, {});
  const double lowest_value = bed.finish(eigvalsh(input.matrix(), {.select = lowest(1)})).front();
  CHECK(std::abs(lowest_value / second_difference_spectrum(n - 1).front() - 1) < 1e-9);
}

TEST_ON_EACH_DEVICE("a tiny coupling does not spoil the values beside a penalty entry") {
  Testbed bed(device);
  for (const double tiny : {1e-156, 1e-159, 1.6e-162}) {
    Dense<double> a = diagonal_matrix<double>({1e20, 0, 0, 0});
    a(1, 2) = a(2, 1) = tiny;
    a(2, 3) = a(3, 2) = 1;
    check_values(bed, a, {-1, 0, 1});
  }
}

TEST_ON_EACH_DEVICE("each block of a matrix that splits keeps its own scale") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Dense<T> small = random_hermitian<T>(250, 2);
    const Dense<T> large = min_matrix<T>(170);
    for (const double huge : huge_entries<T>()) {
      for (const Index start : {Index{0}, large.rows}) {
        CAPTURE(huge);
        CAPTURE(start);
        const Index n = small.rows + large.rows;
        const auto entry = [&](Index row, Index col) {
          const Index i = (row - start + n) % n;
          const Index j = (col - start + n) % n;
          if (i < small.rows && j < small.rows) return small(i, j);
          if (i < small.rows || j < small.rows) return T(0);
          return static_cast<Real<T>>(huge) * large(i - small.rows, j - small.rows);
        };
        check_values(bed, tabulate<T>(n, n, entry), eigenvalues(small));
      }
    }
  });
}

TEST_ON_EACH_DEVICE("a tridiagonal matrix may span the whole exponent range") {
  Testbed bed(device);
  constexpr Index n = 60;
  Dense<double> diagonal = constant_matrix(n, 1, 2.0);
  diagonal(0, 0) = std::numeric_limits<double>::max();
  const Operand<double> d(bed.runtime, diagonal, {});
  const Operand<double> e(bed.runtime, constant_matrix(n - 1, 1, -1.0), {});
  check_block<double>(bed.finish(eigvalsh_tridiagonal(d.matrix(), e.matrix())), second_difference_spectrum(n - 1));
  CHECK(bed.finish(eigvalsh_tridiagonal(d.matrix(), e.matrix(), {.select = Interval{0, 1.99}})).size() == (n - 1) / 2);
}

TEST_ON_EACH_DEVICE("an eigenvalue that overflows is an error that says so") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Real<T> largest = std::numeric_limits<Real<T>>::max();
    const Operand<T> a(bed.runtime, constant_matrix(5, 5, T(largest / 2)), {});
    const Operand<T> b(bed.runtime, diagonal_matrix<T>(Spectrum(5, 1e-10)), {});
    for (EigenOptions options : {EigenOptions{}, two_stage}) {
      options.keep_input = true;
      const doctest::Contains overflow("an eigenvalue overflows");
      CHECK_THROWS_WITH_AS(eigvalsh(a.matrix(), options).get(), overflow, NumericalError);
      CHECK_THROWS_WITH_AS(eigh(a.matrix(), options).get(), overflow, NumericalError);
      CHECK_THROWS_WITH_AS(eigh(a.matrix(), b.matrix(), options).get(), overflow, NumericalError);
    }
  });
}

TEST_ON_EACH_DEVICE("a B that is indefinite or not finite is named") {
  Testbed bed(device);
  const Operand<double> a(bed.runtime, min_matrix<double>(3), {});
  const Operand<double> b(bed.runtime, diagonal_matrix<double>({1, -1, 1}), {});
  CHECK_THROWS_WITH_AS(eigvalsh(a.matrix(), b.matrix()).get(), "B is not positive definite at pivot 2",
                       NotPositiveDefinite);
  const Operand<double> spoilt(bed.runtime, diagonal_matrix<double>({1, 1, not_a_number<double>}), {});
  CHECK_THROWS_WITH_AS(eigvalsh(a.matrix(), spoilt.matrix()).get(), "B's entry at (3, 3) is not finite", NotFinite);
}

}  // namespace
}  // namespace tilewave::test
