#include "codelets/band/apply_chase.hpp"
#include "codelets/band/band.hpp"
#include "codelets/eigen/direct.hpp"
#include "codelets/eigen/results.hpp"
#include "codelets/eigen/small.hpp"
#include "codelets/householder/block_reflector.hpp"
#include "codelets/householder/panel.hpp"
#include "codelets/tridiagonal/interval.hpp"
#include "tests/codelets/reflectors.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

template <Scalar T> Grid<T> random_band(ChaseGeometry geometry) {
  Grid<T> band = random_matrix<T>(2 * geometry.bandwidth, geometry.order, 1);
  for (Index j = 0; j < band.cols; ++j) {
    band(0, j) = std::real(band(0, j));
    for (Index i = std::min(geometry.bandwidth + 1, band.cols - j); i < band.rows; ++i) band(i, j) = 0;
  }
  return band;
}

TEST_ON_EACH_DEVICE("the bodies of band storage move every entry") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const auto dense = random_matrix<T>(50, 40, 1);
    check_body(
        bed, DenseToBand<T>{20}, 0,
        {tabulate<Entry>(40, 40, [&](Index i, Index j) { return i <= 20 && i + j < 50 ? dense(i + j, j) : T(0); })},
        dense, unset<T>(40, 40));

    const auto band = random_matrix<T>(9, 40, 2);
    Numbers spread(300, 40);
    Numbers from_upper(16, 40);
    for (Index j = 0; j < 40; ++j) {
      for (Index i = 0; i < 9; ++i) spread(i + j, j) = band(i, j);
      for (Index i = std::max<Index>(j - 8, 0); i < j; ++i) from_upper(j - i, i) = std::conj(band(8 + i - j, j));
      from_upper(0, j) = std::real(band(8, j));
    }
    check_body(bed, BandToDense<T>{}, 0, {spread}, band, unset<T>(300, 40));
    check_body(bed, LoadBand<T>{Triangle::upper}, 0, {from_upper}, band, unset<T>(16, 40));

    const auto narrow = random_matrix<T>(8, 300, 3);
    Numbers tridiagonal = tabulate<Entry>(300, 2, [&](Index i, Index j) { return std::real(narrow(j, i)); });
    tridiagonal(299, 1) = 0;
    check_body(bed, BandToTridiagonal<T>{}, 0, {tridiagonal}, narrow, unset<double>(300, 2));
  });
}

TEST_ON_EACH_DEVICE("the body of a panel's QR agrees with LAPACK") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{1, 5}, {20, 64}, {70, 1}, {257, 33}, {1500, 64}}) {
      check_qr_panel<T>(bed, FactorPanel<T>{}, panel_for_qr<T>(shape));
    }
  });
  if (device == Device::gpu)
    check_qr_panel<Entry>(bed, FactorPanel<Entry>{}, panel_for_qr<Entry>({31000, 64}));  // Beyond the registers.
}

TEST_ON_EACH_DEVICE("the bodies of block reflectors agree with LAPACK") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index width : {5, 64, 200}) {
      CAPTURE(width);
      const auto v = random_matrix<T>(400, width, 1);
      const auto tau = constant_matrix<T>(width, 1, scalar<T>(0.005, 0.002));
      check_body(bed, PrepareBlockReflector<T>{}, sum_rounding<T>(v.rows + width), compact_wy(numbers(v), numbers(tau)),
                 v, tau, unset<T>(width, width));
      const auto t = random_matrix<T>(width, width, 2);
      const auto z = random_matrix<T>(400, 30, 3);
      const auto change = product(product(Op::none, Op::adjoint, v, t), product(Op::adjoint, Op::none, v, z));
      check_body(bed, ApplyBlockReflector<T>{Op::adjoint}, sum_rounding<T>(v.rows + 2 * width),
                 {combine<Entry>(1, numbers(z), -1, numbers(change))}, v, t, z);
    }
  });
}

TEST_CASE("a large complex block reflector, which takes three real products, has matching bodies" * needs_gpu()) {
  using T = std::complex<double>;
  Testbed bed(Device::gpu);
  for (const Op op : {Op::none, Op::adjoint}) {
    check_bodies_agree(bed, ApplyBlockReflector<T>{op}, rounding<T>(1), random_matrix<T>(603, 513, 1),
                       random_matrix<T>(513, 513, 2), random_matrix<T>(603, 521, 3));
  }
}

void check_chases(Testbed& bed) {
  for_each_precision([&]<class T>() {
    for (const Index bandwidth : {3, 32, 45, 64}) {
      CAPTURE(bandwidth);
      const ChaseGeometry geometry{333, bandwidth};
      const Index rows = round_up(geometry.order, bandwidth);
      const Grid<T> band = random_band<T>(geometry);
      const auto chase = [&](Index sweeps) { return Chase<T>{{geometry, {0, sweeps}, {0, 1000}}}; };
      // Each step passes its errors on to the next, and later sweeps amplify them. So few sweeps are compared.
      check_body(bed, chase(6), rounding<T>(geometry.order), chased(numbers(band), geometry, 6), band,
                 Grid<T>(rows, 6));

      constexpr Index sweeps = 230;  // More than the CPU applies in one pass.
      const auto stored = std::get<1>(run_body(bed.runtime, Device::cpu, chase(sweeps), band, Grid<T>(rows, sweeps)));
      const auto z = random_matrix<T>(333, 77, 2);
      for (const Op op : {Op::none, Op::adjoint}) {
        const Numbers expected = reflected(numbers(stored), geometry, op, numbers(z));
        check_body(bed, ApplyChase<T>{geometry, 0, op}, sum_rounding<T>(stored.cols + bandwidth), {expected}, stored,
                   z);
      }
    }
  });
}

