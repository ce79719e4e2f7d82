#include "runtime/starpu/policy.hpp"

#include <atomic>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <queue>
#include <thread>

#include "runtime/starpu/submitter.hpp"
#include "runtime/system/clock.hpp"
#include "runtime/system/own_core.hpp"

namespace tilewave::detail {
namespace {

class Queue {
 public:
  void push(starpu_task* task, std::uint64_t number) {
    const std::scoped_lock lock(mutex_);
    tasks_.push({task->priority, number, task});
    ++size_;
    starpu_push_task_end(task);
    not_empty_.notify_one();
  }

  starpu_task* pop() {
    if (size_ == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty()) return nullptr;
    starpu_task* task = tasks_.top().task;
    tasks_.pop();
    --size_;
    return task;
  }

  /// Returns soon even without a task, because the worker also has to notice a pause or a shutdown.
  void doze() {
    std::unique_lock lock(mutex_);
    not_empty_.wait_for(lock, std::chrono::milliseconds(1), [&] { return !tasks_.empty(); });
  }

 private:
  struct Entry {
    int priority;
    std::uint64_t number;
    starpu_task* task;

    bool operator<(const Entry& other) const {
      return priority != other.priority ? priority < other.priority : number > other.number;
    }
  };

  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::priority_queue<Entry> tasks_;
  std::atomic<std::size_t> size_ = 0;
};

struct Queues {
  Queue cpu;
  Queue urgent;
  Queue bulk;
  Queue streamed;
};

Queues& queues_of(unsigned context) { return *static_cast<Queues*>(starpu_sched_ctx_get_policy_data(context)); }

/// StarPU numbers the GPU's workers first.
constexpr int first_stream = 0;

int push(starpu_task* task) {
  Queues& queues = queues_of(task->sched_ctx);
  const Placement placement = placement_of(*task);
  if (placement.device == Device::cpu) {
    queues.cpu.push(task, placement.number);
  } else {
    (placement.streamed ? queues.streamed
     : placement.urgent ? queues.urgent
                        : queues.bulk)
        .push(task, placement.number);
  }
  return 0;
}

std::atomic<Index> cpu_limit = STARPU_NMAXWORKERS;

starpu_task* pop_for_cpu(Queue& queue, int cpu) {
  if (cpu >= cpu_limit) {
    release_core();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return nullptr;
  }
  constexpr double spin_seconds = 200e-6;
  thread_local double idle_since = 0;
  starpu_task* task = queue.pop();
  if (task != nullptr) {
    idle_since = 0;
    claim_a_core();
  } else if (idle_since == 0) {
    idle_since = now();
  } else if (now() > idle_since + spin_seconds) {
    release_core();
    queue.doze();
  }
  return task;
}

starpu_task* pop(unsigned context) {
  Queues& queues = queues_of(context);
  const int worker = starpu_worker_get_id();
  if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER) {
    // Whoever hands this worker a task directly waits until it is relaxed, and would starve while it sleeps in here.
    starpu_worker_relax_on();
    starpu_task* task = pop_for_cpu(queues.cpu, starpu_worker_get_devid(worker));
    starpu_worker_relax_off();
    return task;
  }
  claim_a_core();
  const bool is_first = worker == first_stream;
  const bool is_last = worker + 1 == static_cast<int>(starpu_cuda_worker_get_count());
  starpu_task* task = is_first ? queues.urgent.pop() : nullptr;
  // Tiles that stream come first, so that they travel while the other streams have work.
  if (task == nullptr && is_last) task = queues.streamed.pop();
  if (task == nullptr && (!is_first || is_last)) task = queues.bulk.pop();
  return task;
}

starpu_sched_policy make_policy() {
  starpu_sched_policy policy{};
  policy.init_sched = [](unsigned context) {
    starpu_sched_ctx_set_policy_data(context, new Queues);
    starpu_sched_ctx_set_min_priority(context, std::numeric_limits<int>::min());
    starpu_sched_ctx_set_max_priority(context, std::numeric_limits<int>::max());
  };
  policy.deinit_sched = [](unsigned context) { delete &queues_of(context); };
  policy.push_task = push;
  policy.pop_task = pop;
  policy.policy_name = "tilewave";
  policy.policy_description = "by priority, with a stream for the critical path";
  policy.worker_type = STARPU_WORKER_LIST;
  return policy;
}

}  // namespace

void limit_cpu_workers(std::optional<Index> count) {
  cpu_limit = std::max<Index>(count.value_or(STARPU_NMAXWORKERS), 1);
}

starpu_sched_policy& tilewave_policy() {
  static starpu_sched_policy policy = make_policy();
  return policy;
}

}  // namespace tilewave::detail
