// A benchmark's input under mpirun. No rank holds all of it, and it is generated anew instead of being kept.
#pragma once

#include "io/generators.hpp"
#include "tilewave/distributed.hpp"
#include "tools/bench/check.hpp"

namespace tilewave::bench {

template <Scalar T> class DistributedProblem {
 public:
  /// On one rank without a grid the matrices are ordinary ones, which gives the figures of a serial run.
  DistributedProblem(Runtime& runtime, const Request& request, const Distribution& distribution);

  void restore() const;
  /// Of A.
  [[nodiscard]] const Invariants& invariants() const { return invariants_; }

  Runtime& runtime;
  Request request;
  Matrix<T> a;
  Matrix<T> b;  ///< The second matrix of a pencil, or empty.

 private:
  [[nodiscard]] Invariants find_invariants() const;

  io::Generator generator_;
  Invariants invariants_ = find_invariants();
};

template <Scalar T> struct DistributedSolution {
  Report report{};  ///< Tilewave's alone.
  Eigenpairs<T> pairs{};
  /// X = A⁻¹ B with the factors, which are in the problem's A.
  std::function<void(const Matrix<T>& b, const Matrix<T>& x)> solve{};
};

/// On a sample of the eigenvectors, or by a solve with the factors. It restores the problem.
template <Scalar T> Accuracy check(const DistributedProblem<T>& problem, const DistributedSolution<T>& solution);

}  // namespace tilewave::bench
