#include "tools/cli/session.hpp"

#include <cstdio>
#include <iostream>

#include "io/numbers.hpp"
#include "tilewave/errors.hpp"
#include "tools/cli/reporting.hpp"

namespace tilewave::cli {
namespace {

std::optional<Index> first_set(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const char* value = std::getenv(name)) return io::parse_count(value);
  }
  return {};
}

}  // namespace

// Open MPI sets the first variable. MPICH, Intel MPI and Slurm's PMI set the second. PMIx has none for the size.
std::optional<Index> launched_ranks() {
  if (const auto ranks = first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})) return ranks;
  return first_set({"PMIX_RANK"}) ? first_set({"SLURM_STEP_NUM_TASKS"}) : std::nullopt;
}

bool is_first_rank() {
  return !launched_ranks() || first_set({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}).value_or(0) == 0;
}

void silence_other_ranks() {
  if (is_first_rank()) return;
  if (std::freopen("/dev/null", "w", stdout) == nullptr) throw FileError("cannot open /dev/null");
  std::cerr.setstate(std::ios::failbit);  // The stream below it stays open for what only this rank can report.
}

void require_one_process(std::string_view what) {
  if (is_distributed()) throw InvalidArgument(std::string(what) + " runs in one process only; start it without mpirun");
}

Runtime& Session::runtime(bool with_mpi) {
  if (runtime_) return *runtime_;
  with_mpi ? runtime_.emplace(Communicator::world()) : runtime_.emplace();
  report_warnings(runtime_->info());
  return *runtime_;
}

}  // namespace tilewave::cli
