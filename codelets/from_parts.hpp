#pragma once

#include "codelets/scalars.hpp"

namespace tilewave::codelets {

/// Drops the imaginary part where T is real.
template <class T, class Part> TILEWAVE_HOST_DEVICE T from_parts(Part real, [[maybe_unused]] Part imaginary) {
  if constexpr (ComplexNumber<T>) {
    return {static_cast<RealPart<T>>(real), static_cast<RealPart<T>>(imaginary)};
  } else {
    return static_cast<T>(real);
  }
}

}  // namespace tilewave::codelets
