// What a factorization can be used for once it is made.
#include "tests/algorithms/linear/checks.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("linear");

template <Scalar T> Dense<T> unset_matrix(Index rows, Index cols) {
  return constant_matrix<T>(rows, cols, not_a_number<T>);
}

/// Returns the reciprocal condition number that the inverse gives.
template <Scalar T, class Factorization>
double check_inverse(Testbed& bed, const Dense<T>& a, const Factorization& factorization) {
  const Operand<T> inverse(bed.runtime, unset_matrix<T>(a.rows, a.rows), bed.next_layout());
  bed.finish(factorization.invert(inverse.matrix()));
  CHECK(solve_ratio(a, inverse.read(), identity_matrix<T>(a.rows)) <= ratio_limit);
  return 1 / (one_norm(a) * one_norm(inverse.read()));
}

void check_estimate(double estimate, double truth) {
  CHECK(estimate >= 0.99 * truth);
  CHECK(estimate <= 3 * truth);
}

template <Scalar T> void check_determinant(const LogDeterminant<T>& found, T sign, double log_modulus, Index n) {
  CHECK(ratio<T>(std::abs(found.sign - sign), n, 1) <= ratio_limit);
  CHECK(ratio<T>(std::abs(found.log_modulus - log_modulus), n, std::abs(log_modulus)) <= ratio_limit);
}

TEST_ON_EACH_DEVICE("a Cholesky factorization solves, inverts and measures") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const auto a = random_positive_definite<T>(60, bed.next_seed());
      const bool keep_input = is_complex<T> == (triangle == Triangle::upper);
      const Operand<T> input(bed.runtime, a, bed.next_layout(), triangle);
      const Cholesky<T> factored = bed.finish(factor_cholesky(input.matrix(), {triangle, keep_input}));
      CHECK(input.unchanged() == keep_input);
      CHECK(ratio<T>(std::abs(factored.norm - one_norm(a)), a.rows, one_norm(a)) <= ratio_limit);
      const auto b = random_matrix<T>(60, 3, bed.next_seed());
      const Operand<T> x(bed.runtime, b, bed.next_layout());
      bed.finish(factored.solve(x.matrix()));
      CHECK(solve_ratio(a, x.read(), b) <= ratio_limit);
      check_estimate(factored.reciprocal_condition().get(), check_inverse(bed, a, factored));

      const Operand<T> known(bed.runtime, second_difference<T>(30), bed.next_layout(), triangle);
      check_determinant<T>(factor_cholesky(known.matrix(), {triangle}).get().log_determinant().get(), 1, std::log(31),
                           30);
    }
  });
}

TEST_ON_EACH_DEVICE("an LU factorization solves many times, inverts and estimates its condition") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(70, 70, bed.next_seed());
    const Operand<T> input(bed.runtime, a, bed.next_layout());
    const Lu<T> lu = factor_lu(input.matrix()).get();
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const auto b = random_matrix<T>(70, 19, bed.next_seed());
      const Operand<T> x(bed.runtime, b, bed.next_layout());
      bed.finish(lu.solve(x.matrix(), op));
      CHECK(solve_ratio(oriented(op, a), x.read(), b) <= ratio_limit);
    }
    const double truth = check_inverse(bed, a, lu);
    check_estimate(lu.reciprocal_condition().get(), truth);
    if constexpr (DoubleScalar<T>) {
      for (const Arithmetic arithmetic : {Arithmetic::bf16x3, Arithmetic::fp64}) {
        const MixedOptions options{arithmetic, true};
        check_estimate(check_mixed_solve(bed, a, 1, options, bed.next_layout()).reciprocal_condition.value(), truth);
      }
    }
  });
}

TEST_ON_EACH_DEVICE("determinants have the right sign, and may lie beyond the range of numbers") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : {1, 62, 64}) {
      // K(n), whose determinant is n + 1, upside down, scaled, and with a turned first column.
      const T turn = is_complex<T> ? scalar<T>(0, 1) : T(-1);
      const auto k = second_difference<T>(n);
      const auto a =
          tabulate<T>(n, n, [&](Index i, Index j) { return k(n - 1 - i, j) * T(1 << 20) * (j == 0 ? turn : T(1)); });
      const T sign = n / 2 % 2 == 0 ? turn : -turn;
      const double log_modulus = std::log(n + 1) + double(n) * std::log(1 << 20);
      const Operand<T> input(bed.runtime, a, bed.next_layout());
      check_determinant(factor_lu(input.matrix(), {.keep_input = true}).get().log_determinant().get(), sign,
                        log_modulus, n);
      check_determinant(factor_qr(input.matrix()).get().log_determinant().get(), sign, log_modulus, n);
    }
  });
}

