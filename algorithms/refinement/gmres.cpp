#include "algorithms/refinement/gmres.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "algorithms/refinement/one_norm.hpp"
#include "codelets/scalars.hpp"

namespace tilewave::algorithms {
namespace {

using codelets::conjugate;
using codelets::times;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
/// Bounds the time lost before a fallback.
constexpr Index most_steps = 40;

template <Scalar T> T dot(const std::vector<T>& x, const std::vector<T>& y) {
  return std::transform_reduce(x.begin(), x.end(), y.begin(), T(0), std::plus(),
                               [](T a, T b) { return times(conjugate(a), b); });
}

template <Scalar T> void add_multiple(T factor, const std::vector<T>& x, std::vector<T>& sum) {
  std::ranges::transform(x, sum, sum.begin(), [factor](T a, T b) { return b + times(factor, a); });
}

/// Returns the length that it had. Its entries must be safe to square.
template <Scalar T> double normalize(std::vector<T>& x) {
  const double length = std::sqrt(std::real(dot(x, x)));
  if (length > 0) std::ranges::for_each(x, [factor = 1 / length](T& entry) { entry *= factor; });
  return length;
}

}  // namespace

template <Scalar T> void Refinement<T>::Rotation::apply(T& upper, T& lower) const {
  const T rotated = conjugate(cosine) * upper + sine * lower;
  lower = cosine * lower - sine * upper;
  upper = rotated;
}

template <Scalar T>
Refinement<T>::Refinement(std::span<const T> b, double norm)
    : b_(b.begin(), b.end()), norm_(norm), solution_(b.size()) {
  if (one_norm(b_) == 0) {
    state_ = State::converged;
  } else {
    begin_cycle(b_);
  }
}

template <Scalar T> void Refinement<T>::begin_cycle(std::vector<T> residual) {
  const double size = one_norm(residual);
  for (T& entry : residual) entry /= size;
  residual_size_ = size * normalize(residual);
  start_ = solution_;
  basis_ = {std::move(residual)};
  directions_ = triangle_ = {};
  rotations_ = {};
  target_ = {T(1)};
  residuals_ = {1};
  state_ = State::wants_direction;
}

template <Scalar T> void Refinement<T>::restart(std::span<const T> product) {
  std::vector<T> residual(b_.size());
  std::ranges::transform(b_, product, residual.begin(), std::minus());
  const double length = one_norm(solution_);
  const double before = std::exchange(error_, one_norm(residual) / length / norm_);
  if (!std::isfinite(length)) {
    state_ = State::stalled;
  } else if (error_ <= epsilon) {
    state_ = State::converged;
  } else if (error_ < before / 2 && steps_ < most_steps) {
    begin_cycle(std::move(residual));
  } else {
    // The rounding of the residual itself can reach this far.
    state_ = error_ <= std::sqrt(static_cast<double>(b_.size())) * epsilon ? State::converged : State::stalled;
  }
}

template <Scalar T> void Refinement<T>::extend(std::span<const T> direction, std::span<const T> product) {
  ++steps_;
  directions_.emplace_back(direction.begin(), direction.end());
  std::vector<T> fresh(product.begin(), product.end());
  std::vector<T>& column = triangle_.emplace_back();
  for (const std::vector<T>& earlier : basis_) {
    column.push_back(dot(earlier, fresh));
    add_multiple(-column.back(), earlier, fresh);
  }
  const double below = normalize(fresh);
  basis_.push_back(std::move(fresh));

  const std::size_t last = rotations_.size();
  for (std::size_t k = 0; k < last; ++k) rotations_[k].apply(column[k], column[k + 1]);
  const double length = std::hypot(std::abs(column[last]), below);
  rotations_.push_back({column[last] / length, below / length});
  column[last] = length;
  target_.emplace_back();
  rotations_[last].apply(target_[last], target_[last + 1]);
  residuals_.push_back(std::abs(target_.back()));
  update_solution();

  const double residual_bound = residuals_.back() * residual_size_ * std::sqrt(static_cast<double>(b_.size()));
  const double error = residual_bound / one_norm(solution_) / norm_;
  if (error <= epsilon || steps_ >= most_steps) {
    state_ = State::wants_product;
  } else if (!std::isfinite(error) || is_too_slow(error)) {
    state_ = State::stalled;
  }
}

template <Scalar T> void Refinement<T>::update_solution() {
  std::vector<T> weights = target_;
  solution_ = start_;
  for (std::size_t j = triangle_.size(); j-- > 0;) {
    weights[j] /= triangle_[j][j];
    for (std::size_t i = 0; i < j; ++i) weights[i] -= triangle_[j][i] * weights[j];
    add_multiple(weights[j] * residual_size_, directions_[j], solution_);
  }
}

/// Whether twice the recent pace would still not do: GMRES tends to speed up.
template <Scalar T> bool Refinement<T>::is_too_slow(double error) const {
  constexpr std::size_t window = 5;
  if (residuals_.size() <= window) return false;
  const double pace = std::log(residuals_[residuals_.size() - 1 - window] / residuals_.back()) / window;
  return 2 * pace * static_cast<double>(most_steps - steps_) < std::log(error / epsilon);
}

template class Refinement<double>;
template class Refinement<std::complex<double>>;

}  // namespace tilewave::algorithms
