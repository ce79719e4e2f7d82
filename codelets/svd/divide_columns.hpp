#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Divides each column by its divisor.
template <Scalar T> struct DivideColumns {
  static constexpr std::string_view name = "divide columns";

  void cpu(In<Real<T>> divisors, InOut<T> block) const {
    for (Index j = 0; j < block.cols; ++j) {
      for (Index i = 0; i < block.rows; ++i) block(i, j) /= divisors[j];
    }
  }
  void cuda(Stream& stream, In<Real<T>> divisors, InOut<T> block) const;
};

}  // namespace tilewave::codelets