template <Scalar T> void check_products_with_q(Testbed& bed, const Dense<T>& a) {
  const Index m = a.rows;
  const Operand<T> input(bed.runtime, a, bed.next_layout({13, 40, std::nullopt}));
  const Qr<T> qr = factor_qr(input.matrix()).get();
  const auto formed = [&](Index cols) {
    const Operand<T> q(bed.runtime, unset_matrix<T>(m, cols), bed.next_layout());
    bed.finish(qr.form_q(q.matrix()));
    return q.read();
  };
  const Dense<T> q = formed(m);
  const Dense<T> r = triangle_of(input.read(), Triangle::upper);
  CHECK(orthogonality_ratio(q) <= ratio_limit);
  CHECK(difference_ratio<T>(product(q, r), widen(a), m, one_norm(a)) <= ratio_limit);
  CHECK(difference_ratio<T>(widen(formed(7)), widen(Dense<T>(q.view().block(0, 0, m, 7))), m, 1) <= ratio_limit);
  for (const Op op : {Op::none, Op::adjoint}) {
    for (const bool left : {true, false}) {
      const auto c = random_matrix<T>(left ? m : 17, left ? 17 : m, bed.next_seed());
      const Operand<T> target(bed.runtime, c, bed.next_layout());
      bed.finish(qr.apply_q(left ? Side::left : Side::right, op, target.matrix()));
      const auto expected = left ? product(op, Op::none, q, c) : product(Op::none, op, c, q);
      CHECK(difference_ratio<T>(widen(target.read()), expected, m, one_norm(c)) <= ratio_limit);
    }
  }
}

TEST_ON_EACH_DEVICE("a QR factorization forms Q and multiplies by it") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    check_products_with_q(bed, random_matrix<T>(150, 90, 1));
    check_products_with_q(bed, random_matrix<T>(50, 80, 2));
  });
}

TEST_ON_EACH_DEVICE("a QR factorization solves both ways, inverts and estimates its condition") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const auto a = random_matrix<T>(90, 40, 1);
    const Operand<T> input(bed.runtime, a, bed.next_layout());
    const Qr<T> qr = factor_qr(input.matrix()).get();
    for (const Op op : {Op::none, Op::adjoint}) {
      const Dense<T> system = oriented(op, a);
      const auto b = random_matrix<T>(system.rows, 3, bed.next_seed());
      const Operand<T> sides(bed.runtime, b, bed.next_layout());
      const Operand<T> x(bed.runtime, unset_matrix<T>(system.cols, 3), bed.next_layout());
      bed.finish(qr.solve(sides.matrix(), x.matrix(), op));
      check_best_solution(system, x.read(), b);
    }
    const auto square = random_matrix<T>(40, 40, 2);
    check_inverse(bed, square, factor_qr(Operand<T>(bed.runtime, square, {}).matrix(), {.keep_input = true}).get());
    // A triangle is its own R.
    const auto r = triangle_of(constant_matrix<T>(40, 40, 1), Triangle::upper);
    const Operand<T> triangle(bed.runtime, r, bed.next_layout());
    check_estimate(factor_qr(triangle.matrix()).get().reciprocal_condition().get(), 1.0 / 80);
  });
}

TEST_CASE("linear solvers refuse impossible arguments at the call") {
  Testbed bed(Device::cpu);
  const auto matrix = [&](Index rows, Index cols) { return Matrix<double>(bed.runtime, rows, cols); };
  const auto check_refused = [](const std::function<void()>& call, const char* cause) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(cause), InvalidArgument);
  };
  const Matrix<double> a = matrix(2, 2);
  check_refused([&] { solve(matrix(2, 3), matrix(2, 1)); }, "must be square");
  check_refused([&] { solve(a, a); }, "overlaps");
  check_refused([&] { solve_mixed(a, matrix(3, 1)); }, "B is 3 x 1, but must be 2 x 1");
  check_refused([&] { least_squares(matrix(5, 2), matrix(5, 1), matrix(5, 1)); }, "X is 5 x 1, but must be 2 x 1");
  check_refused([&] { Lu<double>{a, {1}}.solve(matrix(2, 1)); }, "cannot have 1 pivots");
  check_refused([&] { Lu<double>{a, {3, 2}}.solve(matrix(2, 1)); }, "pivot 1 is 3");
  check_refused([&] { (void)Lu<double>{a, {1, 2}}.reciprocal_condition(); }, "`norm` has not been set");
  check_refused([&] { Lu<double>{a, {1, 2}}.invert(a); }, "overlaps");
  check_refused([&] { Qr<double>{a, {0, 0}}.form_q(matrix(2, 3)); }, "Q is 2 x 3");
  check_refused([&] { Qr<double>{a, {0, 0}}.apply_q(Side::right, Op::none, matrix(2, 3)); }, "C is 2 x 3");
  check_refused([&] { Qr<double>{matrix(1, 2), {0}}.solve(matrix(1, 1), matrix(2, 1)); }, "as tall as wide");
  CHECK(bed.runtime.statistics().cpu_tasks == 0);
}

TEST_SUITE_END();

TEST_ON_EACH_DEVICE("QR is right with tiles so wide that it leaves out their reflectors' zeros") {
  Testbed bed(device);
  check_qr(bed, random_matrix<float>(2100, 2060, 1), {}, {.tile = 2048});
}

}  // namespace
}  // namespace tilewave::test
