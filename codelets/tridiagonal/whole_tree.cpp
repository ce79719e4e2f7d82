#include "codelets/host/blas.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/tridiagonal/whole_tree_plan.hpp"

namespace tilewave::codelets {
namespace {

template <class Form> void find_values(const Form& level, Index rows) {
  for (Index row = 0; row < rows; ++row) level.template sort<OneThread>(row);
  for (Index row = 0; row < rows; ++row) level.deflate(row);
  for (Index row = 0; row < rows; ++row) level.template find_value<OneThread>(row);
  for (Index row = 0; row < rows; ++row) level.template correct_weight<OneThread>(row);
}

template <class R> void multiply_each(Products<R> products) {
  for (Index k = 0; k < products.count; ++k) {
    const auto moved = [k](auto view, Index stride) { return view.block(k * stride, 0, view.rows, view.cols); };
    blas::gemm(Op::none, Op::none, 1, moved(products.a, products.input_stride),
               moved(products.b, products.input_stride), 0, moved(products.c, products.output_stride));
  }
}

template <class Form, class T>
void solve_tree(View<const double> matrix, View<Real<T>> room, Index first, View<double> values, View<T> vectors,
                View<T> other_side = {}) {
  using Plan = TreePlan<T, Form>;
  const Scratch<double> numbers(Plan::rows_for(matrix.rows, values.cols), LevelArrays::doubles_per_row);
  const Plan plan(matrix, room, numbers.data, first, values, vectors, other_side);
  const Scratch<double> for_leaf(plan.doubles_per_leaf(), 1);
  for (Index leaf = 0; leaf < plan.leaves(); ++leaf) {
    plan.solve_leaf(leaf, for_leaf.data, [&](auto visit) {
      for (Index i = 0; i < plan.leaf_order(); ++i) visit(i);
    });
  }
  for (int k = 0; k < plan.levels(); ++k) {
    find_values(plan.level(k), plan.rows());
    for (int side = 0; side < plan.sides(); ++side) {
      const Form level = plan.level(k, side);
      for (Index row = 0; row < plan.rows(); ++row) level.template mix<OneThread>(row);
    }
    plan.for_each_product(k, multiply_each<Real<T>>);
  }
  for (Index col = 0; col < plan.to_widen().cols; ++col) {
    for (Index row = 0; row < plan.to_widen().rows; ++row) plan.widen(row, col);
  }
}

}  // namespace

template <Scalar T>
void DivideAndConquer<T>::cpu(In<double> tridiagonal, Out<Real<T>> room, Out<double> values, Out<T> vectors) const {
  solve_tree<TridiagonalLevel<Real<T>>, T>(tridiagonal, room, first, values, vectors);
}

template <Scalar T>
void DivideBidiagonal<T>::cpu(In<double> bidiagonal, Out<Real<T>> room, Out<double> values, InOut<T> u,
                              InOut<T> v) const {
  solve_tree<BidiagonalLevel<Real<T>>, T>(bidiagonal, room, 0, values, v, u);
}

TILEWAVE_INSTANTIATE(DivideAndConquer);
TILEWAVE_INSTANTIATE(DivideBidiagonal);

}  // namespace tilewave::codelets
