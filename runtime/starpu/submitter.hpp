// From a codelet's request to a StarPU task, and back to its call.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/starpu/residency.hpp"
#include "tilewave/task.hpp"

struct starpu_task;

namespace tilewave::detail {

struct Placement {
  Device device = Device::cpu;
  int priority = 0;
  bool urgent = false;
  bool despite_failure = false;  ///< A failed call skips its other tasks.
  bool streamed = false;         ///< Some of its tiles stream through the GPU's memory.
  std::uint64_t number = 0;      ///< In order of submission, from 1.
};

/// Only the dispatcher's jobs submit.
struct Submitter {
  Workers& workers;
  Residency& residency;
  Allocator& allocator;
  Dispatcher& dispatcher;
  Recorder& recorder;
  Counters& counters;
  bool traces_sweeps;

  std::uint64_t submitted = 0;
  std::atomic<Index> unfinished = 0;

  /// The task goes to the CPU if it has no CUDA body or its operands cannot be on the GPU together. Stalls while very
  /// many tasks are unfinished, since each takes memory. Returns the task's number.
  std::uint64_t submit(const std::shared_ptr<CallState>& call, std::size_t stage, TaskRequest request, Placement wish);
};

Placement placement_of(const starpu_task& task);

}  // namespace tilewave::detail
