#include "tools/bench/measure.hpp"

#include <deque>
#include <utility>

#include "io/accuracy.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/worker.hpp"
#include "tools/bench/cuda/gpu.hpp"
#include "tools/bench/cuda/versions.hpp"
#include "tools/bench/lapack.hpp"
#include "tools/bench/routine.hpp"

namespace tilewave::bench {
namespace {

constexpr Index warm_up_order = 1024;
constexpr Index warm_up_batch = 32;
/// A loop over a batch can take minutes. It is not run if a part of it shows that it takes this many times too long.
constexpr double hopeless_loop = 3;
/// Beside a call this long, what a first call costs extra is noise.
constexpr double slow_peer_seconds = 2;
/// One call is too noisy to compare routes that are quicker than this.
constexpr double quick_route_seconds = 0.1;
/// From this order up, our errors may not be much above the peer's. Below it, their ratio is mostly noise.
constexpr Index least_order_held_to_peer = 4096;
constexpr double allowed_over_peer = 10;

/// Calls a solver again and again on the restored problem, and checks each solution.
template <Scalar T> class Trial {
 public:
  /// Makes the first call. The solver is made within the count of memory, so that its workspace counts.
  Trial(const Problem<T>& problem, std::function<Solver<T>()> make_solver)
      : problem_(problem), make_solver_(std::move(make_solver)) {
    problem.restore();
    Solution<T> solution;
    series_.peak_gpu_bytes = peak_gpu_bytes([&] {
      solver_ = make_solver_();
      solution = solver_();
    });
    record(solution);
  }

  void repeat_until(Index calls) {
    while (std::ssize(series_.call_seconds) < calls) {
      if (!solver_) solver_ = make_solver_();
      problem_.restore();
      record(solver_());
    }
  }

  /// Until the next repeat.
  void free_workspace() { solver_ = nullptr; }

  /// The seconds of one more call, which is kept out of the series.
  double trace(Runtime& runtime, const std::string& path) {
    problem_.restore();
    TraceScope scope(runtime, path);
    const double seconds = solver_().seconds;
    scope.finish();
    return seconds;
  }

  [[nodiscard]] double first_seconds() const { return series_.call_seconds.front(); }
  [[nodiscard]] const std::vector<std::vector<Real<T>>>& values() const { return values_; }

  [[nodiscard]] Series series(Index uncounted = 1) const { return summarized(series_, reports_, uncounted); }

 private:
  std::optional<std::size_t> peak_gpu_bytes(const std::function<void()>& work) const {
    if constexpr (gpu::built) {
      const Index input_elements =
          problem_.request.height() * problem_.a.working.view.cols * (problem_.request.has_b() ? 2 : 1);
      if (problem_.has_gpu)
        return gpu::peak_growth(work) + (problem_.a.working.on_gpu() ? input_elements * sizeof(T) : 0);
    }
    work();
    return std::nullopt;
  }

  void record(const Solution<T>& solution) {
    series_.call_seconds.push_back(solution.seconds);
    series_.iterations = solution.iterations;
    reports_.push_back(solution.report);
    values_.push_back(solution.values);
    series_.accuracy.include(checker_.check(solution));
  }

  const Problem<T>& problem_;
  std::function<Solver<T>()> make_solver_;
  Solver<T> solver_;
  Checker<T> checker_{problem_};
  Series series_;
  std::vector<Report> reports_;
  std::vector<std::vector<Real<T>>> values_;
};

template <Scalar T> Solver<T> tilewave_solver(Runtime& runtime, const Problem<T>& problem) {
  return [&] {
    const BlockingScope blocking;  // As the peer's calls are.
    Solution<T> solution = problem.request.template calls<T>().solve(runtime, problem);
    runtime.wait_all();  // An idle runtime gives the BLAS its threads back, for the check and the peer.
    return solution;
  };
}

template <Scalar T> Peer<T> peer_for(const Problem<T>& problem) {
  const Calls<T>& calls = problem.request.template calls<T>();
#if TILEWAVE_CUDA
  if (problem.has_gpu) return {"cuSOLVER", gpu::cusolver_version(), calls.cusolver_routes()};
#endif
  return {"LAPACK", lapack_version(), calls.lapack_routes()};
}

/// Loads the route's code and starts its threads, without the cost of a call at full size.
template <Scalar T> void warm_up(const Route<T>& route, Request request, bool has_gpu) {
  request.n = std::min(request.n, warm_up_order);
  if (request.rows) request.rows = std::min(*request.rows, 2 * request.n);
  request.batch = std::min(request.batch, warm_up_batch);
  const Problem<T> small(request, has_gpu);
  small.restore();
  route.make_solver(small)();
}

/// From the time of a few matrices.
template <Scalar T> double estimated_seconds(const Route<T>& loop, Request request, bool has_gpu) {
  const Index whole = std::exchange(request.batch, warm_up_batch);
  const Problem<T> part(request, has_gpu);
  Trial<T> trial(part, [&] { return loop.make_solver(part); });
  trial.repeat_until(2);
  return trial.series().seconds * double(whole) / double(warm_up_batch);
}

/// Tries each route, and returns the trial of the fastest accurate one, or else of the fastest. Throws the last Error
/// if none takes the problem.
template <Scalar T>
Trial<T> fastest_route(const Problem<T>& problem, const std::vector<Route<T>>& routes, Measurement& measurement) {
  if (routes.empty()) throw Error("it has no such routine");
  std::deque<Trial<T>> trials;
  Trial<T>* best = nullptr;
  const auto rank = [](const Series& series) { return std::pair(!series.accuracy.passes(), series.seconds); };
  for (const Route<T>& route : routes) {
    if (!trials.empty()) trials.back().free_workspace();
    if (best == nullptr) measurement.peer.routine = route.routine;
    RouteTime& time = measurement.peer.routes.emplace_back(RouteTime{route.routine});
    try {
      warm_up(route, problem.request, problem.has_gpu);
      if (route.is_loop && problem.request.batch > 2 * warm_up_batch && best != nullptr &&
          best->series().accuracy.passes()) {
        const double estimate = estimated_seconds(route, problem.request, problem.has_gpu);
        if (estimate > hopeless_loop * best->series().seconds) {
          time = {route.routine + " (estimated)", estimate};
          continue;
        }
      }
      Trial<T>& trial = trials.emplace_back(problem, [&] { return route.make_solver(problem); });
      const double first = trial.first_seconds();
      if (first < quick_route_seconds) trial.repeat_until(peer_calls(problem.request, first).count);
      if (trial.series().accuracy.passes()) time.seconds = trial.series().seconds;
      if (best != nullptr && rank(best->series()) <= rank(trial.series())) continue;
      best = &trial;
      measurement.peer.routine = route.routine;
    } catch (const Error&) {
      if (best == nullptr && &route == &routes.back()) throw;
    }
  }
  return std::move(*best);
}

template <Scalar T> void measure_peer(const Problem<T>& problem, const Trial<T>& ours, Measurement& measurement) {
  const Peer<T> library = peer_for(problem);
  measurement.peer.name = library.name;
  measurement.peer.version = library.version;
  Trial<T> peer = fastest_route(problem, library.routes, measurement);
  const PeerCalls calls = peer_calls(problem.request, peer.first_seconds());
  peer.repeat_until(calls.count);
  measurement.peer.series = peer.series(calls.uncounted);
  require_accurate_peer(measurement.peer.series->accuracy);
  if (peer.values().front().empty()) return;
  double difference = 0;
  for (const auto& values : ours.values()) {
    difference = worse(difference, value_difference(problem, values, peer.values().front()));
  }
  measurement.value_difference = difference;
}

template <Scalar T> Measurement measure_in(Runtime& runtime, const Request& request) {
  if constexpr (gpu::built) {
    if (runtime.has_gpu()) gpu::select(runtime.info().gpu->ordinal);
  }
  const Problem<T> problem(request, runtime.has_gpu());
  Measurement measurement;
  measurement.request = request;
  measurement.element_size = sizeof(T);

  Trial<T> ours(problem, [&] { return tilewave_solver(runtime, problem); });
  ours.repeat_until(1 + request.repeats);
  measurement.ours = ours.series();
  if (!request.trace.empty()) measurement.traced_seconds = ours.trace(runtime, request.trace);
  runtime.release_gpu_memory();

  if (!request.with_peer) return measurement;
  try {
    measure_peer(problem, ours, measurement);
  } catch (const Error& error) {
    measurement.peer.error = error.what();
  }
  return measurement;
}

}  // namespace

Series summarized(Series series, const std::vector<Report>& reports, Index uncounted) {
  const std::vector<double>& calls = series.call_seconds;
  std::vector<double> counted(calls.begin() + std::min(uncounted, std::ssize(calls) - 1), calls.end());
  std::ranges::sort(counted);
  series.seconds = counted[counted.size() / 2];
  series.report = reports[std::ranges::find(calls, series.seconds) - calls.begin()];
  return series;
}

PeerCalls peer_calls(const Request& request, double first_seconds) {
  if (request.peer_calls) return {*request.peer_calls, 1};
  if (first_seconds > slow_peer_seconds) return {std::max<Index>(request.repeats, 1), 0};
  return {1 + request.repeats, 1};
}

void require_accurate_peer(const Accuracy& accuracy) {
  if (!accuracy.passes()) throw NumericalError("its result fails the accuracy check");
}

std::vector<std::string> Measurement::failures() const {
  std::vector<std::string> found;
  const auto require = [&](const std::string& what, std::optional<double> ratio, double limit,
                           const std::string& bound) {
    if (ratio && !(*ratio <= limit)) found.push_back(what + " is above " + bound);
  };
  const auto require_accurate = [&](const std::string& what, std::optional<double> ratio) {
    require(what, ratio, io::accuracy_limit, "LAPACK's limit");
  };
  const auto require_near_peer = [&](const std::string& what, std::optional<double> ratio, double peer_ratio) {
    const double one_rounding = 1 / double(request.height());
    require(what, ratio, allowed_over_peer * std::max(peer_ratio, one_rounding), "ten times the peer's");
  };

  require_accurate("the residual", ours.accuracy.residual);
  require_accurate("the orthogonality error", ours.accuracy.orthogonality);
  if (!peer.series || !peer.error.empty()) return found;
  require_accurate("the difference from the peer's values", value_difference);
  if (request.n >= least_order_held_to_peer && request.result_columns() > 0) {
    require_near_peer("the residual", ours.accuracy.residual, peer.series->accuracy.residual);
    require_near_peer("the orthogonality error", ours.accuracy.orthogonality,
                      peer.series->accuracy.orthogonality.value_or(0));
  }
  return found;
}

Measurement measure(Runtime& runtime, const Request& request) {
  return in_precision(request.precision, [&]<Scalar T>(T /*precision*/) { return measure_in<T>(runtime, request); });
}

}  // namespace tilewave::bench