TEST_ON_EACH_DEVICE("the bodies of the chase and of applying it agree with LAPACK's reflectors") {
  Testbed bed(device);
  check_chases(bed);
}

TEST_CASE("so do those for a GPU with few multiprocessors and little shared memory" * needs_gpu()) {
  Testbed bed(Device::gpu, {.gpu_multiprocessors = 2, .gpu_shared_memory = 99 << 10});
  check_chases(bed);
}

TEST_ON_EACH_DEVICE("the bodies of the chase take sweeps up where an earlier task has left them") {
  Testbed bed(device);
  constexpr Index sweeps = 6;
  for_each_precision([&]<class T>() {
    for (const Index bandwidth : {3, 32, 45, 64}) {
      CAPTURE(bandwidth);
      const ChaseGeometry geometry{333, bandwidth};
      const Grid<T> given = random_band<T>(geometry);
      const Grid<T> blank(round_up(geometry.order, bandwidth), sweeps);
      Grid<T> band = given;
      Grid<T> stored = blank;
      const Index segment = geometry.steps(1) / 3;
      for (Index first = 0; first < geometry.steps(1) + sweeps; first += segment) {
        const Chase<T> chase{{geometry, {0, sweeps}, {first, segment}}};
        const Range cols = chase.cols();
        if (cols.count == 0) continue;
        Grid<T> part(tabulate<T>(band.rows, cols.count, [&](Index i, Index j) { return band(i, cols.first + j); }));
        std::tie(part, stored) = run_body(bed.runtime, device, chase, part, stored);
        std::ranges::copy(part.elements, &band(0, cols.first));
      }
      const std::vector<Numbers> expected = chased(numbers(given), geometry, sweeps);
      check_outcome({{numbers(given), numbers(band), expected[0], rounding<T>(geometry.order)},
                     {numbers(blank), numbers(stored), expected[1], rounding<T>(geometry.order)}});
    }
  });
}

TEST_ON_EACH_DEVICE("the bodies of the direct eigensolver find a known spectrum") {
  Testbed bed(device);
  constexpr Index n = 24;
  const auto values = tabulate<Entry>(n, 1, [](Index k, Index) { return double(k + 1); });
  for_each_precision([&]<class T>() {
    // A reflector serves as the vectors. Each has its largest entry on the diagonal.
    const Numbers w = numbers(random_matrix<T>(n, 1, 1));
    const double squared_length = std::pow(column_lengths(w)[0], 2);
    const auto q = tabulate<Entry>(
        n, n, [&](Index i, Index j) { return double(i == j) - 2.0 * w(i, 0) * std::conj(w(j, 0)) / squared_length; });
    const auto scaled = tabulate<Entry>(n, n, [&](Index i, Index j) { return q(i, j) * values(j, 0); });
    const auto a = rounded<T>(product(Op::none, Op::adjoint, scaled, q));
    const auto check_pairs = [&](const Numbers& found_values, Numbers vectors) {
      for (Index j = 0; j < n; ++j) {
        const Entry phase = std::conj(vectors(j, j)) / std::abs(vectors(j, j));
        for (Index i = 0; i < n; ++i) vectors(i, j) *= phase;
      }
      // A vector moves by the backward error over the gap, which is ‖A‖ / n.
      check_outcome({{Numbers(n, 1), found_values, values, sum_rounding<T>(n)},
                     {numbers(a), vectors, q, n * sum_rounding<T>(n)}});
    };
    const auto direct = run_body(bed.runtime, device, DirectEigensolve<T>{true}, Grid(a), Grid<Real<T>>(n, 1));
    check_pairs(numbers(std::get<1>(direct)), numbers(std::get<0>(direct)));

    const SmallEigensolve<T> whole{Triangle::upper, {true}, std::make_shared<std::vector<Real<T>>>()};
    const auto small = run_body(bed.runtime, Device::cpu, whole, Grid(a), Grid<T>(n, n));
    REQUIRE(std::ssize(*whole.values) == n);
    check_pairs(tabulate<Entry>(n, 1, [&](Index k, Index) { return (*whole.values)[k]; }), numbers(std::get<1>(small)));
  });
}

TEST_CASE("values leave a graph at their true scale, and an interval is located among them") {
  Testbed bed(Device::cpu);
  const auto column = tabulate<double>(5, 1, [](Index k, Index) { return double(k) / 4; });
  Grid<LineScale> scale(1, 1);
  scale(0, 0).exponent = -3;
  const Deliver<double, float> deliver{std::make_shared<std::vector<float>>()};
  run_body(bed.runtime, Device::cpu, deliver, Grid(column), scale);
  CHECK(*deliver.result == std::vector<float>{0, 2, 4, 6, 8});

  const Range positions = positions_between<double>(column.view(), 0.125, 0.75);
  CHECK(positions.first == 1);
  CHECK(positions.count == 3);
}

}  // namespace
}  // namespace tilewave::test
