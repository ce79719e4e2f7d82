#include "codelets/cuda/kernels.cuh"
#include "codelets/householder/reflector.hpp"
#include "codelets/svd/divide_columns.hpp"

namespace tilewave::codelets {

using namespace gpu;

template <Scalar T> void DivideColumns<T>::cuda(Stream& stream, In<Real<T>> divisors, InOut<T> block) const {
  const auto a = on_device(block);
  for_each_element(stream, a.rows, a.cols, [=] __device__(Index i, Index j) {
    a(i, j) = from_parts<OnDevice<T>>(real_part(a(i, j)) / divisors[j], imaginary_part(a(i, j)) / divisors[j]);
  });
}

TILEWAVE_INSTANTIATE(DivideColumns);

}  // namespace tilewave::codelets
