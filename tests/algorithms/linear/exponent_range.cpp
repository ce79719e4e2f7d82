// Systems at the ends of the exponent range. Their entries are small integers times powers of two, so each has an exact
// solution, also among the subnormal numbers.
#include <bit>
#include <functional>

#include "tests/algorithms/linear/checks.hpp"
#include "tilewave/blas.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("linear");

constexpr Index n = 32;
template <Scalar T> using Limits = std::numeric_limits<Real<T>>;
/// Of the smallest subnormal number.
template <Scalar T> constexpr int bottom = Limits<T>::min_exponent - Limits<T>::digits;

/// Gives the exponent for a row or column.
using Exponents = std::function<int(Index)>;
Exponents all(int exponent) {
  return [exponent](Index) { return exponent; };
}
Exponents in_turn(int first, int second) {
  return [=](Index line) { return std::array{first, second, 0}.at(line % 3); };
}

template <Scalar T> Dense<T> scaled(const Dense<T>& a, const Exponents& rows, const Exponents& cols = all(0)) {
  return tabulate<T>(a.rows, a.cols, [&](Index i, Index j) {
    const auto shifted = [&](double part) { return std::ldexp(part, rows(i) + cols(j)); };
    return scalar<T>(shifted(std::real(a(i, j))), shifted(std::imag(a(i, j))));
  });
}

/// What takes A's largest entry to the highest binade.
template <Scalar T> int top(const Dense<T>& a) {
  Real<T> largest = 0;
  for (const T entry : a.elements)
    largest = std::max({largest, std::abs(std::real(entry)), std::abs(std::imag(entry))});
  return Limits<T>::max_exponent - 1 - std::ilogb(largest);
}

/// Parts are -1, 0 or 1.
template <Scalar T> Dense<T> rounded(Dense<T> a) {
  for (T& entry : a.elements) entry = scalar<T>(std::round(std::real(entry)), std::round(std::imag(entry)));
  return a;
}

/// Near a Hadamard matrix: well conditioned, with factors far larger than its entries.
template <Scalar T> Dense<T> general(Index rows = n, Index cols = n) {
  const Dense<T> noise = rounded(random_matrix<T>(rows, cols, 1));
  return tabulate<T>(rows, cols, [&](Index i, Index j) {
    return noise(i, j) + scalar<T>(14, 14) * Real<T>(std::popcount(static_cast<unsigned>(i & j)) % 2 == 0 ? 1 : -1);
  });
}

/// Diagonally dominant, so that its factors are no larger than it is.
template <Scalar T> Dense<T> definite(Index order = n) {
  const Dense<T> noise = rounded(random_matrix<T>(order, order, 2));
  return tabulate<T>(order, order, [&](Index i, Index j) {
    return i == j ? T(100) : i > j ? noise(i, j) : conjugate(noise(j, i));
  });
}

/// Leaves the X of A X = B in `x`, which starts as B if A is square.
template <Scalar T> using Solver = std::function<void(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x)>;

/// A X = B in integers, to be solved in other units.
template <Scalar T> struct System {
  explicit System(Dense<T> matrix) : a(std::move(matrix)), x(rounded(random_matrix<T>(a.cols, 3, 3))) {
    if (a.rows < a.cols) x = cast<T>(product(Op::adjoint, Op::none, a, rounded(random_matrix<T>(a.rows, 3, 3))));
    b = cast<T>(product(a, x));
  }

  /// Scales the equations, A's columns and B. `lost_bits` are for factors that are themselves subnormal.
  void check(Testbed& bed, const Solver<T>& solver, const Exponents& rows, const Exponents& cols, int sides,
             int lost_bits = 0) const {
    INFO("exponents: rows ", rows(0), ", columns ", cols(0), ", B ", sides);
    const Dense<T> given = scaled(b, rows, all(sides));
    const Layout layout = bed.next_layout();
    const Operand<T> matrix(bed.runtime, scaled(a, rows, cols), layout);
    const Operand<T> right(bed.runtime, given, layout);
    const Operand<T> found(bed.runtime, a.rows == a.cols ? given : Dense<T>(x.rows, x.cols), bed.next_layout());
    solver(matrix.matrix(), right.matrix(), found.matrix());
    const Dense<T> restored = scaled(found.read(), cols, all(-sides));
    CHECK(difference_ratio<T>(widen(restored), widen(x), 1, one_norm(x)) <= std::ldexp(ratio_limit, lost_bits));
  }

  /// A and B at each end, together and alone.
  void check_ends(Testbed& bed, const Solver<T>& solver, int lowest = bottom<T>, int lost_bits = 0) const {
    const int span = Limits<T>::max_exponent / 2;
    const int highest = std::min(top(b), top(x));
    const std::pair<int, int> exponents[] = {{lowest, lowest}, {lowest, lowest + span}, {-span, bottom<T>},
                                             {top(a), top(b)}, {top(a), span},          {0, highest}};
    for (const auto& [of_a, of_b] : exponents) {
      check(bed, solver, all(0), all(of_a), of_b, of_a == lowest ? lost_bits : 0);
    }
  }

  Dense<T> a, x, b;
};

