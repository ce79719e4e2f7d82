#include "codelets/host/vectorized.hpp"
#include "codelets/teams.hpp"
#include "codelets/tridiagonal/secular_equation.hpp"

namespace tilewave::codelets {
namespace {

TILEWAVE_VECTORIZED Root find_root(View<const double> equation, Index j) {
  return secular::find_root<OneThread>(equation, j);
}

TILEWAVE_VECTORIZED double exact_weight(View<const double> equation, View<const Root> roots, Index i) {
  return secular::exact_weight<OneThread>(equation, roots, i);
}

TILEWAVE_VECTORIZED double vector_scale(View<const double> equation, View<const double> weights, Root root) {
  return secular::vector_scale<OneThread>(equation, weights, root);
}

}  // namespace

void FindRoots::cpu(In<double> equation, Out<Root> roots, Out<double> values) const {
  for (Index j = 0; j < roots.rows; ++j) {
    roots[j] = find_root(equation, first + j);
    values[j] = roots[j].origin + roots[j].offset;
  }
}

void CorrectWeights::cpu(In<double> equation, In<Root> roots, Out<double> weights) const {
  for (Index i = 0; i < weights.rows; ++i) weights[i] = exact_weight(equation, roots, first + i);
}

void ScaleVectors::cpu(In<double> equation, In<double> weights, In<Root> roots, Out<double> scales) const {
  for (Index j = 0; j < roots.rows; ++j) scales[j] = vector_scale(equation, weights, roots[j]);
}

}  // namespace tilewave::codelets
