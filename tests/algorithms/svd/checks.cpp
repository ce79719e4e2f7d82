#include "tests/algorithms/svd/checks.hpp"

#include "codelets/host/lapack.hpp"
#include "tests/support/entrywise.hpp"

namespace tilewave::test {
namespace {

template <Scalar W> Dense<W> orthonormal(Index rows, Index cols, std::uint64_t seed) {
  Dense<W> q = random_matrix<W>(rows, cols, seed);
  std::vector<W> tau(cols);
  const auto geqrf = codelets::for_precision<W>(nullptr, LAPACKE_dgeqrf, nullptr, LAPACKE_zgeqrf);
  const auto ungqr = codelets::for_precision<W>(nullptr, LAPACKE_dorgqr, nullptr, LAPACKE_zungqr);
  REQUIRE(geqrf(LAPACK_COL_MAJOR, rows, cols, q.elements.data(), q.ld(), tau.data()) == 0);
  REQUIRE(ungqr(LAPACK_COL_MAJOR, rows, cols, cols, q.elements.data(), q.ld(), tau.data()) == 0);
  return q;
}

/// The first columns, each times its value.
template <Scalar T, class Value> Dense<Wide<T>> weighted(const Dense<T>& z, const std::vector<Value>& values) {
  return tabulate<Wide<T>>(z.rows, std::ssize(values),
                           [&](Index i, Index j) { return Wide<T>(z(i, j)) * double(values[j]); });
}

template <Scalar T> Dense<Wide<T>> leading(const Dense<T>& z, std::size_t count) {
  return weighted(z, std::vector<double>(count, 1));
}

Spectrum selected(Spectrum all, const SingularSelection& select) {
  if (const auto* first = std::get_if<Leading>(&select)) all.resize(first->count);
  if (const auto* above = std::get_if<Above>(&select); above && !all.empty()) {
    std::erase_if(all, [limit = above->threshold * (above->relative ? all[0] : 1)](double x) { return x <= limit; });
  }
  return all;
}

/// With a spare column, which some of OpenBLAS's kernels read.
template <Scalar T> Dense<Wide<T>> copy_for_lapack(const Dense<T>& a) {
  return tabulate<Wide<T>>(a.rows, a.cols + 1, [&](Index i, Index j) { return j < a.cols ? a(i, j) : T(0); });
}

template <Scalar T> Dense<Wide<T>> lapack_solution(const Dense<T>& a, const Dense<T>& b, double cutoff) {
  using W = Wide<T>;
  Dense<W> spoilt = copy_for_lapack(a);
  auto x = tabulate<W>(std::max(a.rows, a.cols), b.cols, [&](Index i, Index j) { return i < b.rows ? b(i, j) : T(0); });
  Spectrum values(std::min(a.rows, a.cols));
  lapack_int rank = 0;
  const auto gelss = codelets::for_precision<W>(nullptr, LAPACKE_dgelss, nullptr, LAPACKE_zgelss);
  REQUIRE(gelss(LAPACK_COL_MAJOR, a.rows, a.cols, b.cols, spoilt.elements.data(), a.ld(), x.elements.data(), x.ld(),
                values.data(), cutoff, &rank) == 0);
  return tabulate<W>(a.cols, b.cols, [&](Index i, Index j) { return values.empty() ? W(0) : x(i, j); });
}

}  // namespace

template <Scalar T> Spectrum singular_values(const Dense<T>& a) {
  Dense<Wide<T>> spoilt = copy_for_lapack(a);
  Spectrum values(std::min(a.rows, a.cols));
  std::vector<double> unconverged(values.size() + 1);
  const auto gesvd = codelets::for_precision<Wide<T>>(nullptr, LAPACKE_dgesvd, nullptr, LAPACKE_zgesvd);
  REQUIRE(gesvd(LAPACK_COL_MAJOR, 'N', 'N', a.rows, a.cols, spoilt.elements.data(), a.ld(), values.data(), nullptr, 1,
                nullptr, 1, unconverged.data()) == 0);
  return values;
}

template <Scalar T> Dense<T> with_singular_values(Shape shape, const std::vector<double>& values, std::uint64_t seed) {
  const Index count = std::ssize(values);
  return cast<T>(product(Op::none, Op::adjoint, weighted(orthonormal<Wide<T>>(shape.rows, count, 2 * seed), values),
                         orthonormal<Wide<T>>(shape.cols, count, 2 * seed + 1)));
}

template <Scalar T>
void check_triplets(const Dense<T>& a, const Dense<T>& u, const SingularValues<T>& values, const Dense<T>& v,
                    const Spectrum& expected) {
  const Index p = std::max(a.rows, a.cols);
  REQUIRE(values.size() == expected.size());
  CHECK(std::ranges::is_sorted(values, std::greater()));
  CHECK(std::ranges::none_of(values, [](Real<T> value) { return std::signbit(value); }));
  // In units in which nothing overflows.
  const int exponent = exponent_of(a);
  const Dense<Wide<T>> unit = times_power_of_two(widen(a), -exponent);
  const double norm = std::max(one_norm(unit), one_norm(oriented(Op::transpose, unit))) * coarseness(a);
  Spectrum sigma;
  double farthest = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    sigma.push_back(std::ldexp(double(values[k]), -exponent));
    farthest = std::max(std::abs(sigma[k] - std::ldexp(expected[k], -exponent)), farthest);
  }
  CHECK(entrywise_ratio<T>(constant_matrix<Wide<T>>(1, 1, farthest), Dense<Wide<T>>(1, 1), p,
                           [&](Index, Index) { return norm; }) <= 1);

