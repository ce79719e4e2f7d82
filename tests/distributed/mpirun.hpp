// Starting programs on several ranks of this machine.
#pragma once

#include "tests/support/shell.hpp"

namespace tilewave::test {

/// A program that lies beside this one. The words are a shell's, and a run that hangs is stopped.
inline Outcome mpirun(int ranks, const std::string& program, const std::string& words = {},
                      const std::string& folder = ".", const std::string& variables = "TILEWAVE_GPUS=0") {
  const std::filesystem::path path = std::filesystem::path(command_path()).replace_filename(program);
  // Ranks outnumber the cores, so they must yield. The transports left are those that need no network.
  return run_script(folder, variables +
                                " timeout 300 mpirun --allow-run-as-root --oversubscribe --bind-to none --quiet "
                                "--mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl ^tcp,openib,ofi,uct -n " +
                                std::to_string(ranks) + shell_word(path) + ' ' + words);
}

}  // namespace tilewave::test
