#include "codelets/cuda/kernels.cuh"
#include "codelets/tridiagonal/bidiagonal.hpp"

namespace tilewave::codelets {

using namespace gpu;

void GolubKahanForm::cuda(Stream& stream, In<double> bidiagonal, Out<double> tridiagonal) const {
  for_each_element(stream, tridiagonal.rows, 2, [=] __device__(Index i, Index diagonal) {
    tridiagonal(i, diagonal) = diagonal == 1 && i + 1 < tridiagonal.rows ? bidiagonal(i / 2, i % 2) : 0;
  });
}

void ToSingularValues::cuda(Stream& stream, In<double> unit, In<double> equation, In<double> weights,
                            InOut<double> roots, Out<double> left_poles, Out<double> left_weights) const {
  for_each_element(stream, roots.rows, 1, [=] __device__(Index i, Index) {
    convert(i, unit[0], equation(i, 0), weights[i], roots[i], left_poles[i], left_weights[i]);
  });
}

}  // namespace tilewave::codelets
