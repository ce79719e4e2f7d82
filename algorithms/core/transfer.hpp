// Passing values between a task graph and the code that builds it.
#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "codelets/core/transfer.hpp"
#include "tilewave/graph.hpp"

namespace tilewave::algorithms {

/// Tasks that go through the same gate run in order, so the first of several errors is the one reported.
using Gate = Tiles<char>;

inline Gate make_gate(const Graph& graph) { return graph.on_cpu().workspace<char>({1, 1}); }

template <class T> void assign(const Graph& graph, std::vector<T> elements, const Tiles<T>& a) {
  if (!a.empty()) graph.urgent().submit(codelets::Import<T>{std::move(elements)}, a);
}

template <class T> Tiles<T> column_of(const Graph& graph, std::vector<T> elements) {
  Tiles<T> column = graph.workspace<T>({std::ssize(elements), 1});
  assign(graph, std::move(elements), column);
  return column;
}

/// Has a task call `receive(elements)`.
template <class T, class Receive>
void deliver(const Graph& graph, const Tiles<T>& a, const Gate& gate, Receive receive) {
  const auto copying = [receive = std::move(receive)](View<const T> view) { receive(codelets::elements_of(view)); };
  graph.submit(codelets::Export<T>{copying}, a, gate);
}

/// Has a task call `read(views...)`, and suspends submission until it can return what that gave, or throw.
/// No operand is distributed.
template <class Read, class... Elements>
auto read_back(const Graph& graph, Read read, const Tiles<Elements>&... operands) {
  using Result = std::invoke_result_t<Read, View<const Elements>...>;
  const auto run = [&](auto receive) {
    const Gate gate = make_gate(graph);
    graph.submit(codelets::Export<Elements...>{std::move(receive)}, operands..., gate);
    graph.wait_for(gate.region());
  };
  if constexpr (std::is_void_v<Result>) {
    run(std::move(read));
  } else {
    const auto result = std::make_shared<Result>();
    run([result, read = std::move(read)](View<const Elements>... views) { *result = read(views...); });
    return Result(std::move(*result));
  }
}

/// Suspends submission until the elements are known.
template <class T> std::vector<T> fetch(const Graph& graph, const Tiles<T>& a) {
  return read_back(graph, codelets::elements_of<T>, a);
}

/// `width` columns with an element for each of A's first `count` columns, cut where they are.
template <class Element, class T>
Tiles<Element> per_column(const Graph& graph, const Tiles<T>& a, Index count, Index width = 1) {
  const Index tile = a.tile_shape().cols;
  const Index offset = a.region().cols.first % tile;
  return graph.workspace<Element>({offset + count, width}, Shape{tile, width}).row_block({offset, count});
}

/// A column with an element for each of A's rows, cut where they are.
template <class Element, class T> Tiles<Element> per_row(const Graph& graph, const Tiles<T>& a) {
  const Index tile = a.tile_shape().rows;
  const Index offset = a.region().rows.first % tile;
  return graph.workspace<Element>({offset + a.rows(), 1}, Shape{tile, 1}).row_block({offset, a.rows()});
}

}  // namespace tilewave::algorithms
