// Giving a CPU task a crew.
#pragma once

#include "algorithms/core/placement.hpp"
#include "algorithms/core/transfer.hpp"
#include "codelets/host/crew.hpp"

namespace tilewave::algorithms {

/// For a square matrix. More members would spend longer on their exchanges than they save.
inline Index crew_size(const Graph& graph, Index order) {
  return std::clamp<Index>(order / 48, 1, std::min<Index>(graph.cpu_workers(), 32));
}

/// Calls `lead(graph, crew)`, which submits the leading task, and submits its assistants. They start once earlier tasks
/// are done with the `awaited` operands. On the GPU there is no crew.
template <class Lead>
void submit_with_crew(const Graph& graph, Index order, std::initializer_list<Region> awaited, Lead lead) {
  const Index size = on_gpu(graph) ? 1 : crew_size(graph, order);
  if (size == 1) return lead(graph, nullptr);
  const auto crew = std::make_shared<codelets::Crew>(size);
  const Gate gate = make_gate(graph);
  for (const Region& operand : awaited) graph.submit(codelets::Muster{}, Tiles<std::byte>(operand), gate);
  lead(graph.urgent(), crew);
  for (Index member = 1; member < size; ++member) graph.submit(codelets::Assist{crew}, gate);
}

}  // namespace tilewave::algorithms
