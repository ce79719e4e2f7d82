#pragma once

#include <string_view>

#include "codelets/band/geometry.hpp"
#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// The bandwidth for which the CUDA body keeps its operands in registers.
template <class T> inline constexpr Index tensor_core_band = ComplexNumber<T> ? 32 : 64;

/// What a chase stored for a run of sweeps. Sweeps and rows count from the first of those sweeps.
template <class T> struct SweepReflectors {
  View<const T> stored;
  ChaseGeometry geometry;
  Index first_sweep;

  [[nodiscard]] TILEWAVE_HOST_DEVICE Range rows(Index sweep, Index step) const {
    const Range range = geometry.rows(first_sweep + sweep, step);
    const bool exists = sweep < stored.cols && first_sweep + sweep > 0 && range.count > 0;
    return {range.first - first_sweep, exists ? range.count : 0};
  }
  /// Zero for a reflector that does not exist.
  [[nodiscard]] TILEWAVE_HOST_DEVICE T tau(Index sweep, Index step) const {
    return rows(sweep, step).count > 0 ? stored(step * geometry.bandwidth, sweep) : T(0);
  }
  [[nodiscard]] TILEWAVE_HOST_DEVICE T entry(Index sweep, Index step, Index row) const {
    const Range range = rows(sweep, step);
    if (row < range.first || row >= range.end()) return T(0);
    return row == range.first ? T(1) : stored(row - sweep, sweep);
  }
};

/// Z = op(Q) Z, where Q is the product of the sweeps' reflectors and Z starts at row `first_sweep`.
template <Scalar T> struct ApplyChase {
  static constexpr std::string_view name = "apply chase";
  ChaseGeometry geometry;
  Index first_sweep;
  Op op;

  void cpu(In<T> reflectors, InOut<T> z) const;
  void cuda(Stream& stream, In<T> reflectors, InOut<T> z) const;
  [[nodiscard]] Work work(Shape reflectors, Shape z) const {
    return {2 * multiply_adds<T>(reflectors.cols, z.rows - reflectors.cols / 2, z.cols)};
  }
};

}  // namespace tilewave::codelets
