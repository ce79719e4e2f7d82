// The order in which a chase's tasks are submitted.
//
// One process takes them group by group, and its scheduler finds those that can run at once. But ranks post their
// messages in the order of submission, and have room for few. So there the groups advance together, as they will run.
#pragma once

#include <deque>

#include "algorithms/band/band.hpp"
#include "algorithms/band/travelling_band.hpp"

namespace tilewave::algorithms {

/// Consecutive sweeps that go down the band together, on one rank.
template <Scalar T> struct SweepGroup {
  struct Delivery {
    Tiles<T> from, to;
  };

  int rank = 0;
  std::deque<codelets::ChaseSteps> tasks;  ///< Those not yet submitted. None starts left of the one before.
  std::vector<Tiles<T>> reflectors{};      ///< By side.
  std::vector<Delivery> deliveries{};      ///< Of reflectors that are kept elsewhere.
};

template <Scalar T> class Wavefront {
 public:
  Wavefront(const Graph& graph, const Tiles<T>& diagonals, Index piece_cols, const SubmitSteps<T>& submit)
      : graph_(graph), band_(graph, diagonals, piece_cols), submit_(submit) {}

  /// Groups come in the order of their sweeps.
  void add(SweepGroup<T> group) {
    if (group.tasks.empty()) return;
    const std::size_t waiting = graph_.ranks() == 1 ? 0 : group.tasks.size() - 1;
    running_.push_back(std::move(group));
    while (!running_.empty() && running_.back().tasks.size() > waiting) advance();
  }

  void finish() {
    while (!running_.empty()) advance();
    band_.come_home();
  }

 private:
  /// Submits the next task of each group that needs only pieces which all earlier groups had left behind.
  void advance() {
    Index left_behind = uncut;
    for (SweepGroup<T>& group : running_) {
      const Range cols = group.tasks.front().cols();
      if (cols.end() <= left_behind) submit_next(group, cols);
      left_behind = std::min(left_behind, band_.start_of_piece(cols.first));
    }
    std::erase_if(running_, [](const SweepGroup<T>& group) { return group.tasks.empty(); });
  }

  void submit_next(SweepGroup<T>& group, Range cols) {
    submit_(group.tasks.front(), band_.on(group.rank, cols), group.reflectors);
    group.tasks.pop_front();
    if (!group.tasks.empty()) return;
    for (const auto& [from, to] : group.deliveries) graph_.submit(codelets::Copy<T>{}, from, to);
  }

  Graph graph_;
  TravellingBand<T> band_;
  SubmitSteps<T> submit_;
  std::deque<SweepGroup<T>> running_;  ///< Oldest first.
};

}  // namespace tilewave::algorithms
