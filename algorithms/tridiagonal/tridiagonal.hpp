// Eigenpairs of a normalized tridiagonal matrix, given as two columns: the diagonal and the subdiagonal.
#pragma once

#include <optional>

#include "algorithms/core/scaling.hpp"

namespace tilewave::algorithms {

/// Where the eigenvalues above `lower`, up to and including `upper`, stand in the spectrum, given the scale that
/// normalized the matrix. That may also be one column, for a diagonal one. Suspends submission.
template <class R>
Range positions_between(const Graph& graph, const Tiles<R>& matrix, const Scales& scale, double lower, double upper);

/// The wanted eigenvalues, each to `digits` bits as far as the entries' last bits determine it.
Tiles<double> bisect(const Graph& graph, const Tiles<double>& tridiagonal, Range wanted, int digits);

/// The wanted eigenvalues, with their vectors in `z`. The square `work` may be `z` itself.
/// If it is distributed, it should be dealt by rows.
template <Scalar T>
Tiles<double> divide_and_conquer(const Graph& graph, const Tiles<double>& tridiagonal, Range wanted,
                                 const Tiles<Real<T>>& work, const Tiles<T>& z);

/// The same in one task, if the device has room and the order is one at which that is faster.
template <Scalar T>
std::optional<Tiles<double>> divide_and_conquer_in_one_task(const Graph& graph, const Tiles<double>& tridiagonal,
                                                            Range wanted, const Tiles<T>& z);

}  // namespace tilewave::algorithms
