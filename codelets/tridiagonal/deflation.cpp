#include "codelets/tridiagonal/deflation.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets {
namespace {

enum Support { top_only, mixed, bottom_only };

struct Column {
  Index source;
  double value;
  double weight;
  Support support;
  Index pole = 0;
};

/// Moves all of `earlier`'s weight to `later`, if their values are close enough for that to go unnoticed.
bool rotate_together(Column& earlier, Column& later, double tolerance, Rotation& rotation) {
  const double length = std::hypot(earlier.weight, later.weight);
  const double cosine = later.weight / length;
  const double sine = -earlier.weight / length;
  const double gap = later.value - earlier.value;
  if (std::abs(gap * cosine * sine) > tolerance) return false;
  rotation = {earlier.source, later.source, cosine, sine};
  earlier.value += gap * sine * sine;
  later.value -= gap * sine * sine;
  later.weight = length;
  if (later.support != earlier.support) later.support = mixed;
  return true;
}

/// The halves' columns, with weights that are the border's entries times each half's factor.
template <class R>
std::vector<Column> columns_of(View<const double> top_values, View<const double> bottom_values, View<const R> border,
                               std::pair<double, double> factors) {
  std::vector<Column> columns;
  columns.reserve(border.rows);
  for (Index j = 0; j < top_values.rows; ++j)
    columns.push_back({j, top_values[j], factors.first * border[j], top_only});
  for (Index j = top_values.rows; j < border.rows; ++j)
    columns.push_back({j, bottom_values[j - top_values.rows], factors.second * border[j], bottom_only});
  return columns;
}

struct Partition {
  /// A column is deflated if its weight times `reach` is within the tolerance, or a rotation can take that away.
  Partition(std::vector<Column> columns, double reach, double tolerance, View<Rotation> rotations) {
    std::ranges::stable_sort(columns, {}, &Column::value);
    kept.reserve(columns.size() + 1);
    for (Column column : columns) {
      if (reach * std::abs(column.weight) <= tolerance) {
        deflated.push_back(column);
        continue;
      }
      if (!kept.empty() && rotate_together(kept.back(), column, tolerance, rotations[rotation_count])) {
        ++rotation_count;
        deflated.push_back(kept.back());
        kept.pop_back();
      }
      kept.push_back(column);
    }
  }

  /// Given that the kept columns are still in the order of their poles.
  MergeCounts put_in_merge_order(View<Index> indices, View<double> values) {
    const Index count = std::ssize(kept);
    for (Index pole = 0; pole < count; ++pole) kept[pole].pole = pole;
    std::ranges::stable_sort(kept, {}, &Column::support);
    for (Index j = 0; j < values.rows; ++j) {
      const Column& column = j < count ? kept[j] : deflated[j - count];
      indices(j, MergeIndex::source) = column.source;
      indices(j, MergeIndex::pole) = column.pole;
      values[j] = column.value;
    }
    return {std::ranges::count(kept, top_only, &Column::support), std::ranges::count(kept, mixed, &Column::support),
            count, rotation_count};
  }

  std::vector<Column> kept, deflated;
  Index rotation_count = 0;
};

/// Gives the first of two null vectors the weight of both.
Rotation join_null_vectors(Column& top, const Column& bottom) {
  // Subnormal weights would give a rotation with few digits.
  const int exponent = exponent_of(std::max(std::abs(top.weight), std::abs(bottom.weight)));
  const double upper = std::ldexp(top.weight, -exponent);
  const double lower = std::ldexp(bottom.weight, -exponent);
  const double length = std::hypot(upper, lower);
  if (length == 0) return {top.source, bottom.source, 1, 0};
  top.support = mixed;
  top.weight = std::ldexp(length, exponent);
  return {top.source, bottom.source, upper / length, lower / length};
}

template <class R> constexpr double relative_tolerance = 4 * std::numeric_limits<R>::epsilon();

}  // namespace

