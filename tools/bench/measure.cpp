#include "tools/bench/measure.hpp"

#include "io/accuracy.hpp"
#include "tilewave/errors.hpp"
#include "tools/bench/cuda/gpu.hpp"

namespace tilewave::bench {
namespace {

constexpr Index warm_up_order = 1024;
/// Unless asked to, a peer that takes longer than this is not called again.
constexpr double slow_peer_seconds = 2;
/// From this order up, our errors may not be much above the peer's. Below it, their ratio is mostly noise.
constexpr Index least_order_held_to_peer = 4096;
constexpr double allowed_over_peer = 10;

/// Calls a solver again and again on the restored problem, and checks each solution.
template <Scalar T> class Trial {
 public:
  /// Makes the first call. The solver is made within the count of memory, so that its workspace counts.
  Trial(const Problem<T>& problem, const std::function<Solver<T>()>& make_solver) : problem_(problem) {
    problem.restore();
    Solution<T> solution;
    series_.peak_gpu_bytes = peak_gpu_bytes([&] {
      solver_ = make_solver();
      solution = solver_();
    });
    record(solution);
  }

  void repeat(Index count) {
    for (; count > 0; --count) {
      problem_.restore();
      record(solver_());
    }
  }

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

  [[nodiscard]] Series series() const { return summarized(series_, reports_); }

 private:
  std::optional<std::size_t> peak_gpu_bytes(const std::function<void()>& work) const {
    if constexpr (gpu::built) {
      const Index input_elements = problem_.request.n * problem_.request.n * (problem_.request.has_b() ? 2 : 1);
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
    series_.note(check(problem_, solution));
  }

  const Problem<T>& problem_;
  Solver<T> solver_;
  Series series_;
  std::vector<Report> reports_;
  std::vector<std::vector<Real<T>>> values_;
};

template <Scalar T> Solver<T> peer_solver(const Problem<T>& problem) {
  if constexpr (gpu::built) {
    if (problem.has_gpu) return cusolver_solver(problem);
  }
  return lapack_solver(problem);
}

/// Loads the peer's code and starts its threads, without the cost of a call at full size.
template <Scalar T> void warm_up_peer(Request request, bool has_gpu) {
  request.n = std::min(request.n, warm_up_order);
  const Problem<T> small(request, has_gpu);
  small.restore();
  peer_solver(small)();
}

template <Scalar T> void measure_peer(const Problem<T>& problem, const Trial<T>& ours, Measurement& measurement) {
  const Request& request = problem.request;
  warm_up_peer<T>(request, problem.has_gpu);
  Trial<T> peer(problem, [&] { return peer_solver(problem); });
  peer.repeat(later_peer_calls(request, peer.first_seconds()));
  measurement.peer = peer.series();
  require_accurate_peer(measurement.peer->accuracy);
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
  ours.repeat(request.repeats);
  measurement.ours = ours.series();
  if (!request.trace.empty()) measurement.traced_seconds = ours.trace(runtime, request.trace);
  runtime.release_gpu_memory();

  if (!request.with_peer) return measurement;
  measurement.peer_name = runtime.has_gpu() ? "cuSOLVER" : "LAPACK";
  try {
    measure_peer(problem, ours, measurement);
  } catch (const Error& error) {
    measurement.peer_error = error.what();
  }
  return measurement;
}

}  // namespace

void Series::note(const Accuracy& found) {
  accuracy.residual = worse(accuracy.residual, found.residual);
  if (found.orthogonality) accuracy.orthogonality = worse(accuracy.orthogonality.value_or(0), *found.orthogonality);
  accuracy.checked_columns = found.checked_columns;
}

Series summarized(Series series, const std::vector<Report>& reports) {
  const std::vector<double>& calls = series.call_seconds;
  std::vector<double> later(calls.begin() + (calls.size() > 1 ? 1 : 0), calls.end());
  std::ranges::sort(later);
  series.seconds = later[later.size() / 2];
  series.report = reports[std::ranges::find(calls, series.seconds) - calls.begin()];
  return series;
}

Index later_peer_calls(const Request& request, double first_seconds) {
  return request.peer_calls.value_or(first_seconds > slow_peer_seconds ? 1 : 1 + request.repeats) - 1;
}

void require_accurate_peer(const Accuracy& accuracy) {
  if (!(worse(accuracy.residual, accuracy.orthogonality.value_or(0)) <= io::accuracy_limit)) {
    throw NumericalError("its result fails the accuracy check");
  }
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
    const double one_rounding = 1 / double(request.n);
    require(what, ratio, allowed_over_peer * std::max(peer_ratio, one_rounding), "ten times the peer's");
  };

  require_accurate("the residual", ours.accuracy.residual);
  require_accurate("the orthogonality error", ours.accuracy.orthogonality);
  if (!peer || !peer_error.empty()) return found;
  require_accurate("the difference from the peer's eigenvalues", value_difference);
  if (request.n >= least_order_held_to_peer && request.result_columns() > 0) {
    require_near_peer("the residual", ours.accuracy.residual, peer->accuracy.residual);
    require_near_peer("the orthogonality error", ours.accuracy.orthogonality, peer->accuracy.orthogonality.value_or(0));
  }
  return found;
}

Measurement measure(Runtime& runtime, const Request& request) {
  return in_precision(request.precision, [&]<Scalar T>(T /*precision*/) { return measure_in<T>(runtime, request); });
}

}  // namespace tilewave::bench
