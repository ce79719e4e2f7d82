// No result of cuSOLVER's eigensolver reaches the user unchecked.
#include <cmath>
#include <random>

#include "algorithms/core/block_sizes.hpp"
#include "algorithms/eigen/stages.hpp"
#include "tests/algorithms/checks.hpp"

namespace tilewave::test {
namespace {

/// Without vectors, the verdict on the values alone.
template <Scalar T>
bool passes(Testbed& bed, const Dense<T>& a, const std::vector<Real<T>>& values, const Dense<T>* vectors = nullptr) {
  const Operand<T> matrix(bed.runtime, a, {.tile = 64});
  const Operand<T> z(bed.runtime, vectors != nullptr ? *vectors : a, {.tile = 64});
  const Operand<Real<T>> w(bed.runtime, tabulate<Real<T>>(a.rows, 1, [&](Index i, Index) { return values[i]; }), {});
  bool sound = false;
  const auto build = [&](const Graph& graph, const Tiles<T>& whole, const Tiles<Real<T>>& column, const Tiles<T>& q) {
    sound = vectors != nullptr ? algorithms::are_eigenpairs(graph, whole, column, q)
                               : algorithms::are_eigenvalues(graph, whole, column);
  };
  bed.finish(submit("verify", build, matrix.matrix(), w.matrix(), z.matrix()));
  return sound;
}

TEST_ON_EACH_DEVICE("verification passes right eigenpairs and no wrong ones") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    constexpr Index n = 150;
    const Dense<T> a = random_hermitian<T>(n, 1);
    const Eigenpairs<T> pairs = eigh(Operand<T>(bed.runtime, a, {}).matrix(), two_stage).get();
    const Dense<T> z = download(pairs.vectors);
    CHECK(passes(bed, a, pairs.values, &z));
    CHECK(passes(bed, a, pairs.values));

    const Real<T> slip = ratio_limit * n * std::numeric_limits<Real<T>>::epsilon();
    for (const Real<T> error : {slip, not_a_number<T>}) {
      Dense<T> wrong_entry = z;
      wrong_entry(7, 99) += error;
      CHECK_FALSE(passes(bed, a, pairs.values, &wrong_entry));
      std::vector<Real<T>> wrong_value = pairs.values;
      wrong_value[70] += error * pairs.values.back();
      CHECK_FALSE(passes(bed, a, wrong_value, &z));
      CHECK_FALSE(passes(bed, a, wrong_value));
    }

    std::vector<Real<T>> unsorted = pairs.values;
    std::swap(unsorted[3], unsorted[4]);
    CHECK_FALSE(passes(bed, a, unsorted));

    // Its residual is zero.
    Dense<T> repeated_vector = diagonal_matrix<T>(Spectrum(n, 1));
    std::swap(repeated_vector(1, 1), repeated_vector(0, 1));
    CHECK_FALSE(passes(bed, Dense<T>(n, n), std::vector<Real<T>>(n), &repeated_vector));
  });
}

TEST_CASE("cuSOLVER's right results pass, and the automatic choice never calls it" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    const Index on_chip = algorithms::sizes_of(*bed.runtime.info().gpu).tridiagonalized_on_chip<T>();
    for (const Index n : {Index{1}, Index{7}, std::min<Index>(500, on_chip)}) {
      const Operand<T> a(bed.runtime, random_hermitian<T>(n, 1), {});
      CHECK(eigh(a.matrix(), {.algorithm = EigenAlgorithm::direct}).report().method == "direct");
      CHECK(eigvalsh(a.matrix(), {.algorithm = EigenAlgorithm::direct}).report().method == "direct");
      CHECK(eigh(a.matrix()).report().method == "one-stage");
      CHECK(eigvalsh(a.matrix()).report().method == "one-stage");
    }
  });
}

/// X Xᵀ of rank 7, where 40% of X's rows are zero, or all have very different lengths.
Dense<float> gram_matrix(Index n, bool zero_rows, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Dense<float> x(n, 7);
  for (Index i = 0; i < n; ++i) {
    const float scale = zero_rows ? float(random() % 5 >= 2) : std::exp(4 * normal(random));
    for (Index j = 0; j < x.cols; ++j) x(i, j) = scale * normal(random);
  }
  const Dense<double> gram = product(Op::none, Op::transpose, x, x);
  return tabulate<float>(n, n, [&](Index i, Index j) { return gram(std::max(i, j), std::min(i, j)); });
}

TEST_ON_EACH_DEVICE("float matrices of low rank get orthonormal vectors on every path") {
  Testbed bed(device);
  for (const Index n : device == Device::gpu ? std::vector<Index>{100, 333, 768, 1200} : std::vector<Index>{100, 333}) {
    for (const std::uint64_t seed : {1, 2, 3, 4}) {
      const Dense<float> a = gram_matrix(n, seed % 2 == 0, seed);
      const Spectrum spectrum = eigenvalues(a);
      const Operand<float> input(bed.runtime, a, {});
      for (const auto algorithm : {EigenAlgorithm::automatic, EigenAlgorithm::two_stage, EigenAlgorithm::direct}) {
        CAPTURE(n);
        CAPTURE(seed);
        CAPTURE(algorithm);
        check_eigenpairs(a, bed.finish(eigh(input.matrix(), {.algorithm = algorithm})), spectrum);
      }
    }
  }
}

}  // namespace
}  // namespace tilewave::test
