#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>
#include <sstream>

#include "tests/distributed/mpirun.hpp"
#include "tests/tools/results.hpp"
#include "traces/formats.hpp"

namespace tilewave::test {
namespace {

Outcome tilewave_on(int ranks, const std::string& words, const ScratchFolder& folder = {}) {
  return mpirun(ranks, "tilewave", words, folder.path(""));
}

TEST_CASE("eig prints its values and its report once") {
  constexpr int n = 300;
  std::vector<double> expected;
  for (int k = 1; k <= n; ++k) expected.push_back(2 - 2 * std::cos(k * std::numbers::pi / (n + 1)));
  const Outcome outcome = tilewave_on(4, "eig laplacian:300 --check");
  check_prints(outcome, expected, 30 * n * 4 * std::numeric_limits<double>::epsilon());
  for (const char* line : {"ranks: 4", "path: ", "residual: "}) CHECK(occurrences(outcome.err, line) == 1);
}

TEST_CASE("ranks that have only PMIx's and Slurm's variables solve one problem") {
  const ScratchFolder folder;
  folder.write("as-srun",
               "#!/bin/sh\nunset OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_RANK\nSLURM_STEP_NUM_TASKS=2 exec \"$@\"\n");
  std::filesystem::permissions(folder.path("as-srun"), std::filesystem::perms::owner_all);
  const Outcome outcome = mpirun(2, folder.path("as-srun"), shell_word(command_path()) + " eig laplacian:1");
  check_prints(outcome, {2}, 0);
  CHECK(occurrences(outcome.err, "ranks: 2") == 1);
}

TEST_CASE("solve reads files, and falls back from Cholesky's factorization to LU") {
  const ScratchFolder folder;
  folder.write("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n2\n1\n");
  folder.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n5\n4\n");
  const Outcome outcome = tilewave_on(3, "solve a.mtx b.mtx --check", folder);
  check_prints(outcome, {1, 2}, 1e-14);
  CHECK(occurrences(outcome.err, "method: lu") == 1);
}

TEST_CASE("a failure is printed once, and gives mpirun the command's status") {
  const auto check_fails_with = [](const std::string& words, int status, const std::string& cause) {
    const Outcome outcome = tilewave_on(2, words);
    INFO(outcome.err);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK(occurrences(outcome.err, cause) == 1);
  };
  check_fails_with("eig min:300 symmetric:300", 1, "not positive definite");
  check_fails_with("eig missing.mtx", 2, "missing.mtx");
  check_fails_with("solve spd:9 general:9x1 --method mixed", 2, "one process only");
}

bool has_library(const std::string& file) {
  return std::system(("ls /usr/lib/*/" + file + " >/dev/null 2>&1").c_str()) == 0;
}
bool has_scalapack() { return has_library("libscalapack-openmpi.so.2.2"); }

TEST_CASE("ScaLAPACK gives right results on our local arrays" * doctest::skip(!has_scalapack())) {
  const Outcome outcome = tilewave_on(4, "bench cholesky,eig --n 150 --precision z --repeats 0 --json");
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  std::istringstream lines(outcome.out);
  for (const char* routine : {"pzpotrf", "pzheevd"}) {
    nlohmann::json line;
    lines >> line;
    CHECK(line["peer"] == "ScaLAPACK");
    CHECK(line["peer_routine"] == routine);
    CHECK(line["peer_error"].is_null());
    CHECK(line["peer_version"].get<std::string>().starts_with("2.2"));
  }
}

TEST_CASE("ELPA gives right results on our local arrays" * doctest::skip(!has_library("libelpa.so.19"))) {
  for (const std::string precision : {"d", "z"}) {  // Debian builds it without single precision.
    const Outcome outcome = tilewave_on(4, "bench eig --n 150 --repeats 0 --json --precision " + precision);
    INFO(outcome.out, outcome.err);
    CHECK(outcome.status == 0);
    const nlohmann::json elpa = nlohmann::json::parse(outcome.out).at("second_peer");
    CHECK(elpa.at("peer") == "ELPA");
    CHECK(elpa.at("peer_error").is_null());
    CHECK(elpa.at("peer_routine").get<std::string>().starts_with("ELPA_2STAGE_"));
    CHECK(elpa.at("peer_residual") > 0);
  }
}

TEST_CASE("bench goes on when its peers cannot cope with ranks that have no columns" *
          doctest::skip(!has_scalapack())) {
  const Outcome outcome = tilewave_on(3, "bench eig,cholesky --n 40 --repeats 0 --json");
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK(occurrences(outcome.out, R"("failures":[])") == 2);
}

TEST_CASE("bench counts each rank's memory, bytes and flops, and one trace shows them all") {
  const ScratchFolder folder;
  const Outcome outcome =
      tilewave_on(4, "bench cholesky --n 1024 --repeats 0 --no-peer --json --trace all.paje", folder);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const auto line = nlohmann::json::parse(outcome.out);
  const std::vector<std::uint64_t> sent = line["rank_sent_bytes"];
  REQUIRE(sent.size() == 4);
  for (int rank = 0; rank < 4; ++rank) CHECK(line["rank_peak_bytes"][rank] > line["rank_idle_bytes"][rank]);
  const std::vector<double> flops = line["rank_flops"];
  CHECK(std::reduce(flops.begin(), flops.end()) == doctest::Approx(std::pow(1024, 3) / 3).epsilon(0.02));

  const traces::Trace trace = traces::read_trace(folder.path("all.paje"));
  std::vector<std::uint64_t> traced(4);
  const auto rank_of = [&](std::size_t row) { return std::stoi(trace.rows.at(row).name.substr(std::size("Rank"))); };
  for (const traces::Message& message : trace.messages) {
    CHECK(rank_of(message.from_row) != rank_of(message.to_row));
    traced.at(rank_of(message.from_row)) += message.bytes;
  }
  CHECK(traced == sent);
  CHECK(std::reduce(sent.begin(), sent.end()) > 0);
}

}  // namespace
}  // namespace tilewave::test
