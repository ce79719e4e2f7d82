#include "codelets/host/blas.hpp"
#include "codelets/host/crew.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/host/vectorized.hpp"
#include "codelets/tridiagonal/whole_tree_plan.hpp"

namespace tilewave::codelets {
namespace {

template <class Visit> TILEWAVE_VECTORIZED void visit_rows(Range rows, const Visit& visit) {
  for (Index row = rows.first; row < rows.end(); ++row) visit(row);
}

template <class Visit> void for_each_row(const Leader& leader, Index rows, Visit visit) {
  leader.for_each_piece(rows, 8, [&](Range piece) { visit_rows(piece, visit); });
}

template <class Form> void find_values(const Leader& leader, const Form& level, Index rows) {
  for_each_row(leader, rows, [&](Index row) { level.template sort<OneThread>(row); });
  for (Index row = 0; row < rows; row += 2 * level.half) level.deflate(row);
  for_each_row(leader, rows, [&](Index row) { level.template find_value<OneThread>(row); });
  for_each_row(leader, rows, [&](Index row) { level.template correct_weight<OneThread>(row); });
}

template <class R> void multiply_each(const Leader& leader, Products<R> products) {
  if (products.c.empty()) return;
  const std::vector<Range> strips =
      cut(products.c.cols, ceil_div(products.c.cols, ceil_div(leader.shares(), products.count)));
  leader.for_each_piece(products.count * std::ssize(strips), 1, [&](Range piece) {
    const Index k = piece.first / std::ssize(strips);
    const auto moved = [k](auto view, Index stride, Range cols) {
      return view.block(k * stride, cols.first, view.rows, cols.count);
    };
    const Range cols = strips[piece.first % strips.size()];
    blas::gemm(Op::none, Op::none, 1, moved(products.a, products.input_stride, {0, products.a.cols}),
               moved(products.b, products.input_stride, cols), 0, moved(products.c, products.output_stride, cols));
  });
}

template <class Form, class T>
void solve_tree(const Leader& leader, View<const double> matrix, View<Real<T>> room, Index first, View<double> values,
                View<T> vectors, View<T> other_side = {}) {
  using Plan = TreePlan<T, Form>;
  const Scratch<double> numbers(Plan::rows_for(matrix.rows, values.cols), LevelArrays::doubles_per_row);
  const Plan plan(matrix, room, numbers.data, first, values, vectors, other_side);
  leader.for_each_piece(plan.leaves(), 1, [&](Range leaf) {
    const Scratch<double> memory(plan.doubles_per_leaf(), 1);
    plan.solve_leaf(leaf.first, memory.data, [&](auto visit) {
      for (Index i = 0; i < plan.leaf_order(); ++i) visit(i);
    });
  });
  for (int k = 0; k < plan.levels(); ++k) {
    find_values(leader, plan.level(k), plan.rows());
    for (int side = 0; side < plan.sides(); ++side)
      for_each_row(leader, plan.rows(),
                   [level = plan.level(k, side)](Index row) { level.template mix<OneThread>(row); });
    plan.for_each_product(k, [&](const Products<Real<T>>& products) { multiply_each(leader, products); });
  }
  const Shape widened = plan.to_widen();
  for_each_row(leader, widened.cols, [&](Index col) {
    for (Index row = 0; row < widened.rows; ++row) plan.widen(row, col);
  });
}

}  // namespace

template <Scalar T>
void DivideAndConquer<T>::cpu(In<double> tridiagonal, Out<Real<T>> room, Out<double> values, Out<T> vectors) const {
  solve_tree<TridiagonalLevel<Real<T>>, T>(Leader(crew), tridiagonal, room, first, values, vectors);
}

template <Scalar T>
void DivideBidiagonal<T>::cpu(In<double> bidiagonal, Out<Real<T>> room, Out<double> values, InOut<T> u,
                              InOut<T> v) const {
  solve_tree<BidiagonalLevel<Real<T>>, T>(Leader(nullptr), bidiagonal, room, 0, values, v, u);
}

TILEWAVE_INSTANTIATE(DivideAndConquer);
TILEWAVE_INSTANTIATE(DivideBidiagonal);

}  // namespace tilewave::codelets
