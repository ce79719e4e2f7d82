#include "codelets/batch/columns.hpp"
#include "codelets/batch/run.cuh"
#include "codelets/batch/standard_form.hpp"
#include "codelets/blas/copy.hpp"
#include "codelets/core/largest.cuh"
#include "codelets/cuda/batched.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// Above this order the libraries are faster for one matrix at a time.
constexpr Index largest_batched = 1024;
/// What a launch's second and third dimensions allow, which the libraries' batched routines may use.
constexpr Index most_at_once = 65535;

template <class E> void scan(Stream& stream, HermitianRun<E> run, Cause cause, View<double> largest, Fault* fault) {
  check_cuda(cudaMemsetAsync(largest.data, 0, largest.rows * sizeof(double), cuda_stream(stream)));
  for_each_column(stream, run.stored.cols, run.stored.rows, [=] __device__(Index matrix, Index col) {
    const double size = run.template scan<Warp>(matrix, col, cause, fault);
    if (lane_index() == 0) raise_to(&largest[matrix], size);
  });
}

template <class E> void copy_whole(Stream& stream, HermitianRun<E> run, View<E> to) {
  for_each_column(stream, to.cols, to.rows,
                  [=] __device__(Index matrix, Index col) { run.template copy<Warp>(matrix, col, to); });
}

template <class Number> Number** addresses_of(Stream& stream, Number* first, Index stride, Index count) {
  Number** const addresses = stream.scratch<Number*>(count);
  for_each_element(stream, count, 1, [=] __device__(Index i, Index) { addresses[i] = first + i * stride; });
  return addresses;
}

template <Scalar T> void potrf_each(Stream& stream, View<T> b, int* refused) {
  const Index n = b.rows;
  const Index count = b.cols / n;
  if (n <= largest_batched) {
    Native<T>** const matrices = addresses_of(stream, native(b.data), n * b.ld, count);
    for (const Range some : cut(count, most_at_once)) {
      check_cuda(for_precision<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched, cusolverDnCpotrfBatched,
                                  cusolverDnZpotrfBatched)(
          cusolver(stream), CUBLAS_FILL_MODE_LOWER, n, matrices + some.first, b.ld, refused + some.first, some.count));
    }
    return;
  }
  int size = 0;
  check_cuda(for_precision<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, cusolverDnCpotrf_bufferSize,
                              cusolverDnZpotrf_bufferSize)(cusolver(stream), CUBLAS_FILL_MODE_LOWER, n, native(b.data),
                                                           b.ld, &size));
  T* const room = stream.scratch<T>(size);
  for (Index matrix = 0; matrix < count; ++matrix) {
    check_cuda(for_precision<T>(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf)(
        cusolver(stream), CUBLAS_FILL_MODE_LOWER, n, native(&b(0, matrix * n)), b.ld, native(room), size,
        refused + matrix));
  }
}

/// Leaves zeros above the diagonals.
template <Scalar T> void factor_each(Stream& stream, View<T> b, Fault* fault) {
  int* const refused = stream.scratch<int>(b.cols / b.rows);
  potrf_each(stream, b, refused);
  const auto l = on_device(b);
  for_each_column(stream, l.cols, l.rows, [=] __device__(Index matrix, Index col) {
    for (Index row = lane_index(); row < col; row += warp_size) l(row, matrix * l.rows + col) = 0;
    if (lane_index() == 0) check_pivot(l(col, matrix * l.rows + col), matrix, col, refused[matrix], fault);
  });
}

