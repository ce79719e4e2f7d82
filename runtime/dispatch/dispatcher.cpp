#include "runtime/dispatch/dispatcher.hpp"

#include <unistd.h>

#include <future>
#include <system_error>
#include <utility>

#include "runtime/system/own_core.hpp"
#include "runtime/system/spinning.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

constexpr std::size_t most_threads = 64;

thread_local bool is_dispatching = false;

/// Gives `post` an action that does `action`, and waits unless `post` returns false.
template <class Post> void post_and_wait(const Dispatcher::Action& action, Post post) {
  const auto task = std::make_shared<std::packaged_task<void()>>(action);
  std::future<void> done = task->get_future();
  if (post([task] { (*task)(); })) done.get();
}

/// What the action captured may post chores as it dies, so that happens without the lock too.
void run_unlocked(Dispatcher::Action action, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  action();
  action = nullptr;
  lock.lock();
}

}  // namespace

Dispatcher::Dispatcher(Options options) : options_(std::move(options)), process_(getpid()) {
  try {
    const Lock lock(mutex_);
    add_thread();
  } catch (const std::system_error& error) {
    throw Error(text("the runtime cannot start a thread: ", error.what(), "; see ulimit -u and ulimit -v"));
  }
  run_chore([] {});  // The thread has then prepared itself.
}

void Dispatcher::stop() {
  Lock lock(mutex_);
  stopping_ = true;
  for_idle_.notify_all();
  while (!threads_.empty()) {
    std::thread thread = std::move(threads_.back());
    threads_.pop_back();
    lock.unlock();
    thread.join();
    lock.lock();
  }
  held_ = nullptr;
}

bool Dispatcher::is_current_thread() { return is_dispatching; }

bool Dispatcher::is_in_forked_child() const { return getpid() != process_; }

Dispatcher::Ticket Dispatcher::post(Job job) {
  const Lock lock(mutex_);
  if (stopped_) return 0;
  const Ticket ticket = ++last_ticket_;
  Entry& entry = unfinished_[ticket] = {std::move(job)};
  for (const Ticket earlier : entry.job.follows) {
    const auto found = unfinished_.find(earlier);
    if (found == unfinished_.end()) continue;
    found->second.followers.push_back(ticket);
    ++entry.awaited;
  }
  if (entry.awaited == 0) ready_.insert(ticket);
  if (entry.job.runs_alone) alone_.insert(ticket);
  announce();
  return ticket;
}

Dispatcher::Ticket Dispatcher::reserve() {
  const Lock lock(mutex_);
  return unfinished_.try_emplace(++last_ticket_).first->first;
}

void Dispatcher::complete(Ticket ticket) {
  const Lock lock(mutex_);
  remove(ticket);
  announce();
}

bool Dispatcher::post_chore(Action chore) {
  const Lock lock(mutex_);
  if (stopped_) return false;
  chores_.push_back(std::move(chore));
  announce();
  return true;
}

void Dispatcher::run_chore(const Action& action) {
  post_and_wait(action, [&](Action chore) { return post_chore(std::move(chore)); });
}

void Dispatcher::run_alone(const Action& action) {
  post_and_wait(action, [&](Action job) { return post({.run = std::move(job), .runs_alone = true}) != 0; });
}

void Dispatcher::wake() {
  const Lock lock(mutex_);
  ++wakes_;
  for_suspended_.notify_all();
}

void Dispatcher::hold_briefly(std::shared_ptr<void> token) {
  const Lock lock(mutex_);
  held_ = std::move(token);
  if (!is_lingering_) for_idle_.notify_one();
}

void Dispatcher::run_chores() {
  Lock lock(mutex_);
  while (!chores_.empty()) run_first_chore(lock);
}

void Dispatcher::add_thread() {
  threads_.emplace_back([this] { serve(); });
  ++idle_;
}

