// Merges so large beside their tiles that distant poles' terms are interpolated.
#include "tests/algorithms/checks.hpp"
#include "tests/algorithms/svd/checks.hpp"

namespace tilewave::test {
namespace {

template <class R> struct Chain {
  /// Its vectors spread over all rows, so that merges deflate nothing.
  explicit Chain(Index n) : diagonal(random_matrix<R>(n, 1, 1)), couplings(constant_matrix<R>(n - 1, 1, 1)) {
    for (R& entry : diagonal.elements) entry /= 20;
  }

  /// Checks the wanted pairs, and returns what they cost beside merges that form every term.
  double solve(Testbed& bed, Index tile, Range wanted) const {
    const Index n = diagonal.rows;
    const Operand<R> on(bed.runtime, diagonal, bed.next_layout({tile}));
    const Operand<R> beside(bed.runtime, couplings, bed.next_layout({tile}));
    const auto values = bed.finish(eigvalsh_tridiagonal(on.matrix(), beside.matrix(), {.select = wanted}));
    const double before = bed.runtime.statistics().flops;
    const auto pairs = bed.finish(eigh_tridiagonal(on.matrix(), beside.matrix(), {.select = wanted}));
    const auto entry = [&](Index i, Index j) {
      return i == j ? diagonal(i, 0) : std::abs(i - j) == 1 ? couplings(std::min(i, j), 0) : 0;
    };
    check_eigenpairs(tabulate<R>(n, n, entry), pairs, {values.begin(), values.end()});
    return (bed.runtime.statistics().flops - before) / (4.0 / 3 * std::pow(n, 3));
  }

  Dense<R> diagonal, couplings;
};

TEST_ON_EACH_DEVICE("large merges do less arithmetic, for vectors that are as good") {
  Testbed bed(device);
  constexpr Index n = 1280;
  CHECK(Chain<double>(n).solve(bed, 128, {0, n}) < 0.9);
  CHECK(Chain<float>(n).solve(bed, 64, {0, n}) < 0.6);
  Chain<double>(n).solve(bed, 128, {n - 333, 333});
}

TEST_CASE("leaves that are whole subtrees may be uneven, split or tiny" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 4501;
  Chain<double> chain(n);
  chain.solve(bed, 512, {0, n});
  Chain<float>(n).solve(bed, 500, {2000, 700});
  chain.couplings(1000, 0) = 0;
  for (Index i = 2000; i < n; ++i) {
    chain.diagonal(i, 0) *= 1e-200;
    chain.couplings(i - 1, 0) = i < 4000 ? -1e-200 : 0;
  }
  chain.solve(bed, 512, {0, n});
}

TEST_ON_EACH_DEVICE("large merges of singular vectors keep both sides orthonormal") {
  Testbed bed(device);
  const auto check = [&]<class T>(T, Index n, Index tile) {
    const Dense<T> a = random_matrix<T>(n, n, 1);
    check_svd(bed, a, singular_values(a), {}, bed.next_layout({tile}));
  };
  check(double{}, 900, 112);
  check(float{}, 600, 64);
}

}  // namespace
}  // namespace tilewave::test
