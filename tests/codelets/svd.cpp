#include "codelets/gpu_sizes.hpp"
#include "codelets/svd/chase.hpp"
#include "codelets/svd/divide_columns.hpp"
#include "codelets/svd/one_stage.hpp"
#include "codelets/tridiagonal/bidiagonal.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"
#include "tests/codelets/reflectors.hpp"
#include "tests/support/accuracy.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

TEST_SUITE_BEGIN("svd");

TEST_ON_EACH_DEVICE("the body of the chase on both sides agrees with LAPACK's reflectors") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index bandwidth : {3, 32, 45, 64}) {
      CAPTURE(bandwidth);
      const ChaseGeometry geometry{333, bandwidth};
      const Dense<T> random = random_matrix<T>(bandwidth + 1, geometry.order, 1);
      // A heavy diagonal keeps the steps from amplifying each other's errors.
      const auto band = tabulate<T>(3 * bandwidth, geometry.order, [&](Index i, Index j) {
        const Index below = i - bandwidth;
        if (below < 0 || below > bandwidth || below + j >= geometry.order) return T(0);
        return below == 0 || below == bandwidth ? T(std::real(random(below, j)) + 4) : random(below, j);
      });
      const Grid<T> stored(round_up(geometry.order, bandwidth), 4);
      check_body(bed, ChaseBothSides<T>{{geometry, {0, stored.cols}, {0, 1000}}}, rounding<T>(geometry.order),
                 chased_on_both_sides(numbers(band), geometry, stored.cols), band, stored, stored);
    }
  });
}

template <Scalar T> Dense<T> bidiagonal_from(Grid<double>& form, Index first, Shape shape) {
  return tabulate<T>(shape.rows, shape.cols, [&](Index i, Index j) {
    return j == i || j == i + 1 ? static_cast<Real<T>>(form(first + i, j - i)) : 0;
  });
}

/// X = H₀ H₁ … X, where reflector k has its 1 in row k + offset and `entry(i, k)` below that.
template <class Entries, class T>
Numbers times_reflectors(Entries entry, const T* tau, Index count, Index offset, Numbers x) {
  for (Index k = count - 1; k >= 0; --k) {
    const auto v = [&](Index i) { return i == k + offset ? Entry(1) : Entry(entry(i, k)); };
    for (Index j = 0; j < x.cols; ++j) {
      Entry weight = 0;
      for (Index i = k + offset; i < x.rows; ++i) weight += std::conj(v(i)) * x(i, j);
      for (Index i = k + offset; i < x.rows; ++i) x(i, j) -= Entry(tau[k]) * weight * v(i);
    }
  }
  return x;
}

template <Scalar T> void check_reduction(Testbed& bed, Shape shape, Index count, bool on_chip = true) {
  const Index n = shape.cols;
  INFO(count, " of ", shape.rows, " x ", n);
  const Dense<T> matrices = random_matrix<T>(shape.rows, n * count, 1);
  auto outputs = run_body(bed.runtime, bed.device, Bidiagonalize<T>{n, on_chip}, Grid(matrices),
                          Grid(constant_matrix<T>(n * count, 2, 7)), Grid(constant_matrix<double>(n * count, 2, 7)));
  Grid<T>& tau = std::get<1>(outputs);
  Grid<double>& form = std::get<2>(outputs);
  const Numbers x = numbers(random_matrix<T>(n, 1, 9));
  for (Index first = 0; first < matrices.cols; first += n) {
    const View<T> own = std::get<0>(outputs).view().block(0, first, shape.rows, n);
    const Numbers a = numbers(Dense<T>(matrices.view().block(0, first, shape.rows, n)));
    const auto of_p = [&](Index i, Index k) { return std::conj(own(k, i)); };
    const Numbers expected = product(a, times_reflectors(of_p, &tau(first, 1), n - 1, 1, x));
    const auto misfit = [&] {  // Of A P X = Q B X.
      const Numbers found =
          times_reflectors(own, &tau(first, 0), n, 0, product(bidiagonal_from<Entry>(form, first, shape), x));
      return one_norm(combine<Entry>(1, found, -1, expected)) / one_norm(expected) /
             std::numeric_limits<Real<T>>::epsilon();
    };
    const double limit = 4 * std::sqrt(shape.rows) + 4;
    CHECK(misfit() <= limit);
    CHECK(tau(first + n - 1, 1) == T(0));
    CHECK(form(first + n - 1, 1) == 0);
    form(first + n / 2, 0) += static_cast<double>(n);
    CHECK(misfit() > limit);
  }
}

TEST_ON_EACH_DEVICE("a reduction in one stage gives an equivalent bidiagonal matrix") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : {1, 2, 9, 32, 33, 65, 131, 258}) check_reduction<T>(bed, {n, n}, 3);
    for (const Shape shape : {Shape{7, 1}, {40, 33}, {300, 5}, {300, 200}}) check_reduction<T>(bed, shape, 2);
    check_reduction<T>(bed, {200, 170}, 2, false);
  });
}

