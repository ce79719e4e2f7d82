// How much of the host's memory this process holds, whoever allocated it.
#pragma once

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <thread>

namespace tilewave::bench {

inline std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Without what malloc has kept of earlier problems.
inline std::size_t idle_resident_bytes() {
  malloc_trim(0);
  return resident_bytes();
}

/// Sampled, since not every kernel lets a process reset its high-water mark.
inline std::size_t peak_resident_bytes(const std::function<void()>& work) {
  std::size_t peak = 0;
  {
    const std::jthread sampler([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(4))) {
        peak = std::max(peak, resident_bytes());
      }
    });
    work();
  }
  return std::max(peak, resident_bytes());
}

}  // namespace tilewave::bench
