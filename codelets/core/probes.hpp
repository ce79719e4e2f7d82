// Hager's and Higham's search for the vector that A⁻¹ stretches most in the 1-norm. Solves with A and Aᴴ alternate, and
// these codelets choose what each is applied to, where the vectors lie.
#pragma once

#include <cmath>
#include <limits>
#include <string_view>

#include "codelets/from_parts.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

struct ProbeSearch {
  double growth = 0;              ///< The most that the search has found.
  double alternating_growth = 0;  ///< Of the first solve's second vector.
  Index column = -1;              ///< The one of the inverse that was probed last.
  Index is_over = 0;
};

inline constexpr int most_probe_solves = 9;

template <class T> TILEWAVE_HOST_DEVICE double modulus_of(T x) {
  return ComplexNumber<T> ? std::hypot(double{real_part(x)}, double{imaginary_part(x)}) : std::abs(real_part(x));
}

/// Fills both vectors for the first solve, with entries of about this size. A zero on the diagonal ends the search.
template <Scalar T> struct StartProbes {
  static constexpr std::string_view name = "start probes";
  Real<T> size;

  void cpu(In<T> diagonal, Out<T> x, Out<ProbeSearch> search) const;
  void cuda(Stream& stream, In<T> diagonal, Out<T> x, Out<ProbeSearch> search) const;

  template <class Team, class E>
  TILEWAVE_HOST_DEVICE void run(View<const E> diagonal, View<E> x, ProbeSearch& search) const {
    double zeros = 0;
    for (Index i = Team::member(); i < diagonal.rows; i += Team::size) zeros += diagonal[i] == E(0) ? 1 : 0;
    zeros = Team::sum(zeros);
    for (Index i = Team::member(); i < x.rows; i += Team::size) {
      x(i, 0) = size;
      // It catches the matrices that are built to mislead the search.
      x(i, 1) = size * (i % 2 == 0 ? 1 : -1) * (1 + Real<T>(i) / Real<T>(x.rows));
    }
    if (Team::member() == 0)
      search = zeros > 0 ? ProbeSearch{std::numeric_limits<double>::infinity(), 0, -1, 1} : ProbeSearch{};
  }
};

/// Takes the result of solve number `solves`, and leaves the vector for the next. If there are divisors, A's columns
/// count as divided by them. Once the search is over, nothing changes.
template <Scalar T> struct SteerProbes {
  static constexpr std::string_view name = "steer probes";
  Real<T> size;
  int solves;

  void cpu(In<double> divisors, InOut<T> x, InOut<ProbeSearch> search) const;
  void cuda(Stream& stream, In<double> divisors, InOut<T> x, InOut<ProbeSearch> search) const;

  template <class Team, class E>
  TILEWAVE_HOST_DEVICE void run(View<const double> divisors, View<E> x, ProbeSearch& shared) const {
    ProbeSearch search = shared;
    if (search.is_over != 0) return;
    solves % 2 == 1 ? measure<Team>(divisors, x, search) : choose_column<Team>(x, search);
    if (Team::member() == 0) shared = search;
  }

  /// Leaves the signs, whose solve with Aᴴ is the gradient of ‖A⁻¹ x‖.
  template <class Team, class E>
  TILEWAVE_HOST_DEVICE void measure(View<const double> divisors, View<E> x, ProbeSearch& search) const {
    const auto weight = [&](Index i) { return static_cast<Real<T>>(divisors.rows == 0 ? 1 : divisors[i]); };
    const auto growth_of = [&](Index col, double probe_norm) {
      double norm = 0;
      for (Index i = Team::member(); i < x.rows; i += Team::size) norm += modulus_of(x(i, col) * weight(i));
      norm = Team::sum(norm);
      return std::isnan(norm) ? std::numeric_limits<double>::infinity() : norm / probe_norm;
    };
    const auto order = static_cast<double>(x.rows);
    if (solves == 1) search.alternating_growth = growth_of(1, 1.5 * order - 0.5);
    const double growth = growth_of(0, solves == 1 ? order : 1);
    search.is_over = (solves > 1 && growth <= search.growth) || std::isinf(growth) || solves == most_probe_solves;
    search.growth = std::fmax(search.growth, growth);
    for (Index i = Team::member(); i < x.rows; i += Team::size) {
      const double modulus = modulus_of(x[i]);
      const E sign = modulus == 0 ? E(1) : from_parts<E>(real_part(x[i]) / modulus, imaginary_part(x[i]) / modulus);
      x[i] = sign * size * weight(i);
    }
  }

  /// The gradient's largest entry points to the most promising column of the inverse.
  template <class Team, class E> TILEWAVE_HOST_DEVICE void choose_column(View<E> x, ProbeSearch& search) const {
    double largest = -1;
    Index place = 0;
    for (Index i = Team::member(); i < x.rows; i += Team::size) {
      if (const double modulus = modulus_of(x[i]); modulus > largest) largest = modulus, place = i;
    }
    const Index offered = largest == Team::largest(largest) ? place : x.rows;
    const auto steepest = static_cast<Index>(-Team::largest(-static_cast<double>(offered)));
    search.is_over = steepest == search.column;
    search.column = steepest;
    for (Index i = Team::member(); i < x.rows; i += Team::size) x[i] = i == steepest ? size : 0;
  }
};

}  // namespace tilewave::codelets
