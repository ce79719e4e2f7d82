#include "codelets/cuda/kernels.cuh"
#include "codelets/teams.hpp"
#include "codelets/tridiagonal/secular_equation.hpp"

namespace tilewave::codelets {

using namespace gpu;

void FindRoots::cuda(Stream& stream, In<double> equation, Out<Root> roots, Out<double> values) const {
  const Index offset = first;
  for_each_by_warp(stream, roots.rows, [=] __device__(Index j) {
    const Root root = secular::find_root<Warp>(equation, offset + j);
    if (lane_index() > 0) return;
    roots[j] = root;
    values[j] = root.origin + root.offset;
  });
}

void CorrectWeights::cuda(Stream& stream, In<double> equation, In<Root> roots, Out<double> weights) const {
  const Index offset = first;
  for_each_by_warp(stream, weights.rows, [=] __device__(Index i) {
    const double weight = secular::exact_weight<Warp>(equation, roots, offset + i);
    if (lane_index() == 0) weights[i] = weight;
  });
}

void ScaleVectors::cuda(Stream& stream, In<double> equation, In<double> weights, In<Root> roots,
                        Out<double> scales) const {
  for_each_by_warp(stream, roots.rows, [=] __device__(Index j) {
    const double scale = secular::vector_scale<Warp>(equation, weights, roots[j]);
    if (lane_index() == 0) scales[j] = scale;
  });
}

}  // namespace tilewave::codelets