/// X = op(L)⁻¹ X or op(L) X, or the same from the right, for each L and its share of the columns.
template <Scalar T> void apply_factors(Stream& stream, bool inverse, Side side, Op op, ConstView<T> l, View<T> x) {
  const Index n = l.rows;
  const Index count = l.cols / n;
  const Index cols = x.cols / count;
  if (n > largest_batched) {
    for (Index matrix = 0; matrix < count; ++matrix) {
      (inverse ? trsm<T> : trmm<T>)(stream, side, Triangle::lower, op, Diagonal::stored, 1,
                                    l.block(0, matrix * n, n, n), x.block(0, matrix * cols, n, cols));
    }
  } else if (inverse) {
    const Native<T>** const factors = addresses_of(stream, native(l.data), n * l.ld, count);
    Native<T>** const operands = addresses_of(stream, native(x.data), cols * x.ld, count);
    for (const Range some : cut(count, most_at_once)) {
      check_cuda(for_precision<T>(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched, cublasZtrsmBatched)(
          cublas(stream), native(side), CUBLAS_FILL_MODE_LOWER, native(op), CUBLAS_DIAG_NON_UNIT, n, cols,
          Aligned<T>{1}, factors + some.first, l.ld, operands + some.first, x.ld, some.count));
    }
  } else {  // cuBLAS has no batched TRMM.
    const View<T> before{stream.scratch<T>(n * x.cols), n, x.cols, n};
    Copy<T>{}.cuda(stream, {x}, {before});
    const Strided<const T> factors{l.block(0, 0, n, n), n * l.ld};
    const Strided<const T> operands{before.block(0, 0, n, cols), cols * n};
    const bool left = side == Side::left;
    gemm_each<T>(stream, count, left ? op : Op::none, left ? Op::none : op, 1, left ? factors : operands,
                 left ? operands : factors, 0, {x.block(0, 0, n, cols), cols * x.ld});
  }
}

}  // namespace

template <Scalar T>
void ToStandardForm<T>::cuda(Stream& stream, In<T> a, In<T> b, Out<T> standard, Out<T> factors, Out<double> largest,
                             Out<Fault> fault) const {
  check_cuda(cudaMemsetAsync(fault.data, 0xff, sizeof(Fault), cuda_stream(stream)));
  const auto result = on_device(standard);
  HermitianRun<OnDevice<T>> source{on_device(a), triangle};
  scan(stream, source, Cause::a_not_finite, largest, fault.data);
  if (!b.empty()) {
    const HermitianRun<OnDevice<T>> second{on_device(b), triangle};
    scan(stream, second, Cause::b_not_finite, largest, fault.data);
    copy_whole(stream, source, result);
    copy_whole(stream, second, on_device(factors));
    factor_each<T>(stream, factors, fault.data);
    const bool inverse = pencil == Pencil::ax_bx;
    apply_factors<T>(stream, inverse, Side::left, inverse ? Op::none : Op::adjoint, factors, standard);
    apply_factors<T>(stream, inverse, Side::right, inverse ? Op::adjoint : Op::none, factors, standard);
    source = {result, Triangle::lower};
    scan(stream, source, Cause::overflow, largest, fault.data);
  }
  for_each_column(stream, a.cols, a.rows, [=] __device__(Index matrix, Index col) {
    source.template normalize<Warp>(matrix, col, largest[matrix], result);
  });
}

template <Scalar T>
void FromStandardForm<T>::cuda(Stream& stream, In<double> scaled, In<double> largest, In<T> factors,
                               Out<Real<T>> values, InOut<T> vectors, InOut<Fault> fault) const {
  for_each_element(stream, values.rows * values.cols, 1, [=] __device__(Index item, Index) {
    const Index matrix = item / values.rows;
    const Index i = item % values.rows;
    values(i, matrix) = at_true_scale<Real<T>>(scaled(i, matrix), largest[matrix], matrix, fault.data);
  });
  if (factors.empty() || vectors.empty()) return;
  const bool inverse = pencil != Pencil::bax;
  apply_factors<T>(stream, inverse, Side::left, inverse ? Op::adjoint : Op::none, factors, vectors);
}

#define INSTANTIATE(T)                                                                                         \
  template void ToStandardForm<T>::cuda(Stream&, In<T>, In<T>, Out<T>, Out<T>, Out<double>, Out<Fault>) const; \
  template void FromStandardForm<T>::cuda(Stream&, In<double>, In<double>, In<T>, Out<Real<T>>, InOut<T>,      \
                                          InOut<Fault>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
