#include <random>

#include "codelets/core/elements.hpp"
#include "codelets/core/probes.hpp"
#include "codelets/core/transfer.hpp"
#include "codelets/householder/qr_panel.hpp"
#include "codelets/householder/unblocked.hpp"
#include "codelets/lu/lu.hpp"
#include "codelets/lu/subtract_product.hpp"
#include "codelets/lu/trade_rows.hpp"
#include "tests/codelets/reflectors.hpp"
#include "tests/support/slow.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

TEST_SUITE_BEGIN("linear");

Grid<int> random_pivots(Index count, Index rows, Index first_row) {
  std::mt19937 engine(1);
  Grid<int> pivots(count, 1);
  for (Index k = 0; k < count; ++k) {
    const Index reach = k % 5 == 4 ? 2 : rows;  // Some rows stay, or trade with the next.
    pivots(k, 0) = int(first_row + 1 + k + engine() % std::min(reach, rows - k));
  }
  return pivots;
}

Numbers swapped(Numbers a, const Grid<int>& pivots, Index first_row, bool undo) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index step = 0; step < pivots.rows; ++step) {
      const Index k = undo ? pivots.rows - 1 - step : step;
      std::swap(a(k, j), a(pivots.elements[k] - 1 - first_row, j));
    }
  }
  return a;
}

/// The panel is made from its factors. L's entries are far below 1, so that rounding cannot change a pivot.
template <Scalar T> void check_lu_panel(Testbed& bed, Shape shape, Index first_row = 0) {
  INFO(shape.rows, " x ", shape.cols);
  const auto factors = rounded<T>(near_identity<T>(shape.rows, shape.cols, 1));
  const auto l =
      tabulate<T>(shape.rows, shape.cols, [&](Index i, Index j) { return i > j ? factors(i, j) : T(i == j); });
  const auto u = tabulate<T>(shape.cols, shape.cols, [&](Index i, Index j) { return i <= j ? factors(i, j) : T(0); });
  const Grid<int> pivots = random_pivots(shape.cols, shape.rows, first_row);
  check_body(bed, FactorLuPanel<T>{first_row}, sum_rounding<T>(shape.cols), {numbers(factors), numbers(pivots)},
             rounded<T>(swapped(numbers(product(l, u)), pivots, first_row, true)), Grid<int>(shape.cols, 1));
}

// Apart from the large ones, which would take racecheck many minutes.
TEST_ON_EACH_DEVICE("the body of LU finds the known factors of small panels") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{1, 1}, {70, 70}, {600, 5}, {1030, 20}, {2050, 9}}) check_lu_panel<T>(bed, shape);
    check_lu_panel<T>(bed, {40, 9}, 500);
  });
}

TEST_ON_EACH_DEVICE("the body of LU finds the known factors of large panels") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index rows : {5000, 8300}) check_lu_panel<T>(bed, {rows, 33});
    if (device == Device::gpu || wants_slow_tests()) {
      check_lu_panel<T>(bed, {1200, 1100});
      check_lu_panel<T>(bed, {2300, 700});
      check_lu_panel<T>(bed, {8300, 200});
      check_lu_panel<T>(bed, {70001, 40});  // Too tall for the registers.
    }
    // Ties go to the first row, and zero columns are passed over.
    for (const Index rows : {1500, 2200, 8300}) {
      check_body(bed, FactorLuPanel<T>{0}, 0,
                 {tabulate<Entry>(rows, 70, [](Index i, Index j) { return i == 0 ? 2.0 : double(j == 0); }),
                  tabulate<Entry>(70, 1, [](Index k, Index) { return double(k + 1); })},
                 constant_matrix<T>(rows, 70, T(2)), Grid<int>(70, 1));
    }
  });
}

TEST_ON_EACH_DEVICE("the body of a wide panel's QR agrees with LAPACK") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{2, 1}, {140, 65}, {3000, 33}, {900, 300}}) {
      check_qr_panel<T>(bed, FactorQrPanel<T>{}, panel_for_qr<T>(shape));
    }
  });
}

TEST_ON_EACH_DEVICE("the body that swaps rows follows its pivots either way") {
  Testbed bed(device);
  const auto check_swaps = [&]<class T>(const Dense<T>& a, Index count) {
    constexpr Index first_row = 100;
    const Grid<int> pivots = random_pivots(count, a.rows, first_row);
    for (const bool undo : {false, true}) {
      check_body(bed, SwapRows<T>{first_row, undo}, 0, {swapped(numbers(a), pivots, first_row, undo)}, pivots, a);
    }
  };
  for_each_precision([&]<class T>() {
    for (const Index count : {1, 100, 149, 150, 250, 300}) check_swaps(random_matrix<T>(300, 7, 2), count);
  });
  // More rows that move than a block has threads, and more columns than there are blocks.
  for (const Index count : {1100, 2048}) check_swaps(random_matrix<float>(2500, 1101, 3), count);
  // More than its shared memory holds.
  for (const Index count : {7500, 9000}) check_swaps(random_matrix<std::complex<double>>(16000, 3, 4), count);
}

TEST_CASE("the body that trades rows does one block's part of the swaps") {
  Testbed bed(Device::cpu);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(50, 4, 1);
    const auto rows_of = [](const auto& whole, Index first) {
      return std::decay_t<decltype(whole)>(whole.view().block(first, 0, 20, 4));
    };
    const Grid<int> pivots = random_pivots(20, 50, 100);
    const Numbers origins = tabulate<Entry>(50, 1, [](Index i, Index) { return double(i); });
    for (const bool undo : {false, true}) {
      const Numbers whole = swapped(numbers(a), pivots, 100, undo);
      const Numbers sources = swapped(origins, pivots, 100, undo);
      const auto top =
          tabulate<Entry>(20, 4, [&](Index i, Index j) { return sources(i, 0).real() >= 30 ? whole(i, j) : 0; });
      check_body(bed, TradeRows<T>{{100, undo}, 50, 30}, 0, {rows_of(whole, 30), top}, pivots, rows_of(a, 0),
                 rows_of(a, 30), Dense<T>(20, 4));
    }
  });
}

