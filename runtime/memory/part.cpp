#include "runtime/memory/part.hpp"

#include <algorithm>

#include "runtime/memory/storage.hpp"
#include "tilewave/distributed.hpp"

namespace tilewave::detail {
namespace {

using Runs = std::vector<Range>;

void append(Runs& runs, Range run) {
  if (run.count == 0) return;
  if (runs.empty() || runs.back().end() != run.first) runs.push_back({run.first, 0});
  runs.back().count += run.count;
}

Index length_of(const Runs& runs) {
  Index length = 0;
  for (const Range run : runs) length += run.count;
  return length;
}

Range span_of(const Runs& runs) {
  return runs.empty() ? Range{} : Range{runs.front().first, runs.back().end() - runs.front().first};
}

/// What lies within the window, counted from its start. Neighbours are joined.
Runs seen_through(Range window, const Runs& runs) {
  Runs seen;
  for (const Range run : runs) {
    const Index first = std::max(run.first, window.first);
    append(seen, {first - window.first, std::max<Index>(std::min(run.end(), window.end()) - first, 0)});
  }
  return seen;
}

/// How many of `outer` come before `inner`, if they are the same from there to its end. Each counts from its span.
std::optional<Index> find_runs(Range outer_span, const Runs& outer, Range inner_span, const Runs& inner) {
  const Index start = inner_span.first - outer_span.first;
  const auto same = [](Range one, Range other) { return one.first == other.first && one.count == other.count; };
  if (!std::ranges::equal(seen_through({start, inner_span.count}, outer), inner, same)) return std::nullopt;
  return length_of(seen_through({0, start}, outer));
}

/// Where a place keeps its share of the runs, which count from `first`, and where that comes among them.
std::pair<Runs, Runs> share_along(const Axis& axis, int place, Index first, const Runs& runs) {
  Runs kept;
  Runs among;
  Index before = 0;
  for (const Range run : runs) {
    const Range indices{first + run.first, run.count};
    append(kept, axis.local(indices, place));
    for (const Range own : axis.runs(indices, place)) append(among, {before + own.first, own.count});
    before += run.count;
  }
  return {kept, among};
}

}  // namespace

Shape Lattice::shape() const { return {length_of(rows), length_of(cols)}; }

Part::Part(const Region& region) : bounds_(region) {
  if (region.storage && region.storage->stands_for) *this = *region.storage->stands_for;
}

Part::Part(const Region& region, const Lattice& lattice)
    : bounds_(region.block(span_of(lattice.rows), span_of(lattice.cols))) {
  Lattice joined{seen_through(span_of(lattice.rows), lattice.rows), seen_through(span_of(lattice.cols), lattice.cols)};
  if (joined.rows.size() > 1 || joined.cols.size() > 1) gaps_ = std::move(joined);
}

Lattice Part::lattice() const { return gaps_ ? *gaps_ : Lattice{{{0, bounds_.rows.count}}, {{0, bounds_.cols.count}}}; }

Shape Part::shape() const { return gaps_ ? gaps_->shape() : Shape{bounds_.rows.count, bounds_.cols.count}; }

std::size_t Part::element_size() const { return bounds_.storage->layout.element_size; }

std::size_t Part::bytes() const { return bytes_of(shape().rows, shape().cols, element_size()); }

const BlockCyclic* Part::owners() const { return is_distributed(bounds_) ? &*bounds_.storage->distribution : nullptr; }

std::optional<Shape> Part::find(const Part& inner) const {
  const Lattice own = lattice();
  const Lattice theirs = inner.lattice();
  const auto row = find_runs(bounds_.rows, own.rows, inner.bounds_.rows, theirs.rows);
  const auto col = find_runs(bounds_.cols, own.cols, inner.bounds_.cols, theirs.cols);
  return row && col ? std::optional(Shape{*row, *col}) : std::nullopt;
}

bool Part::lies_on(int rank) const {
  if (is_rectangle()) return owners()->lies_on(bounds_, rank);
  const std::optional<Share> share = share_of(rank);
  return share && share->kept.is_rectangle() && share->kept.bytes() == bytes();
}

std::optional<Share> Part::share_of(int rank) const {
  const BlockCyclic& grid = *owners();
  const std::optional<GridPlace> place = grid.place_of(rank);
  if (!place) return std::nullopt;
  const Lattice all = lattice();
  auto [kept_rows, rows] = share_along(grid.down, place->row, bounds_.rows.first, all.rows);
  auto [kept_cols, cols] = share_along(grid.across, place->col, bounds_.cols.first, all.cols);
  if (rows.empty() || cols.empty()) return std::nullopt;
  const Region local_array =
      grid.share({bounds_.storage, bounds_.tile, {0, grid.shape.rows}, {0, grid.shape.cols}}, *place);
  return Share{rank, {local_array, {std::move(kept_rows), std::move(kept_cols)}}, {std::move(rows), std::move(cols)}};
}

std::vector<Share> Part::shares() const {
  std::vector<Share> all;
  for (const GridPlace place : owners()->places_under(bounds_)) {
    if (auto share = share_of(owners()->rank_at(place))) all.push_back(*std::move(share));
  }
  return all;
}

Region select(const Region& region, const std::vector<Range>& rows, const std::vector<Range>& cols) {
  Part part(region, {rows, cols});
  if (part.is_rectangle()) return part.bounds();
  const Shape shape = part.shape();
  if (part.bounds().empty()) return region.block({0, shape.rows}, {0, shape.cols});
  Region selection = make_region(nullptr, {shape, shape, part.element_size()}, {}, Ownership::workspace);
  selection.storage->stands_for = std::make_shared<Part>(std::move(part));
  return selection;
}

}  // namespace tilewave::detail
