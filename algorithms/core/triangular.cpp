#include "algorithms/core/blas.hpp"
#include "codelets/blas/require_nonsingular.hpp"

namespace tilewave::algorithms {
namespace {

/// Walks a triangular operation by A's diagonal blocks, on whichever side of B it acts.
template <Scalar T> struct BlockedTriangle {
  const Graph& graph;
  TriangularForm form;
  const Tiles<T>& a;
  const Tiles<T>& b;

  [[nodiscard]] bool left() const { return form.side == Side::left; }
  [[nodiscard]] Tiles<T> of_b(Range part) const { return left() ? b.row_block(part) : b.col_block(part); }

  [[nodiscard]] Pieces diagonal_blocks(bool forward) const {
    Pieces blocks = a.tile_cols();
    const Grain grain = graph.place({b.region(), a.region()});
    if (grain == Grain::tile_columns && (left() ? b.cols() : b.rows()) <= codelets::few_vectors)
      return in_one_piece(a.cols());
    if (grain == Grain::single_tiles) {
      blocks = common_refinement(blocks, left() ? b.tile_rows() : b.tile_cols());
    }
    if (!forward) std::reverse(blocks.begin(), blocks.end());
    return blocks;
  }

  template <class Codelet> void on_diagonal(const Codelet& codelet, Range block) const {
    const Tiles<T> part = of_b(block);
    const Pieces independent = left() ? part.tile_cols() : row_pieces(graph.place({b.region(), a.region()}), part);
    for (const Range piece : independent) {
      graph.submit(codelet, a.block(block, block), left() ? part.col_block(piece) : part.row_block(piece));
    }
  }

  /// Adds `block`'s share to the part of B that substitution reaches later.
  void spread(Range block, T alpha, T beta) const {
    const Range later = form.solves_forward() ? between(block.end(), a.rows()) : Range{0, block.first};
    const Oriented<T> op_a(a, form.op);
    if (left()) {
      multiply(graph, alpha, op_a.block(later, block), of_b(block), beta, of_b(later));
    } else {
      multiply(graph, alpha, of_b(block), op_a.block(block, later), beta, of_b(later));
    }
  }
};

}  // namespace

template <Scalar T>
void solve_triangular(const Graph& graph, TriangularForm form, Coefficient<T> alpha, const Tiles<T>& a,
                      const Tiles<T>& b) {
  const BlockedTriangle<T> walk{graph, form, a, b};
  for (const Range block : walk.diagonal_blocks(form.solves_forward())) {
    walk.on_diagonal(codelets::Trsm<T>{form, alpha}, block);
    walk.spread(block, -1, std::exchange(alpha, 1));
  }
}

template <Scalar T>
void multiply_triangular(const Graph& graph, TriangularForm form, const Tiles<T>& a, const Tiles<T>& b) {
  const BlockedTriangle<T> walk{graph, form, a, b};
  for (const Range block : walk.diagonal_blocks(!form.solves_forward())) {
    walk.spread(block, 1, 1);
    walk.on_diagonal(codelets::Trmm<T>{form}, block);
  }
}

template <Scalar T> void require_nonsingular(const Graph& graph, const Tiles<T>& a, const Tiles<T>& b) {
  // Going through one gate makes the checks run in order, so that the first zero is the one reported.
  const Tiles<T> gate = graph.workspace<T>({1, 1});
  for (const Range block : a.tile_cols()) {
    graph.submit(codelets::RequireNonsingular<T>{block.first}, a.block(block, block), gate);
  }
  hold_until(graph, gate, b);
}

#define INSTANTIATE(T)                                                                                  \
  template void solve_triangular<T>(const Graph&, TriangularForm, T, const Tiles<T>&, const Tiles<T>&); \
  template void multiply_triangular(const Graph&, TriangularForm, const Tiles<T>&, const Tiles<T>&);    \
  template void require_nonsingular(const Graph&, const Tiles<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
