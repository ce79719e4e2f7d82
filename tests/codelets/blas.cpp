#include "codelets/blas/add.hpp"
#include "codelets/blas/copy.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/herk.hpp"
#include "codelets/blas/require_nonsingular.hpp"
#include "codelets/blas/triangular.hpp"
#include "codelets/blas/update_hermitian.hpp"
#include "codelets/cholesky/potrf.hpp"
#include "tests/codelets/expectations.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

constexpr Triangle triangles[] = {Triangle::lower, Triangle::upper};

/// `inside` within the triangle, and `outside` in the rest.
Numbers overlay(Triangle triangle, const Numbers& inside, const Numbers& outside) {
  return tabulate<Entry>(inside.rows, inside.cols,
                         [&](Index i, Index j) { return (in_triangle(triangle, i, j) ? inside : outside)(i, j); });
}

Numbers adjoint_of(const Numbers& a) {
  return tabulate<Entry>(a.cols, a.rows, [&](Index i, Index j) { return std::conj(a(j, i)); });
}

Numbers triangular_product(TriangularForm form, const Numbers& a, const Numbers& b) {
  Numbers meant = triangle_of(a, form.triangle);
  for (Index k = 0; k < a.rows && form.diagonal == Diagonal::unit; ++k) meant(k, k) = 1;
  return form.side == Side::left ? product(form.op, Op::none, meant, b) : product(Op::none, form.op, b, meant);
}

TEST_ON_EACH_DEVICE("the bodies that copy move every entry") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const T value = scalar<T>(2, 3);
    check_body(bed, Fill<T>{value}, 0, {constant_matrix<Entry>(300, 7, value)}, unset<T>(300, 7));
    const auto tall = random_matrix<T>(300, 37, 1);
    check_body(bed, Copy<T>{false}, 0, {numbers(tall)}, tall, unset<T>(300, 37));
    check_body(bed, Copy<T>{true}, 0, {adjoint_of(numbers(tall))}, tall, unset<T>(37, 300));

    const auto from = random_matrix<T>(75, 75, 2);
    const auto to = random_matrix<T>(75, 75, 3);
    Numbers hermitian = overlay(Triangle::lower, numbers(from), adjoint_of(numbers(from)));
    for (Index k = 0; k < 75; ++k) hermitian(k, k).imag(0);
    check_body(bed, Mirror<T>{}, 0, {hermitian}, from);
    for (const Triangle triangle : triangles) {
      for (const bool adjoint : {false, true}) {
        const Numbers source = adjoint ? adjoint_of(numbers(from)) : numbers(from);
        check_body(bed, CopyTriangle<T>{triangle, adjoint}, 0, {overlay(triangle, source, numbers(to))}, from, to);
      }
    }
  });
}

TEST_ON_EACH_DEVICE("the body that adds does not read a sum that it replaces") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const auto term = random_matrix<T>(30, 7, 1);
    const auto sum = random_matrix<T>(30, 7, 2);
    check_body(bed, Add<T>{0}, 0, {numbers(term)}, term, unset<T>(30, 7));
    for (const T beta : {T(1), scalar<T>(-0.5, 2)}) {
      check_body(bed, Add<T>{beta}, sum_rounding<T>(2), {combine<Entry>(1, numbers(term), beta, numbers(sum))}, term,
                 sum);
    }
  });
}

