#pragma once

#include <exception>

namespace tilewave::detail {

/// Returns what `action` throws, or null.
template <class Action> std::exception_ptr error_of(Action action) {
  try {
    action();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace tilewave::detail
