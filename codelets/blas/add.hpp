#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// Sum = Term + beta Sum. With beta 0, Sum is not read. It joins what ranks send each other.
template <Scalar T> struct Add {
  static constexpr std::string_view name = "add";
  T beta;

  void cpu(In<T> term, InOut<T> sum) const;
  void cuda(Stream& stream, In<T> term, InOut<T> sum) const;
};

}  // namespace tilewave::codelets
