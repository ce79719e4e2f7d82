// Upper band to bidiagonal. The chase works on the adjoint, which is a lower band, so the sides trade places.
#include "algorithms/svd/bidiagonalization.hpp"
#include "codelets/svd/chase.hpp"

namespace tilewave::algorithms {

template <Scalar T>
Tiles<double> chase_to_bidiagonal(const Graph& outer, const UpperBand<T>& band, Reflectors<T>* q, Reflectors<T>* p) {
  const Graph staged = outer.stage("band to bidiagonal");
  const Graph graph = staged.urgent();
  const auto [n, bandwidth] = band.geometry;
  const Tiles<T> diagonals = make_diagonals<T>(graph, {3 * bandwidth, n});
  const Tiles<T> lower = diagonals.row_block({bandwidth, 2 * bandwidth});
  fill(graph, diagonals, 0);
  extract_band(staged, adjoint(band.matrix), bandwidth, lower);

  chase_band<T>(graph, band.geometry, diagonals, {p, q}, [&](const auto& steps, const auto& cols, const auto& stored) {
    graph.submit(codelets::ChaseBothSides<T>{steps}, cols, stored[0], stored[1]);
  });
  Tiles<double> bidiagonal = two_diagonals(graph, lower);
  // The chase leaves most of the machine idle, so this fills the gaps.
  if (q != nullptr) q->blocks = keep_q(staged.with_priority(-1), band.matrix, band.q_tau, 0);
  if (p != nullptr) p->blocks = keep_q(staged.with_priority(-1), adjoint(band.matrix), band.p_tau, bandwidth);
  return bidiagonal;
}

#define INSTANTIATE(T) \
  template Tiles<double> chase_to_bidiagonal(const Graph&, const UpperBand<T>&, Reflectors<T>*, Reflectors<T>*);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
