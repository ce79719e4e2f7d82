// Bulge chasing, from a lower band to a real lower bidiagonal matrix. A step clears its left block's first column with
// a reflector from the left, which fills the diagonal block, and that block's first row with one from the right, which
// fills the next step's left block.
#pragma once

#include <string_view>

#include "codelets/band/geometry.hpp"
#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The band has room for the bulges: the bandwidth in rows above its diagonal, and twice that from there down.
/// Both sides' reflectors are stored as the Hermitian chase stores its own. The CUDA body runs whole sweeps only.
template <Scalar T> struct ChaseBothSides : ChaseSteps {
  static constexpr std::string_view name = "chase";

  void cpu(InOut<T> band, InOut<T> from_left, InOut<T> from_right) const;
  void cuda(Stream& stream, InOut<T> band, InOut<T> from_left, InOut<T> from_right) const;
  [[nodiscard]] Work work(Shape /*band*/, Shape /*from_left*/, Shape /*from_right*/) const {
    return {8 * multiply_adds<T>(step_count(), geometry.bandwidth, geometry.bandwidth)};
  }
};

}  // namespace tilewave::codelets
