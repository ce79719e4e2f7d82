#include "tools/cli/session.hpp"

#include <cstdio>
#include <iostream>

#include "io/numbers.hpp"
#include "tilewave/errors.hpp"
#include "tools/cli/reporting.hpp"

namespace tilewave::cli {
namespace {

/// Open MPI sets the first variable. MPICH, Intel MPI and Slurm's PMI set the second.
std::optional<Index> launcher_says(const char* open_mpi, const char* pmi) {
  for (const char* name : {open_mpi, pmi}) {
    if (const char* value = std::getenv(name)) return io::parse_count(value);
  }
  return {};
}

}  // namespace

std::optional<Index> launched_ranks() { return launcher_says("OMPI_COMM_WORLD_SIZE", "PMI_SIZE"); }

bool is_first_rank() { return launcher_says("OMPI_COMM_WORLD_RANK", "PMI_RANK").value_or(0) == 0; }

void silence_other_ranks() {
  if (is_first_rank()) return;
  if (std::freopen("/dev/null", "w", stdout) == nullptr) throw FileError("cannot open /dev/null");
  std::cerr.setstate(std::ios::failbit);  // The stream below it stays open for what only this rank can report.
}

void require_one_process(std::string_view what) {
  if (is_distributed()) throw InvalidArgument(std::string(what) + " runs in one process only; start it without mpirun");
}

Runtime& Session::runtime() {
  if (runtime_) return *runtime_;
  is_distributed() ? runtime_.emplace(Communicator::world()) : runtime_.emplace();
  report_warnings(runtime_->info());
  return *runtime_;
}

}  // namespace tilewave::cli
