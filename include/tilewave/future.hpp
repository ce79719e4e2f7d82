// The handle to a queued call.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tilewave/types.hpp"

namespace tilewave {

namespace detail {
class Call;
}

struct StageTime {
  std::string name;
  double seconds = 0;  ///< From the end of the stage before to the end of this stage's last task.
};

struct Report {
  std::string method;  ///< "tiled", "one-stage", "two-stage" or "direct".
  Index cpu_tasks = 0;
  Index gpu_tasks = 0;
  std::vector<StageTime> stages;
  std::vector<std::string> kernels{};  ///< Where the GPU has several for a job, those that ran.

  /// The method and where its tasks ran, such as "two-stage/gpu+cpu".
  [[nodiscard]] std::string path() const;
};

struct Progress {
  std::string stage;    ///< The first one with unfinished tasks.
  double fraction = 0;  ///< Of the flops submitted so far.
};

/// What all futures can do. Dropping a future neither waits nor cancels.
class Completion {
 public:
  explicit Completion(std::shared_ptr<detail::Call> call) : call_(std::move(call)) {}

  /// Whether the call has finished, well or badly. Only get() hands wrapped memory back.
  [[nodiscard]] bool ready() const { return wait_for(std::chrono::seconds(0)); }
  [[nodiscard]] bool wait_for(std::chrono::duration<double> timeout) const;

  /// Skips the tasks that have not started. get() then throws Cancelled, unless the call had finished.
  void cancel() const;

  [[nodiscard]] Progress progress() const;
  /// Waits for the call.
  [[nodiscard]] Report report() const;

 protected:
  void collect() const;

 private:
  std::shared_ptr<detail::Call> call_;
};

template <class Result> class Future : public Completion {
 public:
  Future(Completion completion, std::function<Result()> result)
      : Completion(std::move(completion)), result_(std::move(result)) {}

  /// Waits, brings wrapped memory up to date, and returns the result or throws the call's error.
  Result get() const {  // NOLINT(modernize-use-nodiscard): also called just to wait.
    collect();
    return result_();
  }

 private:
  std::function<Result()> result_;
};

}  // namespace tilewave
