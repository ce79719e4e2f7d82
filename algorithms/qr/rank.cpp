#include "algorithms/qr/rank.hpp"

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "algorithms/core/condition.hpp"
#include "algorithms/core/norm_scan.hpp"
#include "tilewave/factorizations.hpp"

namespace tilewave::algorithms {
namespace {

using codelets::exponent_of;

template <Scalar T> std::vector<double> column_norms_of_r(const Graph& graph, const Tiles<T>& r) {
  const NormScan<T> scan(graph, r, Triangle::upper);
  scan.add_all(graph, r);
  return scan.column_norms(graph);
}

}  // namespace

template <Scalar T>
ConditionOfR<T>::ConditionOfR(const Graph& graph, const Tiles<T>& factors, std::vector<int> exponents)
    : graph_(graph),
      r_(factors.row_block({0, factors.cols()})),
      exponents_(std::move(exponents)),
      norms_(column_norms_of_r(graph, r_)) {
  exponents_.resize(norms_.size());
  std::vector<int> to_unit(norms_.size());
  std::ranges::transform(norms_, to_unit.begin(), [](double norm) { return -exponent_of(norm); });
  const auto is_safe = [](int exponent) {
    return std::abs(exponent) <= std::numeric_limits<Real<T>>::max_exponent / 2;
  };
  if (std::ranges::all_of(to_unit, is_safe)) return;

  // Solves with this R could overflow, however well conditioned it is in other units.
  const Tiles<T> scaled = graph.workspace_like<T>(shape_of(r_), r_.region());
  duplicate<T>(graph, r_, scaled);
  scale_lines(graph, {Lines::columns, false, Triangle::upper}, to_unit, scaled);
  r_ = scaled;
  std::ranges::transform(exponents_, to_unit, exponents_.begin(), std::plus());
  norms_ = column_norms_of_r(graph, r_);
}

template <Scalar T> double ConditionOfR<T>::plain() const {
  // Undoes the columns' scaling, but for a common factor that brings the longest near 1.
  int longest = std::numeric_limits<int>::min();
  for (std::size_t j = 0; j < norms_.size(); ++j) longest = std::max(longest, exponent_of(norms_[j]) - exponents_[j]);
  std::vector<double> divisors(norms_.size());
  std::ranges::transform(exponents_, divisors.begin(),
                         [&](int exponent) { return std::ldexp(1.0, exponent + longest); });
  return estimate(divisors);
}

template <Scalar T> double ConditionOfR<T>::equilibrated() const { return estimate(norms_); }

template <Scalar T> double ConditionOfR<T>::estimate(const std::vector<double>& divisors) const {
  double norm = 0;
  for (std::size_t j = 0; j < norms_.size(); ++j) norm = norms_[j] > 0 ? std::max(norm, norms_[j] / divisors[j]) : norm;
  const auto solve = [&](const Graph& graph, Op op, const Tiles<T>& x) {
    solve_triangular(graph, {Side::left, Triangle::upper, op}, 1, r_, x);
  };
  return estimate_reciprocal_condition<T>(graph_, r_, norm, solve, divisors);
}

template <Scalar T> void require_full_rank(const Tiles<T>& factors, double reciprocal_condition) {
  // Rounding leaves columns that are exactly dependent with an estimate below this bound.
  const double roundings = 8 + std::sqrt(static_cast<double>(factors.rows()));
  if (reciprocal_condition < roundings * std::numeric_limits<Real<T>>::epsilon()) {
    throw RankDeficient(reciprocal_condition);
  }
}

#define INSTANTIATE(T)            \
  template class ConditionOfR<T>; \
  template void require_full_rank(const Tiles<T>&, double);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