  for (const auto& [z, op] : {std::pair(&u, Op::adjoint), std::pair(&v, Op::none)}) {
    if (z->cols == 0) continue;
    const char side = op == Op::none ? 'V' : 'U';
    INFO(side);
    const auto gram = product(Op::adjoint, Op::none, *z, *z);
    const auto identity = identity_matrix<Wide<T>>(z->cols);
    CHECK(difference_ratio<T>(gram, identity, p, 1) <= ratio_limit);
    CHECK(entrywise_ratio<T>(gram, identity, 2 * p, [](Index, Index) { return 1.0; }) <= 1);
    // The images of one side's vectors are the other side's, or at least orthogonal and as long as the values.
    const auto images = product(op, Op::none, unit, leading(*z, values.size()));
    const Dense<T>& other = op == Op::none ? u : v;
    if (other.cols > 0) {
      CHECK(difference_ratio<T>(images, weighted(other, sigma), p, norm) <= ratio_limit);
      CHECK(entrywise_ratio<T>(images, weighted(other, sigma), 2 * p, [&](Index, Index) { return norm; }) <= 1);
    } else {
      const auto squares = weighted(diagonal_matrix<Wide<T>>(sigma), sigma);
      CHECK(difference_ratio<T>(product(Op::adjoint, Op::none, images, images), squares, p, norm * norm) <=
            ratio_limit);
    }
  }
  if (u.cols == 0 || v.cols == 0 || std::ssize(values) < std::min(a.rows, a.cols)) return;
  const auto rebuilt = product(Op::none, Op::adjoint, weighted(u, sigma), leading(v, values.size()));
  CHECK(difference_ratio<T>(rebuilt, unit, p, one_norm(unit) * coarseness(a)) <= ratio_limit);
}

template <Scalar T>
SingularValues<T> check_svd(Testbed& bed, const Dense<T>& a, const Spectrum& spectrum, const SvdOptions& options,
                            const Layout& layout) {
  const Spectrum expected = selected(spectrum, options.select);
  INFO(expected.size(), " singular values of ", a.rows, " x ", a.cols, ", algorithm ", options.algorithm, ", full ",
       options.full, " in ", layout);
  const Operand<T> input(bed.runtime, a, layout);
  const auto finish = [&](const auto& call) { return a.elements.empty() ? call.get() : finish_svd(bed, call); };
  const auto call = svd(input.matrix(), options);
  const Svd<T> found = finish(call);
  if (options.algorithm == SvdAlgorithm::two_stage) CHECK(call.report().method == "two-stage");
  const auto require_shape = [&](const Matrix<T>& z, Side side, Index rows) {
    REQUIRE(z.rows() == rows);
    REQUIRE(z.cols() == (options.only.value_or(side) != side ? 0 : options.full ? rows : std::ssize(expected)));
  };
  require_shape(found.u, Side::left, a.rows);
  require_shape(found.v, Side::right, a.cols);
  check_triplets(a, download(found.u), found.values, download(found.v), expected);
  CHECK(finish(svdvals(input.matrix(), options)) == found.values);
  CHECK(input.unchanged());
  return found.values;
}

template <Scalar T>
void check_any_rank(Testbed& bed, const Dense<T>& a, Index rank, double condition, const RankOptions& options,
                    const Layout& layout) {
  INFO("rank ", rank, " of ", a.rows, " x ", a.cols, ", algorithm ", options.algorithm, " in ", layout);
  const Index p = std::max(a.rows, a.cols);
  const auto check_solution = [&](const RankResult& result, const Operand<T>& x, const Dense<T>& b) {
    CHECK(result.rank == rank);
    const Spectrum& values = result.singular_values;
    check_triplets<T>(a, {}, {values.begin(), values.end()}, {}, singular_values(a));
    const auto expected = lapack_solution(a, b, 0.5 / condition);
    CHECK(difference_ratio<T>(widen(x.read()), expected, p, condition * condition * one_norm(expected)) <= ratio_limit);
  };
  const Operand<T> system(bed.runtime, a, layout);
  const auto b = random_matrix<T>(a.rows, 3, bed.next_seed());
  const Operand<T> sides(bed.runtime, b, layout_beside(bed, layout, p));
  const Operand<T> x(bed.runtime, constant_matrix<T>(a.cols, 3, not_a_number<T>), layout_beside(bed, layout, p));
  check_solution(least_squares_svd(system.matrix(), sides.matrix(), x.matrix(), options).get(), x, b);
  const Operand<T> inverse(bed.runtime, constant_matrix<T>(a.cols, a.rows, not_a_number<T>),
                           layout_beside(bed, layout, p));
  check_solution(pseudo_inverse(system.matrix(), inverse.matrix(), options).get(), inverse, identity_matrix<T>(a.rows));
  CHECK(system.unchanged());
  CHECK(sides.unchanged());
}

#define INSTANTIATE(T)                                                                                                \
  template Spectrum singular_values(const Dense<T>&);                                                                 \
  template Dense<T> with_singular_values<T>(Shape, const std::vector<double>&, std::uint64_t);                        \
  template void check_triplets(const Dense<T>&, const Dense<T>&, const SingularValues<T>&, const Dense<T>&,           \
                               const Spectrum&);                                                                      \
  template SingularValues<T> check_svd(Testbed&, const Dense<T>&, const Spectrum&, const SvdOptions&, const Layout&); \
  template void check_any_rank(Testbed&, const Dense<T>&, Index, double, const RankOptions&, const Layout&);
TILEWAVE_TEST_INSTANTIATE(INSTANTIATE)

}  // namespace tilewave::test
