// The eigensolver's sizes: the user's settings, or else what follows from the device's table and the order.
#pragma once

#include "algorithms/core/crews.hpp"
#include "algorithms/core/pieces.hpp"

namespace tilewave::algorithms {

/// In a distributed merge. Each slab forms the secular equation's vectors anew, but takes room for a copy of itself.
inline Index merge_slab_rows(const Graph& graph, Index order, Index tile) {
  return tile * std::max<Index>(order / (4 * tile * graph.ranks()), 1);
}

enum class Method { direct, one_stage, two_stage };

/// Whether the GPU's chip or the processor's caches hold the matrix.
template <Scalar T> bool suits_one_stage_reduction(const Graph& graph, Index order) {
  if (!on_gpu(graph)) return order / 2 <= codelets::cached_bytes() / Index{sizeof(T)} / order;
  // A few columns that do not fit cost less than a second stage.
  return order <= sizes_of(*graph.info().gpu).tridiagonalized_on_chip<T>() * (sizeof(T) < 16 ? 9 : 10) / 8;
}

/// A threshold that the user sets divides the direct method from two stages.
template <Scalar T> Method fastest_method(const Graph& graph, Index order) {
  const BlockSizes& sizes = block_sizes(graph);
  const std::optional<Index> threshold = graph.settings().direct_threshold;
  if (order < threshold.value_or(sizes.direct_threshold)) return Method::direct;
  return !threshold && suits_one_stage_reduction<T>(graph, order) ? Method::one_stage : Method::two_stage;
}

/// Unlike LAPACK's direct solver, cuSOLVER's does not scale, and can fail in silence.
inline bool uses_cusolver(const Graph& graph) { return on_gpu(graph); }

}  // namespace tilewave::algorithms
