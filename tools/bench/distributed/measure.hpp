// Timing and checking Tilewave and its peers on the ranks of mpirun.
#pragma once

#include "tools/bench/measure.hpp"

namespace tilewave::bench {

/// Collective. A call's time is its slowest rank's.
Measurement measure_on_ranks(Runtime& runtime, const Request& request);

}  // namespace tilewave::bench
