// Reducing some columns of a matrix that stays in registers and shared memory meanwhile, both of its triangles.
//
// A team of threads has a few adjacent columns, and a thread some rows of them. A step needs one exchange: for each of
// its columns, a team posts the product with the unscaled reflector, and the entry in the next pivot's row, which by
// symmetry belongs to the next pivot's column. Every team then forms the update, that column and its reflector for
// itself. Indices are shifted so that the last row is the layout's last.
#pragma once

#include "codelets/cuda/resident.cuh"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets::gpu {

/// Columns `first` up to `end` of each matrix. What remains is written back, to the lower triangle.
template <class T> struct Reduction {
  View<T> matrices;
  T* tau;
  View<double> tridiagonal;
  int first, end;
  Message<RealPart<T>>* mail = nullptr;

  [[nodiscard]] __host__ __device__ Index count() const { return matrices.cols / matrices.rows; }
  [[nodiscard]] __host__ __device__ Reduction of_matrices(Range which) const {
    const Index n = matrices.rows;
    return {matrices.block(0, which.first * n, n, which.count * n),
            tau + which.first * n,
            tridiagonal.block(which.first * n, 0, which.count * n, 2),
            first,
            end,
            mail};
  }
};

/// A thread has `Rows` rows of `Cols` columns. The first `StoredRows`, which retire soonest, lie in shared memory.
/// Teams of one warp share a block, and larger teams are a block each.
template <int Threads, int Rows, int Cols, int StoredRows = 0> struct OnChipLayout {
  static constexpr int threads = Threads, rows = Rows, cols = Cols, stored_rows = StoredRows;
  static constexpr int order = threads * rows;
  static constexpr int warps = threads / warp_size;
  static constexpr bool one_block = warps == 1;
  static constexpr int teams_in_block = one_block ? order / cols : 1;
  static constexpr int stored_elements = stored_rows * threads * cols;
  static_assert(order % cols == 0 && (!one_block || stored_rows == 0));
};

/// What a team posts for a column.
template <class T> struct ColumnNews { T product, entry; };

template <class T, class Layout> class ExchangeInBlock {
 public:
  __device__ explicit ExchangeInBlock(Message<RealPart<T>>* /*mail*/) {}

  __device__ void send(int step, int col, ColumnNews<T> news) const { slots(step)[col] = news; }
  __device__ void finish_sending() const { __syncthreads(); }
  __device__ void receive(int step, int own_row, int pivot, ColumnNews<T> (&news)[Layout::rows]) const {
    unrolled<Layout::rows>([&](int r) {
      const int row = r * Layout::threads + own_row;
      news[r] = row > pivot ? slots(step)[row] : ColumnNews<T>{T(0), T(0)};
    });
  }

 private:
  __device__ static ColumnNews<T>* slots(int step) {
    __shared__ ColumnNews<T> both[2][Layout::order];
    return both[step % 2];
  }
};

/// Two sets of slots take turns, and the product's last bit tells a step from the one two before it.
template <class T, class Layout> class ExchangeInGrid {
  using R = RealPart<T>;
  static constexpr int parts = parts_of<T>;

 public:
  /// For each matrix. They start as zeros.
  static constexpr int slot_count = 2 * parts * Layout::order;

  __device__ explicit ExchangeInGrid(Message<R>* mail) : mail_(mail + blockIdx.y * slot_count) {}

  __device__ void send(int step, int col, ColumnNews<T> news) const {
    unrolled<parts>([&](int part) {
      post(slot(step, part, col), {with_last_bit(part_of(news.product, part), stamp(step)), part_of(news.entry, part)});
    });
  }
  __device__ void finish_sending() const {}

  __device__ void receive(int step, int own_row, int pivot, ColumnNews<T> (&news)[Layout::rows]) const {
    Message<R> seen[Layout::rows * parts] = {};
    const auto row_of = [&](int i) { return i / parts * Layout::threads + own_row; };
    const auto is_missing = [&](int i) { return last_bit(seen[i].first) != stamp(step); };
    unrolled<Layout::rows * parts>([&](int i) {
      seen[i] = {with_last_bit(R(0), stamp(step) ^ (row_of(i) > pivot ? 1 : 0)), R(0)};
    });
    for (bool waiting = true; waiting;) {
      unrolled<Layout::rows * parts>([&](int i) {
        if (is_missing(i)) seen[i] = look_at(slot(step, i % parts, row_of(i)));
      });
      waiting = false;
      unrolled<Layout::rows * parts>([&](int i) { waiting |= is_missing(i); });
    }
    unrolled<Layout::rows>([&](int r) {
      const Message<R> real = seen[r * parts];
      const Message<R> imaginary = seen[r * parts + parts - 1];
      news[r] = {from_parts<T>(with_last_bit(real.first, 0), with_last_bit(imaginary.first, 0)),
                 from_parts<T>(real.second, imaginary.second)};
    });
  }

 private:
  __device__ Message<R>* slot(int step, int part, int col) const {
    return mail_ + (step % 2 * parts + part) * Layout::order + col;
  }
  __device__ static int stamp(int step) { return 1 - step / 2 % 2; }

  Message<R>* mail_;
};

