#include "codelets/blas/copy.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/herk.hpp"
#include "codelets/blas/require_nonsingular.hpp"
#include "codelets/blas/triangular.hpp"
#include "codelets/cholesky/potrf.hpp"
#include "tests/codelets/bodies.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

constexpr Triangle triangles[] = {Triangle::lower, Triangle::upper};

TEST_CASE("copies have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    const auto square = random_matrix<T>(75, 75, 1);
    check_bodies_agree(bed, Fill<T>{scalar<T>(2, 3)}, 0, random_matrix<T>(300, 7, 2));
    check_bodies_agree(bed, Copy<T>{false}, 0, random_matrix<T>(300, 37, 3), Dense<T>(300, 37));
    check_bodies_agree(bed, Copy<T>{true}, 0, random_matrix<T>(300, 37, 4), Dense<T>(37, 300));
    check_bodies_agree(bed, Mirror<T>{}, 0, square);
    for (const Triangle triangle : triangles) {
      for (const bool adjoint : {false, true}) {
        check_bodies_agree(bed, CopyTriangle<T>{triangle, adjoint}, 0, square, random_matrix<T>(75, 75, 5));
      }
    }
  });
}

TEST_CASE("products, solves and factorizations have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 300;
  for_each_precision([&]<class T>() {
    const auto a = random_positive_definite<T>(n, 1);
    const auto b = random_matrix<T>(n, n, 2);
    const T alpha = scalar<T>(0.5, 2);
    check_bodies_agree(bed, Gemm<T>{Op::adjoint, Op::transpose, alpha, T(3)}, rounding<T>(n), a, b, b);
    for (const Triangle triangle : triangles) {
      check_bodies_agree(bed, Herk<T>{triangle, Op::adjoint, -1, 2}, rounding<T>(n), b, a);
      check_bodies_agree(bed, Potrf<T>{triangle, 0}, rounding<T>(n), a);
      for (const Side side : {Side::left, Side::right}) {
        check_bodies_agree(bed, Trsm<T>{{side, triangle, Op::adjoint}, alpha}, rounding<T>(n), a, b);
        check_bodies_agree(bed, Trmm<T>{{side, triangle, Op::none}}, rounding<T>(n), a, b);
      }
    }
  });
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

TEST_CASE("every form of triangular solve has matching bodies, and reads only its triangle" * needs_gpu()) {
  Testbed bed(Device::gpu);
  const auto check_form = [&]<class T>(TriangularForm form, Index order, Index count, T alpha) {
    INFO("order ", order, ", ", count, " vectors");
    Dense<T> a = random_matrix<T>(order, order, 1);
    for (Index j = 0; j < order; ++j) {
      for (Index i = 0; i < order; ++i) {
        const bool is_read = i == j ? form.diagonal == Diagonal::stored : (i > j) == (form.triangle == Triangle::lower);
        a(i, j) = !is_read ? not_a_number<T> : i == j ? a(i, j) + T(4) : a(i, j) / Real<T>(order);
      }
    }
    const auto b = form.side == Side::left ? random_matrix<T>(order, count, 2) : random_matrix<T>(count, order, 2);
    const auto solution = [&](Device device) {
      return std::get<1>(run_body(bed.runtime, device, Trsm<T>{form, alpha}, Grid(a), Grid(b)));
    };
    CHECK(difference(solution(Device::cpu), solution(Device::gpu)) <= rounding<T>(order));
  };
  for_each_precision([&]<class T>() {
    for (const Side side : {Side::left, Side::right}) {
      for (const Triangle triangle : triangles) {
        for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
          check_form({side, triangle, op}, 1, 1, T(1));
          check_form({side, triangle, op}, 141, 77, scalar<T>(0.5, 2));
          check_form({side, triangle, op, Diagonal::unit}, 128, 9, T(-1));
        }
      }
    }
  });
}

TEST_CASE("both bodies of Cholesky's factorization agree on a large block, and on its first bad pivot" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 1100;
  for_each_precision([&]<class T>() {
    Grid<T> a = random_positive_definite<T>(n, 1);
    for (const Triangle triangle : triangles) check_bodies_agree(bed, Potrf<T>{triangle, 0}, rounding<T>(n), a);
    a(699, 699) = a(1050, 1050) = -1;
    for (const Triangle triangle : triangles) {
      CHECK_THROWS_WITH_AS(run_body(bed.runtime, Device::gpu, Potrf<T>{triangle, 1000}, a),
                           NotPositiveDefinite(1700).what(), NotPositiveDefinite);
    }
  });
}

TEST_CASE("both bodies name the same zero on a diagonal" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    Grid<T> a = random_matrix<T>(400, 400, 1);
    a(299, 299) = a(350, 350) = 0;
    for (const Device device : {Device::cpu, Device::gpu}) {
      CHECK_THROWS_WITH_AS(run_body(bed.runtime, device, RequireNonsingular<T>{1000}, a, Grid<T>(1, 1)),
                           "the matrix is singular at pivot 1300", Singular);
    }
  });
}

}  // namespace
}  // namespace tilewave::test
