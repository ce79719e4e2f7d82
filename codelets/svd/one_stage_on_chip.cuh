// Bidiagonalizing some columns of a matrix that stays in registers and shared memory meanwhile.
//
// The matrix is dealt cyclically to a square of blocks, and a block's patch to a square of threads. A step has two
// halves, and the second is the first on the adjoint. In a half, x runs along the lines that its reflector mixes. A
// block multiplies its parts of those lines by x, and exchanges the sums with the blocks that have the other parts.
// Each then knows the reflector, and its own parts of the update and of the next x. Indices are shifted so that the
// last row is the layout's last, and a tall matrix is padded with zero columns.
#pragma once

#include "codelets/cuda/resident.cuh"

namespace tilewave::codelets::gpu {

inline constexpr int threads_on_side = 16;
inline constexpr int patch_threads = threads_on_side * threads_on_side;
inline constexpr int most_blocks_on_side = 11;

/// Columns and rows `first` up to `end` of each matrix. What remains is written back.
template <class T> struct Bidiagonalization {
  View<T> matrices, tau;
  View<double> bidiagonal;
  int cols;  ///< Of each matrix.
  int first, end;
  int blocks_on_side;
  void* boards;  ///< They start as zeros.

  [[nodiscard]] __host__ __device__ Index count() const { return matrices.cols / cols; }
  [[nodiscard]] __host__ __device__ Bidiagonalization of_matrices(Range which) const {
    const Index n = cols;
    Bidiagonalization part = *this;
    part.matrices = matrices.block(0, which.first * n, matrices.rows, which.count * n);
    part.tau = tau.block(which.first * n, 0, which.count * n, 2);
    part.bidiagonal = bidiagonal.block(which.first * n, 0, which.count * n, 2);
    return part;
  }
};

/// What a line needs to know in a half step. The head is x's entry at the pivot, and the tail comes after it.
template <class T> struct LineNews {
  Wide<T> product;  ///< Of the line's adjoint and the tail.
  double squared_tail;
  T at_pivot, head;
};

/// Where the blocks that share some lines post their parts of the news. Two boards take turns.
template <class T, int Lines> class alignas(128) Board {
  using Parcel = std::conditional_t<ComplexNumber<T>, Message<double>, double>;

 public:
  __device__ void send(int turn, int sender, int line, const LineNews<T>& part, bool has_pivot) {
    post(&products_[sender][line], stamped(part.product, stamp(turn)));
    if (has_pivot) at_pivot_[line].send(part.at_pivot, turn);
    if (line < Lines - 1) return;
    post(&squares_[sender], with_last_bit(part.squared_tail, stamp(turn)));
    if (has_pivot) head_.send(part.head, turn);
  }

  /// For a whole warp. All loads are under way at once.
  __device__ __forceinline__ LineNews<T> receive(int turn, int senders, int line) const {
    Parcel products[most_blocks_on_side] = {};
    const auto is_missing = [&](int i) { return last_bit(real_of(products[i])) != stamp(turn); };
    unrolled<most_blocks_on_side>([&](int i) { products[i] = stamped(0, stamp(turn) ^ (i < senders ? 1 : 0)); });
    double square = with_last_bit(0.0, stamp(turn));
    Letter<T> at_pivot, head;
    for (bool waiting = true; waiting;) {
      unrolled<most_blocks_on_side>([&](int i) {
        if (is_missing(i)) products[i] = look_at(&products_[i][line]);
      });
      if (lane_index() < senders) square = look_at(&squares_[lane_index()]);
      at_pivot = at_pivot_[line].glimpse();
      head = head_.glimpse();
      waiting = (last_bit(square) != stamp(turn)) | !at_pivot.is_from(turn) | !head.is_from(turn);
      unrolled<most_blocks_on_side>([&](int i) { waiting |= is_missing(i); });
    }
    Wide<T> parts[most_blocks_on_side];
    unrolled<most_blocks_on_side>([&](int i) { parts[i] = unstamped(products[i]); });
    return {total<most_blocks_on_side>(parts), warp_sum(with_last_bit(square, 0)), at_pivot.value(), head.value()};
  }

 private:
  /// Turns count from 1.
  __device__ static int stamp(int turn) { return (turn + 1) / 2 % 2; }
  __device__ static double real_of(double parcel) { return parcel; }
  __device__ static double real_of(Message<double> parcel) { return parcel.first; }
  __device__ static double unstamped(double parcel) { return with_last_bit(parcel, 0); }
  __device__ static Complex<double> unstamped(Message<double> parcel) {
    return {unstamped(parcel.first), parcel.second};
  }
  __device__ static Parcel stamped(Wide<T> sum, int bit) {
    if constexpr (ComplexNumber<T>) {
      return {with_last_bit(sum.re, bit), sum.im};
    } else {
      return with_last_bit(sum, bit);
    }
  }

  Parcel products_[most_blocks_on_side][Lines];
  Letter<T> at_pivot_[Lines], head_;
  double squares_[most_blocks_on_side];
};

/// A thread has `Size` rows and columns. The first `StoredRows`, which retire soonest, lie in shared memory.
/// Each of a block's first `lines` threads also looks after one entry of its vectors.
template <class T, int Size, int StoredRows = 0> class PatchThread {
  using R = RealPart<T>;

 public:
  using Element = T;
  static constexpr int size = Size;
  static constexpr int lines = Size * threads_on_side;
  static constexpr int stored_bytes = StoredRows * Size * patch_threads * sizeof(T);
  /// For a row and a column of blocks.
  using Boards = Board<T, lines>[2][2];

  struct Shared {
    T tail[lines];
    T v[lines], w[lines];  ///< The half step before has yet to subtract v wᴴ from its matrix.
    T shares[threads_on_side][lines + 1], at_pivot[lines], head;
    double squares[lines / warp_size];
    unsigned largest[lines / warp_size];
  };

  __device__ PatchThread(const Bidiagonalization<T>& all, Shared& shared, T* stored)
      : side_(all.blocks_on_side),
        matrix_(blockIdx.x / (side_ * side_)),
        task_(all.of_matrices({matrix_, 1})),
        shared_(shared),
        stored_(stored),
        block_{static_cast<int>(blockIdx.x) % side_, static_cast<int>(blockIdx.x) / side_ % side_},
        shift_(lines * side_ - static_cast<int>(all.matrices.rows)) {}

  __device__ __forceinline__ void run() {
    const int first = task_.first + shift_;
    const int end = task_.end + shift_;
    load(first);
    // With x = 0, the first half step only hands round the first column.
    for (int k = first - 1;; ++k) {
      if (k + 1 == col_end()) return keep_scalars<true>(k, {T(0), T(0), 0});
      half_step<true>(k, k - first + 2);
      if (k + 1 == end) return store(end);
      half_step<false>(k + 1, k - first + 2);
    }
  }

 private:
  /// `Across` says whether it is about a column.
  template <bool Across> __device__ static int member() {
    return Across ? threadIdx.x / threads_on_side : threadIdx.x % threads_on_side;
  }
  template <bool Across> __device__ static int local(int i) { return i * threads_on_side + member<Across>(); }
  template <bool Across> __device__ int index_of(int i, int within) const {
    return (i * side_ + block_[Across]) * threads_on_side + within;
  }
  template <bool Across> __device__ int own_index(int i) const { return index_of<Across>(i, member<Across>()); }
  template <bool Across> __device__ int entry_index() const {
    return index_of<Across>(threadIdx.x / threads_on_side, threadIdx.x % threads_on_side);
  }
  template <bool Across> __device__ bool block_has(int index) const {
    return static_cast<unsigned>(index) / threads_on_side % side_ == block_[Across];
  }
  __device__ int col_end() const { return task_.cols + shift_; }
  __device__ static bool has_entry() { return threadIdx.x < lines; }

  __device__ __forceinline__ T& own(int r, int c) {
    if (r < StoredRows) return stored_[(r * Size + c) * patch_threads + threadIdx.x];
    return held_[r - StoredRows][c];
  }
  __device__ T& in_matrix(int row, int col) const { return task_.matrices(row - shift_, col - shift_); }

  template <class Visit> __device__ __forceinline__ void each_element(int first, Visit visit) {
    unrolled<Size>([&](int r) {
      unrolled<Size>([&](int c) {
        const int row = own_index<false>(r);
        const int col = own_index<true>(c);
        visit(r, c, min(row, col) >= first && col < col_end() ? &in_matrix(row, col) : nullptr);
      });
    });
  }

  __device__ __forceinline__ void load(int first) {
    each_element(first, [&](int r, int c, const T* element) { own(r, c) = element != nullptr ? *element : T(0); });
    if (has_entry()) share_vectors(T(0), T(0), T(0));
    __syncthreads();
  }

  __device__ __forceinline__ void store(int first) {
    each_element(first, [&](int r, int c, T* element) {
      if (element == nullptr) return;
      *element = fused(-shared_.w[local<false>(r)], conjugate(shared_.v[local<true>(c)]), own(r, c));
    });
  }

  /// Clears column k, or if `Flipped`, row k.
  template <bool Flipped> __device__ __forceinline__ void half_step(int k, int turn) {
    const int pivot = Flipped ? k + 1 : k;
    const R growth = update_and_multiply<Flipped>(pivot);
    __syncthreads();
    if (has_entry()) {
      const LineNews<T> news = exchange<Flipped>(pivot, turn, growth);
      const Reflector<T> reflector = make_reflector(news.head, news.squared_tail);
      const int along = entry_index<Flipped>();
      const int across = entry_index<!Flipped>();
      const T v = along == pivot ? T(1) : x_ * reflector.scale;
      const T y = news.at_pivot + converted<T>(news.product * converted<Wide<T>>(reflector.scale));
      const T w = across > k ? reflector.tau * y : T(0);
      x_ = across > k ? news.at_pivot - w : T(0);
      share_vectors(across > k + 1 ? x_ : T(0), v, w);
      if (!Flipped || turn > 1) {
        if (along > pivot && (!Flipped || along < col_end()) && block_has<!Flipped>(k))
          (Flipped ? in_matrix(k, along) : in_matrix(along, k)) = Flipped ? conjugate(v) : v;
        keep_scalars<Flipped>(k, reflector);
      }
    }
    __syncthreads();
  }

  template <bool Flipped> __device__ void keep_scalars(int k, const Reflector<T>& reflector) const {
    if (threadIdx.x > 0 || block_[0] + block_[1] > 0) return;
    task_.tau(k - shift_, Flipped) = reflector.tau;
    task_.bidiagonal(k - shift_, Flipped) = reflector.beta;
  }

  __device__ __forceinline__ void share_vectors(T tail, T v, T w) {
    shared_.tail[threadIdx.x] = tail;
    shared_.v[threadIdx.x] = v;
    shared_.w[threadIdx.x] = w;
    if constexpr (std::same_as<R, float>) {
      const float size = fmaxf(fabsf(real_part(tail)), fabsf(imaginary_part(tail)));
      const unsigned bits = __reduce_max_sync(whole_warp, __float_as_uint(size));
      if (lane_index() == 0) shared_.largest[warp_index()] = bits;
    }
  }

  /// Products of floats have little range, so the tail is divided by a power of two near its size.
  __device__ __forceinline__ R size_of_tail() const {
    if constexpr (std::same_as<R, float>) {
      unsigned bits = __float_as_uint(std::numeric_limits<float>::min());
      unrolled<lines / warp_size>([&](int i) { bits = max(bits, shared_.largest[i]); });
      return __uint_as_float(bits & 0x7f800000);
    }
    return 1;
  }

  /// Returns what the shares must be multiplied by.
  template <bool Flipped> __device__ __forceinline__ R update_and_multiply(int pivot) {
    const R growth = size_of_tail();
    const R shrink = 1 / growth;
    const T* const by_row = Flipped ? shared_.v : shared_.w;
    const T* const by_col = Flipped ? shared_.w : shared_.v;
    T update[Size];
    T per_col[Size];  // The tail if `Flipped`, else the sums.
    unrolled<Size>([&](int c) {
      update[c] = conjugate(by_col[local<true>(c)]);
      per_col[c] = Flipped ? shared_.tail[local<true>(c)] * shrink : T(0);
    });
    unrolled<Size>([&](int r) {
      if (Size > 4 && (r + 1) * threads_on_side * side_ <= pivot) return;
      const T weight = -by_row[local<false>(r)];
      const T x = Flipped ? T(0) : shared_.tail[local<false>(r)] * shrink;
      T sums[2] = {};
      unrolled<Size>([&](int c) {
        const T value = own(r, c) = fused(weight, update[c], own(r, c));
        if (Flipped) sums[c % 2] = fused(value, per_col[c], sums[c % 2]);
        if (!Flipped) per_col[c] = fused(conjugate(value), x, per_col[c]);
      });
      if (Flipped) shared_.shares[member<true>()][local<false>(r)] = sums[0] + sums[1];
    });
    if (!Flipped) unrolled<Size>([&](int c) { shared_.shares[member<false>()][local<true>(c)] = per_col[c]; });
    share_pivot<Flipped>(pivot);
    return growth;
  }

  template <bool Flipped> __device__ __forceinline__ void share_pivot(int pivot) {
    if (has_entry()) {
      const bool is_head = entry_index<Flipped>() == pivot;
      if (is_head) shared_.head = x_;
      const double square = warp_sum(is_head ? 0 : wide_square(x_));
      if (lane_index() == 0) shared_.squares[warp_index()] = square;
    }
    if (!block_has<Flipped>(pivot) || member<Flipped>() != pivot % threads_on_side) return;
    unrolled<Size>([&](int i) {
      if (own_index<Flipped>(i) != pivot) return;
      unrolled<Size>([&](int j) { shared_.at_pivot[local<!Flipped>(j)] = Flipped ? own(j, i) : conjugate(own(i, j)); });
    });
  }

  template <bool Flipped> __device__ __forceinline__ LineNews<T> exchange(int pivot, int turn, R growth) {
    const int line = threadIdx.x;
    const T sum = total<threads_on_side>(&shared_.shares[0][line], lines + 1);
    const LineNews<T> part{converted<Wide<T>>(sum) * double{growth}, total<lines / warp_size>(shared_.squares),
                           shared_.at_pivot[line], shared_.head};
    if (side_ == 1) return part;
    auto& board = static_cast<Boards*>(task_.boards)[matrix_ * side_ + block_[!Flipped]][Flipped][turn % 2];
    board.send(turn, block_[Flipped], line, part, block_has<Flipped>(pivot));
    return board.receive(turn, side_, line);
  }

  const int side_, matrix_;
  const Bidiagonalization<T> task_;
  Shared& shared_;
  T* const stored_;
  const int block_[2];  ///< Its row and column in the square.
  const int shift_;
  T held_[Size - StoredRows][Size];
  T x_ = T(0);
};

template <class Thread>
__global__ __launch_bounds__(patch_threads) void bidiagonalize_kernel(
    Bidiagonalization<typename Thread::Element> task) {
  __shared__ typename Thread::Shared shared;
  extern __shared__ double2 stored[];
  Thread(task, shared, reinterpret_cast<typename Thread::Element*>(stored)).run();
}

}  // namespace tilewave::codelets::gpu
