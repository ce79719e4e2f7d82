// The running totals of Runtime::statistics().
#pragma once

#include <atomic>

#include "tilewave/types.hpp"

namespace tilewave::detail {

struct Counters {
  std::atomic<Index> cpu_tasks = 0;
  std::atomic<Index> gpu_tasks = 0;
  std::atomic<std::size_t> uploaded = 0;
  std::atomic<std::size_t> downloaded = 0;
  std::atomic<std::size_t> sent = 0;
  std::atomic<std::size_t> received = 0;
  std::atomic<Index> messages_sent = 0;
  std::atomic<double> flops = 0;

  void add_task(Device device, double its_flops) {
    ++(device == Device::gpu ? gpu_tasks : cpu_tasks);
    flops += its_flops;
  }
};

}  // namespace tilewave::detail
