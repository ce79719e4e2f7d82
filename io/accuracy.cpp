#include "io/accuracy.hpp"

#include <limits>

#include "io/dense.hpp"
#include "tilewave/blas.hpp"
#include "tilewave/cholesky.hpp"

namespace tilewave::io {
namespace {

template <Scalar T> double ratio(double error, double scale, Index n) {
  return error == 0 ? 0 : error / (scale * double(n) * std::numeric_limits<Real<T>>::epsilon());
}

/// The binary exponent of the largest finite entry, kept within the range where it and its negative can scale.
template <Scalar T> int exponent_of(View<const T> a) {
  using Limits = std::numeric_limits<Real<T>>;
  Real<T> largest = Limits::min();
  for (Index col = 0; col < a.cols; ++col) {
    for (Index row = 0; row < a.rows; ++row) {
      const T entry = a(row, col);
      if (is_finite(entry)) largest = std::max({largest, std::abs(std::real(entry)), std::abs(std::imag(entry))});
    }
  }
  return std::ilogb(largest);
}

template <Scalar T> T times_power_of_two(T value, int exponent) {
  if constexpr (is_complex<T>) {
    return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
  } else {
    return std::ldexp(value, exponent);
  }
}

/// A matrix as 2^exponent times `unit`, whose largest entry is about 1.
template <Scalar T> struct Scaled {
  explicit Scaled(View<const T> a) : exponent(exponent_of(a)), unit(a) {
    const Real<T> factor = std::ldexp(Real<T>(1), -exponent);
    for (T& element : unit.elements) element *= factor;
    norm = worse(one_norm(unit.view()), 1);  // As in LAPACK, a norm counts as no less than the underflow threshold.
  }

  int exponent;
  Dense<T> unit;
  double norm = 0;
};

template <Scalar T> Matrix<T> wrapped(Runtime& runtime, View<const T> a) {
  // wrap() has no read-only form.
  return wrap(runtime, const_cast<T*>(a.data), a.rows, a.cols, a.ld);
}

/// C = op(A) B - C.
template <Scalar T> void subtract_from_product(Runtime& runtime, Op op, View<const T> a, View<const T> b, Dense<T>& c) {
  gemm(op, Op::none, T(1), wrapped(runtime, a), wrapped(runtime, b), T(-1), wrapped<T>(runtime, c.view())).get();
}

template <Scalar T> Dense<T> product(Runtime& runtime, View<const T> a, View<const T> b) {
  Dense<T> c(a.rows, b.cols);
  subtract_from_product(runtime, Op::none, a, b, c);
  return c;
}

/// ‖A X − Y Λ 2^exponent‖.
template <Scalar T>
double eigen_error(Runtime& runtime, const Dense<T>& a, View<const T> x, Dense<T> y, std::span<const Real<T>> values,
                   int exponent) {
  if (std::ssize(values) != y.cols) throw InvalidArgument("there must be an eigenvalue for each eigenvector");
  for (Index col = 0; col < y.cols; ++col) {
    const Real<T> value = std::ldexp(values[static_cast<std::size_t>(col)], exponent);
    for (Index row = 0; row < y.rows; ++row) y(row, col) *= value;
  }
  subtract_from_product(runtime, Op::none, a.view(), x, y);
  return one_norm(y.view());
}

/// ‖Zᴴ W − I‖ in units of n·eps. W is a copy, since the same memory cannot be wrapped twice.
template <Scalar T> double distance_from_identity(Runtime& runtime, View<const T> z, const Dense<T>& w) {
  Dense<T> error(z.cols, z.cols);
  for (Index k = 0; k < z.cols; ++k) error(k, k) = 1;
  subtract_from_product(runtime, Op::adjoint, z, w.view(), error);
  return ratio<T>(one_norm(error.view()), 1, z.rows);
}

}  // namespace

template <Scalar T>
double eigen_residual(Runtime& runtime, View<const T> a, std::span<const Real<T>> values, View<const T> z) {
  const Scaled<T> scaled(a);
  return ratio<T>(eigen_error(runtime, scaled.unit, z, Dense<T>(z), values, -scaled.exponent), scaled.norm, a.rows);
}

template <Scalar T> double orthogonality(Runtime& runtime, View<const T> z) {
  return distance_from_identity(runtime, z, Dense<T>(z));
}

template <Scalar T>
double eigen_residual(Runtime& runtime, Pencil pencil, View<const T> a, View<const T> b,
                      std::span<const Real<T>> values, View<const T> z) {
  const Scaled<T> inner(pencil == Pencil::bax ? a : b);
  const Scaled<T> outer(pencil == Pencil::bax ? b : a);
  const Scaled<T> vectors(z);
  Dense<T> inner_z = product(runtime, inner.unit.view(), vectors.unit.view());
  if (pencil == Pencil::ax_bx) {
    const int exponent = inner.exponent - outer.exponent;
    const double error = eigen_error(runtime, outer.unit, vectors.unit.view(), std::move(inner_z), values, exponent);
    return ratio<T>(error, outer.norm * vectors.norm, a.rows);
  }
  const int exponent = -inner.exponent - outer.exponent;
  const double error = eigen_error<T>(runtime, outer.unit, inner_z.view(), vectors.unit, values, exponent);
  return ratio<T>(error, outer.norm * inner.norm * vectors.norm, a.rows);
}

template <Scalar T> double orthogonality(Runtime& runtime, Pencil pencil, View<const T> b, View<const T> z) {
  // Z's normalization makes these products about the square root of B's size or its inverse: no scaling is needed.
  if (pencil != Pencil::bax) return distance_from_identity(runtime, z, product(runtime, b, z));
  Dense<T> solved(z);
  solve_positive_definite(wrapped(runtime, b), wrapped<T>(runtime, solved.view()), {.keep_input = true}).get();
  return distance_from_identity(runtime, z, solved);
}

template <Scalar T> double condition_number(Runtime& runtime, View<const T> b) {
  Scaled<T> scaled(b);
  const std::vector<Real<T>> values = eigvalsh(wrapped<T>(runtime, scaled.unit.view())).get();
  // The smallest eigenvalue is not known to better than eps times the largest.
  const double resolution = std::numeric_limits<Real<T>>::epsilon();
  return values.empty() ? 1 : 1 / std::max(double(values.front()) / values.back(), resolution);
}

template <Scalar T> double solve_residual(Runtime& runtime, View<const T> a, View<const T> x, View<const T> b) {
  const Scaled<T> scaled(a);
  Dense<T> solutions(x);
  Dense<T> errors(b);
  std::vector<double> solution_norms;
  for (Index col = 0; col < x.cols; ++col) {
    const Scaled<T> solution(x.block(0, col, x.rows, 1));
    solution_norms.push_back(one_norm(solution.unit.view()));  // A solution that has underflowed is a wrong one.
    for (Index row = 0; row < x.rows; ++row) solutions(row, col) = solution.unit(row, 0);
    const int exponent = -scaled.exponent - solution.exponent;
    for (Index row = 0; row < b.rows; ++row) errors(row, col) = times_power_of_two(b(row, col), exponent);
  }
  subtract_from_product<T>(runtime, Op::none, scaled.unit.view(), solutions.view(), errors);
  for (Index col = 0; col < x.cols; ++col) {
    const auto norm = Real<T>(solution_norms[static_cast<std::size_t>(col)]);
    for (Index row = 0; row < b.rows; ++row)
      errors(row, col) = errors(row, col) == T(0) ? T(0) : errors(row, col) / norm;
  }
  return ratio<T>(one_norm(errors.view()), scaled.norm, a.rows);
}

template <Scalar T> double least_squares_residual(Runtime& runtime, View<const T> a, View<const T> x, View<const T> b) {
  const Scaled<T> scaled(a);
  Dense<T> solutions(x);
  Dense<T> errors(b);
  for (Index col = 0; col < x.cols; ++col) {
    const Scaled<T> solution(x.block(0, col, x.rows, 1));
    const Scaled<T> side(b.block(0, col, b.rows, 1));
    // Both are divided by ‖A‖ ‖x‖ + ‖b‖.
    const int exponent = std::max(scaled.exponent + solution.exponent, side.exponent);
    const double product_weight = std::ldexp(1.0, scaled.exponent + solution.exponent - exponent);
    const double side_weight = std::ldexp(1.0, side.exponent - exponent);
    const double sum = product_weight * scaled.norm * solution.norm + side_weight * side.norm;
    for (Index row = 0; row < x.rows; ++row)
      solutions(row, col) = solution.unit(row, 0) * Real<T>(product_weight / sum);
    for (Index row = 0; row < b.rows; ++row) errors(row, col) = side.unit(row, 0) * Real<T>(side_weight / sum);
  }
  subtract_from_product<T>(runtime, Op::none, scaled.unit.view(), solutions.view(), errors);
  Dense<T> gradients(a.cols, x.cols);
  subtract_from_product<T>(runtime, Op::adjoint, scaled.unit.view(), errors.view(), gradients);
  return ratio<T>(one_norm(gradients.view()), scaled.norm, a.rows);
}

#define INSTANTIATE(T)                                                                                     \
  template double eigen_residual(Runtime&, View<const T>, std::span<const Real<T>>, View<const T>);        \
  template double eigen_residual(Runtime&, Pencil, View<const T>, View<const T>, std::span<const Real<T>>, \
                                 View<const T>);                                                           \
  template double orthogonality(Runtime&, View<const T>);                                                  \
  template double orthogonality(Runtime&, Pencil, View<const T>, View<const T>);                           \
  template double condition_number(Runtime&, View<const T>);                                               \
  template double least_squares_residual(Runtime&, View<const T>, View<const T>, View<const T>);           \
  template double solve_residual(Runtime&, View<const T>, View<const T>, View<const T>);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::io
