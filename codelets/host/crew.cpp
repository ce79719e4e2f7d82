#include "codelets/host/crew.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <thread>
#include <utility>

namespace tilewave::codelets {
namespace {

/// A round takes microseconds. A longer wait may be for a thread that needs this core.
template <class Condition> void poll_until(Condition condition) {
  constexpr int eager_polls = 2000;
  for (int polls = 0; !condition(); polls = std::min(polls + 1, eager_polls)) {
    if (polls == eager_polls) std::this_thread::yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
}

}  // namespace

void Crew::take_shares(Index member) {
  try {
    for (Index share = member; share < std::ssize(seats_); share += members_) (*job_)(share);
  } catch (...) {
    seats_[member].error = std::current_exception();
  }
}

void Crew::assist() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  poll_until([&] { return state_ != State::waiting || std::chrono::steady_clock::now() > deadline; });
  if (state_ != State::led) return;
  const Index member = seated_++;
  // The leader counts a member in, and announces the round, in one word.
  for (Index seen = 0;;) {
    Index round = 0;
    const auto is_due = [&] {
      return (round = round_.load(std::memory_order_acquire)) != seen && member <= round % std::ssize(seats_);
    };
    poll_until([&] { return is_due() || state_ == State::dismissed; });
    if (state_ == State::dismissed) return;
    take_shares(member);
    seats_[member].finished.store(seen = round, std::memory_order_release);
  }
}

Leader::Leader(std::shared_ptr<Crew> crew) : crew_(crew ? std::move(crew) : std::make_shared<Crew>(1)) {
  crew_->state_ = Crew::State::led;
}

Leader::~Leader() { crew_->state_ = Crew::State::dismissed; }

void Leader::share_out(const std::function<void(Index)>& job) const {
  Crew& crew = *crew_;
  const Index members = crew.seated_;
  const Index round = (crew.round_.load(std::memory_order_relaxed) / shares() + 1) * shares() + members - 1;
  crew.members_ = members;
  crew.job_ = &job;
  crew.round_.store(round, std::memory_order_release);
  crew.take_shares(0);
  const auto helpers = std::span(crew.seats_).subspan(1, members - 1);
  poll_until([&] {
    // Without an early exit, the loads overlap.
    return std::ranges::count_if(helpers, [&](const Crew::Seat& seat) {
             return seat.finished.load(std::memory_order_acquire) != round;
           }) == 0;
  });
  for (Crew::Seat& seat : crew.seats_) {
    if (seat.error) std::rethrow_exception(std::exchange(seat.error, nullptr));
  }
}

void Leader::for_each_piece(Index count, Index length, const std::function<void(Range)>& job) const {
  std::atomic<Index> next = 0;
  share_out([&](Index /*share*/) {
    for (Index first = 0; (first = next.fetch_add(length)) < count;) job({first, std::min(length, count - first)});
  });
}

Index cached_bytes() { return std::clamp<Index>(sysconf(_SC_LEVEL3_CACHE_SIZE), 8 << 20, 20 << 20); }

}  // namespace tilewave::codelets