template <class T, class Layout> class ReductionThread {
  using R = RealPart<T>;
  using Exchange = std::conditional_t<Layout::one_block, ExchangeInBlock<T, Layout>, ExchangeInGrid<T, Layout>>;
  static constexpr int rows = Layout::rows, cols = Layout::cols, warps = Layout::warps;
  /// The columns that are summed together.
  static constexpr int group = sizeof(T) < 16 && cols % 8 == 0 ? 8 : 4;

 public:
  /// A team's.
  struct Shared {
    alignas(16) T v_of_col[cols], y_of_col[cols], pivot_row[cols], products[warps][cols];
    alignas(16) R quadratics[warps], squares[warps];
    alignas(16) unsigned largest[warps];
    T y_at_pivot, head;
  };

  /// Team 0 has the last columns, so it is the one that stays to write the results.
  __device__ ReductionThread(const Reduction<T>& task, int team, Shared& shared, T* stored)
      : task_(task),
        shared_(shared),
        stored_(stored),
        exchange_(task.mail),
        shift_(Layout::order - static_cast<int>(task.matrices.rows)),
        first_col_(Layout::order - (team + 1) * cols),
        writes_(team == 0) {}

  __device__ __forceinline__ void run() {
    const int first = task_.first + shift_;
    const int end = task_.end + shift_;
    load(first);
    for (int k = first;; ++k) {
      form_column(k);
      if (k == end) return store(k);
      const R growth = shrink_column();
      update_and_multiply(k);
      send(k - first, k);
      // Nobody waits for this team any more, so its slots could be overwritten before it reads them.
      if (k + 2 >= first_col_ + cols && k + 1 < end) return;
      const Reflector<T> reflector = make_reflector(shared_.head, total<warps>(shared_.squares));
      receive(k - first, k, reflector);
      if (writes_) keep(k, reflector.tau, reflector.beta * growth);
    }
  }

 private:
  __device__ static int member() { return threadIdx.x % Layout::threads; }
  __device__ static int warp() { return member() / warp_size; }
  __device__ static void synchronize() { Layout::one_block ? __syncwarp() : __syncthreads(); }

  /// The visitor gets a register's index and the row.
  template <class Visit> __device__ __forceinline__ static void each_row(Visit visit) {
    unrolled<rows>([&](int r) { visit(r, r * Layout::threads + member()); });
  }

  __device__ __forceinline__ T& own(int r, int c) {
    if (r < Layout::stored_rows) return stored_[(r * cols + c) * Layout::threads + member()];
    return held_[r - Layout::stored_rows][c];
  }
  __device__ T& in_matrix(int row, int col) const { return task_.matrices(row - shift_, col - shift_); }

  __device__ __forceinline__ void load(int first) {
    const auto element = [&](int row, int col) {
      if (min(row, col) < first) return T(0);
      const T value = in_matrix(max(row, col), min(row, col));
      return row == col ? T(real_part(value)) : row > col ? value : conjugate(value);
    };
    each_row([&](int r, int row) {
      x_[r] = element(row, first);
      v_[r] = w_[r] = T(0);
      unrolled<cols>([&](int c) { own(r, c) = element(row, first_col_ + c); });
    });
  }

  /// Given y = A v in `w_` and the pivot's old column in `x_`, forms the update's w and the new column.
  __device__ __forceinline__ void form_column(int k) {
    R quadratic = 0;
    each_row([&](int r, int row) {
      quadratic += real_part(conjugate(v_[r]) * w_[r]);
      if (const unsigned c = row - first_col_; c < cols) shared_.v_of_col[c] = v_[r], shared_.y_of_col[c] = w_[r];
      if (row == k) shared_.y_at_pivot = w_[r];
    });
    quadratic = warp_sum(quadratic);
    if (lane_index() == 0) shared_.quadratics[warp()] = quadratic;
    synchronize();
    correction_ = squared_modulus(tau_) / 2 * total<warps>(shared_.quadratics);
    const T w_at_pivot = conjugate(tau_ * shared_.y_at_pivot - T(correction_));
    each_row([&](int r, int row) {
      w_[r] = tau_ * w_[r] - v_[r] * correction_;
      x_[r] = fused(-v_[r], w_at_pivot, x_[r]) - w_[r];
      if (row == k && writes_) task_.tridiagonal(k - shift_, 0) = real_part(x_[r]);
      if (row <= k) x_[r] = T(0);
    });
  }

  /// The squares of floats have little range, so their column is divided by a power of two near its size. Returns that.
  __device__ __forceinline__ R shrink_column() {
    if constexpr (std::same_as<R, float>) {
      float size = std::numeric_limits<R>::min();
      each_row([&](int r, int) { size = fmaxf(size, fmaxf(fabsf(real_part(x_[r])), fabsf(imaginary_part(x_[r])))); });
      unsigned bits = __reduce_max_sync(whole_warp, __float_as_uint(size));
      if (lane_index() == 0) shared_.largest[warp()] = bits;
      synchronize();
      unrolled<warps>([&](int i) { bits = max(bits, shared_.largest[i]); });
      const float growth = __uint_as_float(bits & 0x7f800000);
      each_row([&](int r, int) { x_[r] = x_[r] * __uint_as_float(0x7f000000 - (bits & 0x7f800000)); });
      return growth;
    }
    return 1;
  }

  /// Subtracts v wᴴ + w vᴴ from the rows and columns from `k` on, and calls `visit(r, row, c, new value)` for a group.
  template <class Visit> __device__ __forceinline__ void update_group(int k, int first, Visit visit) {
    T v[group], w[group];
    unrolled<group>([&](int i) {
      v[i] = conjugate(shared_.v_of_col[first + i]);
      w[i] = conjugate(tau_ * shared_.y_of_col[first + i]) - v[i] * correction_;
    });
    each_row([&](int r, int row) {
      if ((row | (warp_size - 1)) < k) return;
      unrolled<group>([&](int i) { visit(r, row, i, fused(-w_[r], v[i], fused(-v_[r], w[i], own(r, first + i)))); });
    });
  }

  __device__ __forceinline__ void update_and_multiply(int k) {
    R square = 0;
    each_row([&](int r, int row) {
      if (row == k + 1) shared_.head = x_[r], x_[r] = T(0);
      square += squared_modulus(x_[r]);
    });
    unrolled<cols / group>([&](int g) {
      T sums[group] = {};
      update_group(k + 1, g * group, [&](int r, int row, int i, T value) {
        own(r, g * group + i) = value;
        sums[i] = fused(conjugate(value), x_[r], sums[i]);
        if (row == k + 1) shared_.pivot_row[g * group + i] = value;
      });
      if (g == 0) square = warp_sum(square);
      const T sum = sum_each(sums);
      constexpr int lanes = warp_size / group;
      if (lane_index() % lanes == 0) shared_.products[warp()][g * group + lane_index() / lanes] = sum;
    });
    if (lane_index() == 0) shared_.squares[warp()] = square;
    synchronize();
  }

  __device__ __forceinline__ void send(int step, int k) const {
    if (const int c = member(); c < cols && first_col_ + c > k) {
      exchange_.send(step, first_col_ + c,
                     {total<warps>(&shared_.products[0][c], cols), conjugate(shared_.pivot_row[c])});
    }
    exchange_.finish_sending();
  }

  __device__ __forceinline__ void receive(int step, int k, const Reflector<T>& reflector) {
    tau_ = reflector.tau;
    each_row([&](int r, int row) { v_[r] = row == k + 1 ? T(1) : x_[r] * reflector.scale; });
    ColumnNews<T> news[rows];
    exchange_.receive(step, member(), k, news);
    each_row([&](int r, int) {
      x_[r] = news[r].entry;
      w_[r] = fused(news[r].product, reflector.scale, news[r].entry);
    });
  }

  /// A warp that has received anything knows only that some teams have read the matrix, hence the barrier.
  __device__ __forceinline__ void keep(int k, T tau, R beta) const {
    if (k == task_.first + shift_) synchronize();
    each_row([&](int r, int row) {
      if (row > k + 1) in_matrix(row, k) = v_[r];
    });
    if (member() == 0) task_.tau[k - shift_] = tau, task_.tridiagonal(k - shift_, 1) = beta;
  }

  __device__ __forceinline__ void store(int k) {
    if (k + 1 == Layout::order) {
      if (writes_ && member() == 0) task_.tau[k - shift_] = T(0), task_.tridiagonal(k - shift_, 1) = 0;
      return;
    }
    unrolled<cols / group>([&](int g) {
      update_group(k, g * group, [&](int, int row, int i, T value) {
        if (const int col = first_col_ + g * group + i; col >= k && row >= col) in_matrix(row, col) = value;
      });
    });
  }

  const Reduction<T> task_;
  Shared& shared_;
  T* const stored_;
  const Exchange exchange_;
  const int shift_, first_col_;
  const bool writes_;
  T held_[rows - Layout::stored_rows][cols];
  T x_[rows], v_[rows], w_[rows];
  T tau_ = T(0);
  R correction_ = 0;
};

