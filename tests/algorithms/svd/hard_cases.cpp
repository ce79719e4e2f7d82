// Matrices on which other SVDs have failed.
#include "io/files.hpp"
#include "tests/algorithms/collection.hpp"
#include "tests/algorithms/svd/checks.hpp"
#include "tests/support/entrywise.hpp"
#include "tests/support/slow.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("svd");

/// Small tiles make the merges of small matrices tasks too.
template <Scalar T> void check_every_way(Testbed& bed, const Dense<T>& a, const Spectrum& spectrum) {
  check_svd(bed, a, spectrum, {.full = true}, {});
  check_svd(bed, a, spectrum, {.algorithm = SvdAlgorithm::two_stage}, {.tile = std::max<Index>(a.cols / 6, 4)});
}

template <Scalar T> Dense<T> from_rows(const std::vector<std::vector<double>>& rows) {
  return tabulate<T>(std::ssize(rows), std::ssize(rows[0]), [&](Index i, Index j) { return rows[i][j]; });
}

TEST_ON_EACH_DEVICE("the SVD names the first entry that is not finite") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    auto ones = constant_matrix<T>(3, 3, 1);
    ones(0, 0) = std::numeric_limits<Real<T>>::infinity();
    auto bidiagonal = tabulate<T>(30, 30, [](Index i, Index j) {
      return i == j ? double(i + 1) : i + 1 == j ? 0.5 : 0;
    });
    bidiagonal(14, 14) = not_a_number<T>;
    auto wide = random_matrix<T>(9, 300, 1);
    wide(7, 20) = wide(2, 21) = not_a_number<T>;
    for (const auto& [a, row, col] :
         {std::tuple(ones, 1, 1), std::tuple(bidiagonal, 15, 15), std::tuple(wide, 8, 21)}) {
      for (const SvdAlgorithm algorithm : svd_algorithms) {
        const Operand<T> input(bed.runtime, a, bed.next_layout());
        const Matrix<T> inverse(bed.runtime, a.cols, a.rows);
        for (const NotFinite& error :
             {failure_of<NotFinite>(svd(input.matrix(), {.algorithm = algorithm})),
              failure_of<NotFinite>(svdvals(input.matrix(), {.algorithm = algorithm})),
              failure_of<NotFinite>(pseudo_inverse(input.matrix(), inverse, {.algorithm = algorithm}))}) {
          CHECK(error.row == row);
          CHECK(error.col == col);
        }
      }
    }
  });
}

TEST_ON_EACH_DEVICE("matrices that split, repeat values or lack rank have orthonormal singular vectors") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    check_every_way(bed, from_rows<T>({{1, 0, 0, 0}, {0, 2, 1, 0}, {0, 1, 2, 0}, {0, 0, 0, -1}}), {3, 1, 1, 1});
    const auto rank_two = from_rows<T>({{1, 2, 3}, {2, 1, 3}, {3, 1, 4}});
    check_every_way(bed, rank_two, {std::sqrt(27 + std::sqrt(624.0)), std::sqrt(27 - std::sqrt(624.0)), 0});
    check_every_way(bed, Dense<T>(40, 30), Spectrum(30, 0));
    check_every_way(bed, identity_matrix<T>(40), Spectrum(40, 1));
    const auto shift = tabulate<T>(40, 40, [](Index i, Index j) { return i + 1 == j ? 1 : 0; });
    check_every_way(bed, shift, singular_values(shift));
  });
}

TEST_ON_EACH_DEVICE("a block that is subnormal beside the largest entry gets orthonormal singular vectors") {
  Testbed bed(device);
  for (const Index n : {8, 40, 150}) {
    for (const double large : {1e155, 1e158, 1e161, 1e165}) {
      CAPTURE(large);
      auto a = tabulate<double>(n, n, [&](Index i, Index j) { return i == j || i + 1 == j ? 1 / large : 0; });
      a(0, 0) = large;
      check_every_way(bed, a, singular_values(a));
    }
  }
}

TEST_ON_EACH_DEVICE("a constant matrix with one other entry has rank 2") {
  Testbed bed(device);
  const Index n = wants_slow_tests() ? 3000 : 500;
  auto a = constant_matrix<double>(n, n, 0.9);
  a(0, 1) = 1.01;
  // On the span of the first two unit vectors and the ones, it is this matrix.
  const std::vector<double> lengths{1, 1, std::sqrt(double(n - 2))};
  Spectrum spectrum =
      singular_values(tabulate<double>(3, 3, [&](Index i, Index j) { return a(i, j) * lengths[i] * lengths[j]; }));
  spectrum.resize(n);
  check_svd(bed, a, spectrum, {}, {});
  const Operand<double> input(bed.runtime, a, {});
  const Operand<double> b(bed.runtime, random_matrix<double>(n, 1, 1), {});
  CHECK(least_squares_svd(input.matrix(), b.matrix(), Matrix<double>(bed.runtime, n, 1)).get().rank == 2);
}

