#include <random>

#include "codelets/linear/elements.hpp"
#include "codelets/linear/lu.hpp"
#include "codelets/linear/qr_panel.hpp"
#include "codelets/linear/subtract_product.hpp"
#include "tests/codelets/bodies.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

TEST_SUITE_BEGIN("linear");

/// Each column has one large entry, in a row of its own, so that rounding cannot change a pivot.
template <Scalar T> Dense<T> with_clear_pivots(Index rows, Index cols) {
  Dense<T> a = random_matrix<T>(rows, cols, 1);
  for (Index col = 0; col < cols; ++col) a((col * 1037 + 11) % rows, col) = Real<T>(rows);
  return a;
}

template <Scalar T> void check_lu_panel(Testbed& bed, Shape shape, Index first_row = 0) {
  const auto [rows, cols] = shape;
  INFO(shape.rows, " x ", shape.cols);
  check_bodies_agree(bed, FactorLuPanel<T>{first_row}, rounding<T>(cols), with_clear_pivots<T>(rows, cols),
                     Grid<int>(cols, 1));
}

// Apart from the large ones, which would take racecheck many minutes.
TEST_CASE("small panels of LU have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{1, 1}, {70, 70}, {600, 5}}) check_lu_panel<T>(bed, shape);
    check_lu_panel<T>(bed, {40, 9}, 500);
  });
}

TEST_CASE("large panels of LU have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{3000, 33}, {1200, 1100}}) check_lu_panel<T>(bed, shape);
    check_lu_panel<T>(bed, {70001, 40});  // Too tall for the registers.
    // Ties go to the first row, and zero columns are passed over.
    check_bodies_agree(bed, FactorLuPanel<T>{0}, 0, constant_matrix<T>(1500, 70, T(2)), Grid<int>(70, 1));
  });
}

TEST_CASE("panels of QR have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{2, 1}, {140, 65}, {3000, 33}, {900, 300}}) {
      INFO(shape.rows, " x ", shape.cols);
      const auto [rows, cols] = shape;
      // A large diagonal keeps rounding from changing a reflector's sign.
      Dense<T> panel = random_matrix<T>(rows, cols, 2);
      for (Index k = 0; k < cols; ++k) panel(k, k) += Real<T>(rows);
      const auto unset = constant_matrix<T>(rows, cols, not_a_number<T>);
      check_bodies_agree(bed, FactorQrPanel<T>{}, rounding<T>(rows), panel, Dense<T>(cols, 1), unset, unset);
    }
  });
}

TEST_CASE("row swaps have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  std::mt19937 engine(1);
  const auto check_swaps = [&]<class T>(const Dense<T>& a, Index count) {
    constexpr Index first_row = 100;
    Grid<int> pivots(count, 1);
    for (Index k = 0; k < count; ++k) pivots(k, 0) = int(first_row + 1 + k + engine() % (a.rows - k));
    for (const bool undo : {false, true}) check_bodies_agree(bed, SwapRows<T>{first_row, undo}, 0, pivots, a);
  };
  for_each_precision([&]<class T>() {
    for (const Index count : {1, 250, 300}) check_swaps(random_matrix<T>(300, 7, 2), count);
  });
  check_swaps(random_matrix<float>(2500, 1100, 3), 2048);  // More moves than threads, and columns than blocks.
}

TEST_CASE("the update of LU has matching bodies, within the bits of its arithmetic" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const auto& [arithmetic, bits] :
         {std::pair{Arithmetic::tf32, 11}, {Arithmetic::bf16x3, 17}, {Arithmetic::fp32, 0}}) {
      const double tolerance = bits > 0 && !DoubleScalar<T> ? std::ldexp(4.0, -bits) : rounding<T>(64);
      for (const auto& [rows, terms] : {std::pair{300, 64}, {9001, 37}}) {
        check_bodies_agree(bed, SubtractProduct<T>{arithmetic}, tolerance, random_matrix<T>(rows, terms, 1),
                           random_matrix<T>(terms, 50, 2), random_matrix<T>(rows, 50, 3));
      }
    }
  });
}

TEST_CASE("the linear solvers' element-wise steps have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(300, 70, 1);
    for (const auto triangle : {std::optional<Triangle>(), {Triangle::lower}, {Triangle::upper}}) {
      check_bodies_agree(bed, SumColumns<T>{10, 50, triangle}, rounding<double>(300), a, Grid<ColumnSum>(70, 1));
      check_bodies_agree(bed, SumColumns<T>{10, 50, triangle, true}, rounding<double>(70), a, Grid<ColumnSum>(300, 1));
    }
    check_bodies_agree(bed, TakeDiagonal<T>{}, 0, random_matrix<T>(300, 300, 2), Dense<T>(300, 1));
    check_bodies_agree(bed, SetIdentity<T>{10, 50}, 0, a);
    using Other = std::conditional_t<std::same_as<Real<T>, float>, double, float>;
    using To = std::conditional_t<is_complex<T>, std::complex<Other>, Other>;
    check_bodies_agree(bed, Convert<T, To>{0.25}, 0, a, Dense<To>(300, 70));
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
