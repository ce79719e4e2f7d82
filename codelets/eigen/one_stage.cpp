// The matrix stays in the cores' own caches: each has every so manyth group of columns. One pass over a column both
// finishes the last step and multiplies by the next reflector.
#include "codelets/eigen/one_stage.hpp"

#include "codelets/host/crew.hpp"
#include "codelets/host/level2.hpp"
#include "codelets/host/scratch.hpp"
#include "codelets/host/vectorized.hpp"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets {
namespace {

constexpr Index cache_line = 64;
template <class T> constexpr Index group_width = cache_line / sizeof(T);

/// A lacks -v wᴴ - w vᴴ, and is to be multiplied by x. All have an entry for each of A's rows.
template <class T> struct Vectors { T *v, *w, *x; };

/// For some columns' rows, of which there are whole packs.
template <int Lanes, int Width, class T> void sweep(View<T> a, Range rows, Index col, Vectors<T> by, T* y) {
  using Pack = level2::Pack<T, Lanes>;
  std::array<Pack, Width> real;
  std::array<Pack, Width> imaginary;
  std::array<std::array<T, 3>, Width> factors;
  for (int j = 0; j < Width; ++j) factors[j] = {-conjugate(by.w[col + j]), -conjugate(by.v[col + j]), by.x[col + j]};
  for (Index i = rows.first; i < rows.end(); i += Lanes) {
    const Pack v(by.v + i);
    const Pack w(by.w + i);
    const Pack x(by.x + i);
    Pack sum(y + i);
#pragma GCC unroll 4
    for (int j = 0; j < Width; ++j) {
      Pack entries(&a(i, col + j));
      entries.add_multiple(v, factors[j][0]);
      entries.add_multiple(w, factors[j][1]);
      entries.store(&a(i, col + j));
      sum.add_multiple(entries, factors[j][2]);
      real[j].vector += entries.vector * x.vector;
      if constexpr (is_complex<T>) imaginary[j].vector -= entries.vector * x.times_i().vector;
    }
    sum.store(y + i);
  }
  for (int j = 0; j < Width; ++j) y[col + j] += from_parts<T>(real[j].sum_of_parts(), imaginary[j].sum_of_parts());
}

template <class T> T updated(View<T> a, Index i, Index j, Vectors<T> by) {
  return a(i, j) - times(by.v[i], conjugate(by.w[j])) - times(by.w[i], conjugate(by.v[j]));
}

template <int Lanes, class T> void sweep_group(View<T> a, Range cols, Vectors<T> by, T* y) {
  for (Index j = cols.first; j < cols.end(); ++j) {
    a(j, j) = real_part(updated(a, j, j, by));
    T sum = real_part(a(j, j)) * by.x[j];
    for (Index i = j + 1; i < cols.end(); ++i) {
      const T entry = a(i, j) = updated(a, i, j, by);
      sum += times(conjugate(entry), by.x[i]);
      y[i] += times(entry, by.x[j]);
    }
    y[j] += sum;
  }
  const Range packed{cols.end(), (a.rows - cols.end()) / Lanes * Lanes};
  const auto take = [&]<int Width>(Index col) {
    sweep<Lanes, Width>(a, packed, col, by, y);
    if (packed.end() < a.rows) sweep<1, Width>(a, {packed.end(), a.rows - packed.end()}, col, by, y);
  };
  constexpr int width = is_complex<T> ? 2 : 4;
  Index col = cols.first;
  for (; col + width <= cols.end(); col += width) take.template operator()<width>(col);
  for (; col < cols.end(); ++col) take.template operator()<1>(col);
}

/// Updates one share of the columns from `first` on, and gives their part of A x.
template <class T>
TILEWAVE_VECTORIZED void sweep_share(View<T> a, Index first, Index share, Index shares, Vectors<T> by, T* y) {
  constexpr Index width = group_width<T>;
  std::fill(y + first, y + a.rows, T(0));
  for (Index start = share * width; start < a.cols; start += shares * width) {
    const Index from = std::max(start, first);
    const Range cols{from, std::min(start + width, a.cols) - from};
    if (cols.count <= 0) continue;
    TILEWAVE_HAS_AVX512 ? sweep_group<width>(a, cols, by, y) : sweep_group<width / 2>(a, cols, by, y);
  }
}

template <class T> TILEWAVE_VECTORIZED void add_parts(View<T> parts, Range rows, T* __restrict__ sum) {
  std::copy_n(&parts(rows.first, 0), rows.count, sum + rows.first);
  for (Index share = 1; share < parts.cols; ++share) {
#pragma omp simd
    for (Index i = rows.first; i < rows.end(); ++i) sum[i] += parts(i, share);
  }
}

/// Finishes column k, and makes x its reflector.
template <class T> TILEWAVE_VECTORIZED Reflector<T> reflect_column(View<T> a, Index k, Vectors<T> by) {
  a(k, k) = real_part(updated(a, k, k, by));
  if (k + 1 == a.rows) return {};
  by.x[k + 1] = 1;
  double squared_tail = 0;
#pragma omp simd reduction(+ : squared_tail)
  for (Index i = k + 2; i < a.rows; ++i) squared_tail += wide_square(by.x[i] = updated(a, i, k, by));
  const Reflector<T> reflector = make_reflector(updated(a, k + 1, k, by), squared_tail);
#pragma omp simd
  for (Index i = k + 2; i < a.rows; ++i) by.x[i] = times(by.x[i], reflector.scale);
  std::copy(by.x + k + 2, by.x + a.rows, &a(0, k) + k + 2);
  return reflector;
}

/// Turns y = A x into the w that goes with the reflector x.
template <class T> TILEWAVE_VECTORIZED void form_w(T tau, const T* x, T* y, Index count) {
  const Real<T> correction = squared_modulus(tau) / 2 * real_part(dot(x, y, count));
#pragma omp simd
  for (Index i = 0; i < count; ++i) y[i] = times(tau, y[i]) - x[i] * correction;
}

template <class T> void reduce(const Leader& leader, View<T> a, T* tau, View<double> tridiagonal) {
  constexpr Index fewest_shared_rows = 128;
  const Index n = a.rows;
  const Index shares = leader.shares();
  const Index ld = round_up(n, group_width<T>);
  const Scratch<T> room(ld, shares + 4);
  std::fill_n(room.data, ld * room.cols, T(0));
  T* const aligned = room.data + (cache_line - reinterpret_cast<std::uintptr_t>(room.data) % cache_line) / sizeof(T);
  Vectors<T> by{aligned, aligned + ld, aligned + 2 * ld};
  const View<T> parts{aligned + 3 * ld, n, shares, ld};

  Index first = 0;
  const std::function<void(Index)> multiply = [&](Index share) {
    sweep_share(a, first, share, shares, by, &parts(0, share));
  };
  const std::function<void(Index)> add = [&](Index share) {
    const Index length = round_up(ceil_div(n - first + group_width<T>, shares), group_width<T>);
    const Index start = first / group_width<T> * group_width<T> + share * length;
    const Index from = std::max(start, first);
    if (from < n) add_parts(parts, {from, std::min(start + length, n) - from}, by.w);
  };
  for (Index k = 0; k < n; ++k) {
    const Reflector<T> reflector = reflect_column(a, k, by);
    tau[k] = reflector.tau;
    tridiagonal(k, 0) = real_part(a(k, k));
    tridiagonal(k, 1) = reflector.beta;
    first = k + 1;
    if (n - first >= fewest_shared_rows) {
      leader.share_out(multiply);
      leader.share_out(add);
    } else {
      sweep_share(a, first, 0, 1, by, parts.data);
      std::copy(parts.data + first, parts.data + n, by.w + first);
    }
    form_w(reflector.tau, by.x + first, by.w + first, n - first);
    std::swap(by.v, by.x);
  }
}

}  // namespace

template <Scalar T> void ReduceInOneStage<T>::cpu(InOut<T> matrices, Out<T> tau, Out<double> tridiagonal) const {
  const Index n = matrices.rows;
  const Leader leader(crew);
  for (Index first = 0; first < matrices.cols; first += n)
    reduce<T>(leader, matrices.block(0, first, n, n), &tau[first], tridiagonal.block(first, 0, n, 2));
}

TILEWAVE_INSTANTIATE(ReduceInOneStage);

}  // namespace tilewave::codelets
