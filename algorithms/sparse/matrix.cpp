// Packing a caller's arrays into slices, and reading and writing them there.
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "algorithms/core/arguments.hpp"
#include "codelets/sparse/ellpack.hpp"
#include "tilewave/sparse.hpp"

namespace tilewave {
namespace {

using codelets::Pattern;
using codelets::Slice;
using codelets::slice_rows;
using detail::SparseTiles;
using detail::text;
using Lengths = std::span<const std::int32_t>;

template <class... Parts> void require(bool condition, const Parts&... reason) {
  if (!condition) throw InvalidArgument(text("sparse matrix: ", reason...));
}

void require_header(Shape shape, int first_index) {
  require(std::min(shape.rows, shape.cols) >= 0 && std::max(shape.rows, shape.cols) <= largest_sparse_count,
          "it cannot be ", detail::text_of(shape), ": each dimension lies from 0 to ", largest_sparse_count);
  require(first_index == 0 || first_index == 1, "the first index is ", first_index, ", but must be 0 or 1");
}

template <class Element> void require_rectangle(const char* name, View<const Element> array, Lengths lengths) {
  algorithms::require_shape("sparse matrix", name, {array.rows, array.cols}, {std::ssize(lengths), array.cols});
  require(array.ld >= array.rows, "the pitch of ", name, " is ", array.ld, ", less than the ", array.rows, " rows");
  require(array.data != nullptr || array.empty(), name, " is a null pointer");
  for (Index row = 0; row < array.rows; ++row) {
    require(lengths[row] >= 0 && lengths[row] <= array.cols, "row ", row + 1, " has length ", lengths[row], ", but ",
            name, " has width ", array.cols);
  }
}

/// The width at which a warp takes the least time, given that it takes twice as long over an entry of a tail as over a
/// slot of the rectangle. That also bounds the padding, since tails have none.
Index best_width(Lengths lengths) {
  constexpr Index steps_to_start_tails = 4;
  std::array<std::int32_t, slice_rows> sorted{};
  std::ranges::partial_sort_copy(lengths, sorted);
  const Index median = sorted[slice_rows / 2];
  return sorted.back() - median <= steps_to_start_tails ? sorted.back() : median;
}

/// In one tile, because any task may read any of it.
template <class Element> Tiles<Element> make_array(Runtime& runtime, Index count) {
  const MatrixOptions one_tile{std::max<Index>(count, 1)};
  return Tiles<Element>(detail::allocate(runtime, {count, 1}, sizeof(Element), Memory::pageable, one_tile));
}

template <class Element> View<Element> elements_of(const Tiles<Element>& array) {
  const detail::Elements elements = detail::acquire(array.region());
  return {static_cast<Element*>(elements.data), array.rows(), 1, elements.ld};
}

/// Calls `visit(row, k, slot)` for each entry, row by row.
template <Scalar T, class Visit> void for_each_entry(const SparseTiles<T>& a, Visit visit) {
  const Pattern pattern{elements_of(a.slices), elements_of(a.lengths)};
  for (Index row = 0; row < a.shape.rows; ++row) {
    pattern.for_each_slot(row, [&](Index k, Index slot) { visit(row, k, slot); });
  }
}

template <Scalar T> SparseTiles<T> lay_out(Runtime& runtime, Shape shape, Lengths given) {
  const Index count = ceil_div(shape.rows, slice_rows);
  const auto slices = make_array<Slice>(runtime, count);
  const auto lengths = make_array<std::int32_t>(runtime, count * slice_rows);
  const View<Slice> slice = elements_of(slices);
  const std::span padded(elements_of(lengths).data, lengths.rows());
  std::fill(std::ranges::copy(given, padded.begin()).out, padded.end(), 0);
  Index slots = 0;
  for (Index i = 0; i < count; ++i) {
    const Lengths rows = padded.subspan(i * slice_rows, slice_rows);
    slice[i] = {slots, best_width(rows)};
    for (const Index length : rows) slots += std::max(length, slice[i].width);
    slots = round_up(slots, slice_rows);  // Keeps a warp's loads aligned.
  }
  require(slots <= largest_sparse_count, "it needs ", slots, " slots, but may have at most ", largest_sparse_count);
  return {shape,
          std::accumulate(given.begin(), given.end(), Index{0}),
          slices,
          lengths,
          make_array<std::int32_t>(runtime, slots),
          make_array<T>(runtime, slots)};
}

/// `entry(row, k)` gives a column and a value.
template <Scalar T, class Entry>
SparseTiles<T> pack(Runtime& runtime, Shape shape, Lengths lengths, Index first_index, Entry entry) {
  SparseTiles<T> a = lay_out<T>(runtime, shape, lengths);
  const View<std::int32_t> columns = elements_of(a.columns);
  const View<T> values = elements_of(a.values);
  for_each_entry(a, [&](Index row, Index k, Index slot) {
    const auto [column, value] = entry(row, k);
    require(column >= first_index && column < first_index + shape.cols, "row ", row + 1, " has the column index ",
            column, ", outside ", first_index, " to ", first_index + shape.cols - 1);
    columns[slot] = static_cast<std::int32_t>(column - first_index);
    values[slot] = value;
  });
  return a;
}

template <Scalar T, class Element> std::vector<Element> unpack(const SparseTiles<T>& a, const Tiles<Element>& array) {
  const View<Element> stored = elements_of(array);
  std::vector<Element> row_by_row;
  row_by_row.reserve(a.entries);
  for_each_entry(a, [&](Index /*row*/, Index /*k*/, Index slot) { row_by_row.push_back(stored[slot]); });
  return row_by_row;
}

}  // namespace

template <Scalar T> SparseMatrix<T>::SparseMatrix(Runtime& runtime, const CsrArrays<T>& arrays) {
  const std::span<const Index> starts = arrays.row_starts;
  const Index first = arrays.first_index;
  require_header(arrays.shape, arrays.first_index);
  require(std::ssize(starts) == arrays.shape.rows + 1, "there are ", starts.size(), " row starts, but ",
          arrays.shape.rows, " rows need one more than that");
  require(starts[0] == first, "the first row starts at ", starts[0], ", not at ", first);
  std::vector<std::int32_t> lengths(arrays.shape.rows);
  for (Index row = 0; row < arrays.shape.rows; ++row) {
    require(starts[row + 1] >= starts[row] && starts[row + 1] - starts[row] <= largest_sparse_count, "row ", row + 1,
            " cannot reach from ", starts[row], " to ", starts[row + 1]);
    lengths[row] = static_cast<std::int32_t>(starts[row + 1] - starts[row]);
  }
  const Index entries = starts.back() - first;
  require(std::ssize(arrays.columns) == entries && std::ssize(arrays.values) == entries, "the rows have ", entries,
          " entries, but there are ", arrays.columns.size(), " columns and ", arrays.values.size(), " values");
  tiles_ = pack<T>(runtime, arrays.shape, lengths, first, [&](Index row, Index k) {
    const Index place = starts[row] - first + k;
    return std::tie(arrays.columns[place], arrays.values[place]);
  });
}

template <Scalar T> SparseMatrix<T>::SparseMatrix(Runtime& runtime, const EllpackArrays<T>& arrays) {
  require_header(arrays.shape, arrays.first_index);
  require(std::ssize(arrays.lengths) == arrays.shape.rows, "there are ", arrays.lengths.size(), " lengths for ",
          arrays.shape.rows, " rows");
  require_rectangle("the array of columns", arrays.columns, arrays.lengths);
  require_rectangle("the array of values", arrays.values, arrays.lengths);
  tiles_ = pack<T>(runtime, arrays.shape, arrays.lengths, arrays.first_index,
                   [&](Index row, Index k) { return std::tie(arrays.columns(row, k), arrays.values(row, k)); });
}

template <Scalar T> std::vector<std::int32_t> SparseMatrix<T>::row_lengths() const {
  const std::int32_t* lengths = elements_of(tiles_.lengths).data;
  return {lengths, lengths + rows()};
}

template <Scalar T> std::vector<std::int32_t> SparseMatrix<T>::columns() const {
  return unpack(tiles_, tiles_.columns);
}

template <Scalar T> std::vector<T> SparseMatrix<T>::values() const { return unpack(tiles_, tiles_.values); }

template <Scalar T> void SparseMatrix<T>::set_values(std::span<const T> row_by_row) const {
  require(std::ssize(row_by_row) == entries(), "it has ", entries(), " entries, but got ", row_by_row.size(),
          " values");
  const View<T> stored = elements_of(tiles_.values);
  auto next = row_by_row.begin();
  for_each_entry(tiles_, [&](Index /*row*/, Index /*k*/, Index slot) { stored[slot] = *next++; });
}

template <Scalar T> void SparseMatrix<T>::set_values(View<const T> ellpack) const {
  require_rectangle("the array of values", ellpack, row_lengths());
  const View<T> stored = elements_of(tiles_.values);
  for_each_entry(tiles_, [&](Index row, Index k, Index slot) { stored[slot] = ellpack(row, k); });
}

#define INSTANTIATE(T) template class SparseMatrix<T>;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