TEST_ON_EACH_DEVICE("the bodies of products agree with CBLAS") {
  Testbed bed(device);
  constexpr Index n = 300;
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(n, n, 1);
    const auto b = random_matrix<T>(n, n, 2);
    const auto c = random_hermitian<T>(n, 3);
    const T alpha = scalar<T>(0.5, 2);
    const double tolerance = sum_rounding<T>(n);
    check_body(bed, Gemm<T>{Op::adjoint, Op::transpose, alpha, T(3)}, tolerance,
               {combine<Entry>(alpha, numbers(product(Op::adjoint, Op::transpose, a, b)), 3, numbers(c))}, a, b, c);
    const Numbers updated = combine<Entry>(-1, numbers(product(Op::adjoint, Op::none, a, a)), 2, numbers(c));
    for (const Triangle triangle : triangles) {
      // The other triangle is as large as the result, so that the median entry is a typical one.
      const Numbers before = overlay(triangle, numbers(c), combine<Entry>(8, numbers(b), 0, numbers(b)));
      check_body(bed, Herk<T>{triangle, Op::adjoint, -1, 2}, tolerance, {overlay(triangle, updated, before)}, a,
                 rounded<T>(before));
      for (const Side side : {Side::left, Side::right}) {
        const TriangularForm form{side, triangle, Op::none};
        check_body(bed, Trmm<T>{form}, tolerance, {triangular_product(form, numbers(a), numbers(b))}, a, b);
      }
    }
  });
}

template <Scalar T> void check_hermitian_update(Testbed& bed, Index n, Index terms) {
  INFO("order ", n, ", ", terms, " terms");
  const auto a = random_matrix<T>(n, terms, 1);
  const auto b = cast<T>(product(a, random_hermitian<T>(terms, 2)));
  const Numbers c = numbers(random_hermitian<T>(n, 3));
  const Numbers expected = combine<Entry>(1, c, -1, numbers(product(Op::none, Op::adjoint, a, b)));
  check_body(bed, UpdateHermitian<T>{}, sum_rounding<T>(2 * terms), {expected}, a, b,
             rounded<T>(overlay(Triangle::lower, c, unset<Entry>(n, n))));
}

TEST_ON_EACH_DEVICE("the body of a Hermitian update reads one triangle and writes both") {
  for (const std::size_t shared_memory : {std::size_t{1} << 30, std::size_t{99} << 10}) {
    Testbed bed(device, {.gpu_shared_memory = shared_memory});
    for (const auto& [n, terms] : {std::pair{5, 3}, {300, 203}, {1701, 40}}) {
      check_hermitian_update<double>(bed, n, terms);
      check_hermitian_update<std::complex<double>>(bed, n, terms);
    }
  }
}

TEST_CASE("a tall product, whose small operand the GPU transposes, has matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  check_bodies_agree(bed, Gemm<double>{Op::none, Op::none, -2, 3}, rounding<double>(1031),
                     random_matrix<double>(6201, 1031, 1), random_matrix<double>(1031, 771, 2),
                     random_matrix<double>(6201, 771, 3));
}

TEST_CASE("large products of odd sizes have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  const auto operand = [](Op op, Index rows, Index cols) {
    return op == Op::none ? random_matrix<double>(rows, cols, 1) : random_matrix<double>(cols, rows, 2);
  };
  for (const auto& [op_a, op_b] : {std::pair{Op::none, Op::adjoint}, {Op::transpose, Op::none}}) {
    check_bodies_agree(bed, Gemm<double>{op_a, op_b, -2, 3}, rounding<double>(1101), operand(op_a, 4201, 1101),
                       operand(op_b, 1101, 2051), random_matrix<double>(4201, 2051, 3));
  }
}

template <Scalar T> void check_trsm(Testbed& bed, TriangularForm form, Index order, Index count, T alpha) {
  INFO("order ", order, ", ", count, " vectors");
  Dense<T> a = rounded<T>(overlay(form.triangle, near_identity<T>(order, order, 1), unset<Entry>(order, order)));
  for (Index k = 0; k < order; ++k) a(k, k) *= form.diagonal == Diagonal::unit ? T(not_a_number<T>) : scalar<T>(2, 1);
  const Numbers x =
      numbers(form.side == Side::left ? random_matrix<T>(order, count, 2) : random_matrix<T>(count, order, 2));
  check_body(bed, Trsm<T>{form, alpha}, sum_rounding<T>(order + 1), {combine<Entry>(alpha, x, 0, x)}, a,
             rounded<T>(triangular_product(form, numbers(a), x)));
}

