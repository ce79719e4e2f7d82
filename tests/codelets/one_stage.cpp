// The codelets that take whole matrices, several at a time. Their results are not unique to the bit, so each body is
// judged by what its result must satisfy.
#include "codelets/eigen/one_stage.hpp"

#include "codelets/gpu_sizes.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"
#include "tests/codelets/bodies.hpp"
#include "tests/support/accuracy.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

template <Scalar T> Dense<T> tridiagonal_from(Grid<double>& form, Index first, Index n) {
  return tabulate<T>(n, n, [&](Index i, Index j) {
    return std::abs(i - j) > 1 ? 0 : static_cast<Real<T>>(form(first + std::min(i, j), std::abs(i - j)));
  });
}

/// X = Q X, for reflectors in LAPACK's layout.
template <Scalar T> Dense<Wide<T>> reflected(View<T> reflectors, const T* tau, Dense<Wide<T>> x) {
  for (Index k = x.rows - 2; k >= 0; --k) {
    const auto v = [&](Index i) { return i == k + 1 ? Wide<T>(1) : Wide<T>(reflectors(i, k)); };
    for (Index j = 0; j < x.cols; ++j) {
      Wide<T> weight = 0;
      for (Index i = k + 1; i < x.rows; ++i) weight += io::conjugate(v(i)) * x(i, j);
      for (Index i = k + 1; i < x.rows; ++i) x(i, j) -= Wide<T>(tau[k]) * weight * v(i);
    }
  }
  return x;
}

template <Scalar T> void check_reduction(Testbed& bed, Index n, Index count, bool on_chip = true) {
  INFO(count, " of order ", n);
  std::vector<Dense<T>> matrices;
  for (Index m = 0; m < count; ++m) matrices.push_back(random_hermitian<T>(n, m + 1));
  const auto lower = [&](Index i, Index j) { return i >= j % n ? matrices[j / n](i, j % n) : T(not_a_number<T>); };
  auto [reduced, tau, form] =
      run_body(bed.runtime, bed.device, ReduceInOneStage<T>{on_chip}, Grid(tabulate<T>(n, n * count, lower)),
               Grid(constant_matrix<T>(n * count, 1, 7)), Grid(constant_matrix<double>(n * count, 2, 7)));
  const Dense<Wide<T>> x = widen(random_matrix<T>(n, 2, 9));
  for (Index m = 0; m < count; ++m) {
    const View<T> own = reduced.view().block(0, m * n, n, n);
    const Dense<Wide<T>> expected = product(widen(matrices[m]), reflected(own, &tau(m * n, 0), x));
    const auto misfit = [&, &form = form, &tau = tau] {  // Of A Q X = Q T X.
      const auto found = reflected(own, &tau(m * n, 0), product(widen(tridiagonal_from<T>(form, m * n, n)), x));
      return difference_ratio<T>(found, expected, 1, one_norm(expected));
    };
    const double limit = 4 * std::sqrt(n) + 4;
    CHECK(misfit() <= limit);
    CHECK(tau(m * n + n - 1, 0) == T(0));
    CHECK(form(m * n + n - 1, 1) == 0);
    form(m * n + n / 2, 0) += static_cast<double>(n);
    CHECK(misfit() > limit);
  }
}

TEST_ON_EACH_DEVICE("a reduction in one stage gives a similar tridiagonal matrix") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : {1, 2, 9, 64, 65, 66, 131, 258}) check_reduction<T>(bed, n, 3);
    check_reduction<T>(bed, 100, 2, false);
  });
}

TEST_CASE("every layout of the on-chip reduction is right, also in several waves" * needs_gpu()) {
  Testbed bed(Device::gpu);
  const GpuInfo& gpu = bed.runtime.info().gpu.value();
  for_each_precision([&]<class T>() {
    check_reduction<T>(bed, GpuSizes(gpu.multiprocessors, gpu.shared_memory).tridiagonalized_on_chip<T>() + 3, 1);
    check_reduction<T>(bed, 300, 20);
  });
}

/// Random, K(n), where nearly all poles pair up, and Wilkinson's matrices glued together.
double tridiagonal_entry(const Dense<double>& random, Index kind, Index i, Index col) {
  if (col == 1 && i + 1 == random.rows) return 0;
  if (kind == 0) return random(i, col);
  if (kind == 1) return col == 0 ? 2 : -1;
  if (col == 0) return std::abs(static_cast<double>(i % 21) - 10);
  return i % 21 == 20 ? 1e-9 : 1;
}

template <Scalar T> void check_whole_tree(Testbed& bed, Index n, Index count, Range wanted, int exponent = 0) {
  INFO(count, " of order ", n, ", ", wanted.count, " from ", wanted.first);
  const Dense<double> random = random_matrix<double>(n, 2, n);
  const auto entry = [&](Index i, Index col) {
    return std::ldexp(tridiagonal_entry(random, i / n % 3, i % n, col), exponent);
  };
  Grid<double> form = tabulate<double>(n * count, 2, entry);
  const Shape room = DivideAndConquer<T>::room_for(n, {wanted.count, count});
  auto outputs = run_body(bed.runtime, bed.device, DivideAndConquer<T>{wanted.first}, form,
                          Grid(constant_matrix(room.rows, room.cols, not_a_number<T>)),
                          Grid<double>(wanted.count, count), Grid<T>(n, wanted.count * count));
  for (double& number : form.elements) number = std::ldexp(number, -exponent);
  for (Index m = std::max<Index>(count - 3, 0); m < count; ++m) {
    const Dense<T> t = tridiagonal_from<T>(form, m * n, n);
    std::vector<Real<T>> values(wanted.count);
    for (Index j = 0; j < wanted.count; ++j) values[j] = std::ldexp(std::get<2>(outputs)(j, m), -exponent);
    auto z =
        tabulate<T>(n, wanted.count, [&](Index i, Index j) { return std::get<3>(outputs)(i, m * wanted.count + j); });
    const Spectrum all = eigenvalues(t);
    CHECK(values_ratio<T>(values, {all.begin() + wanted.first, all.begin() + wanted.end()}, 1, one_norm(t)) <=
          ratio_limit);
    CHECK(residual_ratio(t, values, z) <= 3);
    CHECK(orthogonality_ratio(z) <= 3);
    z(n / 2, 0) += T(0.125);
    CHECK(orthogonality_ratio(z) > 3);
  }
}

TEST_ON_EACH_DEVICE("divide and conquer in one task finds the wanted pairs of each matrix") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : {1, 2, 3, 17, 32, 33, 67, 130, 261}) {
      check_whole_tree<T>(bed, n, 3, {0, n});
      check_whole_tree<T>(bed, n, 3, {n / 3, (n + 4) / 5});
    }
  });
  for (const int exponent : {-900, 400}) check_whole_tree<double>(bed, 70, 3, {0, 70}, exponent);
  if (device == Device::gpu) check_whole_tree<double>(bed, 70, 600, {0, 70});  // A thread for each row.
}

}  // namespace
}  // namespace tilewave::test
