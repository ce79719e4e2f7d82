#pragma once

#include <complex>
#include <functional>
#include <numeric>

namespace tilewave::algorithms {

template <class Numbers> double one_norm(const Numbers& x) {
  const auto modulus = [](auto entry) -> double { return std::abs(entry); };
  return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus(), modulus);
}

}  // namespace tilewave::algorithms
