// How a fuzzer states what must hold for every input.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tilewave::test {

/// libFuzzer saves the input that aborts.
inline void expect(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

inline void expect_clear_refusal(std::string_view message, std::string_view file) {
  expect(message.starts_with(file), "a refusal names the file");
  expect(message.size() < 500, "a refusal is short");
  expect(std::ranges::none_of(message, [](unsigned char letter) { return letter < ' '; }), "a refusal is one line");
}

}  // namespace tilewave::test
