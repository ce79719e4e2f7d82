#include "runtime/calls/callers.hpp"

#include <algorithm>
#include <utility>

#include "tilewave/errors.hpp"
#include "tilewave/worker.hpp"

namespace tilewave {
namespace {

thread_local int blocking_scopes = 0;
thread_local bool is_inside_call = false;
thread_local Index chain_order = 0;

}  // namespace

BlockingScope::BlockingScope() { ++blocking_scopes; }
BlockingScope::~BlockingScope() { --blocking_scopes; }

bool inside_codelet() { return is_inside_call || detail::Workers::is_current_thread(); }

namespace detail {

OneChainScope::OneChainScope(Index order) : outer_order_(std::exchange(chain_order, order)) {}
OneChainScope::~OneChainScope() { chain_order = outer_order_; }

InsideCall::InsideCall() { is_inside_call = true; }
InsideCall::~InsideCall() { is_inside_call = false; }

bool may_wait(const Engine& engine) {
  return !engine.dispatcher.is_in_forked_child() && !Dispatcher::is_current_thread() && !inside_codelet();
}

void require_caller(const Engine& engine) {
  if (!may_wait(engine)) throw InvalidArgument("a codelet, a graph under construction or a forked child cannot wait");
}

void require_running(const Engine& engine) {
  if (engine.dispatcher.is_in_forked_child()) throw InvalidArgument("a forked child cannot use its parent's runtime");
  if (engine.dispatcher.has_stopped()) throw InvalidArgument("this matrix's runtime has stopped");
}

void with_all_ranks(Engine& engine, const std::function<void(Cluster&)>& action) {
  if (!engine.cluster) throw InvalidArgument("a distributed matrix needs a Runtime that was given a Communicator");
  require_running(engine);
  require_caller(engine);
  engine.dispatcher.run_alone([&] { action(*engine.cluster); });
}

bool runs_calls_itself(const Engine& engine, Storage& matrix) {
  if (blocking_scopes == 0 || engine.recorder.recording() || !may_wait(engine)) return false;
  const Layout& layout = matrix.layout;
  // Up to these orders a call is one chain of tasks, which other workers would not shorten.
  const bool is_on_gpu = matrix.home.memory == Memory::device;
  const Index of_any_call = std::min<Index>(layout.tile.rows, is_on_gpu ? 1024 : 256);
  const Index largest = is_on_gpu && !layout.tile_is_chosen ? std::max(of_any_call, chain_order) : of_any_call;
  return std::max(layout.shape.rows, layout.shape.cols) <= largest && !matrix.distribution && matrix.idle() &&
         !matrix.has_copy_away;
}

}  // namespace detail
}  // namespace tilewave
