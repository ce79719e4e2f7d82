#include "codelets/blas/add.hpp"
#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets {
namespace {

template <class T> void add(Stream& stream, View<const T> term, T beta, bool reads_sum, View<T> sum) {
  gpu::for_each_element(stream, sum.rows, sum.cols, [=] __device__(Index i, Index j) {
    sum(i, j) = reads_sum ? term(i, j) + beta * sum(i, j) : term(i, j);
  });
}

}  // namespace

template <Scalar T> void Add<T>::cuda(Stream& stream, In<T> term, InOut<T> sum) const {
  add(stream, gpu::on_device(term), gpu::on_device(beta), beta != T(0), gpu::on_device(sum));
}

TILEWAVE_INSTANTIATE(Add);

}  // namespace tilewave::codelets