template <Scalar T> const Solver<T> by_lu = [](auto& a, auto&, auto& x) { solve(a, x).get(); };
template <Scalar T> const Solver<T> by_qr = [](auto& a, auto& b, auto& x) { least_squares(a, b, x).get(); };
template <Scalar T>
const Solver<T> by_expert = [](auto& a, auto&, auto& x) { CHECK(solve_expert(a, x).get().reciprocal_condition >= 0); };

TEST_ON_EACH_DEVICE("one-call solvers keep every digit at both ends of the exponent range") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const System<T> square(general<T>());
    for (const Solver<T>& solver : {by_lu<T>, by_qr<T>, by_expert<T>}) square.check_ends(bed, solver);
    System<T>(general<T>(2 * n, n)).check_ends(bed, by_qr<T>);
    System<T>(general<T>(n, 2 * n)).check_ends(bed, by_qr<T>);
    if constexpr (DoubleScalar<T>) square.check_ends(bed, [](auto& a, auto&, auto& x) { solve_mixed(a, x).get(); });

    const System<T> hermitian(definite<T>());
    hermitian.check_ends(bed, [](auto& a, auto&, auto& x) { solve(a, x, {Op::adjoint, true}).get(); });
    hermitian.check_ends(bed, [](auto& a, auto&, auto& x) {
      CHECK(solve_expert(a, x, {Op::adjoint}).get().reciprocal_condition > 0.1);
    });
    for (const SolveOptions options : {SolveOptions{Triangle::lower}, {Triangle::upper}, {Triangle::upper, true}}) {
      hermitian.check_ends(bed, [&](auto& a, auto&, auto& x) { solve_positive_definite(a, x, options).get(); });
    }
  });
}

TEST_ON_EACH_DEVICE("kept factors solve at both ends of the exponent range") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const System<T> system(definite<T>());
    const auto check_condition = [](const auto& factors) { CHECK(factors.reciprocal_condition().get() > 0.1); };
    system.check_ends(bed, [&](auto& a, auto&, auto& x) {
      const Cholesky<T> factor = factor_cholesky(a, {Triangle::upper}).get();
      factor.solve(x).get();
      check_condition(factor);
    });
    // The diagonal lies six bits below the normal range.
    const int lowest = Limits<T>::min_exponent - 13;
    for (const Op op : {Op::none, Op::adjoint}) {
      const auto with_lu = [&](auto& a, auto&, auto& x) {
        const Lu<T> lu = factor_lu(a).get();
        lu.solve(x, op).get();
        check_condition(lu);
      };
      const auto with_qr = [&](auto& a, auto& b, auto& x) {
        const Qr<T> qr = factor_qr(a).get();
        qr.solve(b, x, op).get();
        check_condition(qr);
      };
      system.check_ends(bed, with_lu, lowest, 6);
      system.check_ends(bed, with_qr, lowest, 6);
    }
  });
}

TEST_ON_EACH_DEVICE("solvers take rows or columns that span the exponent range") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const System<T> square(general<T>());
    const System<T> tall(general<T>(2 * n, n));
    const System<T> wide(general<T>(n, 2 * n));
    const Exponents columns = in_turn(bottom<T>, top(square.a));
    for (const Solver<T>& solver : {by_lu<T>, by_qr<T>}) square.check(bed, solver, all(0), columns, -Limits<T>::digits);
    tall.check(bed, by_qr<T>, all(0), columns, -Limits<T>::digits);
    wide.check(bed, by_qr<T>, in_turn(bottom<T>, top(wide.b)), all(0), 0);
    square.check(bed, by_expert<T>, in_turn(bottom<T>, top(square.b)), all(0), 0);

    const System<T> hermitian(definite<T>());
    const Exponents halves = in_turn(bottom<T> / 2, top(hermitian.a) / 2);
    const auto by_cholesky = [](auto& a, auto&, auto& x) { solve_positive_definite(a, x).get(); };
    hermitian.check(bed, by_cholesky, halves, halves, 0);
    // Making room for the large entries must not cost the small ones.
    const System<T> diagonal(identity_matrix<T>(n));
    diagonal.check(bed, by_lu<T>, in_turn(Limits<T>::min_exponent, top(diagonal.a)), all(0), 0);
  });
}

TEST_ON_EACH_DEVICE("LU divides by a subnormal pivot in a column of ordinary size") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Real<T> tiny = Limits<T>::denorm_min();
    const Real<T> rows[][2] = {{1, 1}, {0, 4 * tiny}, {0, tiny}};
    const Operand<T> a(bed.runtime, tabulate<T>(3, 2, [&](Index i, Index j) { return rows[i][j]; }), {});
    bed.finish(factor_lu(a.matrix()));
    CHECK(a.read()(2, 1) == T(0.25));
  });
}

