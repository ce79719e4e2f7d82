#include "codelets/blas/copy.hpp"
#include "codelets/blas/update_hermitian.cuh"
#include "codelets/blas/update_hermitian.hpp"
#include "codelets/cuda/alignment.hpp"
#include "codelets/cuda/shared_memory.hpp"

namespace tilewave::codelets {
namespace {

using namespace hermitian_update;

template <Scalar T> View<const T> aligned(Stream& stream, In<T> a) {
  if (has_aligned_columns(a, bytes_per_copy)) return a;
  const View<T> copy = scratch<T>(stream, a.rows, a.cols);
  Copy<T>{}.cuda(stream, a, {copy});
  return copy;
}

/// False, with nothing done, if a block cannot have so much shared memory.
template <class Tiles> bool launch(Stream& stream, const Problem<typename Tiles::Number>& problem) {
  if (allow_shared_memory(stream, kernel<Tiles>) < shared_bytes<Tiles>) return false;
  kernel<Tiles>
      <<<blocks_for<Tiles>(problem.c.rows), Tiles::threads, shared_bytes<Tiles>, cuda_stream(stream)>>>(problem);
  return true;
}

}  // namespace

template <Scalar T> void UpdateHermitian<T>::cuda(Stream& stream, In<T> a, In<T> b, InOut<T> c) const {
  using E = OnDevice<T>;
  const Problem<E> problem{on_device(aligned(stream, a)), on_device(aligned(stream, b)), on_device(c)};
  if constexpr (!is_complex<T>) {
    if (launch<Tiling<E, 4, 32, 3>>(stream, problem)) return stream.name_kernel("Hermitian update in large blocks");
  }
  stream.name_kernel("Hermitian update in small blocks");
  launch<Tiling<E, 2, 16, is_complex<T> ? 2 : 3>>(stream, problem);
}

template struct UpdateHermitian<double>;
template struct UpdateHermitian<std::complex<double>>;

}  // namespace tilewave::codelets
