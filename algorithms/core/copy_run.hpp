#pragma once

#include "algorithms/core/blas.hpp"
#include "codelets/blas/copy.hpp"

namespace tilewave::algorithms {

/// Some matrices of a batch, in one task where the device allows.
template <Scalar T> void copy_run(const Graph& graph, const Tiles<T>& from, const Tiles<T>& to) {
  if (from.empty() || from.region().storage == to.region().storage) return;
  if (graph.place({from.region(), to.region()}) == Grain::single_tiles) return copy<T>(graph, from, to);
  graph.submit(codelets::Copy<T>{}, from, to);
}

}  // namespace tilewave::algorithms