TEST_ON_EACH_DEVICE("singular values may be equal, 10 eps apart, or fall to 1e-18") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Index n = DoubleScalar<T> ? 300 : 100;
    const double eps = std::numeric_limits<Real<T>>::epsilon();
    Spectrum close;
    Spectrum falling;
    for (Index k = 0; k < n; ++k) {
      close.push_back(1 + 10 * eps * double(n - k));
      falling.push_back(std::pow(1e-18, double(k) / double(n - 1)));
    }
    for (const Spectrum& values : {Spectrum(n, 1), close, falling}) {
      const auto a = with_singular_values<T>({n, n}, values, bed.next_seed());
      check_every_way(bed, a, values);
      const auto tripled = combine<T>(3, a, 0, a);
      check_svd(bed, tripled, singular_values(tripled), {}, {});
    }
  });
}

TEST_ON_EACH_DEVICE("the SVD works at the ends of the exponent range, and reports a value beyond it") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    using Limits = std::numeric_limits<Real<T>>;
    const auto unit = random_matrix<T>(30, 20, 1);
    for (const int exponent : {Limits::max_exponent - 5, Limits::min_exponent, Limits::min_exponent - 8}) {
      const auto a = times_power_of_two(unit, exponent);
      check_every_way(bed, a, singular_values(a));
    }
    const Operand<T> huge(bed.runtime, constant_matrix<T>(20, 20, Limits::max() / 2), {});
    for (const SvdAlgorithm algorithm : svd_algorithms) {
      CHECK_THROWS_WITH_AS(svd(huge.matrix(), {.algorithm = algorithm}).get(), doctest::Contains("overflows"),
                           NumericalError);
    }
  });
}

/// Each value of a bidiagonal matrix is determined to nearly full relative accuracy, and LAPACK finds it so.
void check_bidiagonal(Testbed& bed, const Dense<double>& b) {
  const Spectrum spectrum = singular_values(b);
  for (const SvdAlgorithm algorithm : svd_algorithms) {
    const Spectrum found =
        check_svd(bed, b, spectrum, {.algorithm = algorithm}, {.tile = std::max<Index>(b.cols / 9, 4)});
    const auto column = [](const Spectrum& x) {
      return tabulate<double>(std::ssize(x), 1, [&](Index i, Index) { return x[i]; });
    };
    CHECK(entrywise_ratio<double>(column(found), column(spectrum), b.rows,
                                  [&](Index i, Index) { return spectrum[i]; }) <= 1);
  }
  check_every_way(bed, cast<float>(b), singular_values(cast<float>(b)));
  const auto rotation = [&](std::uint64_t seed) {
    return with_singular_values<double>({b.rows, b.rows}, Spectrum(b.rows, 1), seed);
  };
  check_every_way(bed, product(product(rotation(1), b), rotation(2)), spectrum);
}

TEST_ON_EACH_DEVICE("graded and glued bidiagonal matrices keep their small singular values") {
  Testbed bed(device);
  check_bidiagonal(
      bed, tabulate<double>(60, 60, [](Index i, Index j) { return j == i || j == i + 1 ? std::pow(0.01, i) : 0; }));
  for (const double glue : {1e-4, 1e-8, 1e-14}) {
    CAPTURE(glue);
    check_bidiagonal(bed, tabulate<double>(189, 189, [&](Index i, Index j) {
                       return j == i ? double(std::abs(i % 21 - 10) + 1) : j != i + 1 ? 0 : j % 21 == 0 ? glue : 1;
                     }));
  }
}

TEST_ON_EACH_DEVICE_IF(data_present(), "the STCollection's bidiagonal matrices are decomposed") {
  Testbed bed(device);
  for (const auto& path : data_files("bidiagonal", ".dat")) {
    INFO(path.stem().string());
    check_bidiagonal(bed, triangle_of(read_tridiagonal(path), Triangle::upper));
  }
}

TEST_ON_EACH_DEVICE_IF(data_present(), "the other public matrices are decomposed") {
  Testbed bed(device);
  const auto check = [&]<Scalar T>(const Dense<T>& a) {
    if (std::min(a.rows, a.cols) <= 400 || wants_slow_tests()) check_svd(bed, a, singular_values(a), {}, {});
  };
  for (const auto& path : data_files("matrix-market", ".mtx")) {
    INFO(path.stem().string());
    const io::AnyDense a = io::read_matrix(path);
    const auto* real = std::get_if<Dense<double>>(&a);
    real != nullptr ? check(*real) : check(std::get<Dense<std::complex<double>>>(a));
  }
  for (const auto& path : data_files("tridiagonal", ".dat")) {
    INFO(path.stem().string());
    check(read_tridiagonal(path));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
