#include "codelets/tridiagonal/far_field.hpp"

#include "codelets/host/blas.hpp"
#include "codelets/host/scratch.hpp"

namespace tilewave::codelets {

template <class R>
void SampleFarField<R>::cpu(In<R> old_vectors, In<Index> poles, In<double> equation, In<double> weights,
                            In<RootInterval> intervals, Out<R> samples) const {
  const Scratch<R> terms(poles.rows, samples.cols);
  const ChebyshevPoints<R> points;
  for (Index j = 0; j < terms.cols; ++j) {
    const RootInterval interval = intervals[j / ChebyshevPoints<R>::count];
    const double at = points.at[j % ChebyshevPoints<R>::count];
    for (Index i = 0; i < terms.rows; ++i)
      terms(i, j) = static_cast<R>(interval.term(poles[i], equation[poles[i]], weights[poles[i]], at));
  }
  blas::gemm(Op::none, Op::none, 1, old_vectors, terms, 0, samples);
}

template <class R> void AddFarField<R>::cpu(In<R> samples, In<Root> roots, In<double> scales, InOut<R> vectors) const {
  const Scratch<R> shares(samples.cols, roots.rows);
  const ChebyshevPoints<R> points;
  for (Index j = 0; j < roots.rows; ++j) interval.interpolate(points, roots[j], scales[j], &shares(0, j));
  blas::gemm(Op::none, Op::none, 1, samples, shares, 1, vectors);
}

TILEWAVE_INSTANTIATE_REAL(SampleFarField);
TILEWAVE_INSTANTIATE_REAL(AddFarField);

}  // namespace tilewave::codelets
