// cuBLAS on views, and what calls to cuSOLVER share.
#pragma once

#include <algorithm>

#include "codelets/scalars.hpp"
#include "tilewave/cuda.hpp"

namespace tilewave::codelets::gpu {

/// Between any two memories. CUDA has taken its copy of pageable memory when this returns.
template <class T> void copy_numbers(Stream& stream, const T* from, T* to, Index count) {
  check_cuda(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, cuda_stream(stream)));
}

/// Device memory that lasts as long as the body's work.
template <class T> View<T> scratch(Stream& stream, Index rows, Index cols) {
  const Index ld = std::max<Index>((rows + 3) / 4 * 4, 1);  // Aligned columns select cuBLAS's fastest kernels.
  return {stream.scratch<T>(ld * cols), rows, cols, ld};
}

inline cublasOperation_t native(Op op) {
  return op == Op::none ? CUBLAS_OP_N : op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}
inline cublasFillMode_t native(Triangle triangle) {
  return triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}
inline cublasSideMode_t native(Side side) { return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT; }
inline cublasDiagType_t native(Diagonal diagonal) {
  return diagonal == Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

template <Scalar T> using Native = decltype(for_precision<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
template <Scalar T> Native<T>* native(T* data) { return reinterpret_cast<Native<T>*>(data); }
template <Scalar T> const Native<T>* native(const T* data) { return reinterpret_cast<const Native<T>*>(data); }

template <Scalar T>
inline constexpr cudaDataType data_type = for_precision<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

/// cuBLAS's complex types are more strictly aligned than std::complex.
template <Scalar T> struct alignas(sizeof(T)) Aligned {
  T value;
  operator const Native<T>*() const { return native(&value); }
};

/// A long product is bound by the GPU's power limit, and the kernel with the largest blocks spends the least energy on
/// moving data. cuBLAS would choose another. Returns false, with nothing done, where its choice is as good.
bool multiply_if_large(Stream& stream, Op op_a, Op op_b, double alpha, View<const double> a, View<const double> b,
                       double beta, View<double> c);

template <Scalar T>
void gemm(Stream& stream, Op op_a, Op op_b, Coefficient<T> alpha, ConstView<T> a, ConstView<T> b, Coefficient<T> beta,
          View<T> c) {
  if constexpr (std::same_as<T, double>) {
    if (multiply_if_large(stream, op_a, op_b, alpha, a, b, beta, c)) return;
  }
  check_cuda(for_precision<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
      cublas(stream), native(op_a), native(op_b), c.rows, c.cols, op_a == Op::none ? a.cols : a.rows, Aligned<T>{alpha},
      native(a.data), a.ld, native(b.data), b.ld, Aligned<T>{beta}, native(c.data), c.ld));
}

template <Scalar T>
void herk(Stream& stream, Triangle triangle, Op op, Real<T> alpha, ConstView<T> a, Real<T> beta, View<T> c) {
  check_cuda(for_precision<T>(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
      cublas(stream), native(triangle), native(op == Op::none || is_complex<T> ? op : Op::transpose), c.rows,
      op == Op::none ? a.cols : a.rows, &alpha, native(a.data), a.ld, &beta, native(c.data), c.ld));
}

template <Scalar T>
void trsm(Stream& stream, Side side, Triangle triangle, Op op, Diagonal diagonal, Coefficient<T> alpha, ConstView<T> a,
          View<T> b) {
  check_cuda(for_precision<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
      cublas(stream), native(side), native(triangle), native(op), native(diagonal), b.rows, b.cols, Aligned<T>{alpha},
      native(a.data), a.ld, native(b.data), b.ld));
}

template <Scalar T>
void trmm(Stream& stream, Side side, Triangle triangle, Op op, Diagonal diagonal, Coefficient<T> alpha, ConstView<T> a,
          View<T> b) {
  check_cuda(for_precision<T>(cublasStrmm, cublasDtrmm, cublasCtrmm, cublasZtrmm)(
      cublas(stream), native(side), native(triangle), native(op), native(diagonal), b.rows, b.cols, Aligned<T>{alpha},
      native(a.data), a.ld, native(b.data), b.ld, native(b.data), b.ld));
}

}  // namespace tilewave::codelets::gpu
