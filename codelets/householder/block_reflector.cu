#include "codelets/cuda/kernels.cuh"
#include "codelets/householder/block_reflector.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

constexpr int narrow = 2 * warp_size;

/// The diagonal blocks of T. Its rows do not depend on each other, so each gets a warp, and a lane two of its entries.
template <class T> void form_diagonal_factors(Stream& stream, View<const T> gram, View<const T> tau, View<T> t) {
  for_each_by_warp(stream, t.rows, [=] __device__(Index i) {
    const Index first = i / narrow * narrow;
    const Index end = std::min(first + narrow, t.cols);
    const Index cols[2] = {first + lane_index(), first + warp_size + lane_index()};
    T scales[2];
    T row[2];
    for (int half = 0; half < 2; ++half) {
      scales[half] = cols[half] < end ? tau[cols[half]] : T(0);
      row[half] = cols[half] == i ? scales[half] : T(0);
    }
#pragma unroll 16
    for (int j = 0; j < narrow; ++j) {
      const T finished = from_lane(j < warp_size ? row[0] : row[1], j % warp_size);
      for (int half = 0; half < 2; ++half) {
        const bool later = cols[half] > first + j && cols[half] < end;
        row[half] -= finished * (later ? conjugate(gram(cols[half], first + j)) * scales[half] : T(0));
      }
    }
    for (int half = 0; half < 2; ++half) {
      if (cols[half] < end) t(i, cols[half]) = row[half];
    }
  });
}

/// Fills in T between its diagonal blocks: T₁₂ = -T₁₁ (V₁ᴴ V₂) T₂₂.
template <Scalar T> void join_factors(Stream& stream, View<T> gram, View<T> t) {
  if (t.rows <= narrow) return;
  const Index head = round_up(t.rows / 2, narrow);
  const Index tail = t.rows - head;
  join_factors(stream, gram.block(0, 0, head, head), t.block(0, 0, head, head));
  join_factors(stream, gram.block(head, head, tail, tail), t.block(head, head, tail, tail));
  const View<T> spare = gram.block(head, 0, tail, head);
  gemm(stream, Op::adjoint, Op::adjoint, 1, gram.block(0, head, head, tail), t.block(0, 0, head, head), 0, spare);
  gemm(stream, Op::adjoint, Op::none, -1, spare, t.block(head, head, tail, tail), 0, t.block(0, head, head, tail));
}

/// A large complex product as three real ones. That is accurate relative to the moduli, as a unitary transformation
/// needs.
template <Scalar T>
void multiply_normwise(Stream& stream, Op op_a, Coefficient<T> alpha, ConstView<T> a, ConstView<T> b,
                       Coefficient<T> beta, View<T> c) {
  if constexpr (std::same_as<T, std::complex<double>>) {
    if (std::min({a.rows, a.cols, b.cols}) >= 512) {
      return check_cuda(cublasZgemm3m(cublas(stream), native(op_a), CUBLAS_OP_N, c.rows, c.cols, b.rows,
                                      Aligned<T>{alpha}, native(a.data), a.ld, native(b.data), b.ld, Aligned<T>{beta},
                                      native(c.data), c.ld));
    }
  }
  gemm(stream, op_a, Op::none, alpha, a, b, beta, c);
}

}  // namespace

template <Scalar T> void form_block_factor(Stream& stream, ConstView<T> v, ConstView<T> tau, View<T> t) {
  const View<T> gram = scratch<T>(stream, t.rows, t.cols);
  gemm(stream, Op::adjoint, Op::none, 1, v, v, 0, gram);
  if (t.rows > narrow) {
    check_cuda(cudaMemset2DAsync(t.data, t.ld * sizeof(T), 0, t.rows * sizeof(T), t.cols, cuda_stream(stream)));
  }
  form_diagonal_factors<OnDevice<T>>(stream, on_device(gram), on_device(tau), on_device(t));
  join_factors(stream, gram, t);
}

template <Scalar T> void PrepareBlockReflector<T>::cuda(Stream& stream, InOut<T> v, In<T> tau, Out<T> t) const {
  const auto top = on_device(v);
  for_each_element(stream, v.cols, v.cols, [=] __device__(Index i, Index j) {
    if (i <= j) top(i, j) = i == j ? 1 : 0;
  });
  form_block_factor(stream, v, tau, t);
}

template <Scalar T> void ApplyBlockReflector<T>::cuda(Stream& stream, In<T> v, In<T> t, InOut<T> z) const {
  const View<T> weights = scratch<T>(stream, v.cols, z.cols);
  const View<T> combined = scratch<T>(stream, v.cols, z.cols);
  multiply_normwise(stream, Op::adjoint, 1, v, z, 0, weights);
  multiply_normwise(stream, op, 1, t, weights, 0, combined);
  multiply_normwise(stream, Op::none, -1, v, combined, 1, z);
}

#define INSTANTIATE(T) template void form_block_factor<T>(Stream&, ConstView<T>, ConstView<T>, View<T>);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)
TILEWAVE_INSTANTIATE(PrepareBlockReflector);
TILEWAVE_INSTANTIATE(ApplyBlockReflector);

}  // namespace tilewave::codelets
