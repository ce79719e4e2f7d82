// Giving a CPU task a crew.
#pragma once

#include "algorithms/core/placement.hpp"
#include "algorithms/core/transfer.hpp"
#include "codelets/host/crew.hpp"

namespace tilewave::algorithms {

/// For a square matrix. More would spend longer on their exchanges than they save. The number of workers has no say, as
/// it must not change the result.
inline Index crew_shares(Index order) { return order < 96 ? 1 : order < 768 ? 8 : 16; }

/// Calls `lead(graph, crew)`, which submits the leading task, and submits its assistants. They start once earlier tasks
/// are done with the `awaited` operands. On the GPU there is no crew.
template <class Lead>
void submit_with_crew(const Graph& graph, Index order, std::initializer_list<Region> awaited, Lead lead) {
  if (on_gpu(graph)) return lead(graph, nullptr);
  const auto crew = std::make_shared<codelets::Crew>(crew_shares(order));
  // As few as take the same time.
  const Index size = ceil_div(crew_shares(order), ceil_div(crew_shares(order), graph.cpu_workers()));
  const Gate gate = make_gate(graph);
  for (const Region& operand : awaited) graph.submit(codelets::Muster{}, Tiles<std::byte>(operand), gate);
  lead(graph.urgent(), crew);
  for (Index member = 1; member < size; ++member) graph.submit(codelets::Assist{crew}, gate);
}

}  // namespace tilewave::algorithms
