// For programs that use MPI themselves. No other header includes MPI's.
#pragma once

#include <mpi.h>

#include "tilewave/distributed.hpp"

namespace tilewave {

/// The runtime works on a duplicate. MPI must have been initialized with MPI_THREAD_MULTIPLE.
inline Communicator communicator(MPI_Comm ranks) { return Communicator(MPI_Comm_c2f(ranks)); }

}  // namespace tilewave
