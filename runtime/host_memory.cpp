#include "runtime/host_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

namespace tilewave::detail {
namespace {

/// From a line such as "MemAvailable: 1024 kB".
std::optional<std::size_t> bytes_listed(const char* path, std::string_view label) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return std::stoull(line.substr(label.size())) * 1024;
  }
  return std::nullopt;
}

}  // namespace

std::size_t obtainable_host_memory() {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const std::size_t limit = addresses.rlim_cur;
  const std::size_t unmapped = limit - std::min(limit, bytes_listed("/proc/self/status", "VmSize:").value_or(0));
  const auto unused = bytes_listed("/proc/meminfo", "MemAvailable:");
  return unused ? std::min(unmapped, *unused + bytes_listed("/proc/meminfo", "SwapFree:").value_or(0)) : unmapped;
}

}  // namespace tilewave::detail
