// Householder QR of a panel A with one sum over its rows, not one for each column. Aᴴ A = Rᴴ R gives R, and the
// elimination A - R = V W gives the reflectors, as Ballard, Demmel, Grigori, Jacquelin, Nguyen and Solomonik show.
// Then V = (A - R) W⁻¹, and U = -(A - R) R⁻¹ V₁⁻ᴴ, where V₁ is V's top square. Rounding errors grow with the squares of
// those inverses' norms, so the result is taken only where they are small.
#include "codelets/cuda/verdict.cuh"
#include "codelets/householder/gram_panel.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

// The threads form a square. A small matrix is cut into patches of that size, and a thread has an entry of each.
constexpr int side = 16;
constexpr int threads = side * side;
constexpr int warps = threads / warp_size;

__device__ int own_row(int patch) { return patch * side + threadIdx.x % side; }
__device__ int own_col(int patch) { return patch * side + threadIdx.x / side; }

/// Among those on and above the diagonal.
constexpr int patch_number(int r, int c) { return c * (c + 1) / 2 + r; }

template <int Patches, class Visit> __device__ __forceinline__ void each_upper_patch(Visit visit) {
  unrolled<Patches * Patches>([&](int i) {
    if (i % Patches <= i / Patches) visit(i % Patches, i / Patches);
  });
}

/// Each block's share of Aᴴ A. Short sums are added up in double precision, so that errors do not grow with the height.
template <int Patches, class T> __global__ __launch_bounds__(threads) void share_gram(View<T> a, T* shares) {
  constexpr int width = Patches * side;
  __shared__ T rows[warp_size][width + 1];
  T arriving[width / warps];
  const auto fetch = [&](Index row) {
    unrolled<width / warps>([&](int k) {
      const int col = k * warps + warp_index();
      arriving[k] = row < a.rows && col < a.cols ? a(row, col) : T(0);
    });
  };
  Wide<T> sums[patch_number(0, Patches)] = {};
  const Index stride = Index{gridDim.x} * warp_size;
  fetch(blockIdx.x * warp_size + lane_index());
  for (Index first = blockIdx.x * warp_size; first < a.rows; first += stride) {
    __syncthreads();
    unrolled<width / warps>([&](int k) { rows[lane_index()][k * warps + warp_index()] = arriving[k]; });
    __syncthreads();
    fetch(first + stride + lane_index());
    T parts[patch_number(0, Patches)] = {};
#pragma unroll 4
    for (const auto& row : rows) {
      each_upper_patch<Patches>([&](int r, int c) {
        parts[patch_number(r, c)] = fused(conjugate(row[own_row(r)]), row[own_col(c)], parts[patch_number(r, c)]);
      });
    }
    unrolled<patch_number(0, Patches)>([&](int p) { sums[p] += widen(parts[p]); });
  }
  unrolled<patch_number(0, Patches)>([&](int p) {
    shares[(blockIdx.x * patch_number(0, Patches) + p) * threads + threadIdx.x] = converted<T>(sums[p]);
  });
}

/// Into the first share, in a fixed order.
template <class T> __global__ __launch_bounds__(threads) void add_shares(View<T> shares) {
  __shared__ T of_warps[warps][warp_size];
  const int entry = blockIdx.x * warp_size + lane_index();
  T sum(0);
#pragma unroll 8
  for (int share = warp_index(); share < shares.cols; share += warps) sum += shares(entry, share);
  of_warps[warp_index()][lane_index()] = sum;
  __syncthreads();
  if (warp_index() == 0) shares[entry] = total<warps>(&of_warps[0][lane_index()], warp_size);
}

template <class T> struct Reconstruction {
  const T* gram;
  View<T> top;  ///< The panel's top square, from which R is taken off if the result is accepted.
  T* tau;
  View<T> factored_top, to_v, to_u;
  Verdict verdict;
};

