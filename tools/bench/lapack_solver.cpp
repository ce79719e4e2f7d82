#include <limits>

#include "io/dense.hpp"
#include "tools/bench/lapack.hpp"
#include "tools/bench/precision.hpp"
#include "tools/bench/solver.hpp"

namespace tilewave::bench {
namespace {

/// These return LAPACK's info.
template <Scalar T> lapack_int call_mixed_gesv(const Problem<T>& problem, Solution<T>& solution) {
  if constexpr (std::same_as<Real<T>, double>) {
    constexpr auto gesv = for_precision<T>(nullptr, LAPACKE_dsgesv, nullptr, LAPACKE_zcgesv);
    const auto n = static_cast<lapack_int>(problem.request.n);
    lapack_int iterations = 0;
    solution.pivots.resize(n);
    const lapack_int info = gesv(LAPACK_COL_MAJOR, n, 1, problem.a.working.view.data, n, solution.pivots.data(),
                                 problem.b.working.view.data, n, solution.matrix.view.data, n, &iterations);
    solution.iterations = iterations;
    return info;
  }
  throw InvalidArgument("LAPACK has no mixed solver for single precision");
}

template <Scalar T> lapack_int call_lapack(const Problem<T>& problem, Solution<T>& solution) {
  constexpr auto heevd = for_precision<T>(LAPACKE_ssyevd, LAPACKE_dsyevd, LAPACKE_cheevd, LAPACKE_zheevd);
  constexpr auto heevr = for_precision<T>(LAPACKE_ssyevr, LAPACKE_dsyevr, LAPACKE_cheevr, LAPACKE_zheevr);
  constexpr auto hegvd = for_precision<T>(LAPACKE_ssygvd, LAPACKE_dsygvd, LAPACKE_chegvd, LAPACKE_zhegvd);
  constexpr auto potrf =
      for_precision<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work);
  constexpr auto getrf =
      for_precision<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work);
  constexpr auto geqrf = for_precision<T>(LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf);
  const auto n = static_cast<lapack_int>(problem.request.n);
  T* a = problem.a.working.view.data;
  Real<T>* values = solution.values.data();
  switch (problem.request.routine) {
    case Routine::eigvals:
      return heevd(LAPACK_COL_MAJOR, 'N', 'L', n, a, n, values);
    case Routine::eig:
      return heevd(LAPACK_COL_MAJOR, 'V', 'L', n, a, n, values);
    case Routine::eig_subset: {
      std::vector<lapack_int> support(2 * n);
      lapack_int found = 0;
      const lapack_int info = heevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, a, n, 0, 0, 1, solution.matrix.view.cols, 0,
                                    &found, values, solution.matrix.view.data, n, support.data());
      solution.values.resize(found);
      return info;
    }
    case Routine::eig_general:
      return hegvd(LAPACK_COL_MAJOR, 1, 'V', 'L', n, a, n, problem.b.working.view.data, n, values);
    case Routine::cholesky:
      return potrf(LAPACK_COL_MAJOR, 'L', n, a, n);
    case Routine::lu:
      solution.pivots.resize(n);
      return getrf(LAPACK_COL_MAJOR, n, n, a, n, solution.pivots.data());
    case Routine::qr:
      solution.tau.resize(n);
      return geqrf(LAPACK_COL_MAJOR, n, n, a, n, solution.tau.data());
    case Routine::solve_mixed:
      return call_mixed_gesv(problem, solution);
  }
  return 0;
}

}  // namespace

template <Scalar T> Solver<T> lapack_solver(const Problem<T>& problem) {
  const Request& request = problem.request;
  const Index n = request.n;
  const bool divides_and_conquers = request.routine == Routine::eig || request.routine == Routine::eig_general;
  if (divides_and_conquers && 2 * n * n + 6 * n + 1 > std::numeric_limits<lapack_int>::max()) {
    throw InvalidArgument("LAPACK's integers cannot hold the size of its workspace");
  }
  const Buffer<T> output = request.routine == Routine::eig_subset || request.routine == Routine::solve_mixed
                               ? Buffer<T>(n, request.result_columns(), Memory::pageable)
                               : problem.a.working.columns(0, request.result_columns());
  LAPACKE_set_nancheck(0);  // A scan on one core would count against LAPACK.
  return [&problem, output, values = request.is_eigenproblem() ? n : 0] {
    Solution<T> solution{0, std::vector<Real<T>>(values), output, {}};
    const Stopwatch stopwatch;
    const lapack_int info = call_lapack(problem, solution);
    solution.seconds = stopwatch.seconds();
    if (info != 0) throw NumericalError("LAPACK returned info " + std::to_string(info));
    return solution;
  };
}

#define INSTANTIATE(T) template Solver<T> lapack_solver(const Problem<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