template <class R>
void Deflate<R>::cpu(In<double> coupling, In<double> top_values, In<double> bottom_values, In<R> border,
                     Out<double> equation, Out<Index> indices, Out<Rotation> rotations, Out<double> values) const {
  // The merged matrix is diag(values) + rho w wᵀ, where w has unit length.
  const double rho = 2 * std::abs(coupling[0]);
  const double factor = std::sqrt(0.5);
  auto columns = columns_of<R>(top_values, bottom_values, border, {factor, coupling[0] >= 0 ? factor : -factor});
  double scale = rho;
  for (const Column& column : columns) scale = std::max({scale, std::abs(column.value), std::abs(column.weight)});

  Partition partition(std::move(columns), rho, relative_tolerance<R> * scale, rotations);
  for (Index pole = 0; pole < std::ssize(partition.kept); ++pole) {
    equation(pole, 0) = partition.kept[pole].value;
    equation(pole, 1) = std::sqrt(rho) * partition.kept[pole].weight;
  }
  *counts = partition.put_in_merge_order(indices, values);
}

template <class R>
void DeflateBidiagonal<R>::cpu(In<double> couplings, In<double> top_values, In<double> bottom_values, In<R> border,
                               Out<double> equation, Out<Index> indices, Out<Rotation> rotations, Out<double> values,
                               Out<double> unit) const {
  // The merged matrix is diag(values), with the weights in the row of the top half's null vector.
  double scale = std::max(std::abs(couplings(0, 0)), std::abs(couplings(0, 1)));
  for (const View<const double> half : {top_values, bottom_values})
    scale = std::max(scale, *std::max_element(half.data, half.data + half.rows));
  unit[0] = std::ldexp(1.0, exponent_of(scale));
  auto columns =
      columns_of<R>(top_values, bottom_values, border, {couplings(0, 0) / unit[0], couplings(0, 1) / unit[0]});
  for (Column& column : columns) column.value /= unit[0];
  const double tolerance = relative_tolerance<R> * (scale / unit[0]);

  Column first = columns[top_values.rows - 1];
  const Column last = columns.back();
  rotations[0] = ends_matrix ? Rotation{first.source, last.source, 1, 0} : join_null_vectors(first, last);
  if (!ends_matrix) columns.pop_back();
  columns.erase(columns.begin() + first.source);
  Partition partition(std::move(columns), 1, tolerance, rotations.block(first_left_rotation, 0, rotations.rows - 1, 1));
  partition.rotation_count += first_left_rotation;

  std::vector<Column>& kept = partition.kept;
  if (kept.empty() && std::abs(first.weight) <= tolerance) {
    partition.deflated.push_back(first);
  } else {
    // No rotation can take this row's weights, so the pole at 0 is kept apart from its root and its neighbour.
    first.weight = std::copysign(std::max(std::abs(first.weight), tolerance), first.weight);
    if (!kept.empty()) kept.front().value = std::max(kept.front().value, tolerance / 2);
    kept.insert(kept.begin(), first);
  }
  if (!ends_matrix) partition.deflated.push_back(last);
  for (Index pole = 0; pole < std::ssize(kept); ++pole) {
    equation(pole, 0) = kept[pole].value * kept[pole].value;
    equation(pole, 1) = kept[pole].weight;
  }
  *counts = partition.put_in_merge_order(indices, values);
  for (Index j = 0; j < values.rows; ++j) values[j] *= unit[0];
}

void SortSpectrum::cpu(In<double> values, Out<double> wanted_values, Out<Index> sources) const {
  std::vector<Index> order(values.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index j) { return values[j]; });
  if (wanted.descending) std::ranges::reverse(order);
  Index first_root = roots;
  Index end_root = 0;
  for (Index j = 0; j < wanted.positions.count; ++j) {
    const Index source = sources[j] = order[wanted.positions.first + j];
    wanted_values[j] = values[source];
    if (source >= roots) continue;
    first_root = std::min(first_root, source);
    end_root = std::max(end_root, source + 1);
  }
  *wanted_roots = {first_root, std::max<Index>(end_root - first_root, 0)};
}

TILEWAVE_INSTANTIATE_REAL(Deflate);
TILEWAVE_INSTANTIATE_REAL(DeflateBidiagonal);

}  // namespace tilewave::codelets
