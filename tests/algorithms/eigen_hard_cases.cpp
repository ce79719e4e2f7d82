// Inputs that have broken other eigensolvers.
#include <array>
#include <bit>
#include <numbers>
#include <numeric>

#include "io/generators.hpp"
#include "tests/algorithms/checks.hpp"
#include "tests/algorithms/draw.hpp"

namespace tilewave::test {
namespace {

/// Through the two-stage path, in small tiles and in the default ones, the direct path, and the default.
template <Scalar T>
void check_each_path(Testbed& bed, const Dense<T>& a, const Spectrum& spectrum, Selection select = {}) {
  for (const std::optional<Index> tile : {std::optional<Index>(a.rows / 4 + 1), std::optional<Index>()}) {
    check_eigenproblem(bed, a, spectrum, {.select = select, .algorithm = EigenAlgorithm::two_stage},
                       bed.next_layout({tile}));
  }
  for (const EigenAlgorithm algorithm : {EigenAlgorithm::direct, EigenAlgorithm::automatic})
    check_eigenproblem(bed, a, spectrum, {.select = select, .algorithm = algorithm}, bed.next_layout({std::nullopt}));
}

TEST_ON_EACH_DEVICE("matrices of low rank get a full orthonormal basis") {
  Testbed bed(device);
  constexpr Index n = 300;
  const auto u = [](Index i) { return i % 3 == 0 ? std::ldexp(1.0F, -int(i / 3 / 4)) : 0.0F; };
  Spectrum spectrum(n, 0);
  check_each_path(bed, Dense<float>(n, n), spectrum);

  spectrum.back() = 16.0 / 3;
  check_each_path(bed, tabulate<float>(n, n, [&](Index i, Index j) { return u(i) * u(j); }), spectrum);

  Spectrum diagonal(n, 0);
  for (Index k = 0; k < 7; ++k) diagonal[41 * k + 5] = double(k) - 2.5;
  spectrum = diagonal;
  std::ranges::sort(spectrum);
  check_each_path(bed, diagonal_matrix<float>(diagonal), spectrum);
}

/// Its largest entry is near 1. The reference gets it without the entries that rounding hides, as LAPACK stumbles on
/// those.
template <Scalar T>
void check_chain(Testbed& bed, const std::vector<double>& diagonal, const std::vector<double>& couplings) {
  const Index n = std::ssize(diagonal);
  const auto entry = [&](Index i, Index j) {
    return static_cast<Real<T>>(i == j ? diagonal[i] : std::abs(i - j) == 1 ? couplings[std::min(i, j)] : 0);
  };
  const auto visible = [&](Index i, Index j) { return std::abs(entry(i, j)) < 1e-17 ? 0 : double{entry(i, j)}; };
  check_each_path(bed, tabulate<T>(n, n, entry), eigenvalues(tabulate<double>(n, n, visible)));
}

TEST_ON_EACH_DEVICE("tiny couplings beside zeros on the diagonal neither stall a solver nor spoil its values") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    check_chain<T>(bed, {0, 0, 0, 0}, {1e-162, 1, 1e-105});
    check_chain<T>(bed, {0, 0, 0, 0}, {3e-23, 1, 1e-7});
    check_chain<T>(bed, {0, 0, 0, 0, 0}, {1, 1e-31, 1e-29, 1e-3});
    check_chain<T>(bed, {0, 0, 1e-40, 1e-187, 0, 1e-129}, {1e-196, 1, 1e-66, 1e-60, 1e-117});
    Draw draw(1);
    const auto tiny = [&] { return std::pow(10.0, -double(draw.from(0, std::same_as<Real<T>, float> ? 38 : 200))); };
    for (int trial = 0; trial < 60; ++trial) {
      CAPTURE(trial);
      const Index n = draw.from(3, trial % 4 == 0 ? 80 : 12);
      std::vector<double> diagonal(n);
      std::vector<double> couplings(n - 1);
      std::ranges::generate(diagonal, [&] { return draw.one_in(3) ? tiny() : 0; });
      std::ranges::generate(couplings, tiny);
      couplings[draw.from(0, n - 2)] = 1;
      check_chain<T>(bed, diagonal, couplings);
    }
  });
}

TEST_ON_EACH_DEVICE("couplings that fall away on both sides of one large one leave the vectors orthogonal") {
  Testbed bed(device);
  std::vector<double> diagonal(27, 0);
  diagonal[15] = -5.8e-15;
  std::vector<double> couplings(26, 1e-18);
  std::ranges::copy(std::array{1.2e-17, -8.4e-12, -1.5e-5, -0.79, 1.9e-6, 1.4e-12, 2.1e-17}, &couplings[9]);
  for_each_precision([&]<class T>() { check_chain<T>(bed, diagonal, couplings); });
}

