// tilewave tune: searches for faster settings and saves them as this hardware's profile.
// One setting at a time: each of its values is timed in turn with the best settings so far, and kept if it wins.
#include <filesystem>
#include <iomanip>
#include <iostream>

#include "tilewave/errors.hpp"
#include "tilewave/tuning.hpp"
#include "tools/bench/measure.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/contest.hpp"
#include "tools/cli/reporting.hpp"

namespace tilewave::cli {
namespace {

constexpr int rounds_to_choose = 3;
/// Among many candidates one may be lucky, so what was chosen meets the defaults once more.
constexpr int rounds_to_confirm = 4;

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

template <class Value>
void add(std::vector<Candidate>& list, const char* variable, std::optional<Value> Settings::*field,
         const std::vector<Value>& values) {
  for (const Value& value : values) {
    std::ostringstream spelt;
    spelt << value;
    list.push_back({variable, spelt.str(), [=](Settings& settings) { settings.*field = value; }});
  }
}

using Sizes = std::vector<Index>;

/// What a profile can set for one routine. Those with the most to gain come first.
std::vector<Candidate> candidates_for_calls(const bench::Request& request, bool gpu) {
  std::vector<Candidate> list;
  if (!request.has_spectrum()) {
    add(list, "TILEWAVE_LOOKAHEAD", &Settings::lookahead, {0, 2, 4});
    return list;
  }
  // The GPU's fast back-transformation has one bandwidth.
  if (!gpu) add(list, "TILEWAVE_BAND", &Settings::band, {32, 48, 64});
  add(list, "TILEWAVE_PANEL", &Settings::panel, gpu ? Sizes{256, 512, 1024} : Sizes{64, 192, 256});
  add(list, "TILEWAVE_SWEEPS", &Settings::sweeps, gpu ? Sizes{1024, 4096} : Sizes{4, 8, 16});
  if (request.result_columns() == 0) return list;
  add(list, "TILEWAVE_REFLECTORS", &Settings::reflectors, gpu ? Sizes{256, 512, 1024} : Sizes{64, 192, 256});
  if (gpu) add(list, "TILEWAVE_CPU_SHARE", &Settings::cpu_share, {0.02, 0.1});
  return list;
}

/// What would reach all of a program's routines, and so is only suggested.
std::vector<Candidate> candidates_for_programs(bool gpu) {
  std::vector<Candidate> list;
  add(list, "TILEWAVE_TILE", &Settings::tile, gpu ? Sizes{1024, 2048, 4096} : Sizes{128, 256, 384, 512});
  if (gpu) add(list, "TILEWAVE_STREAMS", &Settings::streams, {2, 4});
  add(list, "TILEWAVE_BIND", &Settings::bind, {true});
  add(list, "TILEWAVE_SCHED", &Settings::sched, {"prio", "lws", "dmdas"});
  return list;
}

/// A size that makes as many tasks as the default does is the default, or as good as.
bool is_a_size(const std::string& variable) {
  constexpr std::array sizes{"TILEWAVE_TILE", "TILEWAVE_BAND", "TILEWAVE_PANEL", "TILEWAVE_SWEEPS",
                             "TILEWAVE_REFLECTORS"};
  return std::ranges::find(sizes, variable) != sizes.end();
}

/// The orders that one which was timed stands for. Those of orders that rise by half adjoin.
TunedSizes around(Index order, const Settings& settings) {
  return {order - order / 6, order + order / 4 - 1, settings};
}

/// Settings, and the variables that spell them.
struct Choice {
  Settings settings;
  std::map<std::string, std::string> variables;

  [[nodiscard]] std::string label() const {
    std::string words;
    for (const auto& [variable, value] : variables)
      words.append(words.empty() ? "" : " ").append(variable + '=').append(value);
    return words.empty() ? "the defaults" : words;
  }
};

class Search {
 public:
  explicit Search(const Arguments& arguments) : budget_(arguments.budget), info_(Runtime({.profile = "none"}).info()) {
    request_.routine = &bench::routine_named(arguments.routine);
    request_.n = arguments.order.value_or(info_.gpu ? 8192 : 2000);
    request_.memory = info_.gpu ? Memory::device : Memory::pageable;
    request_.algorithm = EigenAlgorithm::two_stage;
    request_.repeats = 1;
    request_.with_peer = false;
    report_warnings(info_);
  }

  TunedRoutine run() {
    TunedRoutine tuned{request_.routine->name_of_calls, {}};
    std::cout << std::setprecision(3) << request_.routine->name << " at n = " << request_.n << ": ";
    Choice best;
    if (const auto win = improve(best, candidates_for_calls(request_, info_.gpu.has_value()))) {
      std::cout << win->holder_seconds << " s with the defaults, " << win->challenger_seconds << " s tuned, a gain of "
                << win->holder_seconds / win->challenger_seconds << '\n';
      for (const auto& [variable, value] : best.variables) std::cout << variable << '=' << value << '\n';
      tuned.sizes.push_back(around(request_.n, best.settings));
    } else {
      std::cout << "no setting of the routine showed a gain of 3% beyond the noise\n";
    }
    if (Choice wider = best; const auto win = improve(wider, candidates_for_programs(info_.gpu.has_value()))) {
      std::cerr << "A program that mostly does this gains " << win->holder_seconds / win->challenger_seconds << " with "
                << wider.label() << ". That bears on other routines too, so it is left to you to set\n";
    }
    if (request_.has_spectrum() && !is_fixed("TILEWAVE_DIRECT_THRESHOLD")) choose_paths(tuned);
    if (out_of_time_) std::cerr << "The budget ran out before the search ended\n";
    return tuned;
  }

