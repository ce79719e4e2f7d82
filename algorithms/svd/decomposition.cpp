#include "algorithms/svd/decomposition.hpp"

#include <limits>

#include "algorithms/core/diagonal.hpp"
#include "algorithms/core/room.hpp"
#include "algorithms/qr/qr.hpp"
#include "algorithms/svd/bidiagonalization.hpp"
#include "algorithms/tridiagonal/bidiagonal.hpp"
#include "codelets/blas/copy.hpp"
#include "codelets/svd/direct.hpp"

namespace tilewave::algorithms {

bool suits_one_core(const Graph& graph, Index order, const Region& a, SvdAlgorithm algorithm) {
  if (algorithm != SvdAlgorithm::automatic) return algorithm == SvdAlgorithm::direct;
  return !must_be_tiled(graph, a) && order < graph.settings().direct_threshold.value_or(block_sizes(graph).direct_svd);
}

template <Scalar T>
Decomposition<T>::Decomposition(const Graph& graph, const Tiles<T>& a, SvdAlgorithm algorithm, Sides sides)
    : graph_(graph), is_wide_(a.rows() < a.cols()), order_(std::min(a.rows(), a.cols())) {
  if (is_wide_) std::swap(sides.left, sides.right);
  Tiles<T> work = load_and_scale(a, sides);
  const auto fits_on_chip = [&] {
    return algorithm == SvdAlgorithm::automatic && !must_be_tiled(graph, a.region()) &&
           suits_one_stage<T>(graph, work.rows()) && place_whole(graph, work);
  };
  if (work.rows() > order_ && !fits_on_chip()) work = tall_to_square(work, sides.left);
  if (fits_on_chip()) {
    reduce_in_one_stage(work, sides);
  } else if (suits_one_core(graph, order_, a.region(), algorithm)) {
    solve_directly(work, sides);
  } else {
    reduce_in_two_stages(work, sides);
  }
}

template <Scalar T> void Decomposition<T>::reduce_in_one_stage(const Tiles<T>& a, Sides sides) {
  const Graph graph = graph_.stage("bidiagonalize");
  graph.set_method("one-stage");
  const auto tau = graph.workspace<T>({order_, 2});
  bidiagonal_ = graph.workspace<double>({order_, 2});
  graph.fuse("bidiagonalize", [&](const Graph& fused) {
    fused.submit(codelets::Bidiagonalize<T>{order_}, a, tau, bidiagonal_);
    if (sides.left && a.rows() > order_) q_ = {a, tau.col_block({0, 1})};
    if (sides.left && a.rows() == order_) left_reflectors_.blocks = keep_q<T>(fused, a, tau.col_block({0, 1}), 0);
    if (sides.right)
      right_reflectors_.blocks =
          keep_q(fused, adjoint(a.row_block({0, order_})), tau.block({0, order_ - 1}, {1, 1}), 1);
  });
}

template <Scalar T> void Decomposition<T>::reduce_in_two_stages(const Tiles<T>& square, Sides sides) {
  graph_.set_method("two-stage");
  bidiagonal_ =
      chase_to_bidiagonal(graph_, reduce_to_upper_band(graph_, square), sides.left ? &left_reflectors_ : nullptr,
                          sides.right ? &right_reflectors_ : nullptr);
}

template <Scalar T> Tiles<T> Decomposition<T>::load_and_scale(const Tiles<T>& a, Sides sides) {
  const Graph graph = graph_.stage("prepare");
  Tiles<T> tall = graph.workspace_like<T>({std::max(a.rows(), a.cols()), order_}, a.region());
  place_whole(graph, tall);  // If the GPU has room for one matrix only, this one gets it.
  const double square = double(order_) / double(tall.rows());
  const double for_vectors = (sides.left ? 1 + 0.75 * square : 0) + (sides.right ? 1.75 * square : 0);
  const double needed = 1 + (square < 1 ? square : 0) + for_vectors + room_for_buffers(order_);
  const Graph loading = for_loading(graph, a, needed);
  copy(loading, {a, is_wide_ ? Op::adjoint : Op::none}, tall);
  const Scales scale = scan_for_scale(loading, a, std::nullopt, codelets::working_exponent<T>);
  normalize(graph, scale, tall, false);
  exponent_ = fetch_exponents(graph, scale).front();
  return tall;
}

template <Scalar T> Tiles<T> Decomposition<T>::tall_to_square(const Tiles<T>& tall, bool keeps_q) {
  const Graph graph = graph_.stage("qr");
  const PackedQ<T> q = factor_finite_qr(graph, tall);
  if (keeps_q) q_ = q;
  Tiles<T> r = graph.workspace_like<T>({order_, order_}, tall.region());
  fill(graph, r, 0);
  for (const Range cols : r.tile_cols()) {
    const Range above{0, cols.first};
    copy(graph, tall.block(above, cols), r.block(above, cols));
    graph.submit(codelets::CopyTriangle<T>{Triangle::upper}, tall.block(cols, cols), r.block(cols, cols));
  }
  return r;
}

template <Scalar T> void Decomposition<T>::solve_directly(const Tiles<T>& square, Sides sides) {
  const Graph graph = graph_.stage("direct").on_cpu();
  graph.set_method("direct");
  values_ = graph.workspace<Real<T>>({order_, 1});
  left_ = graph.workspace<T>({order_, sides.left ? order_ : 0});
  right_ = graph.workspace<T>({order_, sides.right ? order_ : 0});
  graph.submit(codelets::DirectSvd<T>{}, square, values_, left_, right_);
}

template <Scalar T> std::vector<double> Decomposition<T>::scaled_values(Index count) const {
  if (values_.empty()) {
    return bisect_singular_values(graph_.stage("bidiagonal solve"), bidiagonal_, count,
                                  std::numeric_limits<Real<T>>::digits);
  }
  const std::vector<Real<T>> all = fetch(graph_.stage("direct"), values_);
  return {all.begin(), all.begin() + count};
}

template <Scalar T> void Decomposition<T>::form_square_vectors(const Tiles<T>& u, const Tiles<T>& v) {
  const auto& [left, right] = is_wide_ ? std::tie(v, u) : std::tie(u, v);
  if (!values_.empty()) {
    if (!left.empty()) copy(graph_.stage("direct"), left_.col_block({0, left.cols()}), left);
    if (!right.empty()) copy(graph_.stage("direct"), right_.col_block({0, right.cols()}), right);
    return;
  }
  find_singular_vectors(graph_.stage("bidiagonal solve"), bidiagonal_, left, right);
  if (!left.empty()) apply_reflectors(graph_, std::exchange(left_reflectors_, {}), Op::none, left);
  if (!right.empty()) apply_reflectors(graph_, std::exchange(right_reflectors_, {}), Op::none, right);
}

template <Scalar T> void Decomposition<T>::form_vectors(const Tiles<T>& u, const Tiles<T>& v) {
  const auto square_part = [&](const Tiles<T>& z) {
    return z.empty() ? z : z.block({0, order_}, {0, std::min(z.cols(), order_)});
  };
  form_square_vectors(square_part(u), square_part(v));
  const Tiles<T>& longer = is_wide_ ? v : u;
  if (longer.empty() || longer.rows() == order_) return;
  const Graph graph = graph_.stage("apply q");
  const Range below = between(order_, longer.rows());
  const Range own{0, std::min(longer.cols(), order_)};
  const Range complement = between(own.end(), longer.cols());
  fill(graph, longer.block(below, own), 0);
  fill(graph, longer.block({0, order_}, complement), 0);
  set_identity(graph, longer.block(below, complement));
  rotate(Op::none, longer);
}

template <Scalar T> void Decomposition<T>::rotate(Op op, const Tiles<T>& c) const {
  if (!q_.tau.empty()) apply_q(graph_.stage("apply q"), Side::left, op, q_, c);
}

#define INSTANTIATE(T) template class Decomposition<T>;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
