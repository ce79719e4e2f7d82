// Seeded cases that draw everything a user can choose. TILEWAVE_TEST_CASES says how many.
#include <random>

#include "tests/algorithms/checks.hpp"
#include "tests/algorithms/linear/checks.hpp"

namespace tilewave::test {
namespace {

enum class Kind { random, graded, near_overflow, near_underflow, clustered, rank_deficient };
enum class Driver { eigen, generalized, cholesky, lu, qr, solve, least_squares, mixed };

class Draw {
 public:
  explicit Draw(std::uint64_t seed) : engine_(seed) {}

  Index from(Index least, Index greatest) { return least + static_cast<Index>(engine_() % (greatest - least + 1)); }
  bool flag() { return from(0, 1) == 1; }
  template <class Enum> Enum up_to(Enum last) { return static_cast<Enum>(from(0, static_cast<Index>(last))); }
  std::uint64_t seed() { return engine_(); }
  Index size() { return from(1, flag() ? 12 : 90); }

  Settings settings() {
    constexpr std::array policies{"tilewave", "tilewave", "dmdas", "prio", "lws", "eager"};
    return {.cpus = from(1, 3),
            .streams = from(1, 3),
            .sched = policies[from(0, policies.size() - 1)],
            .panel = from(1, 40),
            .band = from(1, flag() ? 8 : 64),
            .lookahead = from(0, 2),
            .sweeps = from(1, 20),
            .reflectors = from(1, 40)};
  }

  Layout layout(const Testbed& bed, Index n) {
    const std::vector<Memory> memories = bed.memories();
    return {.memory = memories[from(0, std::ssize(memories) - 1)],
            .tile = from(0, 4) == 0 ? std::nullopt : std::optional(from(n / 8 + 1, n + 2)),
            .padding = from(0, 3),
            .margin = flag() ? from(1, 5) : 0,
            .drop = flag() ? from(1, 5) : 0,
            .nan_around = flag()};
  }

  Selection selection(Index n) {
    const Index first = from(0, n - 1);
    return flag() ? Selection{} : Range{first, from(0, n - first)};
  }

 private:
  std::mt19937_64 engine_;
};

/// Scales rows and columns alike, which keeps A Hermitian or definite if it was.
template <Scalar T> Dense<T> scaled(const Dense<T>& a, Kind kind) {
  using Limits = std::numeric_limits<Real<T>>;
  const auto exponent = [&](Index k) -> int {
    if (kind == Kind::graded) return -static_cast<int>(k * Limits::digits / (2 * std::max(a.rows, a.cols)));
    if (kind == Kind::near_overflow) return Limits::max_exponent / 2 - 12;
    return kind == Kind::near_underflow ? Limits::min_exponent / 2 + 16 : 0;
  };
  return tabulate<T>(a.rows, a.cols,
                     [&](Index i, Index j) { return a(i, j) * std::ldexp(Real<T>(1), exponent(i) + exponent(j)); });
}

/// Hermitian if asked for, and then square.
template <Scalar T> Dense<T> matrix_of(Kind kind, Shape shape, bool hermitian, Draw& draw) {
  if (kind < Kind::clustered) {
    const std::uint64_t seed = draw.seed();
    return scaled(hermitian ? random_hermitian<T>(shape.rows, seed) : random_matrix<T>(shape.rows, shape.cols, seed),
                  kind);
  }
  const auto left = random_matrix<T>(shape.rows, draw.from(1, 3), draw.seed());
  const auto low_rank =
      product(Op::none, Op::adjoint, left, hermitian ? left : random_matrix<T>(shape.cols, left.cols, draw.seed()));
  return tabulate<T>(shape.rows, shape.cols, [&](Index i, Index j) -> Wide<T> {
    if (i == j) return std::real(low_rank(i, i)) + (kind == Kind::clustered ? double(1 + i % 2) : 0);
    return hermitian && i < j ? conjugate(low_rank(j, i)) : low_rank(i, j);
  });
}

template <Scalar T> void check_case(Testbed& bed, Draw& draw) {
  const Driver driver = draw.up_to(Driver::mixed);
  const Index n = draw.size();
  const Shape any{draw.size(), n};
  const Layout layout = draw.layout(bed, std::max(any.rows, n));
  const Triangle triangle = draw.up_to(Triangle::upper);
  const bool keep_input = draw.flag();
  const Kind kind = draw.up_to(Kind::rank_deficient);
  const Kind regular = kind < Kind::clustered ? kind : Kind::random;
  INFO("driver ", driver, ", kind ", kind, ", ", sizeof(T), "-byte ", is_complex<T> ? "complex" : "real");
  const EigenOptions options{triangle, draw.selection(n),
                             draw.from(0, 4) == 0 ? EigenAlgorithm::direct : EigenAlgorithm::two_stage, keep_input,
                             static_cast<Pencil>(draw.from(1, 3))};
  const Dense<T> hermitian = matrix_of<T>(kind, {n, n}, true, draw);
  const Dense<T> definite = random_positive_definite<T>(n, draw.seed());
  const Dense<T> square = matrix_of<T>(regular, {n, n}, false, draw);
  const Index columns = draw.from(1, 9);
  switch (driver) {
    case Driver::eigen:
      return void(check_eigenproblem(bed, hermitian, eigenvalues(hermitian), options, layout));
    case Driver::generalized:
      return check_generalized(bed, hermitian, definite, eigenvalues(hermitian, definite, int(options.pencil)),
                               options);
    case Driver::cholesky:
      return check_solve(bed, scaled(definite, regular), columns, {triangle, keep_input}, layout);
    case Driver::lu:
      return check_lu(bed, matrix_of<T>(kind, any, false, draw), {keep_input, true}, layout);
    case Driver::qr:
      return check_qr(bed, matrix_of<T>(kind, any, false, draw), {keep_input}, layout);
    case Driver::solve:
      return check_general_solve(bed, square, columns, {draw.up_to(Op::adjoint), keep_input}, layout);
    case Driver::least_squares: {
      // Far from square, so that it is far from rank deficient.
      const Dense<T> tall = random_matrix<T>(2 * n + 2, n, draw.seed());
      return check_least_squares(bed, oriented(draw.up_to(Op::adjoint), tall), columns, {keep_input}, layout);
    }
    case Driver::mixed:
      if constexpr (DoubleScalar<T>) check_mixed_solve(bed, square, columns, {draw.up_to(Arithmetic::fp64)}, layout);
      if constexpr (!DoubleScalar<T>) check_cholesky(bed, scaled(definite, regular), triangle, layout);
  }
}

TEST_ON_EACH_DEVICE("random problems with random settings pass LAPACK's tests") {
  constexpr Index cases_per_runtime = 25;
  constexpr std::array by_precision{check_case<float>, check_case<double>, check_case<std::complex<float>>,
                                    check_case<std::complex<double>>};
  const char* wanted = std::getenv("TILEWAVE_TEST_CASES");
  for (const Range cases : cut(wanted != nullptr ? std::stoll(wanted) : 200, cases_per_runtime)) {
    Testbed bed(device, Draw(~cases.first).settings());
    for (Index number = cases.first; number < cases.end(); ++number) {
      CAPTURE(number);
      Draw draw(number);
      by_precision[draw.from(0, 3)](bed, draw);
    }
  }
}

}  // namespace
}  // namespace tilewave::test
