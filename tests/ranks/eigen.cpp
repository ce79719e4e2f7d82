#include "tests/ranks/support.hpp"

namespace tilewave::test {
namespace {

template <Scalar T> void check_pairs(const Dense<T>& a, const Eigenpairs<T>& pairs, const Spectrum& expected) {
  CHECK(pairs.vectors.is_distributed());
  const Dense<T> z = collected(pairs.vectors);
  CHECK(values_ratio<T>(pairs.values, expected, a.rows, one_norm(a)) <= ratio_limit);
  CHECK(residual_ratio(a, pairs.values, z) <= ratio_limit);
  CHECK(orthogonality_ratio(z) <= ratio_limit);
}

TEST_CASE("all eigenpairs") {
  for_two_scalars([]<class T>() {
    const Triangle triangle = is_complex<T> ? Triangle::upper : Triangle::lower;
    for (const Distribution& layout : distributions(24)) {
      for (const Index n : {1, 7, 107}) {
        CAPTURE(n);
        const auto a = random_hermitian<T>(n, 1);
        check_pairs(a, eigh(spread(triangle_of(a, triangle), layout), {triangle}).get(), eigenvalues(a));
      }
    }
  });
}

TEST_CASE("an eigenproblem whose chase hands reflectors to every rank") {
  const auto a = random_hermitian<double>(530, 1);
  check_pairs(a, eigh(spread(a, {.tile = 64})).get(), eigenvalues(a));
}

TEST_CASE("a block whose corner is not a tile's") {
  const auto a = random_hermitian<double>(201, 3);
  const auto block = distributed_matrix<double>(shared_runtime(), 210, 210, {.tile = 40}).block({3, 201}, {8, 201});
  copy(spread(a, {}), block);
  check_pairs(a, eigh(block).get(), eigenvalues(a));
}

TEST_CASE("clustered eigenvalues, which deflate") {
  Spectrum spectrum;
  for (int value = 1; value <= 3; ++value) spectrum.resize(spectrum.size() + 25, value);
  const auto a = random_similarity(diagonal_matrix<double>(spectrum), 1);
  check_pairs(a, eigh(spread(a, {.tile = 10})).get(), spectrum);
}

TEST_CASE("eigenvalues alone, and subsets") {
  const auto a = random_hermitian<double>(150, 2);
  const Spectrum all = eigenvalues(a);
  const auto matrix = spread(a, {.tile = 40});
  CHECK(values_ratio<double>(eigvalsh(matrix).get(), all, 150, one_norm(a)) <= ratio_limit);
  check_pairs(a, eigh(matrix, {.select = Range{5, 3}}).get(), {all.begin() + 5, all.begin() + 8});
  const Interval top{(all[99] + all[100]) / 2, 1000};
  check_pairs(a, eigh(matrix, {.select = top}).get(), {all.begin() + 100, all.end()});
  CHECK(eigh(matrix, {.select = Interval{1000, 1001}}).get().vectors.cols() == 0);
}

TEST_CASE("generalized eigenproblems of all three types") {
  for_two_scalars([]<class T>() {
    const auto a = random_hermitian<T>(53, 1);
    const auto b = random_positive_definite<T>(53, 2);
    const std::vector<Distribution> layouts = distributions(12);
    for (const int type : {1, 2, 3}) {
      CAPTURE(type);
      const Distribution& layout = layouts[type % layouts.size()];
      const auto pairs =
          eigh(spread(a, layout), spread(b, layout), {.keep_input = type == 2, .pencil = Pencil(type)}).get();
      const Dense<T> z = collected(pairs.vectors);
      CHECK(pencil_residual_ratio(a, b, type, pairs.values, z) <= ratio_limit);
      CHECK(pencil_orthogonality_ratio(b, type, z) <= ratio_limit);
    }
  });
}

}  // namespace
}  // namespace tilewave::test
