// Errors as text, so that another rank can throw the same.
#pragma once

#include <exception>
#include <string>

namespace tilewave::detail {

std::string encode_error(const std::exception_ptr& error);
/// A type that the runtime does not know comes back as the nearest of its bases that it does, or else as Error.
std::exception_ptr decode_error(const std::string& code);

}  // namespace tilewave::detail
