// The same step of a few neighbouring sweeps is applied in two passes over a strip of Z: one takes the reflectors'
// products with it, and one updates it. That happens in a window that slides along the strip, and holds its rows
// transposed, as a few vectors each. BLAS would need wide groups to be efficient, and those are mostly zeros.
#include "codelets/band/apply_chase.hpp"

#include <vector>

#include "codelets/host/vectorized.hpp"
#include "codelets/householder/as_applied.hpp"

namespace tilewave::codelets {
namespace {

/// Its products with a row fill three quarters of the registers.
constexpr int group_size = 6;
/// A step of this many sweeps and columns stays in the second-level cache.
constexpr Index sweeps_per_pass = 32 * group_size;
constexpr Index cols_per_pass = 256;

/// A row of a strip. Complex numbers have their real parts in the first half, and their imaginary parts in the second.
template <class T, int VectorBytes, int Vectors> struct alignas(VectorBytes) Row {
  using Vector [[gnu::vector_size(VectorBytes)]] = Real<T>;
  static constexpr Index width = Vectors * VectorBytes / sizeof(T);
  Vector vectors[Vectors];

  TILEWAVE_HOST_DEVICE void add_multiple(const Row& other, T factor) {
#pragma GCC unroll 4
    for (int i = 0; i < Vectors; ++i) {
      vectors[i] += other.vectors[i] * real_part(factor);
      if constexpr (is_complex<T>) {
        const Vector turned = other.vectors[(i + Vectors / 2) % Vectors] * factor.imag();
        vectors[i] += i < Vectors / 2 ? -turned : turned;
      }
    }
  }

  void put(Index col, T value) {
    auto* parts = reinterpret_cast<Real<T>*>(vectors);
    parts[col] = real_part(value);
    if constexpr (is_complex<T>) parts[width + col] = value.imag();
  }

  [[nodiscard]] T get(Index col) const {
    const auto* parts = reinterpret_cast<const Real<T>*>(vectors);
    if constexpr (is_complex<T>) return {parts[col], parts[width + col]};
    return parts[col];
  }
};

/// The rows of a strip that one step of a pass touches. Those past the end of Z are stale, and meet only zeros.
template <class StripRow> struct Window {
  static constexpr std::size_t height = sweeps_per_pass + widest_band;
  StripRow ring[height];

  StripRow& operator[](Index row) { return ring[static_cast<std::size_t>(row) % height]; }
};

/// Reflectors in the order in which they act, on the same rows.
template <class T> struct Group {
  Range rows;
  T v[group_size][widest_band + group_size + 2];
  T minus_tau[group_size];
  T overlaps[group_size][group_size];
};

template <class T>
TILEWAVE_VECTORIZED void load_group(Group<T>& group, const SweepReflectors<T>& sweeps, Index first, Index step, Op op) {
  const Index band = sweeps.geometry.bandwidth;
  group.rows = {first + step * band, band + group_size - 1};
  for (int turn = 0; turn < group_size; ++turn) {
    const Index member = op == Op::none ? group_size - 1 - turn : turn;
    T* v = group.v[turn];
    std::fill_n(v, group.rows.count, T(0));
    if (const Index length = sweeps.rows(first + member, step).count; length > 0) {
      std::copy_n(&sweeps.stored(step * band, first + member), length, v + member);
      v[member] = 1;
    }
    const T tau = sweeps.tau(first + member, step);
    group.minus_tau[turn] = op == Op::none ? -tau : -conjugate(tau);
    for (int earlier = 0; earlier < turn; ++earlier) {
      group.overlaps[turn][earlier] = dot(v + member, group.v[earlier] + member, band);
    }
  }
}

template <class T, class StripRow> TILEWAVE_VECTORIZED void apply_group(const Group<T>& group, Window<StripRow>& rows) {
  const auto [first, count] = group.rows;
  StripRow weights[group_size] = {};
  for (Index i = 0; i < count; ++i) {
#pragma GCC unroll 6
    for (int j = 0; j < group_size; ++j) weights[j].add_multiple(rows[first + i], conjugate(group.v[j][i]));
  }
#pragma GCC unroll 6
  for (int j = 0; j < group_size; ++j) {
    StripRow product = weights[j];
#pragma GCC unroll 6
    for (int earlier = 0; earlier < j; ++earlier) product.add_multiple(weights[earlier], group.overlaps[j][earlier]);
    weights[j] = {};
    weights[j].add_multiple(product, group.minus_tau[j]);
  }
  for (Index i = 0; i < count; ++i) {
    StripRow row = rows[first + i];
#pragma GCC unroll 6
    for (int j = 0; j < group_size; ++j) row.add_multiple(weights[j], group.v[j][i]);
    rows[first + i] = row;
  }
}

/// Calls `visit(row of the window, column in it, element of the strip)` for those of the rows that the strip has.
template <class T, class StripRow, class Visit>
TILEWAVE_VECTORIZED void pair_elements(View<T> strip, Range rows, Window<StripRow>& window, Visit visit) {
  const Index end = std::min(rows.end(), strip.rows);
  for (Index j = 0; j < strip.cols; ++j) {
#pragma GCC unroll 8
    for (Index i = rows.first; i < end; ++i) visit(window[i], j, strip(i, j));
  }
}

/// Asks for these rows of every `stride`-th column. The runs are too short for the processor to foresee them.
template <class T> void prefetch(View<T> strip, Range rows, Index first_col, Index stride) {
  constexpr Index per_cache_line = 64 / sizeof(T);
  const Index end = std::min(rows.end(), strip.rows);
  for (Index j = first_col; j < strip.cols; j += stride) {
    for (Index i = rows.first; i < end; i += per_cache_line) __builtin_prefetch(&strip(i, j), 0, 2);
  }
}

template <class StripRow, class T> class SlidingWindows {
 public:
  SlidingWindows(const SweepReflectors<T>& sweeps, Op op, View<T> z) : sweeps_(sweeps), op_(op), z_(z) {}

  void apply_pass(Range pass) {
    const Index band = sweeps_.geometry.bandwidth;
    const std::vector<Range> members = as_applied(cut(pass.count, group_size), op_);
    const Index steps = ceil_div(z_.rows - pass.first, band);
    const bool downwards = op_ == Op::none;
    for (Index turn = 0; turn < steps; ++turn) {
      const Index step = downwards ? turn : steps - 1 - turn;
      Index loaded = 0;
      for (const Range run : members) {
        const Index first = pass.first + run.first;
        if (first + step * band < z_.rows) load_group(groups_[loaded++], sweeps_, first, step, op_);
      }
      const Range held{pass.first + step * band, round_up(pass.count, group_size) + band - 1};
      const Range top{held.first, band};
      const Range bottom{held.end() - band, band};
      const Range ahead = downwards ? bottom : top;
      const Range behind = downwards ? top : bottom;
      apply_step(loaded, turn == 0 ? held : ahead, turn == steps - 1 ? held : behind);
    }
  }

 private:
  void apply_step(Index groups, Range entering, Range leaving) {
    for (std::size_t s = 0; s < strips_.size(); ++s) {
      pair_elements(strip(s), entering, windows_[s], [](StripRow& row, Index col, T value) { row.put(col, value); });
      for (Index k = 0; k < groups; ++k) {
        if (s + 1 < strips_.size()) prefetch(strip(s + 1), entering, k, groups);
        apply_group(groups_[k], windows_[s]);
      }
      pair_elements(strip(s), leaving, windows_[s], [](StripRow& row, Index col, T& value) { value = row.get(col); });
    }
  }

  [[nodiscard]] View<T> strip(std::size_t s) const { return z_.block(0, strips_[s].first, z_.rows, strips_[s].count); }

  SweepReflectors<T> sweeps_;
  Op op_;
  View<T> z_;
  std::vector<Range> strips_ = cut(z_.cols, StripRow::width);
  std::vector<Window<StripRow>> windows_ = std::vector<Window<StripRow>>(strips_.size());
  std::vector<Group<T>> groups_ = std::vector<Group<T>>(sweeps_per_pass / group_size);
};

template <class StripRow, class T> void apply_sweeps(const SweepReflectors<T>& sweeps, Op op, View<T> z) {
  SlidingWindows<StripRow, T> windows(sweeps, op, z);
  for (const Range pass : as_applied(cut(sweeps.stored.cols, sweeps_per_pass), op)) windows.apply_pass(pass);
}

}  // namespace

template <Scalar T> void ApplyChase<T>::cpu(In<T> reflectors, InOut<T> z) const {
  const auto apply = TILEWAVE_HAS_AVX512 ? apply_sweeps<Row<T, 64, 4>, T> : apply_sweeps<Row<T, 32, 2>, T>;
  for (const Range cols : cut(z.cols, cols_per_pass)) {
    apply({reflectors, geometry, first_sweep}, op, z.block(0, cols.first, z.rows, cols.count));
  }
}

TILEWAVE_INSTANTIATE(ApplyChase);

}  // namespace tilewave::codelets
