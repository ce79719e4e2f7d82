#include "algorithms/core/blas.hpp"
#include "algorithms/eigen/stages.hpp"

namespace tilewave::algorithms {
namespace {

template <Scalar T> void divide(const Graph& graph, Side side, const Oriented<T>& l, Op op, const Tiles<T>& x) {
  solve_triangular(graph, {side, l.lower(), op == Op::none ? l.op : l.adjoint().op}, 1, l.stored, x);
}

template <Scalar T> void times(const Graph& graph, Side side, const Oriented<T>& l, Op op, const Tiles<T>& x) {
  multiply_triangular(graph, {side, l.lower(), op == Op::none ? l.op : l.adjoint().op}, l.stored, x);
}

}  // namespace

template <Scalar T> void reduce_pencil(const Graph& graph, Pencil pencil, const Oriented<T>& l, const Tiles<T>& a) {
  if (pencil == Pencil::ax_bx) {
    divide(graph, Side::left, l, Op::none, a);
    // Left of the diagonal, the result needs nothing from its right.
    for (const Range rows : a.tile_rows()) {
      const Range leading{0, rows.end()};
      divide(graph, Side::right, l.block(leading, leading), Op::adjoint, a.block(rows, leading));
    }
  } else {
    times(graph, Side::left, l, Op::adjoint, a);
    times(graph, Side::right, l, Op::none, a);
  }
}

template <Scalar T>
void restore_pencil_vectors(const Graph& graph, Pencil pencil, const Oriented<T>& l, const Tiles<T>& z) {
  if (pencil == Pencil::bax) {
    times(graph, Side::left, l, Op::none, z);
  } else {
    divide(graph, Side::left, l, Op::adjoint, z);
  }
}

#define INSTANTIATE(T)                                                                    \
  template void reduce_pencil(const Graph&, Pencil, const Oriented<T>&, const Tiles<T>&); \
  template void restore_pencil_vectors(const Graph&, Pencil, const Oriented<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
