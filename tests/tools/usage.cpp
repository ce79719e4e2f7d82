// What all subcommands share, and `info`.
#include <nlohmann/json.hpp>

#include "tests/io/samples.hpp"
#include "tests/support/machine.hpp"
#include "tests/tools/results.hpp"
#include "tilewave/settings.hpp"

namespace tilewave::test {
namespace {

TEST_CASE("help succeeds, and bad usage exits with 2") {
  const Outcome help = run_tilewave({"eig", "--help"});
  CHECK(help.status == 0);
  CHECK(contains(help.out, "--vectors"));
  check_fails({}, 2, "subcommand");
  check_fails({"eigen"}, 2, "eigen");
  check_fails({"eig"}, 2, "A is required");
  check_fails({"eig", "min:3", ""}, 2, "the name is empty");
  check_fails({"eig", "min:3", "--precision", "q"}, 2, "--precision");
  check_fails({"eig", "min:3", "--algorithm", "qr"}, 2, "two-stage");
  check_fails({"eig", "minimum:3"}, 2, "the generators are");
}

TEST_CASE("a bad file exits with 2, and one too large for memory with 3") {
  const ScratchFolder folder;
  check_fails({"eig", folder.path("none.mtx")}, 2, "none.mtx: No such file");
  check_fails({"eig", folder.write("a.mtx", mtx("array real general\n1 1\n1,5\n"))}, 2, "a.mtx, line 3: '1,5'");
  const std::string huge = folder.write("huge.mtx", mtx("coordinate real symmetric\n1000000000 1000000000 0\n"));
  check_fails({"eig", huge}, 3, "8000000000000000000 bytes");
  check_fails({"eig", "symmetric:1000000000"}, 3, "8000000000000000000 bytes");
  check_fails({"eig", "symmetric:1000000000", "--check"}, 3, "32000000000000000000 bytes");
}

TEST_CASE("an output is checked before any input is made, and is never an input") {
  const ScratchFolder folder;
  check_fails({"eig", "symmetric:1000000000", "--vectors", folder.path("no/z.npy")}, 2, "cannot write");
  check_fails({"solve", "spd:1000000000", "min:1000000000", "-o", folder.path("x.xlsx")}, 2, "must end in");
  const std::string b = folder.write("b.mtx", mtx("array real general\n1 1\n2\n"));
  check_fails({"solve", "min:1", b, "-o", folder.path("./b.mtx")}, 2, "would overwrite the input");
}

TEST_CASE("a result that cannot be printed is a failure") {
  const int status = std::system((shell_word(command_path()) + " eig min:3 >/dev/full 2>/dev/null").c_str());
  CHECK(WEXITSTATUS(status) == 2);
}

TEST_CASE("info shows the settings in force and their source") {
  const Outcome text = run_tilewave({"info"}, {"TILEWAVE_TILE=96", "TILEWAVE_GPU_MULTIPROCESSORS=46"});
  CHECK(text.status == 0);
  CHECK(contains(text.out, "96 (environment)"));
  CHECK(contains(text.out, "TILEWAVE_GPU_MULTIPROCESSORS 46"));  // The longest name.
  CHECK(contains(text.out, "TILEWAVE_SWEEPS              auto"));
  const auto info = nlohmann::json::parse(run_tilewave({"info", "--json"}, {"TILEWAVE_CPUS=1", "TILEWAVE_GPUS=0"}).out);
  CHECK(info.at("cpu_workers") == 1);
  CHECK(info.at("gpu").is_null());
  CHECK(info.at("why_no_gpu") == "TILEWAVE_GPUS is 0");
  CHECK(info.at("settings").at("TILEWAVE_CPUS").at("source") == "environment");
  CHECK(info.at("topology").at("host_memory") > 0);
}

TEST_CASE("info and the benchmark name the kernels of a smaller GPU" * needs_gpu()) {
  const std::vector<std::string> smaller{"TILEWAVE_GPU_MULTIPROCESSORS=20", "TILEWAVE_GPU_SHARED_MEMORY=99KiB"};
  CHECK(contains(run_tilewave({"info"}, smaller).out, "tridiagonalization on the chip, up to order 320"));
  const Outcome bench = run_tilewave({"bench", "eig", "--n", "500", "--no-peer", "--json"}, smaller);
  CHECK(contains(nlohmann::json::parse(bench.out).at("kernels").dump(), "chase reflectors in a small window"));
}

TEST_CASE("a cap on shared memory below every GPU's is refused") {
  CHECK(contains(run_tilewave({"info"}, {"TILEWAVE_GPU_SHARED_MEMORY=48KiB"}).err, "at least 99KiB"));
}

TEST_CASE("info describes every setting") {
  const Outcome table = run_tilewave({"info", "--settings"});
  for (const SettingDescription& setting : describe_settings())
    CHECK(contains(table.out, "| `" + setting.variable + "` |"));
}

TEST_CASE("a misspelt variable is a warning, and a bad value an error") {
  const Outcome misspelt = run_tilewave({"eig", "min:1"}, {"TILEWAVE_TILES=4"});
  CHECK(misspelt.out == "1\n");
  CHECK(contains(misspelt.err, "TILEWAVE_TILES"));
  const Outcome bad = run_tilewave({"eig", "min:1"}, {"TILEWAVE_TILE=big"});
  CHECK(bad.status == 2);
  CHECK(contains(bad.err, "TILEWAVE_TILE"));
  CHECK(run_tilewave({"info"}, {"TILEWAVE_GPUS=1", "TILEWAVE_DEVICE=63"}).status == 3);
}

TEST_CASE("the manual's table of settings is the one that the command prints" *
          doctest::skip(!std::filesystem::exists(TILEWAVE_SOURCE_DIR "/docs"))) {
  const std::string table = run_tilewave({"info", "--settings"}).out;
  REQUIRE(table.find("TILEWAVE_TILE") != std::string::npos);
  CHECK(file_contents(TILEWAVE_SOURCE_DIR "/docs/settings.md").find(table) != std::string::npos);
}

}  // namespace
}  // namespace tilewave::test
