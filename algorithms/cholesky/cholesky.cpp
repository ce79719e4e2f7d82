#include "algorithms/cholesky/cholesky.hpp"

#include "algorithms/blas/blas.hpp"
#include "codelets/cholesky/potrf.hpp"

namespace tilewave::algorithms {
namespace {

/// The rows of a tile column from its diagonal down. The first columns of a host matrix are taken in parts, so that the
/// GPU starts on them while they arrive. Of an upper triangle, each task has one tile anyway.
template <Scalar T> Pieces parts_of_column(const Graph& graph, const Oriented<T>& a, Range cols) {
  constexpr Index early_columns = 4;
  constexpr Index tiles_in_a_part = 4;
  const Index tile = a.stored.tile_shape().rows;
  const bool is_arriving = graph.device() == Device::gpu && detail::memory_of(a.region()) != Memory::device &&
                           !a.flipped() && cols.first < early_columns * tile;
  const Index height = a.rows() - cols.first;
  Pieces parts = is_arriving ? cut(height, tiles_in_a_part * tile) : in_one_piece(height);
  for (Range& part : parts) part.first += cols.first;
  return parts;
}

template <Scalar T> void update_column(const Graph& graph, const Oriented<T>& a, Range panel, Range cols, Index stack) {
  for (const Range rows : parts_of_column(graph, a, cols)) {
    if (rows.first == cols.first) {
      const Range leading{0, rows.end()};
      update_lower(graph, -1, a.block(leading, panel), 1, a.block(leading, leading), cols, stack);
    } else {
      multiply(graph, -1, a.block(rows, panel), a.block(cols, panel).adjoint(), 1, a.block(rows, cols).stored);
    }
  }
}

}  // namespace

template <Scalar T> void factor_cholesky(const Graph& graph, const Oriented<T>& a) {
  const Pieces columns = a.tile_cols();
  const Index count = std::ssize(columns);
  const Index lookahead = *graph.settings().lookahead;
  const TriangularForm by_diagonal{a.flipped() ? Side::left : Side::right, a.lower(), Op::adjoint};
  // Columns further left are needed sooner.
  const auto for_column = [&](Index column) { return graph.with_priority(-static_cast<int>(column)); };

  for (Index k = 0; k < count; ++k) {
    const Range panel = columns[k];
    const Tiles<T> diagonal = a.block(panel, panel).stored;
    const Graph critical = for_column(k).urgent();
    critical.submit(codelets::Potrf<T>{a.lower(), panel.first}, diagonal);
    for (const Range rows : parts_of_column(graph, a, panel)) {
      const Range below = between(std::max(rows.first, panel.end()), rows.end());
      solve_triangular(critical, by_diagonal, 1, diagonal, a.block(below, panel).stored);
    }
    const Index stack = stack_for(graph, (count - k - 1) * (count - k - 1) / 2);
    for (Index j = k + 1; j < count; ++j) {
      const bool is_next = j - k <= lookahead;
      update_column(is_next ? for_column(j).urgent() : for_column(j), a, panel, columns[j], is_next ? 1 : stack);
    }
  }
}

template <Scalar T> void solve_with_cholesky(const Graph& graph, const Oriented<T>& l, const Tiles<T>& b) {
  solve_triangular(graph, {Side::left, l.lower(), l.op}, 1, l.stored, b);
  solve_triangular(graph, {Side::left, l.lower(), l.adjoint().op}, 1, l.stored, b);
}

#define INSTANTIATE(T)                                             \
  template void factor_cholesky(const Graph&, const Oriented<T>&); \
  template void solve_with_cholesky(const Graph&, const Oriented<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
