// How the CUDA bodies that solve a run divide their room, which is one column of doubles. The CPU bodies need none.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "codelets/batch/reflectors.hpp"
#include "codelets/tridiagonal/whole_tree.hpp"

namespace tilewave::codelets {

/// Without `memory`, it only finds the size.
class DividedRoom {
 public:
  [[nodiscard]] Index size() const { return size_; }

 protected:
  explicit DividedRoom(double* memory) : memory_(memory) {}

  template <class Element> View<Element> take(Shape shape, Index ld = 1) {
    const View<Element> view{memory_ == nullptr ? nullptr : reinterpret_cast<Element*>(memory_ + size_), shape.rows,
                             shape.cols, std::max(ld, shape.rows)};
    constexpr Index alignment = 32;
    size_ += round_up(ceil_div(view.ld * view.cols * sizeof(Element), sizeof(double)), alignment);
    return view;
  }

  /// Divide and conquer, and after it the back-transformation, have the same place.
  template <Scalar T> std::pair<View<Real<T>>, T*> take_for_vectors(Shape for_tree, Index for_reflectors) {
    const Index shared_from = size_;
    // Else columns would lie a power of two apart.
    const auto tree = take<Real<T>>(for_tree, round_up(for_tree.rows, 32) + 16);
    const Index with_tree = std::exchange(size_, shared_from);
    T* const reflectors = take<T>({for_reflectors, 1}).data;
    size_ = std::max(size_, with_tree);
    return {tree, reflectors};
  }

 private:
  double* memory_;
  Index size_ = 0;
};

template <Scalar T> struct RunRoom : DividedRoom {
  RunRoom(Index n, Shape values, bool is_generalized, bool with_vectors, double* memory = nullptr)
      : DividedRoom(memory) {
    const Index rows = n * values.cols;
    standard = take<T>({n, rows});
    if (is_generalized) factors = take<T>({n, rows});
    tau = take<T>({rows, 1});
    tridiagonal = take<double>({rows, 2});
    scaled = take<double>(values);
    largest = take<double>({values.cols, 1});
    if (!with_vectors) return;
    std::tie(for_tree, for_reflectors) =
        take_for_vectors<T>(DivideAndConquer<T>::room_for(n, values), room_for_reflectors(n, values));
  }

  View<T> standard, factors, tau;
  View<double> tridiagonal, scaled, largest;
  View<Real<T>> for_tree;
  T* for_reflectors = nullptr;
};

}  // namespace tilewave::codelets
