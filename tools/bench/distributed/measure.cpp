#include "tools/bench/distributed/measure.hpp"

#include "tools/bench/cuda/gpu.hpp"
#include "tools/bench/distributed/resident_memory.hpp"
#include "tools/bench/distributed/solvers.hpp"

namespace tilewave::bench {
namespace {

template <Scalar T> class DistributedTrial {
 public:
  /// Makes the first call, in which each rank's memory and messages are counted.
  DistributedTrial(const DistributedProblem<T>& problem, std::function<DistributedSolution<T>()> solver,
                   std::size_t idle_bytes)
      : problem_(problem), solver_(std::move(solver)) {
    Runtime& runtime = problem.runtime;
    problem.restore();
    const Statistics before = runtime.statistics();
    DistributedSolution<T> solution;
    const std::size_t peak = peak_resident_bytes([&] { solution = timed_call(); });
    const Statistics after = runtime.statistics();
    series_.ranks = from_all_ranks(
        runtime, RankUse{peak, idle_bytes, after.sent - before.sent, after.messages_sent - before.messages_sent,
                         after.flops - before.flops, after.gpu.peak});
    series_.accuracy.include(check(problem, solution));
  }

  void repeat(Index count) {
    for (; count > 0; --count) {
      problem_.restore();
      series_.accuracy.include(check(problem_, timed_call()));
    }
  }

  /// The seconds of one more call, which is kept out of the series.
  double trace(const std::string& path) {
    problem_.restore();
    TraceScope scope(problem_.runtime, path);
    const Stopwatch stopwatch;
    solver_();
    const double seconds = stopwatch.seconds();
    scope.finish();
    return seconds;
  }

  [[nodiscard]] double first_seconds() const { return series_.call_seconds.front(); }
  [[nodiscard]] Series series(Index uncounted = 1) const { return summarized(series_, reports_, uncounted); }

 private:
  DistributedSolution<T> timed_call() {
    from_all_ranks(problem_.runtime, 0);  // So that all start together.
    const Stopwatch stopwatch;
    DistributedSolution<T> solution = solver_();
    series_.call_seconds.push_back(std::ranges::max(from_all_ranks(problem_.runtime, stopwatch.seconds())));
    reports_.push_back(solution.report);
    return solution;
  }

  const DistributedProblem<T>& problem_;
  std::function<DistributedSolution<T>()> solver_;
  Series series_;
  std::vector<Report> reports_;
};

template <Scalar T> void measure_ours(Runtime& runtime, Measurement& measurement) {
  const Request& request = measurement.request;
  const std::size_t idle_bytes = idle_resident_bytes();
  const DistributedProblem<T> problem(runtime, request, {.grid = request.grid, .memory = request.memory});
  DistributedTrial<T> ours(
      problem, [&] { return solve_with_tilewave(problem); }, idle_bytes);
  ours.repeat(request.repeats);
  measurement.ours = ours.series();
  if (!request.trace.empty()) measurement.traced_seconds = ours.trace(request.trace);
}

template <Scalar T>
PeerRun measure_peer(Runtime& runtime, const Request& request, PeerRun run,
                     DistributedPeer<T> (*load)(const DistributedProblem<T>&)) {
  try {
    runtime.wait_all();
    const std::size_t idle_bytes = idle_resident_bytes();
    const DistributedProblem<T> problem(runtime, request, peer_distribution(runtime.info().ranks));
    const DistributedPeer<T> peer = load(problem);
    run.routine = peer.routine;
    run.version = peer.version;
    DistributedTrial<T> trial(problem, peer.solve, idle_bytes);
    const PeerCalls calls = peer_calls(request, trial.first_seconds());
    trial.repeat(calls.count - 1);
    run.series = trial.series(calls.uncounted);
    require_accurate_peer(run.series->accuracy);
  } catch (const Error& error) {
    run.error = error.what();
  }
  return run;
}

template <Scalar T> Measurement measure_in(Runtime& runtime, const Request& request) {
  Measurement measurement;
  measurement.request = request;
  measurement.element_size = sizeof(T);
  measure_ours<T>(runtime, measurement);
  if (!request.with_peer || runtime.info().ranks == 1 || !scalapack_is_peer_of(*request.routine)) return measurement;
  measurement.peer = measure_peer(runtime, request, {"ScaLAPACK", scalapack_routine(request)}, scalapack_peer<T>);
  if (request.has_spectrum()) measurement.second_peer = measure_peer(runtime, request, {"ELPA"}, elpa_peer<T>);
  return measurement;
}

}  // namespace

Measurement measure_on_ranks(Runtime& runtime, const Request& request) {
  if constexpr (gpu::built) {
    if (runtime.has_gpu()) gpu::select(runtime.info().gpu->ordinal);
  }
  return in_precision(request.precision, [&]<Scalar T>(T /*precision*/) { return measure_in<T>(runtime, request); });
}

}  // namespace tilewave::bench
