// The probes are narrow matrices, of which every rank has a copy. Each rank multiplies them by its own tiles with the
// BLAS, so no product of the library under test has a part in a check.
#include "io/products.hpp"
#include "tools/bench/distributed/problem.hpp"
#include "tools/bench/distributed/tile_room.hpp"

namespace tilewave::bench {
namespace {

using io::Dense;
using io::one_norm;

constexpr Index most_probes = 32;
constexpr std::uint64_t probe_seed = 3;

/// Every rank gets the same sum.
template <Scalar T> void sum_over_ranks(Runtime& runtime, std::vector<T>& elements) {
  using Message = std::array<T, 8192>;
  for (const auto [first, count] : cut(std::ssize(elements), std::tuple_size_v<Message>)) {
    const auto part = elements.begin() + first;
    Message own{};
    std::copy_n(part, count, own.begin());
    std::fill_n(part, count, T(0));
    for (const Message& theirs : from_all_ranks(runtime, own))
      std::transform(part, part + count, theirs.begin(), part, std::plus());
  }
}

template <Scalar T> class ProbeCheck {
 public:
  explicit ProbeCheck(const DistributedProblem<T>& problem)
      : problem_(problem), n_(problem.request.n), a_(problem.invariants()) {}

  [[nodiscard]] Accuracy of_factors(const DistributedSolution<T>& solution) const {
    const Matrix<T> sides(problem_.runtime, n_, std::min(most_probes, n_));
    const Matrix<T> solutions(problem_.runtime, n_, sides.cols());
    io::generate({io::Family::general, {n_, sides.cols()}, probe_seed}, sides.view());
    const Dense<T> b(sides.view());
    solution.solve(sides, solutions);
    const Dense<T> x(solutions.view());
    problem_.restore();
    const double error = distance(product(Op::none, problem_.a, x), b);
    return {ratio<T>(error, n_, a_.one_norm * one_norm(x.view())), {}, b.cols};
  }

  [[nodiscard]] Accuracy of_values(const Eigenvalues<T>& values) const {
    return {error_in_values<T>(a_, values), {}, 0};
  }

  /// Of a sample of the eigenvectors, and of their products with all.
  [[nodiscard]] Accuracy of_pairs(const Eigenpairs<T>& pairs) const {
    problem_.restore();
    const Index count = pairs.vectors.cols();
    const Index probes = std::min(most_probes, count);
    const auto position = [&](Index probe) { return probe * (count - 1) / std::max<Index>(probes - 1, 1); };
    Dense<T> selection(count, probes);
    for (Index probe = 0; probe < probes; ++probe) selection(position(probe), probe) = 1;
    Accuracy accuracy = errors_in(pairs, selection);

    // Every pair has a part in a random unit combination, whose errors are those of an average pair.
    Dense<T> mixture(count, 1);
    io::generate({io::Family::general, {count, 1}, probe_seed}, mixture.view());
    for (T& weight : mixture.elements) weight /= std::abs(weight) * std::sqrt(Real<T>(count));
    accuracy.include(errors_in(pairs, mixture));
    accuracy.checked_columns = probes;
    return accuracy;
  }

 private:
  /// ‖(A Z − B Z Λ) X‖ / ‖A‖ and ‖(Zᴴ B Z − I) X‖. With a B, the residual is also over ‖Z X‖.
  [[nodiscard]] Accuracy errors_in(const Eigenpairs<T>& pairs, const Dense<T>& x) const {
    const bool has_b = problem_.request.has_b();
    const auto times_b = [&](const Dense<T>& y) { return has_b ? product(Op::none, problem_.b, y) : y; };
    Dense<T> weighted = x;
    for (Index col = 0; col < x.cols; ++col) {
      for (Index row = 0; row < x.rows; ++row) weighted(row, col) *= pairs.values[row];
    }
    const Dense<T> z = product(Op::none, pairs.vectors, x);
    const Dense<T> az = product(Op::none, problem_.a, z);
    const double residual = distance(az, times_b(product(Op::none, pairs.vectors, weighted)));
    const double drift = distance(product(Op::adjoint, pairs.vectors, times_b(z)), x);
    return {ratio<T>(residual, n_, a_.one_norm * (has_b ? one_norm(z.view()) : 1)), ratio<T>(drift, n_, 1)};
  }

  static double distance(Dense<T> x, const Dense<T>& y) {
    std::ranges::transform(x.elements, y.elements, x.elements.begin(), std::minus());
    return one_norm(x.view());
  }

  /// op(A) X.
  [[nodiscard]] Dense<T> product(Op op, const Matrix<T>& a, const Dense<T>& x) const {
    Dense<T> y(op == Op::none ? a.rows() : a.cols(), x.cols);
    const TileRoom<T> room(a);
    for_each_local_tile(a, [&](Index row, Index col, View<T> tile) {
      Range out{row, tile.rows};
      Range in{col, tile.cols};
      if (op != Op::none) std::swap(out, in);
      const Buffer<T> on_host = room.for_tile(tile);
      on_host.assign({tile, a.memory()});
      io::multiply<T>(op, Op::none, on_host.view, x.view().block(in.first, 0, in.count, x.cols), 1,
                      y.view().block(out.first, 0, out.count, x.cols));
    });
    sum_over_ranks(problem_.runtime, y.elements);
    return y;
  }

  const DistributedProblem<T>& problem_;
  Index n_;
  Invariants a_;
};

template <Scalar T> bool is_well_formed(const DistributedSolution<T>& solution, const Request& request) {
  if (!request.has_spectrum()) return bool(solution.solve);
  return are_well_formed(solution.pairs.values, request) &&
         (request.result_columns() == 0 || solution.pairs.vectors.cols() == request.result_columns());
}

}  // namespace

// Each rank has its own copy of the eigenvalues, but all must reach the same verdict.
template <Scalar T> Accuracy check(const DistributedProblem<T>& problem, const DistributedSolution<T>& solution) {
  const Request& request = problem.request;
  if (std::ranges::count(from_all_ranks(problem.runtime, is_well_formed(solution, request)), false) > 0)
    return malformed;
  const ProbeCheck<T> probes(problem);
  if (!request.has_spectrum()) return probes.of_factors(solution);
  const Accuracy own =
      request.result_columns() == 0 ? probes.of_values(solution.pairs.values) : probes.of_pairs(solution.pairs);
  Accuracy worst;
  for (const Accuracy& theirs : from_all_ranks(problem.runtime, own)) worst.include(theirs);
  return worst;
}

#define INSTANTIATE(T) template Accuracy check(const DistributedProblem<T>&, const DistributedSolution<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
