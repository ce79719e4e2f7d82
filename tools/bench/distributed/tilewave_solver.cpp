#include "tools/bench/distributed/solvers.hpp"

namespace tilewave::bench {

template <Scalar T> DistributedSolution<T> solve_with_tilewave(const DistributedProblem<T>& problem) {
  const Request& request = problem.request;
  const EigenOptions options{
      .select = lowest(request.routine == Routine::eig_subset ? request.result_columns() : request.n),
      .algorithm = request.algorithm};
  switch (request.routine) {
    case Routine::eigvals: {
      const auto call = eigvalsh(problem.a, options);
      return {call.report(), {call.get(), {}}};
    }
    case Routine::cholesky: {
      const auto call = cholesky(problem.a);
      call.get();
      return {call.report(), {}, solve_with_cholesky_factor(problem.a)};
    }
    case Routine::lu: {
      const auto call = factor_lu(problem.a);
      const auto solve = [lu = call.get()](const Matrix<T>& b, const Matrix<T>& x) {
        copy(b, x).get();
        lu.solve(x).get();
      };
      return {call.report(), {}, solve};
    }
    case Routine::qr: {
      const auto call = factor_qr(problem.a);
      const auto solve = [qr = call.get()](const Matrix<T>& b, const Matrix<T>& x) { qr.solve(b, x).get(); };
      return {call.report(), {}, solve};
    }
    case Routine::solve_mixed:
      throw InvalidArgument("solve-mixed does not run under mpirun");
    default: {
      const auto call = request.has_b() ? eigh(problem.a, problem.b, options) : eigh(problem.a, options);
      return {call.report(), call.get()};
    }
  }
}

#define INSTANTIATE(T) template DistributedSolution<T> solve_with_tilewave(const DistributedProblem<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
