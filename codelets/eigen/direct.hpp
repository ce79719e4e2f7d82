#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// LAPACK's reduction or cuSOLVER's whole eigensolver, on A's lower triangle. The vectors, if wanted, replace A.
/// cuSOLVER can report success with a wrong result, so verify it. Where it admits failure, the first value is NaN.
template <Scalar T> struct DirectEigensolve {
  static constexpr std::string_view name = "heevd";
  bool with_vectors;

  void cpu(InOut<T> a, Out<Real<T>> values) const;
  void cuda(Stream& stream, InOut<T> a, Out<Real<T>> values) const;
  [[nodiscard]] Work work(Shape a, Shape /*values*/) const {
    return {multiply_adds<T>(a.rows, a.rows, a.rows) * (with_vectors ? 7 : 2) / 3};
  }
};

}  // namespace tilewave::codelets
