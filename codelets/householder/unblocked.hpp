// QR a reflector at a time, which is fastest for a small matrix.
#pragma once

#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// What the CUDA body takes.
inline constexpr Index tallest_small_qr = 1024;

/// At any scale, in LAPACK's layout. A is not wide.
template <Scalar T> struct FactorSmallQr {
  static constexpr std::string_view name = "panel qr";

  void cpu(InOut<T> a, Out<T> tau) const;
  void cuda(Stream& stream, InOut<T> a, Out<T> tau) const;
  [[nodiscard]] Work work(Shape a, Shape tau) const { return {multiply_adds<T>(a.rows, a.cols, tau.rows) * 2 / 3}; }
};

/// The first columns of a Q in LAPACK's layout. There are no more reflectors than columns.
template <Scalar T> struct FormSmallQ {
  static constexpr std::string_view name = "form q";

  void cpu(In<T> reflectors, In<T> tau, Out<T> q) const;
  [[nodiscard]] Work work(Shape reflectors, Shape /*tau*/, Shape q) const {
    return {multiply_adds<T>(q.rows, q.cols, reflectors.cols) * 2 / 3};
  }
};

}  // namespace tilewave::codelets