/// Gauss and Jordan's elimination in Aᴴ A and in A's top square, side by side. The finished columns of the first hold
/// R⁻¹, and those of the second W⁻¹ down to the diagonal and V below it.
template <int Patches, class T> class Reconstructor {
 public:
  using R = RealPart<T>;
  static constexpr int width = Patches * side;

  struct Cross {
    T gram_row[width], top_row[width];
    T gram_col[width], top_col[width], to_u_col[width];
  };
  struct Shared {
    Cross crosses[2];
    R squares[width];  ///< Of A's columns.
    R row_sums[side][width];
  };

  __device__ Reconstructor(const Reconstruction<T>& problem, Shared& shared) : problem_(problem), shared_(shared) {}

  __device__ void run() {
    each_upper_patch<Patches>([&](int r, int c) {
      gram_[r][c] = problem_.gram[patch_number(r, c) * threads + threadIdx.x];
      if (own_row(r) == own_col(c)) shared_.squares[own_col(c)] = real_part(gram_[r][c]);
    });
    unrolled<Patches * Patches>([&](int i) { top_[i % Patches][i / Patches] = T(0); });
    each_entry([&](int r, int c, int row, int col) { top_[r][c] = problem_.top(row, col); });
    eliminate_from<0>();
    const bool is_accepted = __syncthreads_and(is_stable() && is_usual_);
    if (threadIdx.x == 0) problem_.verdict.announce(is_accepted);
    each_entry([&](int r, int c, int row, int col) {
      const bool is_upper = r <= c && row <= col;
      problem_.to_v(row, col) = is_upper ? top_[r][c] : T(0);
      problem_.to_u(row, col) = is_upper ? to_u_[r][c] : T(0);
      if (!is_upper) problem_.factored_top(row, col) = top_[r][c];
      if (is_upper && is_accepted) problem_.top(row, col) -= problem_.factored_top(row, col);
    });
  }

 private:
  static constexpr R most_growth = 24;  ///< Orthogonal columns give 3.
  static constexpr R largest_sum = 4;   ///< Of a row or column of R⁻¹, and so a bound on its 2-norm.

  template <class Visit> __device__ __forceinline__ void each_entry(Visit visit) const {
    unrolled<Patches * Patches>([&](int i) {
      const int r = i % Patches;
      const int c = i / Patches;
      if (own_row(r) < cols_ && own_col(c) < cols_) visit(r, c, own_row(r), own_col(c));
    });
  }

  template <int Patch> __device__ __forceinline__ void eliminate_from() {
    for (int j = Patch * side; j < min(cols_, (Patch + 1) * side); ++j) {
      show_cross<Patch>(j);
      __syncthreads();
      eliminate<Patch>(j);
    }
    if constexpr (Patch + 1 < Patches) eliminate_from<Patch + 1>();
  }

  template <int Patch> __device__ __forceinline__ void show_cross(int j) const {
    Cross& cross = shared_.crosses[j % 2];
    unrolled<Patches>([&](int p) {
      if (own_row(Patch) == j && p >= Patch) {
        cross.gram_row[own_col(p)] = gram_[Patch][p];
        cross.top_row[own_col(p)] = top_[Patch][p];
      }
      if (own_col(Patch) == j) cross.top_col[own_row(p)] = top_[p][Patch];
      if (own_col(Patch) == j && p <= Patch) {
        cross.gram_col[own_row(p)] = gram_[p][Patch];
        cross.to_u_col[own_row(p)] = to_u_[p][Patch];
      }
    });
  }

  template <int Patch> __device__ __forceinline__ void eliminate(int j) {
    const Cross& cross = shared_.crosses[j % 2];
    const T head = cross.top_row[j];
    const R square = real_part(cross.gram_row[j]);
    const R over_beta = -copysign(rsqrt(square), real_part(head));
    const R beta = square * over_beta;
    const T over_gap = reciprocal(head - T(beta));
    // LAPACK does not reflect a column that has no tail. Squares must be far from both ends of the range.
    using Limits = std::numeric_limits<R>;
    is_usual_ &= squared_modulus(head) < R(0.99) * square && square < Limits::max() / 64 &&
                 square > Limits::min() / (Limits::epsilon() * Limits::epsilon());
    if (threadIdx.x == 0) problem_.tau[j] = (T(beta) - head) * over_beta;

    T of_gram[Patches], of_top[Patches], of_to_u[Patches];
    unrolled<Patches>([&](int r) {
      const int row = own_row(r);
      const bool is_above = r < Patch || (r == Patch && row < j);
      const bool is_pivot = r == Patch && row == j;
      of_gram[r] = (is_above ? cross.gram_col[row] : is_pivot ? T(1) : conjugate(cross.gram_row[row])) * over_beta;
      of_top[r] = (is_pivot ? T(1) : cross.top_col[row]) * over_gap;
      of_to_u[r] = is_above || is_pivot ? cross.to_u_col[row] - of_gram[r] : T(0);
    });
    unrolled<Patches>([&](int c) {
      const int col = own_col(c);
      if (c < Patch || (c == Patch && col <= j)) return;
      const T in_r = cross.gram_row[col] * over_beta;
      const T in_w = cross.top_row[col] - in_r;
      const T in_v = conjugate(cross.top_col[col] * over_gap);
      if (own_row(Patch) == j) {
        if (col < cols_) problem_.factored_top(j, col) = in_r;
        gram_[Patch][c] = top_[Patch][c] = T(0);
      }
      unrolled<Patches>([&](int r) {
        if (r <= c) gram_[r][c] = fused(-of_gram[r], in_r, gram_[r][c]);
        top_[r][c] = fused(-of_top[r], in_w, top_[r][c]);
        if (r <= Patch) to_u_[r][c] = fused(-of_to_u[r], in_v, to_u_[r][c]);
      });
    });
    if (own_col(Patch) != j) return;
    if (own_row(Patch) == j) problem_.factored_top(j, j) = T(beta);
    unrolled<Patches>([&](int r) {
      top_[r][Patch] = of_top[r];
      if (r > Patch) return;
      gram_[r][Patch] = of_gram[r];
      to_u_[r][Patch] = of_to_u[r];
    });
  }

  /// Whether R⁻¹ is small and the other two inverses have short columns, if A's have unit length.
  __device__ bool is_stable() const {
    R growth[Patches] = {}, col_sums[Patches] = {}, row_sums[Patches] = {};
    each_entry([&](int r, int c, int row, int col) {
      if (r > c || row > col) return;
      const R square = shared_.squares[row] * squared_modulus(gram_[r][c]);
      growth[c] += square + shared_.squares[row] * (squared_modulus(top_[r][c]) + squared_modulus(to_u_[r][c]));
      col_sums[c] += sqrt(square);
      row_sums[r] += sqrt(square);
    });
    bool is_small = true;
    unrolled<Patches>([&](int p) {
      unrolled<4>([&](int bit) {
        growth[p] += from_lane(growth[p], lane_index() ^ 1 << bit);
        col_sums[p] += from_lane(col_sums[p], lane_index() ^ 1 << bit);
      });
      is_small &= growth[p] <= most_growth && col_sums[p] <= largest_sum;
      shared_.row_sums[threadIdx.x / side][own_row(p)] = row_sums[p];
    });
    __syncthreads();
    return is_small && total<side>(&shared_.row_sums[0][threadIdx.x % width], width) <= largest_sum;
  }

  const Reconstruction<T>& problem_;
  Shared& shared_;
  const int cols_ = problem_.top.cols;
  bool is_usual_ = true;
  T gram_[Patches][Patches], top_[Patches][Patches], to_u_[Patches][Patches] = {};
};

