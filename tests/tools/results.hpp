// What tests expect of the command's output.
#pragma once

#include <doctest/doctest.h>

#include <sstream>
#include <string>
#include <vector>

#include "tests/support/shell.hpp"

namespace tilewave::test {

/// Requires success, and nothing but real numbers on standard output.
inline std::vector<double> printed_numbers(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  std::vector<double> numbers;
  std::istringstream words(outcome.out);
  for (double number = 0; words >> number;) numbers.push_back(number);
  REQUIRE(words.eof());
  return numbers;
}

inline void check_prints(const Outcome& outcome, const std::vector<double>& expected, double tolerance) {
  const std::vector<double> numbers = printed_numbers(outcome);
  REQUIRE(numbers.size() == expected.size());
  for (std::size_t k = 0; k < numbers.size(); ++k) CHECK(std::abs(numbers[k] - expected[k]) <= tolerance);
}

/// A failure prints its cause and no result.
inline void check_fails(const std::vector<std::string>& arguments, int status, const std::string& cause) {
  const Outcome outcome = run_tilewave(arguments);
  INFO("expected: ", cause, "\nprinted: ", outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  CHECK(contains(outcome.err, cause));
}

}  // namespace tilewave::test
