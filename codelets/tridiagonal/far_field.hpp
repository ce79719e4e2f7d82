// The terms of a merge's product whose poles are far from an interval of roots. Their sum is a smooth function of the
// root there, so it is formed at a few Chebyshev points and interpolated. Each term keeps a small relative error.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

#include "codelets/tridiagonal/secular.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets {

/// From -1 to 1. With each one, the error for a pole at ±2 falls by a factor of 2 + √3, and ends well below R's
/// rounding.
template <class R> struct ChebyshevPoints {
  static constexpr int count = 4 * sizeof(R);
  std::array<double, count> at{};

  ChebyshevPoints() {
    for (int k = 0; k < count; ++k) at[k] = std::sin(std::numbers::pi * (k / (count - 1.0) - 0.5));
  }
};

struct RootInterval {
  static constexpr double far = 2;  ///< In radii from the centre, as the points are.

  double centre, radius;
  Range near_poles;

  /// A pole's term at a point, times the radius.
  [[nodiscard]] TILEWAVE_HOST_DEVICE double term(Index index, double pole, double weight, double at) const {
    const bool is_near = index >= near_poles.first && index < near_poles.end();
    return is_near ? 0 : weight / ((pole - centre) / radius - at);
  }

  /// What each point's sum adds to a root's vector, by the barycentric formula.
  template <class R>
  TILEWAVE_HOST_DEVICE void interpolate(const ChebyshevPoints<R>& points, Root root, double scale, R* shares) const {
    constexpr int count = ChebyshevPoints<R>::count;
    const double at = -root.distance_to(centre) / radius;
    std::array<double, count> pulls{};
    double sum = 0;
    for (int k = 0; k < count; ++k) {
      constexpr double touching = 0x1p-200;
      const double distance = at == points.at[k] ? touching : at - points.at[k];
      sum += pulls[k] = (k % 2 == 0 ? 1 : -1) * (k == 0 || k == count - 1 ? 0.5 : 1) / distance;
    }
    for (int k = 0; k < count; ++k) shares[k] = static_cast<R>(pulls[k] / sum * (scale / radius));
  }
};

/// The sums at each interval's points, side by side. The other operands are those of CombineVectors.
template <class R> struct SampleFarField {
  static constexpr std::string_view name = "sample far field";

  void cpu(In<R> old_vectors, In<Index> poles, In<double> equation, In<double> weights, In<RootInterval> intervals,
           Out<R> samples) const;
  void cuda(Stream& stream, In<R> old_vectors, In<Index> poles, In<double> equation, In<double> weights,
            In<RootInterval> intervals, Out<R> samples) const;
  [[nodiscard]] Work work(Shape old_vectors, Shape /*poles*/, Shape /*equation*/, Shape /*weights*/,
                          Shape /*intervals*/, Shape samples) const {
    return {multiply_adds<R>(old_vectors.rows, old_vectors.cols, samples.cols)};
  }
};

/// Completes the vectors of one interval's roots, which hold the near poles' terms.
template <class R> struct AddFarField {
  static constexpr std::string_view name = "add far field";
  RootInterval interval;

  void cpu(In<R> samples, In<Root> roots, In<double> scales, InOut<R> vectors) const;
  void cuda(Stream& stream, In<R> samples, In<Root> roots, In<double> scales, InOut<R> vectors) const;
  [[nodiscard]] Work work(Shape samples, Shape roots, Shape /*scales*/, Shape /*vectors*/) const {
    return {multiply_adds<R>(samples.rows, samples.cols, roots.rows)};
  }
};

}  // namespace tilewave::codelets
