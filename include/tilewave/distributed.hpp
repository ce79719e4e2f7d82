// Matrices whose tiles are dealt out to MPI ranks. The drivers take them like any other. docs/distributed.md is the
// manual. All ranks make the same matrices and the same calls on them, in the same order.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "tilewave/blas.hpp"
#include "tilewave/matrix.hpp"

namespace tilewave {

/// A 2D block-cyclic layout, as ScaLAPACK's with square blocks.
struct Distribution {
  std::optional<Index> tile{};
  /// The rows and columns of ranks. By default it is as square as their number allows, and no taller than wide.
  std::optional<Shape> grid{};
  bool column_major = false;  ///< How ranks are numbered in the grid.
  int first_row = 0;          ///< Where in the grid the first tile lies.
  int first_col = 0;
  Memory memory = Memory::pageable;  ///< Where a rank's tiles are allocated. Wrapped ones lie where they are.
};

namespace detail {

/// A rank's elements, with the rows and columns of the matrix that they stand for.
struct LocalPart {
  Elements elements;
  std::vector<Range> rows, cols;
};

/// With `only_on`, that rank holds all tiles. Without `elements`, they are allocated.
Region distribute(Runtime& runtime, Shape shape, std::size_t element_size, const Distribution& distribution,
                  std::optional<Elements> elements = {}, std::optional<int> only_on = {});
LocalPart local_part(const Region& region);
/// Ascending runs of a region's rows and columns, side by side. It serves as an operand in a distributed call, and for
/// nothing else.
Region select(const Region& region, const std::vector<Range>& rows, const std::vector<Range>& cols);
std::vector<std::string> gather_bytes(Runtime& runtime, std::string_view bytes);

template <Scalar T> Matrix<T> wrap_on(Runtime& runtime, int root, View<T> whole, const Matrix<T>& like) {
  const bool fits = whole.rows == like.rows() && whole.cols == like.cols();
  const Shape shape =
      fits || runtime.info().rank != root ? Shape{like.rows(), like.cols()} : Shape{whole.rows, whole.cols};
  const Region region = distribute(runtime, shape, sizeof(T), {like.tile()}, Elements{whole.data, whole.ld}, root);
  return Matrix<T>(Tiles<T>(region), loan(region));
}

}  // namespace detail

/// Allocates this rank's tiles, with unspecified values. Like wrap_local(), it waits for the other ranks.
template <Scalar T>
Matrix<T> distributed_matrix(Runtime& runtime, Index rows, Index cols, const Distribution& distribution = {}) {
  return Matrix<T>(Tiles<T>(detail::distribute(runtime, {rows, cols}, sizeof(T), distribution)));
}

/// Uses this rank's local array of a ScaLAPACK matrix in place, as wrap() does. The sizes are the whole matrix's.
template <Scalar T>
Matrix<T> wrap_local(Runtime& runtime, T* local, Index rows, Index cols, Index ld, const Distribution& distribution) {
  const Region region = detail::distribute(runtime, {rows, cols}, sizeof(T), distribution, detail::Elements{local, ld});
  return Matrix<T>(Tiles<T>(region), detail::loan(region));
}

/// Waits for the calls on A, and returns this rank's elements of it in ScaLAPACK's layout and in A's memory().
/// There may be none.
template <Scalar T> View<T> local_view(const Matrix<T>& a) {
  const detail::LocalPart part = detail::local_part(a.tiles().region());
  View<T> view{static_cast<T*>(part.elements.data), 0, 0, part.elements.ld};
  for (const Range rows : part.rows) view.rows += rows.count;
  for (const Range cols : part.cols) view.cols += cols.count;
  return view;
}

/// Waits for the calls on A, and calls `visit(first_row, first_col, view)` for each tile that this rank holds.
template <Scalar T, class Visit> void for_each_local_tile(const Matrix<T>& a, Visit visit) {
  const detail::LocalPart part = detail::local_part(a.tiles().region());
  View<T> tile{static_cast<T*>(part.elements.data), 0, 0, part.elements.ld};
  for (const Range cols : part.cols) {
    Index row = 0;
    for (const Range rows : part.rows) {
      visit(rows.first, cols.first, tile.block(row, 0, rows.count, cols.count));
      row += rows.count;
    }
    if (row > 0) tile.data += cols.count * tile.ld;
  }
}

/// Copies `whole`, which counts only on the rank `root`, to A. Returns when that is done.
template <Scalar T> void scatter(Runtime& runtime, int root, View<const Coefficient<T>> whole, const Matrix<T>& a) {
  copy(detail::wrap_on<T>(runtime, root, {const_cast<T*>(whole.data), whole.rows, whole.cols, whole.ld}, a), a).get();
}

/// The reverse.
template <Scalar T> void gather(Runtime& runtime, const Matrix<T>& a, int root, View<Coefficient<T>> whole) {
  copy(a, detail::wrap_on<T>(runtime, root, whole, a)).get();
}

/// Every rank's `value`, by rank, once all have finished their earlier distributed calls.
template <class Value>
requires std::is_trivially_copyable_v<Value> std::vector<Value> from_all_ranks(Runtime& runtime, const Value& value) {
  std::vector<Value> values;
  for (const std::string& bytes :
       detail::gather_bytes(runtime, {reinterpret_cast<const char*>(&value), sizeof value})) {
    Value theirs = value;
    std::memcpy(&theirs, bytes.data(), sizeof value);
    values.push_back(theirs);
  }
  return values;
}

}  // namespace tilewave
