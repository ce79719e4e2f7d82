// The probes are narrow, ordinary matrices, of which every rank has a copy.
#include "tools/bench/distributed/problem.hpp"

namespace tilewave::bench {
namespace {

using io::one_norm;

constexpr Index most_probes = 32;

template <Scalar T> class Checker {
 public:
  explicit Checker(const DistributedProblem<T>& problem)
      : problem_(problem),
        n_(problem.request.n),
        a_(problem.invariants()),
        unit_(double(n_) * std::numeric_limits<Real<T>>::epsilon()) {}

  [[nodiscard]] Accuracy of_factors(const DistributedSolution<T>& solution) const {
    const Matrix<T> b(problem_.runtime, n_, std::min(most_probes, n_));
    const Matrix<T> x(problem_.runtime, n_, b.cols());
    io::generate({io::Family::general, {n_, b.cols()}, 3}, b.view());
    solution.solve(b, x);
    problem_.restore();
    gemm(Op::none, Op::none, 1, problem_.a, x, -1, b).get();
    return {one_norm(b.view()) / (unit_ * a_.one_norm * one_norm(x.view())), {}, b.cols()};
  }

  [[nodiscard]] Accuracy of_values(const Eigenvalues<T>& values) const {
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
      sum += value;
      squares += value * value;
    }
    // Errors of n·eps·‖A‖ in each value would move the two by this much.
    const double trace_error = std::abs(sum - a_.trace) / double(n_);
    const double norm_error = std::abs(std::sqrt(squares) - a_.frobenius_norm) / std::sqrt(double(n_));
    return {worse(trace_error, norm_error) / (unit_ * a_.one_norm), {}, 0};
  }

  [[nodiscard]] Accuracy of_pairs(const Eigenpairs<T>& pairs) const {
    problem_.restore();
    const Index count = pairs.vectors.cols();
    const Index probes = std::min(most_probes, count);
    const auto position = [&](Index probe) { return probe * (count - 1) / std::max<Index>(probes - 1, 1); };
    const Matrix<T> selection(problem_.runtime, count, probes);
    fill(selection, 0).get();
    for (Index probe = 0; probe < probes; ++probe) selection.view()(position(probe), probe) = 1;

    const Matrix<T> z = product(pairs.vectors, selection);
    const Matrix<T> bz = problem_.request.has_b() ? product(problem_.b, z) : z;
    const Matrix<T> residual = product(problem_.a, z);
    const View<T> r = residual.view();
    const View<T> scaled = bz.view();
    for (Index probe = 0; probe < probes; ++probe) {
      for (Index i = 0; i < n_; ++i) r(i, probe) -= pairs.values[position(probe)] * scaled(i, probe);
    }
    gemm(Op::adjoint, Op::none, 1, pairs.vectors, bz, -1, selection).get();
    const double scale = a_.one_norm * (problem_.request.has_b() ? one_norm(z.view()) : 1);
    return {one_norm(residual.view()) / (unit_ * scale), one_norm(selection.view()) / unit_, probes};
  }

 private:
  [[nodiscard]] Matrix<T> product(const Matrix<T>& a, const Matrix<T>& x) const {
    Matrix<T> y(problem_.runtime, a.rows(), x.cols());
    gemm(Op::none, Op::none, 1, a, x, 0, y).get();
    return y;
  }

  const DistributedProblem<T>& problem_;
  Index n_;
  Invariants a_;
  double unit_;
};

}  // namespace

template <Scalar T> Accuracy check(const DistributedProblem<T>& problem, const DistributedSolution<T>& solution) {
  const Checker<T> checker(problem);
  if (solution.solve) return checker.of_factors(solution);
  return problem.request.routine == Routine::eigvals ? checker.of_values(solution.pairs.values)
                                                     : checker.of_pairs(solution.pairs);
}

#define INSTANTIATE(T) template Accuracy check(const DistributedProblem<T>&, const DistributedSolution<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
