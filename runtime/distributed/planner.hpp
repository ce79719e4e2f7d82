// A distributed call while its graph is built. Every rank plans every task, and so all know without asking where it
// runs and which messages it needs.
//
// Tasks wait here for a while before they are routed. That shows which use of a received copy is its last, and lets the
// ranks compare their plans before any message depends on them.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "runtime/distributed/cluster.hpp"
#include "runtime/distributed/router.hpp"
#include "runtime/memory/block_cyclic.hpp"

namespace tilewave::detail {

class Planner {
 public:
  Planner(const Rank& local, const std::shared_ptr<CallState>& call,
          const std::vector<std::shared_ptr<Storage>>& matrices);

  // These throw FailedElsewhere once the ranks are out of step.
  void add(TaskRequest request, std::size_t stage, Placement wish);
  /// Routes all tasks so far.
  void flush();
  /// Returns if the call has failed on no rank.
  void compare_plans();

  void agree_on(std::string_view bytes) { plans_.add_bytes(bytes); }

  /// Suspends until this rank's tasks have run, and gives the call the same outcome on all ranks.
  void conclude();

 private:
  /// A part's edges, and those of its runs if it has gaps.
  using Outline = std::pair<std::array<Index, 4>, std::vector<Index>>;
  using Directory = std::map<Outline, std::weak_ptr<Copies>>;

  std::shared_ptr<Copies> copies_for(int reader, const Part& part);
  void outdate_copies(const Region& written);
  void route_all_but(std::size_t newest);

  std::shared_ptr<CallState> call_;
  Cluster& cluster_;
  Router router_;
  std::string activity_;
  Fingerprint plans_;
  bool in_step_ = true;
  std::deque<PlannedTask> waiting_;
  std::map<std::uint64_t, Directory> copies_;  ///< By storage.
};

/// As in "100 x 100 in tiles of 32 on 2 x 2 ranks".
std::string describe(const BlockCyclic& distribution);

}  // namespace tilewave::detail
