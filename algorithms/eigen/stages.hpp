// The stages of the eigensolver. A tridiagonal matrix is two columns: the diagonal and the subdiagonal.
#pragma once

#include <optional>

#include "algorithms/band/band.hpp"
#include "tilewave/eigen.hpp"

namespace tilewave::algorithms {

/// A normalized Hermitian band matrix, with room for the chase's bulges.
template <Scalar T> struct Band {
  ChaseGeometry geometry{};
  Tiles<T> diagonals;
  PackedQ<T> reduction{};  ///< The reflectors that made it of a dense matrix, still below that one's band.
};

/// Its diagonals are unspecified, and at least `rows`.
template <Scalar T> Band<T> make_band(const Graph& graph, ChaseGeometry geometry, Index rows = 0);

/// The first stage, for a normalized Hermitian matrix given by its lower triangle.
template <Scalar T> Band<T> reduce_to_band(const Graph& graph, const Tiles<T>& a);

/// The second stage. `q`, unless it is null, receives the reflectors of both, so that A's memory is free again.
template <Scalar T> Tiles<double> chase_bulges(const Graph& graph, const Band<T>& band, Reflectors<T>* q);

/// In place of both, for a matrix that the GPU can keep on its chip, or the cores in their caches.
template <Scalar T> Tiles<double> tridiagonalize_in_one_stage(const Graph& graph, const Tiles<T>& a, Reflectors<T>* q);

/// The values of a normalized lower triangle by LAPACK or cuSOLVER. The vectors, if wanted, replace it.
/// None, with the triangle as it was, if cuSOLVER's result is wrong.
template <Scalar T>
std::optional<Tiles<Real<T>>> solve_directly(const Graph& graph, const Tiles<T>& a, bool with_vectors);

/// Whether these pass for the ascending values and orthonormal vectors of a Hermitian A, given whole and with its
/// largest entry near 1. Both wait for the answer.
template <Scalar T>
bool are_eigenpairs(const Graph& graph, const Tiles<T>& a, const Tiles<Real<T>>& values, const Tiles<T>& z);
template <Scalar T> bool are_eigenvalues(const Graph& graph, const Tiles<T>& a, const Tiles<Real<T>>& values);

/// Turns a Hermitian A into the lower triangle of the standard problem with the pencil's eigenvalues, where B = L Lᴴ.
template <Scalar T> void reduce_pencil(const Graph& graph, Pencil pencil, const Oriented<T>& l, const Tiles<T>& a);
/// Turns that problem's eigenvectors into the pencil's.
template <Scalar T>
void restore_pencil_vectors(const Graph& graph, Pencil pencil, const Oriented<T>& l, const Tiles<T>& z);

}  // namespace tilewave::algorithms
