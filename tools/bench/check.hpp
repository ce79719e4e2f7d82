// How accurate a solution is, by LAPACK's test ratios: in the 1-norm and in units of n·eps.
#pragma once

#include <optional>

#include "io/accuracy.hpp"
#include "tools/bench/solver.hpp"

namespace tilewave::bench {

struct Accuracy {
  /// For eigenvalues alone, how far they are from the matrix's trace and Frobenius norm.
  double residual = 0;
  std::optional<double> orthogonality;
  Index checked_columns = 0;
};

using io::worse;

/// Runs where the pristine input lies. Large problems are checked on a sample of columns. May overwrite the solution.
template <Scalar T> Accuracy check(const Problem<T>& problem, const Solution<T>& solution);

/// The largest difference between two solvers' eigenvalues.
template <Scalar T>
double value_difference(const Problem<T>& problem, const std::vector<Real<T>>& ours,
                        const std::vector<Real<T>>& theirs);

}  // namespace tilewave::bench
