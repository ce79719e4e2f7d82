// One matrix's SVD, in steps between which the caller can look at the values.
#pragma once

#include "algorithms/band/band.hpp"
#include "codelets/svd/one_stage.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/svd.hpp"

namespace tilewave::algorithms {

/// Which vectors will be asked for.
struct Sides {
  bool left = false;
  bool right = false;
};

/// Whether a matrix of this order is left to DirectSvd.
bool suits_one_core(const Graph& graph, Index order, const Region& a, SvdAlgorithm algorithm);

/// For a matrix whose longer side has this length. A threshold that the user sets leaves only the other two methods.
template <Scalar T> bool suits_one_stage(const Graph& graph, Index length) {
  return on_gpu(graph) && !graph.settings().direct_threshold &&
         length <= sizes_of(*graph.info().gpu).bidiagonalized_on_chip<T>();
}

inline NumericalError singular_value_overflow(const std::string& where = "") {
  return NumericalError(where + "a singular value overflows this precision; scale the matrix down");
}

/// It is that of 2^exponent() A = Q R, or of the adjoint of that if A is wide, where R is square. A is not empty.
template <Scalar T> class Decomposition {
 public:
  /// Submits the reduction, once A is known to be finite.
  Decomposition(const Graph& graph, const Tiles<T>& a, SvdAlgorithm algorithm, Sides sides);

  [[nodiscard]] int exponent() const { return exponent_; }
  /// The largest ones, descending. Suspends submission.
  [[nodiscard]] std::vector<double> scaled_values(Index count) const;

  /// The leading vectors, or none, or full bases. It can be called once.
  void form_vectors(const Tiles<T>& u, const Tiles<T>& v);
  /// The leading ones of R, or of its adjoint.
  void form_square_vectors(const Tiles<T>& u, const Tiles<T>& v);
  /// C = op(Q) C, if the vectors of the longer side were announced. Q is the identity if A is square.
  void rotate(Op op, const Tiles<T>& c) const;

 private:
  Tiles<T> load_and_scale(const Tiles<T>& a, Sides sides);
  Tiles<T> tall_to_square(const Tiles<T>& tall, bool keeps_q);
  void reduce_in_one_stage(const Tiles<T>& a, Sides sides);
  void reduce_in_two_stages(const Tiles<T>& square, Sides sides);
  void solve_directly(const Tiles<T>& square, Sides sides);

  Graph graph_;
  bool is_wide_;
  Index order_;
  int exponent_ = 0;
  PackedQ<T> q_{};

  // In stages.
  Tiles<double> bidiagonal_;
  Reflectors<T> left_reflectors_, right_reflectors_;
  // Directly.
  Tiles<Real<T>> values_;
  Tiles<T> left_, right_;
};

/// At their true scale, where they may be infinite.
template <class R> std::vector<R> unscaled(const std::vector<double>& values, int exponent) {
  std::vector<R> result(values.size());
  std::ranges::transform(values, result.begin(),
                         [=](double value) { return static_cast<R>(std::ldexp(value, -exponent)); });
  return result;
}

template <class R> std::vector<R> without_overflow(std::vector<R> values) {
  if (!values.empty() && std::isinf(values.front())) throw singular_value_overflow();
  return values;
}

}  // namespace tilewave::algorithms
