#include "codelets/cuda/kernels.cuh"
#include "codelets/tridiagonal/far_field.hpp"

namespace tilewave::codelets {

using namespace gpu;

template <class R>
void SampleFarField<R>::cuda(Stream& stream, In<R> old_vectors, In<Index> poles, In<double> equation,
                             In<double> weights, In<RootInterval> intervals, Out<R> samples) const {
  const View<R> terms = scratch<R>(stream, poles.rows, samples.cols);
  const ChebyshevPoints<R> points;
  for_each_element(stream, terms.rows, terms.cols, [=] __device__(Index i, Index j) {
    const double at = points.at[j % points.count];
    terms(i, j) = intervals[j / points.count].term(poles[i], equation[poles[i]], weights[poles[i]], at);
  });
  gemm(stream, Op::none, Op::none, 1, old_vectors, terms, 0, samples);
}

template <class R>
void AddFarField<R>::cuda(Stream& stream, In<R> samples, In<Root> roots, In<double> scales, InOut<R> vectors) const {
  const View<R> shares = scratch<R>(stream, samples.cols, roots.rows);
  const ChebyshevPoints<R> points;
  for_each_element(stream, roots.rows, 1, [=, interval = interval] __device__(Index j, Index) {
    interval.interpolate(points, roots[j], scales[j], &shares(0, j));
  });
  gemm(stream, Op::none, Op::none, 1, samples, shares, 1, vectors);
}

TILEWAVE_INSTANTIATE_REAL(SampleFarField);
TILEWAVE_INSTANTIATE_REAL(AddFarField);

}  // namespace tilewave::codelets
