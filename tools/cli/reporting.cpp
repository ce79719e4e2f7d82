#include "tools/cli/reporting.hpp"

#include <unistd.h>

#include <cstdio>

#include "tilewave/errors.hpp"
#include "tools/cli/session.hpp"

namespace tilewave::cli {
namespace {

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

void report_warnings(const Info& info) {
  for (const std::string& warning : info.warnings) std::cerr << "warning: " << warning << '\n';
}

void show_progress(const Completion& call) {
  using namespace std::chrono_literals;
  constexpr const char* erase_line = "\r\x1b[K";
  const Clock::time_point start = Clock::now();
  if (!is_first_rank() || isatty(STDERR_FILENO) == 0 || call.wait_for(1s)) return;
  do {
    const Progress progress = call.progress();
    std::fprintf(stderr, "%s%3.0f%%  %s, %.0f s", erase_line, 100 * progress.fraction, progress.stage.c_str(),
                 seconds_since(start));
  } while (!call.wait_for(250ms));
  std::fputs(erase_line, stderr);
}

void report_timings(const Completion& call, Clock::time_point start, const Info& info) {
  if (!is_first_rank()) return;
  const Report report = call.report();
  std::fprintf(stderr, "path: %s\n", report.path().c_str());
  if (info.ranks > 1) std::fprintf(stderr, "ranks: %d\n", info.ranks);
  std::fprintf(stderr, "time: %.3f s, after %.3f s of start-up\n", seconds_since(start), info.startup_seconds);
  for (const StageTime& stage : report.stages)
    std::fprintf(stderr, "  %s: %.3f s\n", stage.name.c_str(), stage.seconds);
}

void report_checks(const std::vector<Check>& checks, double limit) {
  std::string missed;
  for (const Check& check : checks) {
    std::fprintf(stderr, "%s: %.3g n*eps (limit %.3g)\n", check.name.c_str(), check.ratio, limit);
    if (!(check.ratio <= limit)) missed += (missed.empty() ? "" : " and ") + check.name;
  }
  if (!missed.empty()) throw NumericalError("the result fails the check of its " + missed);
}

}  // namespace tilewave::cli
