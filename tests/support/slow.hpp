// Which tests wait for tools/test --full.
#pragma once

#include <cstdlib>

namespace tilewave::test {

inline bool wants_slow_tests() { return std::getenv("TILEWAVE_TEST_FULL") != nullptr; }

}  // namespace tilewave::test
