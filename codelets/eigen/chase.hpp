// Bulge chasing, from a Hermitian band to a tridiagonal matrix. A step applies the step before's reflector to its left
// block, clears that block's first column with a reflector of its own, and transforms the diagonal block.
#pragma once

#include <string_view>

#include "codelets/band/geometry.hpp"
#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The band has room for the bulges: twice the bandwidth in rows. Each sweep has a column of `reflectors`, in which a
/// step's reflector starts at row step · bandwidth, with tau in place of its 1.
template <Scalar T> struct Chase : ChaseSteps {
  static constexpr std::string_view name = "chase";

  void cpu(InOut<T> band, InOut<T> reflectors) const;
  void cuda(Stream& stream, InOut<T> band, InOut<T> reflectors) const;
  [[nodiscard]] Work work(Shape /*band*/, Shape /*reflectors*/) const {
    return {6 * multiply_adds<T>(step_count(), geometry.bandwidth, geometry.bandwidth)};
  }
};

}  // namespace tilewave::codelets
