#include <doctest/doctest.h>

#include <fstream>
#include <future>

#include "tests/tools/results.hpp"

namespace tilewave::test {
namespace {

TEST_CASE("tune saves a profile that later runs load") {
  const ScratchFolder cache;
  const std::vector<std::string> variables{"TILEWAVE_GPUS=0", "TILEWAVE_BAND=16", "TILEWAVE_CACHE=" + cache.path()};
  const Outcome tuned = run_tilewave({"tune", "--n", "160", "--budget", "600"}, variables);
  REQUIRE(tuned.status == 0);
  CHECK(contains(tuned.out, "a gain of"));
  CHECK(contains(tuned.err, "TILEWAVE_SCHED=dmdas: "));
  CHECK_FALSE(contains(tuned.err, "TILEWAVE_BAND"));

  const std::string info = run_tilewave({"info"}, variables).out;
  std::istringstream lines(tuned.out.substr(tuned.out.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = info.find(line.substr(0, line.find('=')) + ' ');
    CHECK(info.substr(start, info.find('\n', start) - start).ends_with("(profile)"));
  }

  const std::size_t start = tuned.err.rfind("Saved as ") + 9;
  const std::string path = tuned.err.substr(start, tuned.err.size() - start - 1);
  std::ofstream(path) << "{";
  const Outcome damaged = run_tilewave({"info"}, variables);
  CHECK(damaged.status == 2);
  CHECK(contains(damaged.err, path));
  const Outcome again = run_tilewave({"tune", "--n", "160", "--budget", "0.000001"}, variables);
  CHECK_FALSE(contains(again.err, "TILEWAVE_TILE"));
  CHECK(run_tilewave({"info"}, variables).status == 0);
}

TEST_CASE("tuning a linear solver leaves the eigensolver's settings alone") {
  const ScratchFolder folder;
  for (const char* routine : {"cholesky", "lu", "qr", "solve-mixed"}) {
    const Outcome tuned =
        run_tilewave({"tune", "--routine", routine, "--n", "100", "--budget", "600", "-o", folder.path("profile.json")},
                     {"TILEWAVE_GPUS=0", "TILEWAVE_SCHED=tilewave"});
    INFO(tuned.err);
    REQUIRE(tuned.status == 0);
    CHECK(contains(tuned.err, "TILEWAVE_LOOKAHEAD"));
    for (const char* trial : {"_BAND", "_PANEL", "_SWEEPS", "_REFLECTORS", "direct at"})
      CHECK_FALSE(contains(tuned.err, trial));
  }
}

TEST_CASE("two processes at once on a cold cache both finish") {
  const ScratchFolder cache;
  const auto solve = [&] {
    return run_tilewave({"eig", "min:300", "--check"}, {"TILEWAVE_CACHE=" + cache.path(), "OPENBLAS_NUM_THREADS=16"});
  };
  auto other = std::async(std::launch::async, solve);
  CHECK(solve().status == 0);
  CHECK(other.get().status == 0);
}

}  // namespace
}  // namespace tilewave::test