TEST_ON_EACH_DEVICE("the body of LU's update agrees with CBLAS, within the bits of its arithmetic") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const auto& [rows, terms] : {std::pair{300, 64}, {9001, 37}}) {
      const auto a = random_matrix<T>(rows, terms, 1);
      const auto b = random_matrix<T>(terms, 50, 2);
      const auto c = random_matrix<T>(rows, 50, 3);
      const Numbers expected = combine<Entry>(1, numbers(c), -1, numbers(product(a, b)));
      for (const auto& [arithmetic, bits] :
           {std::pair{Arithmetic::tf32, 11}, {Arithmetic::bf16x3, 17}, {Arithmetic::fp32, 0}}) {
        // Each factor of a term may be cut off, and not rounded, after so many bits.
        const bool is_short = device == Device::gpu && bits > 0 && !DoubleScalar<T>;
        const double tolerance = is_short ? std::ldexp(4.0, -bits) : sum_rounding<T>(terms);
        check_body(bed, SubtractProduct<T>{arithmetic}, tolerance, {expected}, a, b, c);
      }
    }
  });
}

TEST_ON_EACH_DEVICE("the bodies of the condition estimate steer its probes") {
  Testbed bed(device);
  constexpr Index n = 2500;
  for_each_precision([&]<class T>() {
    const auto run = [&](const auto& codelet, const auto& input, const Grid<T>& x, ProbeSearch search) {
      Grid<ProbeSearch> state(1, 1);
      state(0, 0) = search;
      auto [unchanged, next, after] = run_body(bed.runtime, device, codelet, input, x, state);
      return std::pair{next, after(0, 0)};
    };
    Grid<T> diagonal = constant_matrix<T>(n, 1, T(3));
    auto [first, started] = run(StartProbes<T>{0.5}, diagonal, Grid<T>(n, 2), {7, 7, 7, 1});
    CHECK((started.is_over == 0 && first(n - 1, 0) == T(0.5) && first(n / 2, 1) == T(0.75)));
    diagonal(2000, 0) = 0;
    CHECK(std::isinf(run(StartProbes<T>{0.5}, diagonal, Grid<T>(n, 2), {}).second.growth));

    first(1100, 0) = -0.5;
    const Grid<double> divisors = constant_matrix<double>(n, 1, 4);
    auto [signs, measured] = run(SteerProbes<T>{0.25, 1}, divisors, first, started);
    CHECK(measured.growth == 2);
    CHECK(measured.alternating_growth == doctest::Approx(2));
    CHECK((signs(1100, 0) == T(-1) && signs(1101, 0) == T(1)));

    signs(2400, 0) = signs(1300, 0) = -2;
    auto [unit, chosen] = run(SteerProbes<T>{0.25, 2}, divisors, signs, measured);
    CHECK((chosen.column == 1300 && chosen.is_over == 0 && unit(1300, 0) == T(0.25) && unit(2400, 0) == T(0)));
    CHECK(run(SteerProbes<T>{0.25, 4}, divisors, signs, chosen).second.is_over == 1);
    const ProbeSearch no_better = run(SteerProbes<T>{0.25, 3}, divisors, unit, chosen).second;
    CHECK((no_better.is_over == 1 && no_better.growth == 2));
  });
}

TEST_ON_EACH_DEVICE("the bodies of the linear solvers' element-wise steps follow their definitions") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(300, 70, 1);
    const auto square = random_matrix<T>(300, 300, 2);
    check_body(bed, TakeDiagonal<T>{}, 0, {tabulate<Entry>(300, 1, [&](Index k, Index) { return square(k, k); })},
               square, unset<T>(300, 1));
    check_body(bed, SetIdentity<T>{10, 50}, 0,
               {tabulate<Entry>(300, 70, [](Index i, Index j) { return double(10 + i == 50 + j); })}, a);
    using Other = std::conditional_t<std::same_as<Real<T>, float>, double, float>;
    using To = std::conditional_t<is_complex<T>, std::complex<Other>, Other>;
    check_body(bed, Convert<T, To>{0.25}, 0, {numbers(times_power_of_two(cast<To>(a), -2))}, a, unset<To>(300, 70));
  });
}

TEST_CASE("numbers enter and leave a graph column after column") {
  Testbed bed(Device::cpu);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(9, 4, 1);
    check_body(bed, Import<T>{a.elements}, 0, {numbers(a)}, unset<T>(9, 4));
    std::vector<T> received;
    const Export<T> receiver{[&](View<const T> view) { received = elements_of(view); }};
    run_body(bed.runtime, Device::cpu, receiver, Grid(a), Grid<char>(1, 1));
    CHECK(received == a.elements);
  });
}

TEST_SUITE_END();

TEST_ON_EACH_DEVICE("the body of a small matrix's QR agrees with LAPACK") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{1, 1}, {70, 70}, {513, 3}, {tallest_small_qr, 83}}) {
      INFO(shape.rows, " x ", shape.cols);
      const Dense<T> a = panel_for_qr<T>(shape);
      const std::vector<Numbers> factored = householder_qr(numbers(a));
      check_body(bed, FactorSmallQr<T>{}, sum_rounding<T>(shape.rows + shape.cols), {factored[0], factored[1]}, a,
                 unset<T>(shape.cols, 1));
    }
  });
}

}  // namespace
}  // namespace tilewave::test
