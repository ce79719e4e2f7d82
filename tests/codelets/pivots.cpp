#include "codelets/qr/pivots.hpp"

#include <numeric>

#include "codelets/host/lapack.hpp"
#include "tests/codelets/expectations.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

TEST_SUITE_BEGIN("pivots");

/// Columns of many lengths, so that no choice is close.
template <Scalar T> void check_pivots(Testbed& bed, Shape shape, Index steps, bool is_triangular) {
  INFO(shape.rows, " x ", shape.cols);
  const Dense<T> random = random_matrix<T>(shape.rows, shape.cols, 1);
  const auto a = tabulate<T>(shape.rows, shape.cols, [&](Index i, Index j) {
    return random(i, j) * static_cast<Real<T>>(1 + 9 * std::exp2(-double(j * 37 % shape.cols) / 16));
  });
  Numbers factored =
      tabulate<Entry>(a.rows, a.cols, [&](Index i, Index j) { return is_triangular && i > j ? T(0) : a(i, j); });
  std::vector<lapack_int> expected(a.cols);
  std::vector<Entry> tau(a.cols);
  REQUIRE(LAPACKE_zgeqp3(LAPACK_COL_MAJOR, a.rows, a.cols, factored.elements.data(), factored.ld(), expected.data(),
                         tau.data()) == 0);

  const Grid<Index> swaps =
      std::get<1>(run_body(bed.runtime, bed.device, ChoosePivots<T>{is_triangular}, Grid(a), Grid<Index>(steps, 1)));
  std::vector<lapack_int> order(a.cols);
  std::iota(order.begin(), order.end(), 1);
  for (Index k = 0; k < steps; ++k) std::swap(order[k], order.at(swaps.elements[k]));
  CHECK(std::equal(order.begin(), order.begin() + steps, expected.begin()));

  check_body(bed, SwapColumns<T>{}, 0,
             {tabulate<Entry>(a.rows, a.cols, [&](Index i, Index j) { return a(i, order[j] - 1); })}, swaps, a);
}

TEST_ON_EACH_DEVICE("the bodies that choose and move columns find LAPACK's pivots") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    check_pivots<T>(bed, {3, 40}, 3, false);
    check_pivots<T>(bed, {128, 128}, 100, true);
    check_pivots<T>(bed, {40, 1001}, 32, false);
    check_pivots<T>(bed, {136, 700}, 128, false);
    check_pivots<T>(bed, {137, 300}, 20, false);
  });
  const auto tall = random_matrix<double>(33000, 2, 1);
  Grid<Index> swap(1, 1);
  swap(0, 0) = 1;
  check_body(bed, SwapColumns<double>{}, 0,
             {tabulate<Entry>(tall.rows, 2, [&](Index i, Index j) { return tall(i, 1 - j); })}, swap, tall);
  check_pivots<std::complex<double>>(bed, {100, 20000}, 8, false);  // Past the GPU's shared memory.
}

TEST_ON_EACH_DEVICE("a sketch's entries are uniform, and depend only on their positions") {
  Testbed bed(device);
  const auto draw = [&](Device on, Range rows) {
    return std::get<0>(run_body(bed.runtime, on, DrawSketch<double>{rows.first}, Grid<double>(rows.count, 100)));
  };
  Grid<double> whole = draw(Device::cpu, {0, 300});
  CHECK(Dense<double>(whole.view().block(100, 0, 200, 100)).elements == draw(device, {100, 200}).elements);
  const auto mean_of_power = [&](int power) {
    double sum = 0;
    for (const double x : whole.elements) sum += std::pow(x, power);
    return sum / static_cast<double>(whole.elements.size());
  };
  CHECK(std::abs(mean_of_power(1)) < 0.01);
  CHECK(std::abs(mean_of_power(2) - 1.0 / 3) < 0.01);
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
