// Whether a call's later stages will find room, asked while the caller's input is still whole.
#pragma once

#include "algorithms/core/placement.hpp"

namespace tilewave::algorithms {

/// Throws OutOfMemory unless later workspaces of this total size will fit. The memory is never touched. A call on the
/// GPU needs no such check, since its workspaces can go to the host.
template <Scalar T> void require_room(const Graph& graph, Shape total) {
  if (graph.device() == Device::cpu) (void)graph.workspace<T>(total);
}

/// What the panels, slabs and scratch memory of a two-stage method add, as a multiple of a matrix of this order.
inline double room_for_buffers(Index order) { return std::min(9000 / static_cast<double>(order), 4.0); }

/// For the tasks that read A into a working matrix, once that has been placed. A host matrix that finds room on the GPU
/// keeps it to the call's end, and could drive later workspaces, and their tasks, to the host. `needed` is the room for
/// all but A, as a multiple of it.
template <Scalar T> Graph for_loading(const Graph& graph, const Tiles<T>& a, double needed) {
  if (!on_gpu(graph) || !lies_on_host(a) || graph.is_distributed()) return graph;
  const double room =
      static_cast<double>(*graph.settings().gpu_memory) / static_cast<double>(a.rows() * a.cols() * sizeof(T));
  if (room < 2 || room >= 1 + needed) return graph;
  if (room >= needed) return graph.on_cpu();
  // Something has to stream. If A just fails to fit, it sets room aside for that while there still is some.
  Tiles<T> held_back = graph.workspace<T>({a.rows(), static_cast<Index>((room - 1.9) * double(a.cols()))});
  if (!resident_workspace<T>(graph, {a.rows(), a.cols() / 4 * 3})) held_back = {};  // Others hold some of the room.
  place_whole(graph, a);
  return graph;
}

}  // namespace tilewave::algorithms
