#include "runtime/dispatch/call_state.hpp"

#include <algorithm>
#include <utility>

#include "runtime/system/clock.hpp"

namespace tilewave::detail {

namespace {
std::atomic<std::uint64_t> next_number = 0;
}

CallState::CallState(Ledger& ledger, std::string_view name, std::function<void(const CallState&)> on_finish)
    : ledger_(ledger),
      name_(name),
      on_finish_(std::move(on_finish)),
      number_(next_number++),
      start_(now()),
      stages_{{name_}} {
  report_.method = "tiled";
}

std::size_t CallState::stage(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    if (stages_[stage].name == name) return stage;
  }
  stages_.push_back({std::string(name)});
  return stages_.size() - 1;
}

void CallState::set_method(std::string_view method) {
  const std::scoped_lock lock(mutex_);
  report_.method = method;
}

void CallState::add_task(std::size_t stage, double flops) {
  const std::scoped_lock lock(mutex_);
  ++holds_;
  ++stages_[stage].unfinished;
  flops_submitted_ += flops;
}

void CallState::depend_on(CallState& writer) {
  std::shared_ptr<Failure> failure;
  {
    const std::scoped_lock lock(mutex_, writer.mutex_);
    failure = writer.failure_;
    if (writer.holds_ > 0) {
      writer.dependents_.push_back(shared_from_this());
      ++holds_;
    }
  }
  if (failure && number_ < failure->seen_from) spread(failure);
}

void CallState::finish_building() {
  ledger_.note_built();
  {
    const std::scoped_lock lock(mutex_);
    built_ = true;
  }
  changed_.notify_all();
  release();
}

void CallState::await_tasks() {
  awaits_tasks_ = true;
  ledger_.dispatcher().suspend_until([&] {
    const std::scoped_lock lock(mutex_);
    return holds_ == 1;
  });
}

void CallState::settle(const std::exception_ptr& error) {
  const std::scoped_lock lock(mutex_);
  settled_ = true;
  failed_ = error != nullptr;
  if (failure_ && failure_->error == error) return;  // It may be shared with the earlier call that it came from.
  failure_ = error ? std::make_shared<Failure>() : nullptr;
  if (error) failure_->error = error;
}

void CallState::add_kernels(std::span<const std::string_view> names) {
  const std::scoped_lock lock(mutex_);
  for (const std::string_view name : names) {
    const auto place = std::ranges::lower_bound(report_.kernels, name, std::less<>());
    if (place == report_.kernels.end() || *place != name) report_.kernels.emplace(place, name);
  }
}

void CallState::finish_task(std::size_t stage, double flops, std::optional<Device> device) {
  {
    const std::scoped_lock lock(mutex_);
    --stages_[stage].unfinished;
    stages_[stage].last_end = now();
    flops_done_ += flops;
    if (device) ++(*device == Device::gpu ? report_.gpu_tasks : report_.cpu_tasks);
  }
  release();
}

void CallState::fail(std::exception_ptr error) {
  const auto failure = std::make_shared<Failure>();
  failure->error = std::move(error);
  spread(failure);
}

// Here and in release(), a work list stands in for recursion: chains of calls can be very long.
void CallState::spread(const std::shared_ptr<Failure>& failure) {
  for (std::vector<std::shared_ptr<CallState>> pending{shared_from_this()}; !pending.empty();) {
    const std::shared_ptr<CallState> call = std::move(pending.back());
    pending.pop_back();
    const std::scoped_lock lock(call->mutex_);
    if (call->failure_ || call->settled_ || call->holds_ == 0) continue;
    call->failure_ = failure;
    call->failed_ = true;
    pending.insert(pending.end(), call->dependents_.begin(), call->dependents_.end());
  }
}

void CallState::release() {
  for (std::vector<std::shared_ptr<CallState>> pending{shared_from_this()}; !pending.empty();) {
    const std::shared_ptr<CallState> call = std::move(pending.back());
    pending.pop_back();
    std::unique_lock lock(call->mutex_);
    if (--call->holds_ > 0) {
      const bool concludes = call->holds_ == 1 && call->awaits_tasks_;
      lock.unlock();
      if (concludes) ledger_.dispatcher().wake();
      continue;
    }
    for (auto& dependent : std::exchange(call->dependents_, {})) pending.push_back(std::move(dependent));
    lock.unlock();
    std::exchange(call->on_finish_, nullptr)(*call);
    lock.lock();
    call->finished_ = true;
    lock.unlock();
    call->changed_.notify_all();
    ledger_.note_finished();
  }
}

void CallState::wait_until_built() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return built(); });
}

void CallState::wait() const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return finished(); });
}

bool CallState::wait_for(std::chrono::duration<double> timeout) const {
  constexpr std::chrono::duration<double> longest(1e9);  // More would overflow the clock's nanoseconds.
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::min(timeout, longest), [&] { return finished(); });
}

void CallState::deliver_error() const {
  const std::scoped_lock lock(mutex_);
  if (!failure_) return;
  failure_->seen_from = std::min(failure_->seen_from.load(), next_number.load());
  std::rethrow_exception(failure_->error);
}

std::exception_ptr CallState::error() const {
  const std::scoped_lock lock(mutex_);
  return failure_ ? failure_->error : nullptr;
}

std::string CallState::stage_name(std::size_t stage) const {
  const std::scoped_lock lock(mutex_);
  return stages_[stage].name;
}

Report CallState::report() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Stage> by_end = stages_;
  std::sort(by_end.begin(), by_end.end(), [](const Stage& a, const Stage& b) { return a.last_end < b.last_end; });
  Report report = report_;
  double previous_end = start_;
  for (const Stage& stage : by_end) {
    if (stage.last_end == 0) continue;
    report.stages.push_back({stage.name, stage.last_end - previous_end});
    previous_end = stage.last_end;
  }
  return report;
}

Progress CallState::progress() const {
  const std::scoped_lock lock(mutex_);
  if (finished()) return {name_, 1};
  const auto current = std::find_if(stages_.begin(), stages_.end(), [](auto& stage) { return stage.unfinished > 0; });
  return {current != stages_.end() ? current->name : name_, flops_done_ / std::max(flops_submitted_, 1.0)};
}

}  // namespace tilewave::detail
