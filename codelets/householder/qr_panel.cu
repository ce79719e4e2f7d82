// Recursive QR: the panel is halved down to the width that FactorPanel takes, and matrix products join the halves.
#include "codelets/cuda/reduce_lines.cuh"
#include "codelets/householder/qr_panel.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// What the registers hold of a panel of some 33000 rows.
template <Scalar T> constexpr Index leaf_width = sizeof(T) > sizeof(double) ? 32 : 64;

/// The kernel squares entries, so each column's largest is brought near 1. That changes R alone.
template <class T> void normalize_columns(Stream& stream, View<T> panel, int* exponents) {
  const auto share = [=] __device__(Index j, Index first, Index step) {
    RealPart<T> largest = 0;
#pragma unroll 8
    for (Index i = first; i < panel.rows; i += step) largest = fmax(largest, larger_part(panel(i, j)));
    return double{largest};
  };
  reduce_lines(
      stream, panel.cols, panel.rows, share, [] __device__(double a, double b) { return fmax(a, b); },
      [=] __device__(Index j, double largest) { exponents[j] = exponent_of(largest); });
  for_each_element(stream, panel.rows, panel.cols, [=] __device__(Index i, Index j) {
    const TwoFactors<RealPart<T>> factors(-exponents[j]);
    panel(i, j) = panel(i, j) * factors.first * factors.second;
  });
}

template <class T> void restore_scale(Stream& stream, View<T> r, const int* exponents) {
  for_each_element(stream, r.cols, r.cols, [=] __device__(Index i, Index j) {
    const TwoFactors<RealPart<T>> factors(exponents[j]);
    if (i <= j) r(i, j) = r(i, j) * factors.first * factors.second;
  });
}

template <Scalar T> struct Recursion {
  Stream& stream;
  View<T> panel, tau, v, u;
  View<T> weights;

  /// These columns, from row `first` down.
  static View<T> part(View<T> a, Index first, Range cols) {
    return a.block(first, cols.first, a.rows - first, cols.count);
  }

  void factor(Range cols) const {
    const Index top = cols.first;
    if (cols.count <= leaf_width<T>) {
      return FactorPanel<T>{}.cuda(stream, {part(panel, top, cols)}, {tau.block(top, 0, cols.count, 1)},
                                   {part(v, top, cols)}, {part(u, top, cols)});
    }
    const Range left{top, round_up(cols.count / 2, leaf_width<T>)};
    const Range right{left.end(), cols.end() - left.end()};
    const View<T> w = weights.block(0, 0, left.count, right.count);
    factor(left);
    gemm(stream, Op::adjoint, Op::none, 1, part(u, top, left), part(panel, top, right), 0, w);
    gemm(stream, Op::none, Op::none, -1, part(v, top, left), w, 1, part(panel, top, right));
    factor(right);
    // Q₁ Q₂ = I - [U₁, Q₁ U₂] [V₁, V₂]ᴴ.
    gemm(stream, Op::adjoint, Op::none, 1, part(v, right.first, left), part(u, right.first, right), 0, w);
    gemm(stream, Op::none, Op::none, -1, part(u, top, left), w, 1, part(u, top, right));
  }
};

}  // namespace

template <Scalar T> void FactorQrPanel<T>::cuda(Stream& stream, InOut<T> panel, Out<T> tau, Out<T> v, Out<T> u) const {
  for (const View<T>& top : {View<T>(v), View<T>(u)}) {
    check_cuda(cudaMemset2DAsync(top.data, top.ld * sizeof(T), 0, top.cols * sizeof(T), top.cols, cuda_stream(stream)));
  }
  int* exponents = stream.scratch<int>(panel.cols);
  normalize_columns(stream, on_device(panel), exponents);
  const Index half = panel.cols / 2 + leaf_width<T>;
  Recursion<T>{stream, panel, tau, v, u, scratch<T>(stream, half, half)}.factor({0, panel.cols});
  restore_scale(stream, on_device(panel), exponents);
}

TILEWAVE_INSTANTIATE(FactorQrPanel);

}  // namespace tilewave::codelets
