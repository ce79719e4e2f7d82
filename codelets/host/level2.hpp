// Level 2 operations on blocks so small that a call of BLAS would cost more than they do. They take four columns at a
// time, which share the loads of the vectors, and are meant for a TILEWAVE_VECTORIZED caller.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "codelets/scalars.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets::level2 {

/// Consecutive elements in one register, laid out as in memory.
template <class T, int Lanes> struct Pack {
  static constexpr int parts = Lanes * (is_complex<T> ? 2 : 1);
  using Vector [[gnu::vector_size(Lanes * sizeof(T))]] = Real<T>;
  Vector vector{};

  Pack() = default;
  explicit Pack(const T* from) { std::memcpy(&vector, from, sizeof vector); }
  void store(T* to) const { std::memcpy(static_cast<void*>(to), &vector, sizeof vector); }

  [[nodiscard]] Pack times_i() const {
    Pack result;
    [&]<int... K>(std::integer_sequence<int, K...>) {
      result.vector = __builtin_shufflevector(vector, vector, (K ^ 1)...) * Vector{(K % 2 == 0 ? -1 : 1)...};
    }
    (std::make_integer_sequence<int, parts>());
    return result;
  }

  void add_multiple(const Pack& other, T factor) {
    vector += other.vector * real_part(factor);
    if constexpr (is_complex<T>) vector += other.times_i().vector * factor.imag();
  }

  [[nodiscard]] Real<T> sum_of_parts() const {
    Real<T> sum = 0;
    for (int k = 0; k < parts; ++k) sum += vector[k];
    return sum;
  }
};

/// Covers A with calls of `visit<Lanes, Width>(rows, first column)`, whose rows are whole packs.
template <class T, class Visit> void for_each_strip(View<T> a, Visit visit) {
  constexpr int lanes = 32 / sizeof(T);  // Columns of a band are not aligned, so wider packs gain little.
  const Index packed = a.rows / lanes * lanes;
  const auto take = [&]<int Width>(Index col) {
    visit.template operator()<lanes, Width>(Range{0, packed}, col);
    if (packed < a.rows) visit.template operator()<1, Width>(Range{packed, a.rows - packed}, col);
  };
  Index col = 0;
  for (; col + 4 <= a.cols; col += 4) take.template operator()<4>(col);
  for (; col < a.cols; ++col) take.template operator()<1>(col);
}

/// y += A x.
template <class T> void add_product(View<T> a, const T* x, T* y) {
  for_each_strip(a, [&]<int Lanes, int Width>(Range rows, Index col) {
    std::array<T, Width> factors;
    for (int j = 0; j < Width; ++j) factors[j] = x[col + j];
    for (Index i = rows.first; i < rows.end(); i += Lanes) {
      Pack<T, Lanes> sum(y + i);
      for (int j = 0; j < Width; ++j) sum.add_multiple(Pack<T, Lanes>(&a(i, col + j)), factors[j]);
      sum.store(y + i);
    }
  });
}

/// y += Aᴴ x.
template <class T> void add_adjoint_product(View<T> a, const T* x, T* y) {
  for_each_strip(a, [&]<int Lanes, int Width>(Range rows, Index col) {
    std::array<Pack<T, Lanes>, Width> real;
    std::array<Pack<T, Lanes>, Width> imaginary;
    for (Index i = rows.first; i < rows.end(); i += Lanes) {
      const Pack<T, Lanes> factors(x + i);
      for (int j = 0; j < Width; ++j) {
        const Pack<T, Lanes> entries(&a(i, col + j));
        real[j].vector += entries.vector * factors.vector;
        if constexpr (is_complex<T>) imaginary[j].vector -= entries.vector * factors.times_i().vector;
      }
    }
    for (int j = 0; j < Width; ++j) {
      y[col + j] += real[j].sum_of_parts();
      if constexpr (is_complex<T>) y[col + j] += T(0, imaginary[j].sum_of_parts());
    }
  });
}

/// x yᴴ.
template <class T> struct Outer {
  const T* x;
  const T* y;
};

/// A -= one + other.
template <class T> void subtract(View<T> a, Outer<T> one, Outer<T> other) {
  for_each_strip(a, [&]<int Lanes, int Width>(Range rows, Index col) {
    std::array<std::pair<T, T>, Width> factors;
    for (int j = 0; j < Width; ++j) factors[j] = {-conjugate(one.y[col + j]), -conjugate(other.y[col + j])};
    for (Index i = rows.first; i < rows.end(); i += Lanes) {
      const Pack<T, Lanes> of_one(one.x + i);
      const Pack<T, Lanes> of_other(other.x + i);
      for (int j = 0; j < Width; ++j) {
        Pack<T, Lanes> entries(&a(i, col + j));
        entries.add_multiple(of_one, factors[j].first);
        entries.add_multiple(of_other, factors[j].second);
        entries.store(&a(i, col + j));
      }
    }
  });
}

/// A lower triangle is cut into columns of this width: each a small triangle, and a rectangle under it.
inline constexpr Index triangle_width = 8;

/// y += A x, for a Hermitian A given by its lower triangle.
template <class T> void add_hermitian_product(View<T> a, const T* x, T* y) {
  for (Index first = 0; first < a.cols; first += triangle_width) {
    const Index end = std::min(first + triangle_width, a.cols);
    for (Index j = first; j < end; ++j) {
      T sum = real_part(a(j, j)) * x[j];
      for (Index i = j + 1; i < end; ++i) {
        sum += times(conjugate(a(i, j)), x[i]);
        y[i] += times(a(i, j), x[j]);
      }
      y[j] += sum;
    }
    const View<T> under = a.block(end, first, a.rows - end, end - first);
    add_product(under, x + first, y + end);
    add_adjoint_product(under, x + end, y + first);
  }
}

/// A -= x yᴴ + y xᴴ, in the lower triangle.
template <class T> void subtract_hermitian(View<T> a, const T* x, const T* y) {
  for (Index first = 0; first < a.cols; first += triangle_width) {
    const Index end = std::min(first + triangle_width, a.cols);
    for (Index j = first; j < end; ++j) {
      for (Index i = j; i < end; ++i) a(i, j) -= times(x[i], conjugate(y[j])) + times(y[i], conjugate(x[j]));
    }
    subtract(a.block(end, first, a.rows - end, end - first), {x + end, y + first}, {y + end, x + first});
  }
}

}  // namespace tilewave::codelets::level2
