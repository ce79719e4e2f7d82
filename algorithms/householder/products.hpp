// Products with a Q of many reflectors. `op` is none or adjoint.
#pragma once

#include "algorithms/householder/block_reflector.hpp"

namespace tilewave::algorithms {

/// A Q in LAPACK's layout: below the diagonal of the first columns of `factors`, one for each `tau`.
template <Scalar T> struct PackedQ { Tiles<T> factors, tau; };

/// C = op(Q) C or C op(Q).
template <Scalar T> void apply_q(const Graph& graph, Side side, Op op, const PackedQ<T>& q, const Tiles<T>& c);

/// Whether a core takes the matrix's reflectors one at a time, in one task.
template <Scalar T> bool suits_unblocked_qr(const Graph& graph, const Tiles<T>& a) {
  return !a.empty() && a.cols() <= a.rows() && a.rows() <= block_sizes(graph).largest_unblocked_q &&
         !must_be_tiled(graph, a.region());
}

/// As many of Q's first columns as `columns` has.
template <Scalar T> void form_q(const Graph& graph, const PackedQ<T>& q, const Tiles<T>& columns);

/// A Q that no longer needs the matrix it came from: block reflectors as V and T, each of which acts on the last rows.
template <Scalar T> using KeptQ = std::vector<BlockReflector<T>>;

/// Copies the reflectors that begin `offset` rows below the diagonal. The blocks are dealt to the ranks cyclically.
template <Scalar T> KeptQ<T> keep_q(const Graph& graph, const Input<T>& factors, const Tiles<T>& tau, Index offset);

/// C = op(Q) C, with a task for each block and tile column. A distributed C should be dealt by columns.
template <Scalar T> void apply_q(const Graph& graph, Op op, const KeptQ<T>& q, const Tiles<T>& c);

}  // namespace tilewave::algorithms
