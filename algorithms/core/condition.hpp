// Estimates of condition numbers.
#pragma once

#include <functional>

#include "tilewave/graph.hpp"

namespace tilewave::algorithms {

/// Overwrites x, which is one or two vectors, with op(A)⁻¹ x, where op is none or adjoint.
template <Scalar T> using InverseAction = std::function<void(Op op, std::vector<T>& x)>;
template <Scalar T> using InverseTasks = std::function<void(const Graph& graph, Op op, const Tiles<T>& x)>;

/// 1 / (‖A‖ ‖A⁻¹‖) in the 1-norm by the method of Hager and Higham: never too small, and seldom three times too large.
template <Scalar T> double estimate_reciprocal_condition(Index n, double norm, const InverseAction<T>& solve);

/// The same, given the tasks that solve. Suspends submission, on the GPU mostly once. With `divisors`, the estimate and
/// `norm` are those of A with each column divided by its divisor.
template <Scalar T>
double estimate_reciprocal_condition(const Graph& graph, const Tiles<T>& factor, double norm,
                                     const InverseTasks<T>& solve, const std::vector<double>& divisors = {});

}  // namespace tilewave::algorithms