template <int Patches, class T>
__global__ __launch_bounds__(threads, 1) void reconstruct(const __grid_constant__ Reconstruction<T> problem) {
  __shared__ typename Reconstructor<Patches, T>::Shared shared;
  Reconstructor<Patches, T>(problem, shared).run();
}

template <int Patches, Scalar T> bool factor(Stream& stream, View<T> panel, View<T> tau, View<T> v, View<T> u) {
  using E = OnDevice<T>;
  constexpr Index width = Patches * side;
  constexpr Index entries = patch_number(0, Patches) * threads;
  const Index n = panel.cols;
  const Index blocks =
      std::min<Index>(ceil_div(panel.rows, 2 * warp_size), stream.multiprocessors() * (panel.rows > 65536 ? 3 : 1));
  T* const room = stream.scratch<T>(3 * width * width + blocks * entries + 1);
  const auto square = [&](Index number) { return View<T>{room + number * width * width, n, n, width}; };
  const View<E> shares = on_device(View<T>{square(3).data, entries, blocks, entries});
  const View<E> a = on_device(panel);
  const Verdict verdict(stream, &shares(0, blocks));
  const Reconstruction<E> problem{shares.data,
                                  a.block(0, 0, n, n),
                                  on_device(tau).data,
                                  on_device(square(0)),
                                  on_device(square(1)),
                                  on_device(square(2)),
                                  verdict};

  share_gram<Patches><<<blocks, threads, 0, cuda_stream(stream)>>>(a, shares.data);
  add_shares<<<entries / warp_size, threads, 0, cuda_stream(stream)>>>(shares);
  reconstruct<Patches><<<1, threads, 0, cuda_stream(stream)>>>(problem);
  // These are queued on trust, so that the device has work while the verdict travels.
  gemm(stream, Op::none, Op::none, 1, panel, square(1), 0, v);
  gemm(stream, Op::none, Op::none, 1, panel, square(2), 0, u);
  for_each_element(stream, a.rows, n, [=, vectors = on_device(v)] __device__(Index i, Index j) {
    if (!problem.verdict.is_yes()) return;
    a(i, j) = i < n ? problem.factored_top(i, j) : vectors(i, j);
    if (i < n) vectors(i, j) = i > j ? a(i, j) : E(i == j ? 1 : 0);
  });
  return verdict.await(stream);
}

}  // namespace

template <Scalar T> bool factor_from_gram(Stream& stream, View<T> panel, View<T> tau, View<T> v, View<T> u) {
  // A nearly square panel is seldom accepted.
  if (panel.cols == 0 || panel.rows < 4 * panel.cols) return false;
  if (panel.cols <= 2 * side) return factor<2>(stream, panel, tau, v, u);
  if constexpr (sizeof(T) <= sizeof(double)) return factor<4>(stream, panel, tau, v, u);
  return false;
}

#define INSTANTIATE(T) template bool factor_from_gram(Stream&, View<T>, View<T>, View<T>, View<T>);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
