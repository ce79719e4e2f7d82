// LU and QR in slabs of a given width, which any device can run. Cholesky's are tested beside its other forms.
#include "algorithms/lu/lu.hpp"
#include "algorithms/qr/qr.hpp"
#include "tests/algorithms/checks.hpp"
#include "tests/algorithms/svd/checks.hpp"

namespace tilewave::test {
namespace {

using T = double;

Dense<T> upper_part(const Dense<T>& factors) {
  return tabulate<T>(factors.rows, factors.cols, [&](Index i, Index j) { return i <= j ? factors(i, j) : 0; });
}

/// Calls `check(bed, A, a copy to factor, slab width)`.
template <class Check> void for_each_case(Device device, Check check) {
  for (const Index lookahead : {1, 3}) {
    Testbed bed(device, {.lookahead = lookahead});
    for (const Shape shape : {Shape{75, 75}, {110, 45}, {45, 110}, {1, 30}}) {
      for (const Index slab : {1, 2, 4, 100}) {
        const Layout layout = bed.next_layout({13});
        INFO(shape.rows, " x ", shape.cols, " in slabs of ", slab, ", in ", layout);
        const auto a = random_matrix<T>(shape.rows, shape.cols, bed.next_seed());
        check(bed, a, Operand<T>(bed.runtime, a, layout), slab);
      }
    }
  }
}

TEST_ON_EACH_DEVICE("LU works in slabs of any width") {
  for_each_case(device, [](Testbed& bed, const Dense<T>& a, const Operand<T>& input, Index slab) {
    std::vector<int> pivots;
    double norm = 0;
    const auto build = [&](const Graph& graph, const Tiles<T>& tiles) {
      const algorithms::NormScan<T> scan(graph, tiles);
      pivots = algorithms::fetch(graph, algorithms::factor_lu(graph, tiles, &scan, Arithmetic::fp64, slab).pivots);
      norm = scan.norm(graph);
    };
    bed.finish(submit("lu", build, input.matrix()));
    const Dense<T> factors = input.read();
    const auto l =
        tabulate<T>(a.rows, a.rows, [&](Index i, Index j) { return i > j && j < a.cols ? factors(i, j) : T(i == j); });
    Dense<T> permuted = a;
    REQUIRE(std::ssize(pivots) == std::min(a.rows, a.cols));
    for (Index k = 0; k < std::ssize(pivots); ++k) {
      for (Index j = 0; j < a.cols; ++j) std::swap(permuted(k, j), permuted(pivots[k] - 1, j));
    }
    CHECK(difference_ratio<T>(product(l, upper_part(factors)), permuted, a.rows, one_norm(a)) <= ratio_limit);
    CHECK(ratio<T>(std::abs(norm - one_norm(a)), a.rows, one_norm(a)) <= ratio_limit);
  });
}

TEST_ON_EACH_DEVICE("QR works in slabs of any width") {
  for_each_case(device, [](Testbed& bed, const Dense<T>& a, const Operand<T>& input, Index slab) {
    Qr<T> qr;
    const auto build = [&](const Graph& graph, const Tiles<T>& tiles) {
      const algorithms::NormScan<T> scan(graph, tiles);
      const auto factors = algorithms::factor_qr(graph, tiles, scan, algorithms::make_gate(graph), false, slab);
      qr.tau = algorithms::fetch(graph, factors.tau);
    };
    bed.finish(submit("qr", build, input.matrix()));
    qr.factors = input.matrix();
    const Operand<T> rebuilt(bed.runtime, upper_part(input.read()), {});
    bed.finish(qr.apply_q(Side::left, Op::none, rebuilt.matrix()));
    CHECK(difference_ratio<T>(rebuilt.read(), a, a.rows, one_norm(a)) <= ratio_limit);
  });
}

TEST_CASE("a host matrix that fits the GPU leaves its room to the later stages" * needs_gpu()) {
  constexpr Index n = 1024;
  const auto a = random_hermitian<T>(n, 1);
  const Spectrum spectrum = eigenvalues(a);
  Spectrum moduli = spectrum;
  for (auto& value : moduli) value = std::abs(value);
  std::ranges::sort(moduli, std::greater());
  for (const double room : {2.1, 3.3, 5.5, 6.5, 9.0}) {
    CAPTURE(room);
    Testbed bed(Device::gpu, {.gpu_memory = static_cast<std::size_t>(room * n * n * sizeof(T))});
    const Operand<T> input(bed.runtime, a, {.tile = 256}, Triangle::lower);
    const auto call = eigh(input.matrix());
    check_eigenpairs(a, call.get(), spectrum);
    const auto applies_chase = [](const std::string& kernel) { return kernel.starts_with("chase reflectors"); };
    CHECK(std::ranges::any_of(call.report().kernels, applies_chase));
    CHECK(values_ratio<T>(eigvalsh(input.matrix()).get(), spectrum, n, one_norm(a)) <= ratio_limit);
    check_svd(bed, a, moduli, {}, {.tile = 256});
  }
}

TEST_CASE("a generalized problem is right under a cap below the size of B on the GPU" * needs_gpu()) {
  constexpr Index n = 1024;
  constexpr std::size_t cap = n * n * sizeof(T) * 7 / 8;
  const auto a = random_hermitian<T>(n, 1);
  const auto b = random_positive_definite<T>(n, 2);
  Testbed bed(Device::gpu, {.gpu_memory = cap});
  const Operand<T> left(bed.runtime, a, {.tile = 64}, Triangle::lower);
  const Operand<T> right(bed.runtime, b, {.tile = 64}, Triangle::lower);
  const auto pairs = eigh(left.matrix(), right.matrix(), {.select = lowest(20)}).get();
  CHECK(pencil_residual_ratio(a, b, 1, pairs.values, download(pairs.vectors)) <= ratio_limit);
  CHECK(cholesky_error(b, right.read(), Triangle::lower) <= 1);
  CHECK(bed.runtime.statistics().gpu.peak <= cap);
}

}  // namespace
}  // namespace tilewave::test
