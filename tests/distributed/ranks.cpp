#include "tests/distributed/mpirun.hpp"
#include "tests/support/machine.hpp"

namespace tilewave::test {
namespace {

const std::string with_gpu = "TILEWAVE_GPUS=1";

/// Of the first one on the PATH.
bool mpi_is_cuda_aware() {
  return contains(run_script("/", "ompi_info --parsable --all").out, ":opal_cuda_support:value:true");
}

/// Returns what it prints.
std::string bench_on_gpu(int ranks, const std::string& words, const std::string& variables = {}) {
  const Outcome outcome =
      mpirun(ranks, "tilewave", "bench --no-peer --repeats 0 " + words, ".", with_gpu + ' ' + variables);
  CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  return outcome.out;
}

void check_suite_on(int ranks, const std::string& filter = {}, const std::string& variables = "TILEWAVE_GPUS=0") {
  const Outcome outcome = mpirun(ranks, "ranks-under-test", "--no-colors " + filter, ".", variables);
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
  check_suite_on(1, "--test-case='" + cases + "'", with_gpu);
  const std::string failures = "every rank gets*,a failure reaches*,what one rank*,what cannot*";
  check_suite_on(2, "--test-case='" + cases + ",generalized*,solves by LU*,QR*," + failures + "'", with_gpu);
  check_suite_on(4, "--test-case='" + cases + "'", with_gpu);
  check_suite_on(6, "--test-case='clustered*'", with_gpu);  // Copies are passed on through a tree.
}

TEST_CASE("exclusive: ranks whose matrices lie on the GPU pass the benchmark's checks" * needs_gpu()) {
  for (const auto& [ranks, grid] : {std::pair(1, "1x1"), {4, "2x2"}}) {
    // At this order, divide and conquer starts from subtrees.
    const std::string out = bench_on_gpu(ranks, std::string("eig,cholesky --n 4500 --memory device --grid ") + grid);
    CHECK(occurrences(out, "MB on the GPU") == 2 * ranks);
    CHECK(contains(out, "CUDA-aware MPI") == (ranks > 1 && mpi_is_cuda_aware()));
  }
  if (!mpi_is_cuda_aware()) return;
  CHECK_FALSE(contains(bench_on_gpu(2, "cholesky --n 3000 --memory device", "STARPU_MPI_GPUDIRECT=0"), "CUDA-aware"));
}

TEST_CASE("exclusive: ranks chase a band that is long for their GPU as a pipeline" * needs_gpu()) {
  const std::string small_gpu = "TILEWAVE_GPU_MULTIPROCESSORS=4";
  for (const char* problem : {"eig --n 3500", "eig --n 1800 --precision z"}) {
    CAPTURE(problem);
    CHECK(contains(bench_on_gpu(4, problem + std::string(" --memory device"), small_gpu), "chase by parts of sweeps"));
  }
}

TEST_CASE("exclusive: messages for which the GPU has no room travel from the host" * needs_gpu()) {
  // A local array takes 32 MiB, and a tile 4.
  const std::string out =
      bench_on_gpu(2, "cholesky --n 2900 --memory device --grid 1x2", "TILEWAVE_GPU_MEMORY=38MiB TILEWAVE_TILE=725");
  CHECK(contains(out, "tiled/gpu"));
}

TEST_CASE("exclusive: local arrays that are larger than the GPU's memory pass through it" * needs_gpu()) {
  const std::string out =
      bench_on_gpu(2, "eig,cholesky --n 2000 --memory pageable", "TILEWAVE_GPU_MEMORY=12MiB TILEWAVE_TILE=256");
  CHECK(contains(out, "two-stage/gpu"));
  CHECK(contains(out, "tiled/gpu"));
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
