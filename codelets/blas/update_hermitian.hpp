#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// C = C - A Bᴴ, where that product is Hermitian. It reads C's lower triangle and writes both. In double precision
/// only.
template <Scalar T> struct UpdateHermitian {
  static constexpr std::string_view name = "update hermitian";

  void cpu(In<T> a, In<T> b, InOut<T> c) const;
  void cuda(Stream& stream, In<T> a, In<T> b, InOut<T> c) const;
  [[nodiscard]] Work work(Shape a, Shape /*b*/, Shape c) const {
    return {multiply_adds<T>(a.rows, a.cols, c.rows) / 2};
  }
};

}  // namespace tilewave::codelets
