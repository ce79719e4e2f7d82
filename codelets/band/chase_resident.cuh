// Bulge chasing with the band in registers, so that only vectors travel. Block j runs step j of every sweep.
//
// From one sweep to the next, a step's two blocks move by a row and a column. The threads that lose the first row take
// the new last one, and all shift their columns. A block's last reflector goes on to the next block. Its beta, and
// later the row that it gives up, go back to the one before.
#pragma once

#include <cooperative_groups.h>

#include "codelets/band/chase_problem.cuh"
#include "codelets/cuda/resident.cuh"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets::gpu {

/// What a block sends. It can be a sweep ahead of the reader of its row.
template <class T, int Width> struct alignas(128) Mailbox { Letter<T> reflector[Width], row[2][Width], beta; };

template <class T, int Width> struct ResidentChase {
  ChaseProblem<T> problem;
  Mailbox<T, Width>* mail;
};

/// Four threads share a row of both blocks, and each has a run of its columns. This is the part of a step that
/// the Hermitian and the general band share.
template <class T, int Width, bool Hermitian> class ResidentStep {
 protected:
  static constexpr int lanes = 4;
  static constexpr int cols = Width / lanes;
  static constexpr int last = Width - 1;
  static constexpr int per_lane = Width / warp_size;  ///< Of a vector that each warp forms for itself.

 public:
  using Task = ResidentChase<T, Width>;
  static constexpr int threads = lanes * Width;
  static constexpr int warps = threads / warp_size;

  /// Padded, so that the four runs lie in different banks.
  struct alignas(16) Vector {
    T runs[lanes][cols + 16 / sizeof(T)];

    __device__ T& operator[](unsigned i) { return runs[i / cols][i % cols]; }
    __device__ T* own() { return runs[threadIdx.x % lanes]; }
  };

  struct Shared {
    Vector previous, x, v[warps], arrived, top_row, column_shares[warps];
    T previous_tau, corner;
  };

 protected:
  __device__ ResidentStep(const Task& task, Shared& shared)
      : problem_(task.problem),
        mail_(task.mail + blockIdx.x),
        shared_(shared),
        rows_left_(problem_.geometry.order - problem_.sweeps.first - step() * Width) {}

  /// `finish_step()` applies the reflector that clears the left block's first column.
  template <class Finish> __device__ __forceinline__ void run_sweeps(Finish finish_step) {
    each_element([&](int k, T* in_left, T* in_diagonal, int offset) {
      left_[k] = in_left != nullptr ? *in_left : T(0);
      diagonal_[k] = in_diagonal != nullptr ? *in_diagonal : T(0);
      if (Hermitian && offset <= 0) diagonal_[k] = offset < 0 ? conjugate(diagonal_[k]) : T(real_part(diagonal_[k]));
    });
    __syncthreads();
    // Bulges move on, and finished columns keep only their first two entries.
    store([](T) { return T(0); });
    cooperative_groups::this_grid().sync();

    for (; rows_left_ > 0; move()) {
      if (step() == 0) note_time(problem_.times, 2 * turn_ - 2);
      apply_previous_reflector();
      choose_reflector();
      finish_step();
      if (rows_left_ <= Width) note_time(problem_.times, 2 * turn_ - 1);
      if (turn_ == problem_.sweeps.count) return store_last_sweep();
    }
  }

  __device__ static int step() { return blockIdx.x; }
  __device__ static int run_index() { return threadIdx.x % lanes; }
  __device__ int row() const { return (threadIdx.x / lanes + 1 - turn_) & last; }
  __device__ int sweep() const { return static_cast<int>(problem_.sweeps.first) + turn_ - 1; }
  __device__ bool has_moved() const { return turn_ > 1; }
  __device__ bool had_follower() const { return has_moved() && rows_left_ >= Width; }
  __device__ T& in_band(int i, int j) const { return problem_.matrix(i - problem_.origin, j - problem_.origin); }
  __device__ Vector& v() const { return shared_.v[warp_index()]; }

  /// A sweep's first step has only the one column left of its diagonal block.
  __device__ static bool has_pivot() { return run_index() == (step() == 0 ? lanes - 1 : 0); }

  __device__ __forceinline__ static T row_product(const T (&entries)[cols], const T* vector) {
    T sums[4] = {};
    unrolled<cols>([&](int k) { sums[k % 4] = fused(entries[k], vector[k], sums[k % 4]); });
    T sum = sums[0] + sums[1] + (sums[2] + sums[3]);
    sum += from_lane(sum, lane_index() ^ 1);
    return sum + from_lane(sum, lane_index() ^ 2);
  }

  /// Calls `visit(register, its place in the left block, in the diagonal block, row less column)`. A Hermitian
  /// block has only its lower triangle.
  template <class Visit> __device__ __forceinline__ void each_element(Visit visit) {
    const int corner = sweep() + step() * Width;
    const int i = row();
    unrolled<cols>([&](int k) {
      const int j = run_index() * cols + k;
      const bool in_left = i < rows_left_ && (step() > 0 || j == last);
      const bool mirrored = Hermitian && i < j;
      visit(k, in_left ? &in_band(corner + i, corner + j - Width) : nullptr,
            max(i, j) < rows_left_ ? &in_band(corner + (mirrored ? j : i), corner + (mirrored ? i : j)) : nullptr,
            i - j);
    });
  }

  template <class Map> __device__ __forceinline__ void store(Map map) {
    each_element([&](int k, T* in_left, T* in_diagonal, int offset) {
      if (in_left != nullptr) *in_left = map(left_[k]);
      if (in_diagonal != nullptr && (!Hermitian || offset >= 0)) *in_diagonal = map(diagonal_[k]);
    });
  }

  /// Leaves the left block's new first column in shared memory. The rest of the block lacks `pending_` previousᴴ.
  __device__ __forceinline__ void apply_previous_reflector() {
    if (const int t = threadIdx.x; t < Width) {
      const T value = step() > 0 ? mail_[-1].reflector[t].receive(turn_) : T(0);
      shared_.previous[t] = t == 0 ? T(1) : value;
      if (t == 0) shared_.previous_tau = value;
    } else if (t == Width) {
      shared_.corner = had_follower() ? mail_[1].beta.receive(turn_ - 1) : T(0);
    }
    __syncthreads();
    if (has_moved() && row() == last && run_index() == lanes - 1) left_[cols - 1] = shared_.corner;
    pending_ = shared_.previous_tau * row_product(left_, shared_.previous.own());
    if (has_pivot()) shared_.x[row()] = (step() == 0 ? left_[cols - 1] : left_[0]) - pending_;
    __syncthreads();
  }

  /// Each warp does this for itself, which saves a barrier.
  __device__ __forceinline__ Reflector<T> clear(const T (&x)[per_lane], T head, Vector& v, Letter<T>& beta,
                                                View<T> kept, bool passes_on) {
    double squared_tail = 0;
    unrolled<per_lane>([&](int r) { squared_tail += r == 0 && lane_index() == 0 ? 0 : wide_square(x[r]); });
    const Reflector<T> reflector = make_reflector(head, warp_sum(squared_tail));
    if (threadIdx.x == threads - 1) beta.send(T(reflector.beta), turn_);
    unrolled<per_lane>([&](int r) {
      const int i = r * warp_size + lane_index();
      const T entry = i == 0 ? reflector.tau : x[r] * reflector.scale;
      if (passes_on && warp_index() == r) mail_->reflector[i].send(entry, turn_);
      v[i] = i == 0 ? T(1) : entry;
      if (warp_index() == warps / 2 + r && i < rows_left_) kept(step() * Width + i, turn_ - 1) = entry;
    });
    __syncwarp();
    return reflector;
  }

  __device__ __forceinline__ void choose_reflector() {
    T x[per_lane];
    unrolled<per_lane>([&](int r) { x[r] = shared_.x[r * warp_size + lane_index()]; });
    const T* const previous = shared_.previous.own();
    unrolled<cols>([&](int k) { left_[k] = fused(-pending_, conjugate(previous[k]), left_[k]); });
    reflector_ = clear(x, shared_.x[0], v(), mail_->beta, problem_.from_left, Hermitian);
    own_v_ = v()[row()];
  }

  /// Each warp leaves its share of vᴴ times the block.
  __device__ __forceinline__ void share_product(const T (&block)[cols], Vector (&all_shares)[warps], Vector& top_row) {
    T products[cols];
    unrolled<cols>([&](int k) { products[k] = conjugate(own_v_) * block[k]; });
    if (row() == 0) unrolled<cols>([&](int k) { top_row.own()[k] = block[k]; });
    unrolled<3>([&](int round) {
      const int kept = cols / 2 >> round;
      const int distance = warp_size / 2 >> round;
      const bool upper = (lane_index() & distance) != 0;
      unrolled<cols / 2>([&](int k) {
        if (k >= kept) return;
        const T given = upper ? products[k] : products[k + kept];
        products[k] = (upper ? products[k + kept] : products[k]) + from_lane(given, lane_index() ^ distance);
      });
    });
    T* const shares = all_shares[warp_index()].own() + lane_index() / lanes * (cols / 8);
    unrolled<cols / 8>([&](int k) { shares[k] = products[k]; });
  }

  __device__ __forceinline__ static T column_total(Vector (&shares)[warps], int j) {
    T sums[2] = {};
    unrolled<warps>([&](int warp) { sums[warp % 2] += shares[warp][j]; });
    return sums[0] + sums[1];
  }

  /// Fetches the diagonal block's new row, and waits for all shares.
  __device__ __forceinline__ void await_last_row() {
    if (const int j = threads - 1 - threadIdx.x; j < Width) {
      shared_.arrived[j] = had_follower() ? mail_[1].row[(turn_ - 1) % 2][j].receive(turn_ - 1) : T(0);
    }
    __syncthreads();
  }

  /// Entry j of u, where the left block loses v u. What that leaves of the block's first row goes back.
  __device__ __forceinline__ T left_weight(int j, bool sends) {
    const T u = conjugate(reflector_.tau) * column_total(shared_.column_shares, j);
    if (sends && j > 0) mail_->row[turn_ % 2][j - 1].send(shared_.top_row[j] - u, turn_);
    return u;
  }

  __device__ Letter<T>& leaving_corner() const { return mail_->row[turn_ % 2][last]; }
  __device__ void write_finished(T diagonal) const {
    if (step() == 0) in_band(sweep(), sweep()) = diagonal, in_band(sweep(), sweep() - 1) = T(reflector_.beta);
  }

  /// The diagonal block's first column becomes the left block's last. The new row and corner are still to arrive.
  __device__ __forceinline__ void move() {
    const int next_run = lane_index() - run_index() + (run_index() + 1) % lanes;
    const T into_left = from_lane(run_index() == 0 ? diagonal_[0] : left_[0], next_run);
    const T into_diagonal = from_lane(diagonal_[0], next_run);
    unrolled<cols - 1>([&](int k) { left_[k] = left_[k + 1], diagonal_[k] = diagonal_[k + 1]; });
    left_[cols - 1] = into_left;
    diagonal_[cols - 1] = Hermitian || run_index() < lanes - 1 ? into_diagonal : T(0);
    if (!Hermitian && row() == 0) unrolled<cols>([&](int k) { diagonal_[k] = T(0); });
    if (row() == 0) unrolled<cols>([&](int k) { left_[k] = T(0); });
    ++turn_;
    --rows_left_;
  }

  __device__ __forceinline__ void store_last_sweep() {
    const T cleared(row() == 0 ? reflector_.beta : 0);
    if (has_pivot() && step() == 0) left_[cols - 1] = cleared;
    if (has_pivot() && step() > 0) left_[0] = cleared;
    if (row() == 0 && run_index() == 0) diagonal_[0] = real_part(diagonal_[0]);
    store([](T value) { return value; });
  }

  const ChaseProblem<T>& problem_;
  Mailbox<T, Width>* const mail_;
  Shared& shared_;
  int turn_ = 1;
  int rows_left_;  ///< From the blocks' first row to the matrix's end.
  T left_[cols], diagonal_[cols];
  T pending_, own_v_;
  Reflector<T> reflector_;
};

template <class Step>
__global__ __launch_bounds__(Step::threads,
                             Step::threads > 128 ? 2 : 3) void resident_chase_kernel(const __grid_constant__
                                                                                     typename Step::Task task) {
  __shared__ typename Step::Shared shared;
  Step(task, shared).run();
}

/// False, with nothing done, unless the bandwidth is `Width` and the GPU can run a block for each step at once.
template <template <class, int> class Step, int Width, class T>
bool chase_in_registers(Stream& stream, const ChaseProblem<T>& problem) {
  const auto kernel = resident_chase_kernel<Step<T, Width>>;
  constexpr int threads = Step<T, Width>::threads;
  const Index blocks = problem.geometry.steps(problem.sweeps.first);
  if (problem.geometry.bandwidth != Width || blocks > resident_blocks(stream, kernel, threads)) return false;
  stream.name_kernel("chase in registers");
  auto* mail = stream.scratch<Mailbox<T, Width>>(blocks);
  check_cuda(cudaMemsetAsync(mail, 0, blocks * sizeof(*mail), cuda_stream(stream)));
  return launch_together(stream, kernel, blocks, threads, 0, ResidentChase<T, Width>{problem, mail});
}

}  // namespace tilewave::codelets::gpu
