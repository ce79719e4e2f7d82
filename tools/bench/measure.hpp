// Timing and checking Tilewave and its peer on one problem.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/check.hpp"

namespace tilewave::bench {

/// What a rank of mpirun used in the first call. Memory is what its process had resident.
struct RankUse {
  std::size_t peak_bytes = 0;
  std::size_t idle_bytes = 0;  ///< Before the problem was made.
  std::size_t sent_bytes = 0;  ///< By Tilewave.
  Index messages = 0;
  double flops = 0;
  std::size_t gpu_peak_bytes = 0;  ///< Of its matrices, workspaces and messages, since the runtime started.
};

/// One solver's calls.
struct Series {
  std::vector<double> call_seconds;
  double seconds = 0;  ///< The median of the calls that count.
  Report report;       ///< Of the call that took `seconds`.
  std::optional<Index> iterations;
  Accuracy accuracy;  ///< The worst of all calls.
  /// In the first call, by the device's own count: input, output, workspace and caches.
  std::optional<std::size_t> peak_gpu_bytes;
  std::vector<RankUse> ranks;
};

/// Sets `seconds` and `report`, given a report for each call. The first `uncounted` calls count only if no other does.
Series summarized(Series series, const std::vector<Report>& reports, Index uncounted);

struct PeerCalls {
  Index count = 0;
  Index uncounted = 0;
};

/// By default, as many calls count as of ours. A slow peer's first call is one of them.
PeerCalls peer_calls(const Request& request, double first_seconds);
/// Throws NumericalError.
void require_accurate_peer(const Accuracy& accuracy);

struct RouteTime {
  std::string routine;
  std::optional<double> seconds{};  ///< Empty if it failed, or its result did.
};

struct PeerRun {
  std::string name{};     ///< Empty if no peer was asked for.
  std::string routine{};  ///< The route that `series` took.
  std::string version{};
  std::vector<RouteTime> routes{};  ///< The times by which it was chosen.
  std::optional<Series> series{};
  std::string error{};  ///< Why the peer could not take the problem, or what is wrong with its result.
};

struct Measurement {
  Request request;
  std::size_t element_size = 0;
  Series ours;
  std::optional<double> traced_seconds;
  PeerRun peer;
  PeerRun second_peer;  ///< Under mpirun, for the eigensolver.
  std::optional<double> value_difference;

  /// The checks that failed, in words.
  [[nodiscard]] std::vector<std::string> failures() const;
};

Measurement measure(Runtime& runtime, const Request& request);

}  // namespace tilewave::bench