template <class T, class Layout>
__global__ __launch_bounds__(Layout::threads* Layout::teams_in_block) void on_chip_kernel(Reduction<T> task) {
  using Thread = ReductionThread<T, Layout>;
  __shared__ typename Thread::Shared shared[Layout::teams_in_block];
  extern __shared__ double2 stored[];
  const int local = threadIdx.x / Layout::threads;
  const Index matrix = Layout::one_block ? blockIdx.x : blockIdx.y;
  Thread(task.of_matrices({matrix, 1}), Layout::one_block ? local : blockIdx.x, shared[Layout::one_block ? local : 0],
         reinterpret_cast<T*>(stored))
      .run();
}

/// Returns for how many of the matrices, from the first on, it could be launched.
template <class Layout, class T> Index reduce_on_chip(Stream& stream, Reduction<T> task) {
  const int teams = std::max<int>(ceil_div(task.matrices.rows - task.first - 1, Layout::cols), 1);
  const auto kernel = on_chip_kernel<T, Layout>;
  if constexpr (Layout::one_block) {
    kernel<<<task.count(), teams * warp_size, 0, cuda_stream(stream)>>>(task);
  } else {
    constexpr int bytes = Layout::stored_elements * sizeof(T);
    const Index at_once = std::min(resident_blocks(stream, kernel, Layout::threads, bytes) / teams, task.count());
    if (at_once == 0) return 0;
    constexpr Index slots = ExchangeInGrid<T, Layout>::slot_count;
    task.mail = stream.scratch<Message<RealPart<T>>>(at_once * slots);
    for (const Range wave : cut(task.count(), at_once)) {
      check_cuda(cudaMemsetAsync(task.mail, 0, wave.count * slots * sizeof(*task.mail), cuda_stream(stream)));
      if (!launch_together(stream, kernel, dim3(teams, wave.count), Layout::threads, bytes, task.of_matrices(wave))) {
        return wave.first;
      }
    }
  }
  return task.count();
}

}  // namespace tilewave::codelets::gpu
