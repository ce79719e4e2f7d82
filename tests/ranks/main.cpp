// Runs the tests on every rank, as a program does that initializes MPI itself.
#define DOCTEST_CONFIG_IMPLEMENT
#include "tests/ranks/support.hpp"
#include "tilewave/mpi.hpp"

namespace tilewave::test {
namespace {
std::optional<Runtime> runtime;
}

Settings rank_settings() { return {.cpus = 2, .cpu_threshold = 0, .profile = "none"}; }

Runtime& shared_runtime() {
  return runtime ? *runtime : runtime.emplace(communicator(MPI_COMM_WORLD), rank_settings());
}

void stop_shared_runtime() { runtime.reset(); }

int rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int ranks() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

std::vector<Distribution> distributions(Index tile) {
  std::vector<Distribution> all{
      {.tile = tile, .memory = shared_runtime().has_gpu() ? Memory::device : Memory::pageable}};
  if (ranks() == 4) all.push_back({.tile = tile, .grid = Shape{2, 2}, .column_major = true, .first_col = 1});
  if (ranks() > 1) all.push_back({.tile = tile, .grid = Shape{std::min(ranks(), 3), 1}, .first_row = 1});
  return all;
}

}  // namespace tilewave::test

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threads);
  doctest::Context tests(argc, argv);
  tests.setOption("minimal", tilewave::test::rank() > 0);
  if (tilewave::test::ranks() == 1) tests.addFilter("test-suite-exclude", "several ranks");
  const int status = tests.run();
  tilewave::test::shared_runtime();  // A runtime may outlive MPI, as one declared in main() does.
  MPI_Finalize();
  tilewave::test::stop_shared_runtime();
  return status;
}
