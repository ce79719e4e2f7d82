// One setting at a time: each of its values is timed beside the best settings so far, and kept if it is clearly faster.
#include "tools/cli/tune.hpp"

#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>

#include "tilewave/errors.hpp"
#include "tools/bench/measure.hpp"
#include "tools/cli/reporting.hpp"

namespace tilewave::cli {
namespace {

using bench::Routine;

/// A smaller gain is within the noise of a run.
constexpr double clear_gain = 1.03;

struct Arguments {
  double budget = 60;
  std::optional<Index> order;
  std::string routine = "eig";
  std::string output;
};

struct Candidate {
  std::string variable;
  std::string value;
  std::function<void(Settings&)> apply;
};

/// Those with the most to gain come first.
std::vector<Candidate> candidates_for(const bench::Request& request, bool gpu) {
  std::vector<Candidate> list;
  const auto add = [&]<class Value>(const char* variable, std::optional<Value> Settings::*field,
                                    const std::vector<Value>& values) {
    for (const Value& value : values) {
      std::ostringstream spelt;
      spelt << value;
      list.push_back({variable, spelt.str(), [=](Settings& settings) { settings.*field = value; }});
    }
  };
  using Sizes = std::vector<Index>;
  add("TILEWAVE_TILE", &Settings::tile, gpu ? Sizes{1024, 2048, 4096} : Sizes{128, 256, 384, 512});
  if (!request.is_eigenproblem()) {
    add("TILEWAVE_LOOKAHEAD", &Settings::lookahead, {0, 2, 4});
  } else {
    // The GPU's fast back-transformation has one bandwidth.
    if (!gpu) add("TILEWAVE_BAND", &Settings::band, {32, 48, 64});
    add("TILEWAVE_PANEL", &Settings::panel, gpu ? Sizes{256, 512, 1024} : Sizes{64, 192, 256});
    add("TILEWAVE_SWEEPS", &Settings::sweeps, gpu ? Sizes{1024, 4096} : Sizes{4, 8, 16});
  }
  if (request.is_eigenproblem() && request.routine != Routine::eigvals) {
    add("TILEWAVE_REFLECTORS", &Settings::reflectors, gpu ? Sizes{256, 512, 1024} : Sizes{64, 192, 256});
    if (gpu) add("TILEWAVE_CPU_SHARE", &Settings::cpu_share, {0.02, 0.1});
  }
  if (gpu) add("TILEWAVE_STREAMS", &Settings::streams, {2, 4});
  add("TILEWAVE_BIND", &Settings::bind, {true});
  add("TILEWAVE_SCHED", &Settings::sched, {"prio", "lws", "dmdas"});
  return list;
}

class Search {
 public:
  explicit Search(const Arguments& arguments) : budget_(arguments.budget), info_(Runtime({.profile = "none"}).info()) {
    request_.routine = bench::named<Routine>(arguments.routine, bench::routine_names);
    request_.n = arguments.order.value_or(info_.gpu ? 8192 : 2000);
    request_.memory = info_.gpu ? Memory::device : Memory::pageable;
    request_.algorithm = EigenAlgorithm::two_stage;
    request_.repeats = 1;
    request_.with_peer = false;
    report_warnings(info_);
  }

  Settings run() {
    const double baseline = best_seconds_ = time("the defaults", best_, request_);
    for (const Candidate& candidate : candidates_for(request_, info_.gpu.has_value())) {
      if (has_time() && !is_fixed(candidate.variable)) consider(candidate);
    }
    if (request_.is_eigenproblem() && !is_fixed("TILEWAVE_DIRECT_THRESHOLD")) find_crossover();
    std::cout << std::setprecision(3) << bench::name_of(request_.routine, bench::routine_names)
              << " at n = " << request_.n << ": " << baseline << " s with the defaults, " << best_seconds_
              << " s tuned, a gain of " << baseline / best_seconds_ << '\n';
    for (const auto& [variable, value] : chosen_) std::cout << variable << '=' << value << '\n';
    return best_;
  }

 private:
  [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  [[nodiscard]] bool has_time() const { return elapsed() + longest_trial_ <= budget_; }

  /// The environment would beat the profile anyway.
  [[nodiscard]] bool is_fixed(const std::string& variable) const {
    return std::ranges::find(info_.settings, variable, &SettingInForce::variable)->source == SettingSource::environment;
  }

  double time(const std::string& label, Settings settings, const bench::Request& request) {
    const double begun = elapsed();
    settings.profile = "none";
    Runtime runtime(settings);
    const bench::Measurement measurement = bench::measure(runtime, request);
    if (!measurement.failures().empty()) throw NumericalError("with " + label + ", " + measurement.failures().front());
    longest_trial_ = std::max(longest_trial_, elapsed() - begun);
    std::cerr << '[' << std::lround(elapsed()) << " of " << budget_ << " s] " << label << ": "
              << measurement.ours.seconds << " s\n";
    return measurement.ours.seconds;
  }

  void consider(const Candidate& candidate) {
    Settings settings = best_;
    candidate.apply(settings);
    const double seconds = time(candidate.variable + '=' + candidate.value, settings, request_);
    if (seconds * clear_gain > best_seconds_) return;
    best_ = settings;
    best_seconds_ = seconds;
    chosen_[candidate.variable] = candidate.value;
  }

  /// The least order of a rising sequence at which two stages beat the direct path.
  void find_crossover() {
    bench::Request request = request_;
    for (request.n = info_.gpu ? 1000 : 100; request.n <= request_.n && has_time(); request.n += request.n / 2) {
      const auto time_of = [&](EigenAlgorithm algorithm) {
        request.algorithm = algorithm;
        return time(bench::name_of(algorithm, bench::algorithm_names) + " at n = " + std::to_string(request.n), best_,
                    request);
      };
      if (time_of(EigenAlgorithm::direct) < time_of(EigenAlgorithm::two_stage)) continue;
      best_.direct_threshold = request.n;
      chosen_["TILEWAVE_DIRECT_THRESHOLD"] = std::to_string(request.n);
      return;
    }
  }

  Clock::time_point start_ = Clock::now();
  double budget_;
  double longest_trial_ = 0;
  Info info_;
  bench::Request request_;
  Settings best_;
  double best_seconds_ = 0;
  std::map<std::string, std::string> chosen_;
};

void run(const Arguments& arguments) {
  const Settings best = Search(arguments).run();
  const Runtime runtime({.profile = "none"});
  const std::string path = arguments.output.empty() ? runtime.info().profile_path : arguments.output;
  runtime.save_profile(best, path);
  std::cerr << "Saved as " << path << '\n';
}

}  // namespace

void add_tune_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& tune =
      *app.add_subcommand("tune", "Search for faster settings, and save them for later runs on this hardware");
  tune.add_option("--budget", arguments->budget, "Seconds to search for")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  tune.add_option("--routine", arguments->routine, "What to make fast, in double precision")
      ->capture_default_str()
      ->check(CLI::IsMember(std::vector<std::string>(bench::routine_names.begin(), bench::routine_names.end())));
  tune.add_option("--n", arguments->order, "Its order; by default 8192 with a GPU and 2000 without")
      ->check(CLI::PositiveNumber);
  tune.add_option("-o,--output", arguments->output,
                  "A file for TILEWAVE_PROFILE to name, instead of the one in the cache");
  tune.callback([arguments] { run(*arguments); });
}

}  // namespace tilewave::cli
