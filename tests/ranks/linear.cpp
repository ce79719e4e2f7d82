#include "tests/ranks/support.hpp"

namespace tilewave::test {
namespace {

template <Scalar T> void check_gemm(const Distribution& layout, Op op_a, Op op_b, Index m, Index n, Index k) {
  const auto a = op_a == Op::none ? random_matrix<T>(m, k, 1) : random_matrix<T>(k, m, 1);
  const auto b = op_b == Op::none ? random_matrix<T>(k, n, 2) : random_matrix<T>(n, k, 2);
  const auto c = random_matrix<T>(m, n, 3);
  const auto result = spread(c, layout);
  gemm(op_a, op_b, 2, spread(a, layout), spread(b, {.tile = 11}), -0.5, result);
  const auto expected = combine<Wide<T>>(2, product(op_a, op_b, a, b), -0.5, widen(c));
  CHECK(difference_ratio<T>(widen(collected(result)), expected, k, one_norm(expected)) <= ratio_limit);
}

TEST_CASE("products, whichever operand stays in place") {
  for_two_scalars([]<class T>() {
    for (const Distribution& layout : distributions(8)) {
      check_gemm<T>(layout, Op::none, Op::adjoint, 29, 35, 21);
      check_gemm<T>(layout, Op::transpose, Op::none, 37, 3, 41);
      check_gemm<T>(layout, Op::none, Op::none, 2, 30, 27);
    }
  });
}

TEST_CASE("rank-k updates and triangular solves") {
  const auto a = random_matrix<double>(27, 19, 1);
  const auto l = triangle_of(random_positive_definite<double>(19, 2), Triangle::lower);
  for (const Distribution& layout : distributions(6)) {
    const auto c = spread(constant_matrix<double>(27, 27, 0), layout);
    rank_k_update(Triangle::upper, Op::none, 1, spread(a, layout), 0, c);
    const auto expected = triangle_of(product(Op::none, Op::adjoint, a, a), Triangle::upper);
    CHECK(difference_ratio<double>(collected(c), expected, 19, one_norm(expected)) <= ratio_limit);

    const auto x = spread(a, layout);
    triangular_solve(Side::right, Triangle::lower, Op::none, Diagonal::stored, 1, spread(l, layout), x);
    CHECK(difference_ratio<double>(product(collected(x), l), a, 19, one_norm(a)) <= ratio_limit);
  }
}

TEST_CASE("Cholesky's factorization and its solves") {
  for_two_scalars([]<class T>() {
    Triangle triangle = is_complex<T> ? Triangle::upper : Triangle::lower;
    for (const Distribution& layout : distributions(8)) {
      for (const Index n : {5, 43}) {
        const auto a = random_positive_definite<T>(n, 1);
        const auto b = random_matrix<T>(n, 10, 2);
        const auto factor = spread(triangle_of(a, triangle), layout);
        const auto x = spread(b, layout);
        const auto y = spread(b, layout);
        solve_positive_definite(factor, y, {triangle, true});
        cholesky(factor, {triangle});
        cholesky_solve(factor, x, {triangle});
        CHECK(cholesky_ratio(a, collected(factor), triangle) <= ratio_limit);
        CHECK(solve_ratio(a, collected(x), b) <= ratio_limit);
        CHECK(solve_ratio(a, collected(y), b) <= ratio_limit);
      }
      triangle = triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
    }
  });
}

TEST_CASE("LU finds the pivots that one rank finds") {
  for_two_scalars([]<class T>() {
    for (const Distribution& layout : distributions(8)) {
      for (const Shape shape : {Shape{37, 37}, Shape{35, 13}, Shape{13, 35}}) {
        Dense<T> alone = random_matrix<T>(shape.rows, shape.cols, 1);
        const Lu<T> lu = factor_lu(spread(alone, layout)).get();
        const auto wrapped = wrap(shared_runtime(), alone.elements.data(), alone.rows, alone.cols, alone.ld());
        CHECK(lu.pivots == factor_lu(wrapped).get().pivots);
        CHECK(difference_ratio<T>(widen(collected(lu.factors)), widen(alone), shape.rows, one_norm(alone)) <=
              ratio_limit);
      }
    }
  });
}

TEST_CASE("solves by LU, plain and transposed") {
  for_two_scalars([]<class T>() {
    const auto a = random_matrix<T>(39, 39, 1);
    const auto b = random_matrix<T>(39, 9, 2);
    const auto transposed = tabulate<T>(39, 39, [&](Index i, Index j) { return a(j, i); });
    for (const Distribution& layout : distributions(7)) {
      for (const Op op : {Op::none, Op::transpose}) {
        const auto x = spread(b, layout);
        solve(spread(a, layout), x, {op, op == Op::none});
        CHECK(solve_ratio(op == Op::none ? a : transposed, collected(x), b) <= ratio_limit);
      }
    }
  });
}

TEST_CASE("QR, its Q, and least squares") {
  for_two_scalars([]<class T>() {
    const auto a = random_matrix<T>(45, 22, 1);
    const auto wide = random_matrix<T>(22, 45, 2);
    const auto solution = random_matrix<T>(22, 3, 3);
    const auto b = cast<T>(product(a, solution));
    for (const Distribution& layout : distributions(8)) {
      const Qr<T> qr = factor_qr(spread(a, layout)).get();
      const auto q = distributed_matrix<T>(shared_runtime(), 45, 22, layout);
      qr.form_q(q);
      const auto r = triangle_of(collected(qr.factors.block({0, 22}, {0, 22})), Triangle::upper);
      CHECK(orthogonality_ratio(collected(q)) <= ratio_limit);
      CHECK(difference_ratio<T>(product(collected(q), r), widen(a), 45, one_norm(a)) <= ratio_limit);

      const auto x = distributed_matrix<T>(shared_runtime(), 22, 3, layout);
      least_squares(spread(a, layout), spread(b, layout), x).get();
      CHECK(solve_ratio(a, collected(x), b) <= ratio_limit);
      const auto shortest = distributed_matrix<T>(shared_runtime(), 45, 3, layout);
      least_squares(spread(wide, layout), spread(solution, layout), shortest).get();
      CHECK(solve_ratio(wide, collected(shortest), solution) <= ratio_limit);
    }
  });
}

TEST_CASE("panels that a rank's cores share") {
  for_two_scalars([]<class T>() {
    const auto a = random_matrix<T>(250, 250, 1);
    const auto b = random_matrix<T>(250, 2, 2);
    for (const Distribution& layout : distributions(72)) {
      const auto by_lu = spread(b, layout);
      const auto by_qr = spread(b, layout);
      const auto by_qr_of_block = spread(b, layout);
      solve(spread(a, layout), by_lu);
      least_squares(spread(a, layout), spread(b, layout), by_qr);
      // A block whose corner is not a tile's.
      const auto larger = distributed_matrix<T>(shared_runtime(), 253, 255, layout);
      const auto block = larger.block({3, 250}, {5, 250});
      copy(spread(a, layout), block);
      least_squares(block, spread(b, layout), by_qr_of_block);
      CHECK(solve_ratio(a, collected(by_lu), b) <= ratio_limit);
      CHECK(solve_ratio(a, collected(by_qr), b) <= ratio_limit);
      CHECK(solve_ratio(a, collected(by_qr_of_block), b) <= ratio_limit);
    }
  });
}

TEST_CASE("inverses, determinants and condition numbers of kept factorizations") {
  const Index n = 21;
  const auto a = second_difference<double>(n);
  const auto identity = diagonal_matrix<double>(std::vector<double>(n, 1));
  const auto check = [&](const auto& factorization) {
    const auto inverse = distributed_matrix<double>(shared_runtime(), n, n, {.tile = 5});
    factorization.invert(inverse);
    CHECK(solve_ratio(a, collected(inverse), identity) <= ratio_limit);
    CHECK(factorization.log_determinant().get().log_modulus == doctest::Approx(std::log(n + 1)));
    return factorization.reciprocal_condition().get();
  };
  const double exact = 2.0 / ((n + 1) * (n + 1));
  CHECK(check(factor_cholesky(spread(a, {.tile = 6}), {.keep_input = true}).get()) == doctest::Approx(exact));
  CHECK(check(factor_lu(spread(a, {.tile = 6}), {.keep_input = true}).get()) == doctest::Approx(exact));
  CHECK(check(factor_qr(spread(a, {.tile = 6})).get()) > exact / n);
}

}  // namespace
}  // namespace tilewave::test