/// Tells the threads that may now have something to do.
void Dispatcher::announce() {
  if (is_busy_) return;
  for_suspended_.notify_all();
  if (chores_.empty() && ready_.empty() && !stopping_) return;
  ++posts_;
  stopping_ ? for_idle_.notify_all() : for_idle_.notify_one();
}

Dispatcher::Ticket Dispatcher::next_job() const {
  if (stalled_ > 0) return 0;
  for (const Ticket ticket : ready_) {
    if (ticket == unfinished_.begin()->first) return ticket;
    if (!alone_.empty() && ticket >= *alone_.begin()) break;
    if (overtaking_bytes_ + unfinished_.at(ticket).job.bytes <= options_.overtaking_bytes) return ticket;
  }
  return 0;
}

void Dispatcher::run_job(Ticket ticket, Lock& lock) {
  Job& job = unfinished_.at(ticket).job;
  const std::size_t bytes = ticket == unfinished_.begin()->first ? 0 : job.bytes;
  ready_.erase(ticket);
  overtaking_bytes_ += bytes;
  ++under_way_;
  is_busy_ = true;
  run_unlocked(std::exchange(job.run, nullptr), lock);
  is_busy_ = false;
  --under_way_;
  overtaking_bytes_ -= bytes;
  remove(ticket);
}

void Dispatcher::run_first_chore(Lock& lock) {
  Action chore = std::move(chores_.front());
  chores_.pop_front();
  const bool was_busy = std::exchange(is_busy_, true);
  run_unlocked(std::move(chore), lock);
  is_busy_ = was_busy;
  ++wakes_;
}

void Dispatcher::remove(Ticket ticket) {
  const auto entry = unfinished_.extract(ticket);
  for (const Ticket follower : entry.mapped().followers) {
    if (--unfinished_.at(follower).awaited == 0) ready_.insert(follower);
  }
  alone_.erase(ticket);
}

void Dispatcher::suspend(const Condition& condition, Index stalls) {
  for (std::uint64_t seen = wakes_; !condition(); seen = wakes_) {
    Lock lock(mutex_);
    stalled_ += stalls;
    is_busy_ = false;
    announce();
    while (is_busy_ || !chores_.empty() || wakes_ == seen) {
      if (!is_busy_ && !chores_.empty()) {
        run_first_chore(lock);
        continue;
      }
      try {
        if (!is_busy_ && idle_ == 0 && threads_.size() < most_threads && next_job() != 0) add_thread();
      } catch (const std::system_error&) {
        // That job then waits for a thread that there is.
      }
      release_core();
      for_suspended_.wait(lock);
    }
    if (options_.may_spin) claim_a_core();
    is_busy_ = true;
    stalled_ -= stalls;
  }
}

void Dispatcher::linger(Lock& lock) {
  constexpr std::chrono::duration<double> moment(0.005);
  const auto posted = [this, before = posts_.load()] { return posts_ != before; };
  is_lingering_ = true;
  if (options_.may_spin) {
    lock.unlock();
    claim_a_core();
    spin_until(posted, moment.count());
    lock.lock();
  } else {
    for_idle_.wait_for(lock, moment, [&] { return posted() || stopping_; });
  }
  is_lingering_ = false;
  if (!posted()) held_ = nullptr;
}

void Dispatcher::serve() {
  is_dispatching = true;
  options_.prepare_thread();
  Lock lock(mutex_);
  while (is_busy_ || !stopping_ || !unfinished_.empty() || !chores_.empty()) {
    const Ticket ticket = is_busy_ ? 0 : next_job();
    const bool has_chore = !is_busy_ && !chores_.empty();
    if (has_chore || ticket != 0) {
      --idle_;
      if (options_.may_spin) claim_a_core();
      has_chore ? run_first_chore(lock) : run_job(ticket, lock);
      ++idle_;
      announce();
    } else if (held_ && !is_lingering_) {
      linger(lock);
    } else {
      release_core();
      for_idle_.wait(lock);
    }
  }
  stopped_ = true;
}

}  // namespace tilewave::detail
