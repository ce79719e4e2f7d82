#pragma once

#include "codelets/batch/room.hpp"
#include "codelets/svd/direct.hpp"

namespace tilewave::codelets {

/// DirectSvd for finite matrices, which the GPU takes all at once, by a reduction in one stage.
template <Scalar T> struct SolveSvdRun {
  static constexpr std::string_view name = "solve batch";

  void cpu(In<T> a, Out<Real<T>> values, Out<T> u, Out<T> v, Out<double> /*room*/) const {
    DirectSvd<T>{}.cpu(a, values, u, v);
  }
  void cuda(Stream& stream, In<T> a, Out<Real<T>> values, Out<T> u, Out<T> v, Out<double> room) const;
  [[nodiscard]] Work work(Shape a, Shape values, Shape u, Shape v, Shape /*room*/) const {
    return DirectSvd<T>{}.work(a, values, u, v);
  }
};

/// Wide matrices are taken as their adjoints, whose sides trade places.
template <Scalar T> struct SvdRoom : DividedRoom {
  SvdRoom(Shape a, Shape values, Shape u, Shape v, double* memory = nullptr)
      : DividedRoom(memory), is_wide(a.rows < a.cols / values.cols), order(std::min(a.rows, a.cols / values.cols)) {
    const Index rows = std::max(a.rows, a.cols / values.cols);
    const Index cols = order * values.cols;
    tall = take<T>({rows, cols});
    tau = take<T>({cols, 2});
    bidiagonal = take<double>({cols, 2});
    tridiagonal = take<double>({2 * cols, 2});
    scaled = take<double>(values);
    largest = take<double>({values.cols, 1});
    if (is_wide) std::swap(u, v);
    if (v.cols > 0) p = take<T>({order, cols});
    if (u.cols == 0 && v.cols == 0) return;
    std::tie(for_tree, for_reflectors) =
        take_for_vectors<T>(DivideBidiagonal<T>::room_for(order, values, u.cols > 0),
                            room_for_reflectors(rows, {std::max(u.cols, v.cols) / values.cols, values.cols}));
  }

  bool is_wide;
  Index order;
  View<T> tall, tau, p;
  View<double> bidiagonal, tridiagonal, scaled, largest;
  View<Real<T>> for_tree;
  T* for_reflectors = nullptr;
};

}  // namespace tilewave::codelets