 private:
  [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// The environment would beat the profile anyway.
  [[nodiscard]] bool is_fixed(const std::string& variable) const {
    return std::ranges::find(info_.settings, variable, &SettingInForce::variable)->source == SettingSource::environment;
  }

  /// Nothing, unless the budget allows this trial and `spare_trials` more.
  std::optional<double> time(const Choice& choice, const bench::Request& request, int spare_trials = 0) {
    const double begun = elapsed();
    if (begun + (1 + spare_trials) * last_trial_ > budget_) {
      out_of_time_ = true;
      return std::nullopt;
    }
    Settings settings = choice.settings;
    settings.profile = "none";
    Runtime runtime(settings);
    const bench::Measurement measured = bench::measure(runtime, request);
    if (!measured.failures().empty())
      throw NumericalError("with " + choice.label() + ", " + measured.failures().front());
    last_report_ = measured.ours.report;
    last_trial_ = elapsed() - begun;
    std::cerr << '[' << std::lround(elapsed()) << " of " << budget_ << " s] n = " << request.n << ", " << choice.label()
              << ": " << measured.ours.seconds << " s\n";
    return measured.ours.seconds;
  }

  [[nodiscard]] Index last_tasks() const { return last_report_.cpu_tasks + last_report_.gpu_tasks; }

  /// Changes `best` only if that is a gain, which it returns.
  std::optional<Win> improve(Choice& best, const std::vector<Candidate>& candidates) {
    Choice leader = best;
    for (const Candidate& candidate : candidates) {
      if (is_fixed(candidate.variable)) continue;
      Choice challenger = leader;
      candidate.apply(challenger.settings);
      challenger.variables[candidate.variable] = candidate.value;
      const int spare_trials = leader.variables != best.variables ? 2 * rounds_to_confirm + 1 : 0;
      Index leaders_tasks = 0;
      const auto time_leader = [&] {
        const auto seconds = time(leader, request_, spare_trials);
        leaders_tasks = last_tasks();
        return seconds;
      };
      const auto time_challenger = [&] {
        const auto seconds = time(challenger, request_, spare_trials);
        return is_a_size(candidate.variable) && last_tasks() == leaders_tasks ? std::nullopt : seconds;
      };
      if (contest(rounds_to_choose, time_leader, time_challenger)) leader = challenger;
    }
    if (leader.variables == best.variables) return std::nullopt;
    const auto win = contest(
        rounds_to_confirm, [&] { return time(best, request_); }, [&] { return time(leader, request_); });
    if (win) best = leader;
    return win;
  }

  /// At each order of a rising sequence, tries the path that the defaults do not take: direct, or two stages.
  void choose_paths(TunedRoutine& tuned) {
    bench::Request request = request_;
    request.algorithm = EigenAlgorithm::automatic;
    for (request.n = info_.gpu ? 1000 : 100; request.n <= request_.n; request.n += request.n / 2) {
      if (!time({}, request)) return;
      const std::string usual_method = last_report_.method;
      const Index threshold = usual_method == "direct" ? 0 : 2 * request.n;
      const Choice other{{.direct_threshold = threshold}, {{"TILEWAVE_DIRECT_THRESHOLD", std::to_string(threshold)}}};
      const auto time_other = [&] {
        const auto seconds = time(other, request);
        return last_report_.method == usual_method ? std::nullopt : seconds;
      };
      if (!contest(
              rounds_to_choose + rounds_to_confirm, [&] { return time({}, request); }, time_other))
        continue;
      tuned.sizes.push_back(around(request.n, other.settings));
      std::cout << other.label() << " near n = " << request.n << '\n';
    }
  }

  Clock::time_point start_ = Clock::now();
  double budget_;
  double last_trial_ = 0;
  bool out_of_time_ = false;
  Report last_report_;
  Info info_;
  bench::Request request_;
};

bool is_damaged(const std::string& profile) {
  try {
    if (std::filesystem::exists(profile)) Runtime({.profile = profile});
    return false;
  } catch (const FileError&) {
    return true;
  }
}

void run(const Arguments& arguments) {
  const TunedRoutine tuned = Search(arguments).run();
  const std::string path =
      arguments.output.empty() ? Runtime({.profile = "none"}).info().profile_path : arguments.output;
  if (tuned.sizes.empty() && !is_damaged(path)) {
    std::cerr << "Nothing was saved\n";
    return;
  }
  tuned.save(Runtime({.profile = "none"}), path);
  std::cerr << "Saved as " << path << '\n';
}

void add_tune_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& tune =
      *app.add_subcommand("tune", "Search for faster settings, and save them for later runs on this hardware");
  tune.add_option("--budget", arguments->budget, "Seconds to search for")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  tune.add_option("--routine", arguments->routine, "What to make fast, in double precision")
      ->capture_default_str()
      ->check(CLI::IsMember(bench::routine_names()));
  tune.add_option("--n", arguments->order, "Its order; by default 8192 with a GPU and 2000 without")
      ->check(CLI::Range(Index{1}, std::numeric_limits<Index>::max()));
  tune.add_option("-o,--output", arguments->output,
                  "A file for TILEWAVE_PROFILE to name, instead of the one in the cache");
  keep_to_one_process(tune);
  tune.callback([arguments] { run(*arguments); });
}

const Command command(add_tune_command);

}  // namespace
}  // namespace tilewave::cli
