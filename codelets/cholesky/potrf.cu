#include "codelets/cholesky/potrf.hpp"
#include "codelets/cholesky/potrf_relay.cuh"
#include "codelets/cuda/find_first.cuh"
#include "codelets/gpu_sizes.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// Returns LAPACK's info, on the device.
template <Scalar T> const int* factor_with_cusolver(Stream& stream, Triangle triangle, View<T> a) {
  int size = 0;
  check_cuda(for_precision<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, cusolverDnCpotrf_bufferSize,
                              cusolverDnZpotrf_bufferSize)(cusolver(stream), native(triangle), a.rows, native(a.data),
                                                           a.ld, &size));
  int* refused = stream.scratch<int>(1);
  check_cuda(for_precision<T>(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf)(
      cusolver(stream), native(triangle), a.rows, native(a.data), a.ld, native(stream.scratch<T>(size)), size,
      refused));
  return refused;
}

}  // namespace

template <Scalar T> void Potrf<T>::cuda(Stream& stream, InOut<T> a) const {
  if (a.empty()) return;
  const auto refuse = [self = *this](Index i) { throw NotPositiveDefinite(self.offset + i + 1, self.matrix_name); };
  const auto factor = on_device(a);
  if (a.rows <= GpuSizes(stream).cholesky_by_relay<T>()) {
    stream.name_kernel("Cholesky by relay");
    return report_first(stream, cholesky_relay::factor(stream, triangle, factor), refuse);
  }
  stream.name_kernel("Cholesky by cuSOLVER");
  const int* refused = factor_with_cusolver(stream, triangle, a);
  find_first(
      stream, a.rows, [=] __device__(Index i) { return i + 1 == *refused || !isfinite(real_part(factor(i, i))); },
      refuse);
}

TILEWAVE_INSTANTIATE(Potrf);

}  // namespace tilewave::codelets
