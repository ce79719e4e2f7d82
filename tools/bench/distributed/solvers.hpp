// The contestants under mpirun. Each overwrites the problem's matrices as it likes.
#pragma once

#include "tools/bench/routine.hpp"

namespace tilewave::bench {

template <Scalar T> DistributedSolution<T> solve_with_tilewave(const DistributedProblem<T>& problem) {
  return problem.request.template calls<T>().solve_on_ranks(problem);
}

template <Scalar T> struct DistributedPeer {
  std::string routine;
  std::string version;
  std::function<DistributedSolution<T>()> solve;
};

/// What a peer's problem must have.
Distribution peer_distribution(int ranks);
bool scalapack_is_peer_of(const Routine& routine);
/// Such as "pdpotrf".
std::string scalapack_routine(const Request& request);

// These load the peer, and throw an Error if it is not installed. Its BLAS gets as many threads as we have workers.
template <Scalar T> DistributedPeer<T> scalapack_peer(const DistributedProblem<T>& problem);
/// For all eigenpairs, by two stages. Its routine is named by the kernel that applies the chase's reflectors.
template <Scalar T> DistributedPeer<T> elpa_peer(const DistributedProblem<T>& problem);

template <Scalar T> auto solve_with_cholesky_factor(const Matrix<T>& factor) {
  return [factor](const Matrix<T>& b, const Matrix<T>& x) {
    copy(b, x).get();
    cholesky_solve(factor, x).get();
  };
}

}  // namespace tilewave::bench
