// Several workers for one CPU body, whose steps are too short to be tasks.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "tilewave/codelet.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets {

/// One task leads, and others assist it from whenever they start. The leader never waits for one that has not, and its
/// results do not depend on how many have.
class Crew {
 public:
  explicit Crew(Index shares) : seats_(shares) {}

  /// Returns when the leader does, or after a moment if there is none yet.
  void assist();

 private:
  friend class Leader;
  enum class State { waiting, led, dismissed };

  struct alignas(128) Seat {
    std::atomic<Index> finished = 0;  ///< The number of a round.
    std::exception_ptr error;
  };

  void take_shares(Index member);

  std::vector<Seat> seats_;
  alignas(128) std::atomic<Index> seated_ = 1;
  std::atomic<State> state_ = State::waiting;
  alignas(128) std::atomic<Index> round_ = 0;  ///< Its count times the shares, plus the last member that takes part.
  Index members_ = 1;                          ///< Of this round.
  const std::function<void(Index)>* job_ = nullptr;
};

/// The leading body's hold on its crew. Without one, it works alone.
class Leader {
 public:
  explicit Leader(std::shared_ptr<Crew> crew);
  ~Leader();
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;

  [[nodiscard]] Index shares() const { return std::ssize(crew_->seats_); }
  /// Calls `job(share)` for each share. One stays with the same worker, and so in its cache.
  void share_out(const std::function<void(Index)>& job) const;
  /// Calls `job(piece)` for pieces of that length, on whichever worker is free.
  void for_each_piece(Index count, Index length, const std::function<void(Range)>& job) const;

 private:
  std::shared_ptr<Crew> crew_;
};

/// Passes the gate once the leader could start on this operand.
struct Muster {
  static constexpr std::string_view name = "muster";
  void cpu(InOut<std::byte> /*operand*/, InOut<char> /*gate*/) const {}
};

struct Assist {
  static constexpr std::string_view name = "assist";
  std::shared_ptr<Crew> crew;
  void cpu(In<char> /*gate*/) const { crew->assist(); }
};

/// The bytes of a matrix that a crew can keep in the processor's caches.
Index cached_bytes();

}  // namespace tilewave::codelets