TEST_ON_EACH_DEVICE("the body of every form of triangular solve finds a known solution, and reads only its triangle") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Side side : {Side::left, Side::right}) {
      for (const Triangle triangle : triangles) {
        for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
          check_trsm(bed, {side, triangle, op}, 1, 1, T(1));
          check_trsm(bed, {side, triangle, op}, 141, few_vectors, scalar<T>(0.5, 2));
          check_trsm(bed, {side, triangle, op, Diagonal::unit}, 64, 1, T(-1));
          check_trsm(bed, {side, triangle, op}, 141, 77, scalar<T>(0.5, 2));
          check_trsm(bed, {side, triangle, op, Diagonal::unit}, 128, 9, T(-1));
        }
        check_trsm(bed, {side, triangle, Op::adjoint}, 300, 300, scalar<T>(0.5, 2));
      }
    }
  });
}

void check_known_factors(Testbed& bed, Device device) {
  for_each_precision([&]<class T>() {
    for (const Index n : {129, 320, 1100}) {
      CAPTURE(n);
      auto l = rounded<T>(triangle_of(near_identity<T>(n, n, 1), Triangle::lower));
      for (Index k = 0; k < n; ++k) l(k, k) = std::real(l(k, k));
      auto a = cast<T>(product(Op::none, Op::adjoint, l, l));
      for (Index k = 0; k < n; ++k) a(k, k) = std::real(a(k, k));
      for (const Triangle triangle : triangles) {
        const Numbers factor = triangle == Triangle::lower ? numbers(l) : adjoint_of(numbers(l));
        check_body(bed, Potrf<T>{triangle, 0}, sum_rounding<T>(n), {overlay(triangle, factor, numbers(a))}, a);
      }
      a(n - 50, n - 50) = -1;
      for (const Index bad : {n - 101, n / 5}) {
        a(bad, bad) = -1;
        for (const Triangle triangle : triangles) {
          CHECK_THROWS_WITH_AS(run_body(bed.runtime, device, Potrf<T>{triangle, 1000}, Grid(a)),
                               NotPositiveDefinite(1001 + bad).what(), NotPositiveDefinite);
        }
      }
    }
  });
}

TEST_ON_EACH_DEVICE("the body of Cholesky's factorization finds a known factor, or the first bad pivot") {
  Testbed bed(device);
  check_known_factors(bed, device);
}

TEST_ON_EACH_DEVICE("the body of Cholesky's factorization does so by panels, with few multiprocessors") {
  Testbed bed(device, {.gpu_multiprocessors = 24});
  check_known_factors(bed, device);
}

TEST_ON_EACH_DEVICE("the body of Cholesky's factorization loses no small terms to a large diagonal") {
  Testbed bed(device);
  constexpr Index n = 2048;
  // Each square in the last row is under half a rounding of its diagonal entry, and together they are 256.
  constexpr float small = 0x1p-13F;
  auto a = tabulate<float>(n, n, [](Index i, Index j) { return i == j ? 1 : i == n - 1 ? small : 0; });
  auto [l] = run_body(bed.runtime, device, Potrf<float>{Triangle::lower, 0}, Grid(a));
  const double pivot = std::pow(double{l(n - 1, n - 1)}, 2);
  CHECK(std::abs(pivot - (1 - (n - 1) * double{small} * small)) <= rounding<float>(1));
}

TEST_ON_EACH_DEVICE("the body that checks a diagonal names its first zero") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    Grid<T> a = random_matrix<T>(400, 400, 1);
    CHECK_NOTHROW(run_body(bed.runtime, device, RequireNonsingular<T>{1000}, a, Grid<T>(1, 1)));
    a(299, 299) = a(350, 350) = 0;
    CHECK_THROWS_WITH_AS(run_body(bed.runtime, device, RequireNonsingular<T>{1000}, a, Grid<T>(1, 1)),
                         "the matrix is singular at pivot 1300", Singular);
  });
}

}  // namespace
}  // namespace tilewave::test
