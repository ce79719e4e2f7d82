// The tasks at a message's two ends, through which a failure travels with the data.
#pragma once

#include "runtime/dispatch/call_state.hpp"
#include "runtime/memory/part.hpp"
#include "tilewave/task.hpp"

namespace tilewave::detail {

/// Fills the buffer and seals it. It must also run once the call has failed, to mark the message as void.
TaskRequest pack_task(const Part& from, const Region& buffer, const CallState& call);

/// Fails the call if the message is void. It runs where the buffer's home is.
TaskRequest open_task(const Region& buffer, int sender);

}  // namespace tilewave::detail
