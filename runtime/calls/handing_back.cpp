#include "runtime/calls/handing_back.hpp"

#include "runtime/calls/callers.hpp"
#include "runtime/system/own_core.hpp"
#include "runtime/system/spinning.hpp"

namespace tilewave::detail {
namespace {

using WriteBacks = std::vector<std::shared_future<void>>;

void fetch(Engine& engine, const std::function<WriteBacks(Residency&)>& start) {
  if (!engine.residency.has_matrices_away()) return;
  WriteBacks write_backs;
  engine.dispatcher.run_chore([&] { write_backs = start(engine.residency); });
  for (const auto& write_back : write_backs) {
    if (write_back.valid()) write_back.wait();
  }
}

void return_wrapped_memory(Engine& engine) {
  fetch(engine, [](Residency& residency) { return residency.return_wrapped_memory(); });
}

}  // namespace

void await(const Engine& engine, const CallState& call) {
  if (engine.gpu() != nullptr && !call.finished()) {
    claim_this_core();
    spin_until([&] { return call.finished(); }, 0.02);
    release_core();
  }
  call.wait();
}

void hand_back(const Call& call) {
  require_caller(call.engine());
  call.wait_until_built();
  // Asking before the call has finished lets finished tiles travel while others are still computed.
  fetch(call.engine(), [&](Residency& residency) {
    WriteBacks write_backs;
    for (const auto& matrix : call.matrices()) {
      const auto writer = matrix->last_writer();
      const bool being_replaced = writer && writer->number() > call.number() && !writer->finished();
      if (!being_replaced) write_backs.push_back(residency.bring_home(*matrix, Claim::read));
    }
    return write_backs;
  });
  await(call.engine(), call);
  return_wrapped_memory(call.engine());
}

void hand_back(Storage& matrix) {
  require_caller(*matrix.engine);
  for (const auto& call : matrix.calls()) await(*matrix.engine, *call);
  if (!matrix.has_copy_away) return;
  fetch(*matrix.engine,
        [&](Residency& residency) { return WriteBacks{residency.bring_home(matrix, Claim::read_write)}; });
}

void hand_back_all(Engine& engine) {
  require_caller(engine);
  engine.ledger.wait_for_all();
  return_wrapped_memory(engine);
  engine.dispatcher.run_chore([&] { engine.residency.forget_retired(); });
}

}  // namespace tilewave::detail