TEST_CASE("every layout of the on-chip bidiagonalization is right, also in several waves" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    const GpuInfo& gpu = bed.runtime.info().gpu.value();
    const Index largest = GpuSizes(gpu.multiprocessors, gpu.shared_memory).bidiagonalized_on_chip<T>();
    check_reduction<T>(bed, {largest, largest - 3}, 1);
    CHECK(kernels_of_last_body == std::vector<std::string>{"bidiagonalization on the chip"});
    check_reduction<T>(bed, {300, 300}, 40);
  });
}

/// Random; with zeros on the diagonal; equal values glued together; graded; and diagonal, in part zero.
double bidiagonal_entry(const Dense<double>& random, Index kind, Index i, Index col) {
  if (col == 1 && i + 1 == random.rows) return 0;
  if (kind == 0) return random(i, col);
  if (kind == 1) return col == 0 && i % 5 == 1 ? 0 : 1;
  if (kind == 2) return col == 0 ? -1 : 1e-9 * static_cast<double>(i % 3);
  if (kind == 3) return std::ldexp(random(i, col), -static_cast<int>(i));
  return col == 0 && i % 16 < 7 ? random(i, col) : 0;
}

template <Scalar T> void check_whole_tree(Testbed& bed, Index n, Index count, Index wanted) {
  const Dense<double> random = random_matrix<double>(n, 2, n);
  Grid<double> form = tabulate<double>(
      n * count, 2, [&](Index i, Index col) { return bidiagonal_entry(random, i / n % 5, i % n, col); });
  const Shape room = DivideBidiagonal<T>::room_for(n, {wanted, count}, true);
  auto outputs = run_body(bed.runtime, bed.device, DivideBidiagonal<T>{}, form,
                          Grid(constant_matrix(room.rows, room.cols, not_a_number<T>)), Grid<double>(wanted, count),
                          Grid<T>(n, wanted * count), Grid<T>(n, wanted * count));
  for (Index m = count - 5; m < count; ++m) {
    INFO("kind ", m % 5, " of order ", n, ", ", wanted, " triplets");
    const Dense<T> b = bidiagonal_from<T>(form, m * n, {n, n});
    const double* values = &std::get<2>(outputs)(0, m);
    const Dense<T> u(std::get<3>(outputs).view().block(0, m * wanted, n, wanted));
    const Dense<T> v(std::get<4>(outputs).view().block(0, m * wanted, n, wanted));
    const auto scaled = tabulate<Wide<T>>(n, wanted, [&](Index i, Index j) { return Wide<T>(u(i, j)) * values[j]; });
    CHECK(difference_ratio<T>(product(widen(b), widen(v)), scaled, n, one_norm(b)) <= 4);
    CHECK(orthogonality_ratio(u) <= 3);
    CHECK(orthogonality_ratio(v) <= 3);
    CHECK(std::is_sorted(values, values + wanted, std::greater()));
    CHECK(values[0] >= one_norm(b) / 2 * (1 - rounding<T>(1)));
  }
}

TEST_ON_EACH_DEVICE("divide and conquer in one task finds the largest triplets of each bidiagonal matrix") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : {1, 2, 3, 17, 32, 33, 67, 130, 261}) {
      check_whole_tree<T>(bed, n, 5, n);
      check_whole_tree<T>(bed, n, 5, (n + 4) / 5);
    }
  });
  if (device == Device::gpu) check_whole_tree<double>(bed, 70, 600, 70);  // A thread for each row.
}

TEST_ON_EACH_DEVICE("the SVD's small bodies compute every entry") {
  Testbed bed(device);
  auto bidiagonal = random_matrix<double>(300, 2, 1);
  bidiagonal(299, 1) = 0;
  check_body(bed, GolubKahanForm{}, 0,
             {tabulate<Entry>(600, 2, [&](Index i, Index col) { return col == 0 ? 0 : bidiagonal(i / 2, i % 2); })},
             bidiagonal, unset<double>(600, 2));

  const auto column = [](auto entry) {
    return tabulate<double>(300, 1, [&](Index i, Index) { return entry(double(i)); });
  };
  const auto results = run_body(bed.runtime, device, ToSingularValues{}, Grid(constant_matrix<double>(1, 1, 8)),
                                Grid(column([](double i) { return i * i; })), Grid(constant_matrix<double>(300, 1, 3)),
                                Grid(column([](double i) { return (i + 0.5) * (i + 0.5); })), Grid<double>(300, 1),
                                Grid<double>(300, 1));
  CHECK(std::get<3>(results).elements == column([](double i) { return 8 * i + 4; }).elements);
  CHECK(std::get<4>(results).elements == column([](double i) { return i == 0 ? -0x1p100 : i * i; }).elements);
  CHECK(std::get<5>(results).elements == column([](double i) { return i == 0 ? 0x1p100 : 3 * i; }).elements);

  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(300, 7, 2);
    const auto divisors = tabulate<Real<T>>(7, 1, [](Index j, Index) { return 1 + 0.25 * double(j); });
    check_body(bed, DivideColumns<T>{}, rounding<T>(1),
               {tabulate<Entry>(300, 7, [&](Index i, Index j) { return Entry(a(i, j)) / double(divisors(j, 0)); })},
               divisors, a);
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
