#include "tests/codelets/reflectors.hpp"

#include "codelets/host/lapack.hpp"

namespace tilewave::test {
namespace {

/// Multiplies by I - tau v vᴴ from the left ('L') or the right ('R'). `stored` has tau in place of v's 1.
void reflect(char side, const Entry* stored, bool adjoint, View<Entry> a) {
  std::vector<Entry> v(stored, stored + (side == 'L' ? a.rows : a.cols));
  const Entry tau = std::exchange(v[0], 1);
  std::vector<Entry> work(std::max(a.rows, a.cols));
  LAPACKE_zlarfx_work(LAPACK_COL_MAJOR, side, a.rows, a.cols, v.data(), adjoint ? std::conj(tau) : tau, a.data, a.ld,
                      work.data());
}

}  // namespace

std::vector<Numbers> householder_qr(Numbers panel) {
  Numbers tau(std::min(panel.rows, panel.cols), 1);
  REQUIRE(LAPACKE_zgeqrf(LAPACK_COL_MAJOR, panel.rows, panel.cols, panel.elements.data(), panel.ld(),
                         tau.elements.data()) == 0);
  const std::vector<Numbers> wy = compact_wy(panel, tau);
  return {panel, tau, wy[0], product(wy[0], wy[1])};
}

std::vector<Numbers> compact_wy(const Numbers& stored, const Numbers& tau) {
  const auto v =
      tabulate<Entry>(stored.rows, tau.rows, [&](Index i, Index j) { return i > j ? stored(i, j) : double(i == j); });
  Numbers t(v.cols, v.cols);
  LAPACKE_zlarft_work(LAPACK_COL_MAJOR, 'F', 'C', v.rows, v.cols, v.elements.data(), v.ld(), tau.elements.data(),
                      t.elements.data(), t.ld());
  return {v, t};
}

std::vector<Numbers> chased(const Numbers& band, codelets::ChaseGeometry geometry, Index sweeps) {
  const Index n = geometry.order;
  const Index bandwidth = geometry.bandwidth;
  Numbers a(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < std::min(n, j + band.rows); ++i) a(j, i) = std::conj(a(i, j) = band(i - j, j));
  }
  Numbers stored(round_up(n, bandwidth), sweeps);
  for (Index sweep = 1; sweep < sweeps; ++sweep) {
    for (Index first = sweep; first < n; first += bandwidth) {
      const Index count = std::min(bandwidth, n - first);
      const Index col = first == sweep ? sweep - 1 : first - bandwidth;
      Entry* v = &stored(first - sweep, sweep);
      std::copy_n(&a(first, col), count, v);
      Entry beta = v[0];
      LAPACKE_zlarfg_work(count, &beta, v + 1, 1, v);
      reflect('L', v, true, a.view().block(first, 0, count, n));
      reflect('R', v, false, a.view().block(0, first, n, count));
      for (Index i = 0; i < count; ++i) a(first + i, col) = a(col, first + i) = i == 0 ? beta : 0;
    }
  }
  return {tabulate<Entry>(band.rows, n, [&](Index i, Index j) { return i + j < n ? a(i + j, j) : 0; }), stored};
}

std::vector<Numbers> chased_on_both_sides(const Numbers& band, codelets::ChaseGeometry geometry, Index sweeps) {
  const Index n = geometry.order;
  const Index bandwidth = geometry.bandwidth;
  Numbers a = tabulate<Entry>(
      n, n, [&](Index i, Index j) { return i >= j && i - j <= bandwidth ? band(bandwidth + i - j, j) : 0; });
  Numbers left(round_up(n, bandwidth), sweeps);
  Numbers right = left;
  for (Index sweep = 1; sweep < sweeps; ++sweep) {
    for (Index first = sweep; first < n; first += bandwidth) {
      const Index count = std::min(bandwidth, n - first);
      const auto make = [&](Numbers& stored, auto entry) {
        Entry* v = &stored(first - sweep, sweep);
        for (Index i = 0; i < count; ++i) v[i] = entry(first + i);
        Entry beta = v[0];
        LAPACKE_zlarfg_work(count, &beta, v + 1, 1, v);
        return v;
      };
      const Index col = first == sweep ? sweep - 1 : first - bandwidth;
      reflect('L', make(left, [&](Index i) { return a(i, col); }), true, a.view().block(first, 0, count, n));
      reflect('R', make(right, [&](Index j) { return std::conj(a(first, j)); }), false,
              a.view().block(0, first, n, count));
    }
  }
  const auto in_band = [&](Index i, Index j) {
    const Index row = i + j - bandwidth;
    return row >= 0 && row < n ? a(row, j) : 0;
  };
  return {tabulate<Entry>(band.rows, n, in_band), left, right};
}

Numbers reflected(const Numbers& stored, codelets::ChaseGeometry geometry, Op op, Numbers z) {
  for (Index turn = 1; turn < stored.cols; ++turn) {
    const Index sweep = op == Op::none ? stored.cols - turn : turn;
    for (Index first = sweep; first < z.rows; first += geometry.bandwidth) {
      reflect('L', &stored(first - sweep, sweep), op != Op::none,
              z.view().block(first, 0, std::min(geometry.bandwidth, z.rows - first), z.cols));
    }
  }
  return z;
}

}  // namespace tilewave::test