TEST_ON_EACH_DEVICE("the 8-cube's repeated eigenvalues get orthonormal vectors") {
  Testbed bed(device);
  Spectrum spectrum;
  for (unsigned corner = 0; corner < 256; ++corner) spectrum.push_back(2 * std::popcount(corner) - 8);
  std::ranges::sort(spectrum);
  const auto adjacent = [](Index i, Index j) { return std::has_single_bit(std::uint64_t(i ^ j)) ? 1.0F : 0.0F; };
  for_each_precision([&]<class T>() { check_each_path(bed, tabulate<T>(256, 256, adjacent), spectrum); });
}

TEST_ON_EACH_DEVICE("one stage takes clusters, low rank, zero columns and extreme norms, whole or in part") {
  Testbed bed(device);
  constexpr Index n = 411;
  for_each_precision([&]<class T>() {
    using Limits = std::numeric_limits<Real<T>>;
    for (const int exponent : {0, Limits::max_exponent - 12, Limits::min_exponent + 2}) {
      CAPTURE(exponent);
      // Three blocks of ones, which interleave.
      const double entry = std::ldexp(1.0, exponent);
      const auto a =
          tabulate<T>(n, n, [&](Index i, Index j) { return static_cast<Real<T>>(i % 3 == j % 3 ? entry : 0); });
      Spectrum spectrum(n, 0);
      std::fill(spectrum.end() - 3, spectrum.end(), entry * (n / 3.0));
      for (const Selection select : {Selection{}, Selection{Range{n - 5, 4}}})
        check_eigenproblem(bed, a, spectrum, {.select = select}, bed.next_layout({std::nullopt}));
    }
    check_eigenproblem(bed, Dense<T>(n, n), Spectrum(n, 0), {}, {});
    check_eigenproblem(bed, second_difference<T>(n), second_difference_spectrum(n), {}, {});
    const Dense<T> random = random_hermitian<T>(n, 1);
    const Operand<T> input(bed.runtime, random, {});
    const auto call = eigh(input.matrix());
    check_eigenpairs(random, call.get(), eigenvalues(random));
    CHECK(call.report().method == "one-stage");
  });
}

TEST_CASE("huge clusters come out right from the direct path on the GPU" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for (const Index n : {800, 3000}) {
    Spectrum spectrum;
    for (int value = 1; value <= 8; ++value) spectrum.insert(spectrum.end(), n / 8, value);
    const Dense<double> a = io::generate<double>("clustered:" + std::to_string(n));
    const Operand<double> input(bed.runtime, a, {});
    const auto call = eigh(input.matrix(), {.algorithm = EigenAlgorithm::direct});
    check_eigenpairs(a, call.get(), spectrum);
    CHECK(std::ranges::count(call.report().stages, "verify", &StageTime::name) == 1);
  }
}

TEST_ON_EACH_DEVICE("panels that are already zero make no NaN") {
  const auto k = second_difference<double>(23);
  const auto a = tabulate<double>(46, 46, [&](Index i, Index j) { return i % 2 == j % 2 ? k(i / 2, j / 2) : 0; });
  Spectrum spectrum;
  for (const double value : second_difference_spectrum(23)) spectrum.insert(spectrum.end(), 2, value);
  // The default band spans this matrix, which leaves the first stage no panel.
  for (const Settings& settings : {Settings{}, Settings{.band = 4}}) {
    Testbed bed(device, settings);
    for_each_precision([&]<class T>() {
      for (const Index tile : {4, 8, 16, 45, 46, 64}) {
        check_eigenproblem(bed, cast<T>(a), spectrum, two_stage, bed.next_layout({tile}));
      }
    });
  }
}

TEST_ON_EACH_DEVICE("every small order works with every small tile and band") {
  for (Index band = 1; band <= 12; ++band) {
    CAPTURE(band);
    Testbed bed(device, {.band = band});
    for (const Index tile : {1, 2, 5, 12}) {
      if (tile < band) continue;
      for (Index n = 0; n <= 40; ++n) {
        Spectrum naturals(n);
        std::iota(naturals.begin(), naturals.end(), 1);
        check_eigenproblem(bed, min_matrix<double>(n), min_matrix_spectrum(n), two_stage, {.tile = tile});
        check_eigenproblem(bed, diagonal_matrix<double>(naturals), naturals, two_stage, {.tile = tile});
      }
    }
  }
}

TEST_ON_EACH_DEVICE("an index range may split a repeated eigenvalue") {
  Testbed bed(device);
  const auto a = tabulate<double>(4, 4, [](Index i, Index j) { return i == j ? 2 : i / 2 == j / 2 ? 1 : 0; });
  for (Index first = 0; first < 4; ++first) {
    for (Index count = 1; first + count <= 4; ++count) {
      CAPTURE(first);
      check_each_path(bed, a, {1, 1, 3, 3}, Range{first, count});
    }
  }
}

