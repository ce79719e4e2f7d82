// Running a codelet's CUDA body and its CPU body on the same operands, and comparing all that they leave.
#pragma once

#include <cmath>
#include <limits>

#include "tests/support/precisions.hpp"
#include "tests/support/testbed.hpp"
#include "tilewave/graph.hpp"

namespace tilewave::test {

/// Elements of any type.
template <class Element> struct Grid {
  Grid(Index height, Index width) : rows(height), cols(width), elements(height * width) {}
  template <std::same_as<Element> T> Grid(const Dense<T>& a) : rows(a.rows), cols(a.cols), elements(a.elements) {}

  Element& operator()(Index row, Index col) { return elements[row + col * rows]; }
  View<Element> view() { return {elements.data(), rows, cols, std::max<Index>(rows, 1)}; }

  Index rows, cols;
  std::vector<Element> elements;
};
template <Scalar T> Grid(Dense<T>) -> Grid<T>;

template <class Element, bool Load> struct Exchange {
  static constexpr std::string_view name = "exchange";
  Grid<Element>* grid;

  void cpu(InOut<Element> tiles) const {
    for (Index j = 0; j < tiles.cols; ++j) {
      for (Index i = 0; i < tiles.rows; ++i) (Load ? tiles(i, j) : (*grid)(i, j)) = Load ? (*grid)(i, j) : tiles(i, j);
    }
  }
};

inline std::vector<std::string> kernels_of_last_body;

template <class Codelet, class... Elements>
std::tuple<Grid<Elements>...> run_body(Runtime& runtime, Device device, const Codelet& codelet,
                                       Grid<Elements>... grids) {
  const auto build = [&](const Graph& graph, const Tiles<float>&) {
    [&](const Tiles<Elements>&... operands) {
      (graph.submit(Exchange<Elements, true>{&grids}, operands), ...);
      (device == Device::gpu ? graph : graph.on_cpu()).submit(codelet, operands...);
      (graph.submit(Exchange<Elements, false>{&grids}, operands), ...);
    }(graph.workspace<Elements>({grids.rows, grids.cols})...);
  };
  const Matrix<float> anchor(runtime, 1, 1, device == Device::gpu ? Memory::device : Memory::pageable);
  const auto call = submit("one body", build, anchor);
  call.get();
  CHECK(call.report().gpu_tasks == (device == Device::gpu ? 1 : 0));
  kernels_of_last_body = call.report().kernels;
  return {std::move(grids)...};
}

/// Relative to the largest element. Structs count as the doubles they hold; integers must be equal.
template <class Element> double difference(const Grid<Element>& a, const Grid<Element>& b) {
  using Number = std::conditional_t<Scalar<Element> || std::integral<Element>, Element, double>;
  const auto* x = reinterpret_cast<const Number*>(a.elements.data());
  const auto* y = reinterpret_cast<const Number*>(b.elements.data());
  double error = 0;
  double largest = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < a.elements.size() * sizeof(Element) / sizeof(Number); ++i) {
    const auto gap = static_cast<double>(std::abs(x[i] - y[i]));
    if (!(gap <= error) && !std::isnan(error)) error = gap;
    largest = std::max(largest, static_cast<double>(std::abs(x[i])));
  }
  return error / largest;
}

/// What 30 · `terms` roundings may add up to.
template <Scalar T> double rounding(Index terms) {
  return 30.0 * double(terms) * std::numeric_limits<Real<T>>::epsilon();
}

template <class Codelet, class... Operands>
void check_bodies_agree(Testbed& bed, const Codelet& codelet, double tolerance, const Operands&... operands) {
  INFO(std::string(Codelet::name));
  const auto on_cpu = run_body(bed.runtime, Device::cpu, codelet, Grid(operands)...);
  const auto on_gpu = run_body(bed.runtime, Device::gpu, codelet, Grid(operands)...);
  [&]<std::size_t... Slots>(std::index_sequence<Slots...>) {
    for (const double error : {difference(std::get<Slots>(on_cpu), std::get<Slots>(on_gpu))...})
      CHECK(error <= tolerance);
  }
  (std::index_sequence_for<Operands...>());
}

}  // namespace tilewave::test