TEST_ON_EACH_DEVICE("overwritten factors are those of the caller's matrix at any scale") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Dense<T> a = definite<T>();
    const auto factors = [&](const Solver<T>& solver, int exponent) {
      const Operand<T> matrix(bed.runtime, scaled(a, all(exponent)), {.tile = 13});
      const Operand<T> b(bed.runtime, Dense<T>(n, 1), {});
      const Operand<T> x(bed.runtime, Dense<T>(n, 1), {});
      solver(matrix.matrix(), b.matrix(), x.matrix());
      return matrix.read();
    };
    const Solver<T> by_cholesky = [](auto& a, auto&, auto& x) { solve_positive_definite(a, x).get(); };
    for (const int exponent : {Limits<T>::min_exponent / 2 * 2, top(a) / 2 * 2}) {
      const auto check = [&](const Solver<T>& solver, int below, int diagonal, int above) {
        const Dense<T> expected = factors(solver, 0);
        const Dense<T> found = factors(solver, exponent);
        const Dense<T> parts[] = {scaled(found, all(-below)), scaled(found, all(-diagonal)),
                                  scaled(found, all(-above))};
        const auto restored = tabulate<T>(n, n, [&](Index i, Index j) { return parts[(i <= j) + (i < j)](i, j); });
        CHECK(difference_ratio<T>(widen(restored), widen(expected), 1, one_norm(expected)) <= ratio_limit);
      };
      check(by_lu<T>, 0, exponent, exponent);
      check(by_qr<T>, 0, exponent, exponent);
      check(by_cholesky, exponent / 2, exponent / 2, exponent);
    }
  });
}

TEST_ON_EACH_DEVICE("every form of triangular solve works at both ends of the exponent range") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    // More vectors than one block of a kernel takes.
    const Dense<T> vectors = rounded(random_matrix<T>(n + 3, 270, 3));
    Dense<T> full = definite<T>(vectors.rows);
    for (Index k = 0; k < full.rows; ++k) full(k, k) = scalar<T>(100, 90);
    for (const Side side : {Side::left, Side::right}) {
      const Dense<T> x = side == Side::left ? vectors : oriented(Op::transpose, vectors);
      for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
        const Dense<T> a = triangle_of(full, triangle);
        for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
          const auto b = cast<T>(side == Side::left ? product(op, Op::none, a, x) : product(Op::none, op, x, a));
          for (const auto& [of_a, of_b] : {std::pair(bottom<T>, bottom<T>), std::pair(top(a), top(b))}) {
            const Operand<T> factor(bed.runtime, scaled(a, all(of_a)), bed.next_layout({13, std::nullopt}), triangle);
            const Operand<T> sides(bed.runtime, scaled(b, all(of_b)), bed.next_layout({100, std::nullopt}));
            bed.finish(triangular_solve(side, triangle, op, Diagonal::stored, 2, factor.matrix(), sides.matrix()));
            const Dense<T> found = scaled(sides.read(), all(of_a - of_b - 1));
            CHECK(difference_ratio<T>(widen(found), widen(x), 1, one_norm(x)) <= ratio_limit);
          }
        }
      }
    }
  });
}

TEST_ON_EACH_DEVICE("kept factors that overflow above the diagonal are an error") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const Real<T> huge = Limits<T>::max() / 8 * 7;
    const doctest::Contains overflows("the factorization overflows");
    for (const Index cols : {2, 3}) {
      const auto with_last_column = [&](T upper, T lower) {
        return tabulate<T>(2, cols, [&](Index i, Index j) {
          return j + 1 < cols ? T(i > 0 && j > 0 ? 2 : 1) : i == 0 ? upper : lower;
        });
      };
      const Operand<T> for_lu(bed.runtime, with_last_column(huge, -huge), {});
      CHECK_THROWS_WITH_AS(factor_lu(for_lu.matrix()).get(), overflows, NumericalError);
      const Operand<T> for_qr(bed.runtime, with_last_column(huge, huge), {});
      CHECK_THROWS_WITH_AS(factor_qr(for_qr.matrix()).get(), overflows, NumericalError);
    }
  });
}

TEST_ON_EACH_DEVICE("rows that are brought to one size leave room for a large solution") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    const double large = std::ldexp(1.0, Limits<T>::max_exponent - 30);
    constexpr double growth = 0x1p33;
    Dense<T> a = diagonal_matrix<T>({large, 1, 1, 1});
    a(1, 2) = a(2, 3) = static_cast<Real<T>>(-growth);
    const auto column = [](std::vector<double> entries) {
      return tabulate<T>(4, 1, [&](Index i, Index) { return entries[i]; });
    };
    const Operand<T> system(bed.runtime, a, {});
    const Operand<T> x(bed.runtime, column({1, 0, 0, 1}), {});
    (void)solve_expert(system.matrix(), x.matrix()).get();
    CHECK(x.read() == column({1 / large, growth * growth, growth, 1}));
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