template <Scalar T> void check_scaled(Testbed& bed, int exponent) {
  CAPTURE(exponent);
  constexpr Index n = 50;
  const Dense<T> a = min_matrix<T>(n);
  const Real<T> factor = std::ldexp(Real<T>(1), exponent);
  Spectrum scaled_spectrum = min_matrix_spectrum(n);
  for (double& value : scaled_spectrum) value *= factor;
  for (const EigenAlgorithm algorithm : {EigenAlgorithm::two_stage, EigenAlgorithm::direct}) {
    const Layout layout = bed.next_layout();
    const Dense<T> vectors =
        check_eigenproblem(bed, combine(factor, a, 0, a), scaled_spectrum, {.algorithm = algorithm}, layout);
    const Spectrum spectrum = min_matrix_spectrum(n);
    CHECK(residual_ratio(a, std::vector<Real<T>>(spectrum.begin(), spectrum.end()), vectors) <= ratio_limit);
  }
}

TEST_ON_EACH_DEVICE("extreme norms scale the eigenvalues and keep the vectors") {
  Testbed bed(device, {.band = 8});
  for_each_precision([&]<class T>() {
    const int exponent = std::same_as<Real<T>, float> ? 100 : 900;
    check_scaled<T>(bed, exponent);
    check_scaled<T>(bed, -exponent);
  });
}

TEST_ON_EACH_DEVICE("an entry that is not finite is an error that names its position") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Real<T> entry : {not_a_number<T>, std::numeric_limits<Real<T>>::infinity()}) {
      Dense<T> a = second_difference<T>(100);
      a(50, 49) = a(49, 50) = a(80, 60) = a(60, 80) = entry;
      for (const EigenAlgorithm algorithm : {EigenAlgorithm::two_stage, EigenAlgorithm::direct}) {
        for (const Triangle triangle : triangles) {
          const Layout layout = bed.next_layout();
          INFO("entry ", entry, ", algorithm ", algorithm, ", triangle ", triangle, " in ", layout);
          const EigenOptions options{.triangle = triangle, .algorithm = algorithm};
          const Operand<T> for_values(bed.runtime, a, layout, triangle);
          const Operand<T> for_vectors(bed.runtime, a, layout, triangle);
          for (const NotFinite& error : {failure_of<NotFinite>(eigvalsh(for_values.matrix(), options)),
                                         failure_of<NotFinite>(eigh(for_vectors.matrix(), options))}) {
            CHECK(error.row == (triangle == Triangle::lower ? 51 : 50));
            CHECK(error.col == (triangle == Triangle::lower ? 50 : 51));
          }
        }
      }
    }
  });
  check_each_path(bed, second_difference<double>(100), second_difference_spectrum(100));
}

TEST_ON_EACH_DEVICE("the ignored triangle is neither read nor written") {
  Testbed bed(device, {.band = 8});
  for (const EigenAlgorithm algorithm : {EigenAlgorithm::two_stage, EigenAlgorithm::direct}) {
    for (const Triangle triangle : triangles) {
      for (const Memory memory : bed.memories()) {
        for (const bool nan_around : {true, false}) {
          check_eigenproblem(bed, min_matrix<double>(70), min_matrix_spectrum(70),
                             {.triangle = triangle, .algorithm = algorithm},
                             {.memory = memory, .tile = 32, .nan_around = nan_around});
        }
      }
    }
  }
}

TEST_ON_EACH_DEVICE("a string's stiffness and mass give its closed form") {
  Testbed bed(device);
  Spectrum spectrum;
  for (int k = 1; k <= 200; ++k) {
    const double cosine = std::cos(k * std::numbers::pi / 201);
    spectrum.push_back(6 * (1 - cosine) / (2 + cosine));
  }
  for_each_precision([&]<class T>() {
    check_generalized(bed, second_difference<T>(200), tridiagonal_matrix<T>(200, 4.0 / 6, 1.0 / 6), spectrum,
                      two_stage);
  });
}

TEST_ON_EACH_DEVICE("many tiny problems stay on the host and share one wait") {
  Runtime runtime({.gpus = device == Device::gpu ? 1 : 0});
  std::vector<Dense<double>> inputs;
  for (int k = 0; k < 500; ++k) inputs.push_back(tridiagonal_matrix<double>(2, k, 1));
  std::vector<Matrix<double>> matrices;
  std::vector<Future<std::vector<double>>> calls;
  for (Dense<double>& input : inputs) {
    matrices.push_back(wrap(runtime, input.elements.data(), 2, 2, 2));
    calls.push_back(eigvalsh(matrices.back()));
  }
  runtime.wait_all();
  for (int k = 0; k < 500; ++k) {
    CHECK(calls[k].ready());
    CHECK(values_ratio<double>(calls[k].get(), {k - 1.0, k + 1.0}, 2, k + 1) <= ratio_limit);
  }
  CHECK(runtime.statistics().uploaded == 0);
  CHECK(runtime.statistics().gpu_tasks == 0);
}

}  // namespace
}  // namespace tilewave::test
