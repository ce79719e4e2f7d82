#include "tests/distributed/mpirun.hpp"
#include "tests/support/machine.hpp"

namespace tilewave::test {
namespace {

void check_suite_on(int ranks, const std::string& filter = {}, int gpus = 0) {
  const Outcome outcome = mpirun(ranks, "ranks-under-test", "--no-colors " + filter, ".", gpus);
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "Status: SUCCESS"));
  CHECK_FALSE(contains(outcome.out, " 0 passed"));
}

TEST_CASE("the tests in tests/ranks pass on 1 rank") { check_suite_on(1); }
TEST_CASE("the tests in tests/ranks pass on 2 ranks") { check_suite_on(2); }
TEST_CASE("the tests in tests/ranks pass on 3 ranks") { check_suite_on(3); }
TEST_CASE("the tests in tests/ranks pass on 4 ranks") { check_suite_on(4); }

TEST_CASE("on 7 ranks, copies are passed on through a tree") { check_suite_on(7, "--test-case='clustered*'"); }

TEST_CASE("on 3 x 3 ranks, the traffic is as documented") { check_suite_on(9, "--test-case='the bytes sent*'"); }

// Ranks wait for each other, so other processes' turns on the GPU would slow them down many times over.
TEST_CASE("exclusive: ranks that share the GPU give right answers and errors" * needs_gpu()) {
  const std::string cases = "all eigen*,products*,Cholesky*,a local array*,a task may select*";
  check_suite_on(1, "--test-case='" + cases + "'", 1);
  check_suite_on(2, "--test-case='" + cases + ",generalized*,solves by LU*,QR*,every rank gets*'", 1);
  check_suite_on(4, "--test-case='" + cases + "'", 1);
}

TEST_CASE("exclusive: ranks whose matrices lie on the GPU pass the benchmark's checks" * needs_gpu()) {
  for (const auto& [ranks, grid] : {std::pair(1, "1x1"), {4, "2x2"}}) {
    // At this order, divide and conquer starts from subtrees.
    const std::string words = "bench eig,cholesky --n 4500 --memory device --no-peer --repeats 0 --grid ";
    const Outcome outcome = mpirun(ranks, "tilewave", words + grid, ".", 1);
    CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
    CHECK(occurrences(outcome.out, "MB on the GPU") == 2 * ranks);
  }
}

TEST_CASE("the example runs") {
  const Outcome outcome = mpirun(2, "example-distributed_modes");
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(occurrences(outcome.out, "lowest") == 1);
}

TEST_CASE("the Fortran example runs" * doctest::skip(run_script("/", "mpifort --version").status != 0)) {
  const ScratchFolder folder;
  const std::string libraries = std::filesystem::path(command_path()).parent_path().replace_filename("lib");
  succeed(folder.path(), "mpifort" + shell_word(TILEWAVE_SOURCE_DIR "/examples/distributed_chain.f90") +
                             shell_word("-L" + libraries) + shell_word("-Wl,-rpath," + libraries) + " -ltilewave");
  // The last of six ranks has no column.
  for (const int ranks : {2, 6}) {
    const Outcome outcome = mpirun(ranks, folder.path("a.out"));
    CHECK_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(outcome.out == "lowest: 1.08934E-04\n");
  }
}

TEST_CASE("a serial run loads no MPI") {
  const Outcome outcome = run_tilewave({"eig", "min:9"}, {"LD_DEBUG=libs"});
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "libstarpu-"));
  CHECK_FALSE(contains(outcome.err, "libmpi"));
}

}  // namespace
}  // namespace tilewave::test
