// The body that copies elements into and out of messages.
#pragma once

#include "runtime/memory/part.hpp"
#include "tilewave/task.hpp"

namespace tilewave::detail {

/// Reads `from`, and writes `to`, which has the same shape.
TaskRequest move_task(std::string_view name, const Part& from, const Part& to, Access access);

}  // namespace tilewave::detail
