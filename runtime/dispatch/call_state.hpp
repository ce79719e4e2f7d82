// The state of one driver call: what is left to do, how it failed, and which later calls depend on it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/dispatch/ledger.hpp"
#include "tilewave/future.hpp"

namespace tilewave::detail {

class CallState : public std::enable_shared_from_this<CallState> {
 public:
  /// `on_finish` runs once, before any waiter is released.
  CallState(Ledger& ledger, std::string_view name, std::function<void(const CallState&)> on_finish);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Later calls have higher numbers.
  [[nodiscard]] std::uint64_t number() const { return number_; }

  // While the graph is built:
  void begin_building() { started_ = true; }
  std::size_t stage(std::string_view name);
  void set_method(std::string_view method);
  void add_task(std::size_t stage, double flops);
  /// This call will finish after `writer`, and fail if that one does.
  void depend_on(CallState& writer);
  void finish_building();

  // For a distributed call, which is built until its last task has run:
  /// Suspends until nothing but building is left.
  void await_tasks();
  /// Replaces the outcome with the one that the ranks have agreed on, which nothing changes any more.
  void settle(const std::exception_ptr& error);

  void add_kernels(std::span<const std::string_view> names);
  /// `device` is empty if the task was skipped.
  void finish_task(std::size_t stage, double flops, std::optional<Device> device);
  /// The first failure stands, and spreads to the calls that depend on this one.
  void fail(std::exception_ptr error);

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool started() const { return started_; }
  [[nodiscard]] bool built() const { return built_; }
  [[nodiscard]] bool finished() const { return finished_; }
  void wait_until_built() const;
  void wait() const;
  [[nodiscard]] bool wait_for(std::chrono::duration<double> timeout) const;

  /// Once the caller has seen an error, the matrices it spoilt are theirs to refill, and it spreads to no new call.
  void deliver_error() const;
  [[nodiscard]] std::exception_ptr error() const;

  [[nodiscard]] std::string stage_name(std::size_t stage) const;
  [[nodiscard]] Report report() const;
  [[nodiscard]] Progress progress() const;

 private:
  struct Failure {
    std::exception_ptr error;
    /// The number of the first call that was made after the caller had seen it.
    std::atomic<std::uint64_t> seen_from = std::numeric_limits<std::uint64_t>::max();
  };

  struct Stage {
    std::string name;
    Index unfinished = 0;
    double last_end = 0;
  };

  void spread(const std::shared_ptr<Failure>& failure);
  void release();

  Ledger& ledger_;
  std::string name_;
  std::function<void(const CallState&)> on_finish_;
  std::uint64_t number_;
  double start_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> started_ = false;
  std::atomic<bool> built_ = false;
  std::atomic<bool> finished_ = false;
  std::atomic<bool> awaits_tasks_ = false;
  bool settled_ = false;
  Index holds_ = 1;  ///< One for building, one for each task, one for each call depended on.
  std::shared_ptr<Failure> failure_;
  std::vector<std::shared_ptr<CallState>> dependents_;
  std::vector<Stage> stages_;
  Report report_;
  double flops_submitted_ = 0;
  double flops_done_ = 0;
};

}  // namespace tilewave::detail
