// The command's runtime: that of one process, or under mpirun that of all ranks, of which the first speaks for all.
#pragma once

#include <optional>
#include <string_view>

#include "tilewave/distributed.hpp"

namespace tilewave::cli {

/// From the launcher's variables, so that a serial run never loads MPI. None unless a launcher started this process.
std::optional<Index> launched_ranks();
inline bool is_distributed() { return launched_ranks() > 1; }
bool is_first_rank();

/// Keeps all ranks but the first from printing.
void silence_other_ranks();

/// Throws InvalidArgument on several ranks.
void require_one_process(std::string_view what);

class Session {
 public:
  /// Starts it at first use, so that bad input is reported without that delay.
  Runtime& runtime(bool with_mpi = is_distributed());

  template <class Value> Value from_first_rank(const Value& value) {
    return is_distributed() ? from_all_ranks(runtime(), value).front() : value;
  }

 private:
  std::optional<Runtime> runtime_;
};

}  // namespace tilewave::cli
