#include "algorithms/core/scaling.hpp"

#include "algorithms/core/transfer.hpp"

namespace tilewave::algorithms {
namespace {

using codelets::exponent_of;
using codelets::LineScale;

template <Scalar T> Scales room_for_scales(const Graph& graph, const Tiles<T>& a, Lines lines) {
  return lines == Lines::rows ? per_row<LineScale>(graph, a) : per_column<LineScale>(graph, a, a.cols());
}

template <Scalar T> void measure(const Graph& graph, const Tiles<T>& a, Lines lines, const Scales& scales) {
  if (a.empty()) return assign(graph, std::vector<LineScale>(scales.rows()), scales);
  for_each_block(graph, a, [&](Range rows, Range cols) {
    const auto [own, along] = lines == Lines::rows ? std::pair(rows, cols) : std::pair(cols, rows);
    graph.submit(codelets::MeasureLines<T>{lines, along.first == 0}, a.block(rows, cols), scales.row_block(own));
  });
}

template <Scalar T> std::vector<LineScale> fetch_row_scales(const Graph& graph, const Tiles<T>& a) {
  const Graph home = at_home_of(graph, a);
  const Scales scales = room_for_scales(home, a, Lines::rows);
  measure(home, a, Lines::rows, scales);
  return fetch(graph, scales);
}

bool are_all_zero(const std::vector<int>& exponents) {
  return std::ranges::count(exponents, 0) == std::ssize(exponents);
}

}  // namespace

template <Scalar T> void moderate(const Graph& graph, const Tiles<T>& a, Lines lines, const Scales& scales) {
  measure(graph, a, lines, scales);
  scale_lines(graph, {lines}, scales, a);
}

template <Scalar T> Scales moderate(const Graph& graph, const Tiles<T>& a, Lines lines) {
  Scales scales = room_for_scales(graph, a, lines);
  moderate(graph, a, lines, scales);
  return scales;
}

template <Scalar T> void scale_lines(const Graph& graph, Scaling scaling, const Scales& scales, const Tiles<T>& a) {
  if (a.empty()) return;
  for_each_block(graph, a, [&](Range rows, Range cols) {
    if (scaling.triangle == Triangle::lower && rows.end() <= cols.first) return;
    if (scaling.triangle == Triangle::upper && rows.first >= cols.end()) return;
    const Scales own =
        scaling.lines == Lines::all ? scales : scales.row_block(scaling.lines == Lines::rows ? rows : cols);
    graph.submit(codelets::ScaleLines<T>{scaling, rows.first, cols.first}, own, a.block(rows, cols));
  });
}

std::vector<int> fetch_exponents(const Graph& graph, const Scales& scales) {
  std::vector<int> exponents;
  for (const LineScale& scale : fetch(graph, scales)) exponents.push_back(scale.exponent);
  return exponents;
}

template <Scalar T>
void scale_lines(const Graph& graph, Scaling scaling, const std::vector<int>& exponents, const Tiles<T>& a) {
  if (are_all_zero(exponents)) return;
  std::vector<LineScale> chosen(exponents.size());
  std::ranges::transform(exponents, chosen.begin(), [](int exponent) { return LineScale{.exponent = exponent}; });
  const Graph home = at_home_of(graph, a);
  const Scales scales = room_for_scales(home, a, scaling.lines);
  assign(home, std::move(chosen), scales);
  scale_lines(home, scaling, scales, a);
}

template <Scalar T> std::vector<int> equilibrating_exponents(const Graph& graph, const Tiles<T>& a, const Tiles<T>& b) {
  using Moderate = codelets::ModerateExponents<Real<T>>;
  if (a.empty()) return {};
  const std::vector<LineScale> rows = fetch_row_scales(graph, a);
  const int top = exponent_of(std::ranges::max(rows, {}, &LineScale::largest).largest);
  const auto lies_far_below = [top](const LineScale& row) {
    return row.largest > 0 && exponent_of(row.largest) < top + Moderate::lowest;
  };
  if (std::ranges::none_of(rows, lies_far_below)) return {};

  // The nearer the common level is to 1, the more room the products with X have. But no small entry may be lost.
  const std::vector<LineScale> sides = fetch_row_scales(graph, b);
  int level = std::min(top, 0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].largest == 0) continue;
    const int room = exponent_of(std::min(rows[i].smallest, sides[i].smallest)) - Moderate::lowest;
    level = std::max(level, exponent_of(rows[i].largest) - std::max(room, 0));
  }
  std::vector<int> exponents(rows.size());
  std::ranges::transform(rows, sides, exponents.begin(), [level](const LineScale& row, const LineScale& side) {
    const int wanted = row.largest > 0 ? level - exponent_of(row.largest) : 0;
    // No right-hand side may overflow by it.
    return side.largest > 0 ? std::min(wanted, Moderate::Limits::max_exponent - 1 - exponent_of(side.largest)) : wanted;
  });
  return exponents;
}

#define INSTANTIATE(T)                                                                        \
  template void moderate(const Graph&, const Tiles<T>&, Lines, const Scales&);                \
  template Scales moderate(const Graph&, const Tiles<T>&, Lines);                             \
  template void scale_lines(const Graph&, Scaling, const Scales&, const Tiles<T>&);           \
  template void scale_lines(const Graph&, Scaling, const std::vector<int>&, const Tiles<T>&); \
  template std::vector<int> equilibrating_exponents(const Graph&, const Tiles<T>&, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
