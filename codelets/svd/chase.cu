// How each kernel of the chase transforms a general diagonal block: the reflector from the left fills it, and one from
// the right clears its first row.
#include "codelets/band/apply_chase.hpp"
#include "codelets/band/chase_by_sweeps.cuh"
#include "codelets/band/chase_resident.cuh"
#include "codelets/svd/chase.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class T, int Width> class BothSidesInRegisters : public ResidentStep<T, Width, false> {
  using Step = ResidentStep<T, Width, false>;
  using Step::cols, Step::diagonal_, Step::last, Step::left_, Step::own_v_, Step::per_lane, Step::row, Step::warps;

 public:
  struct Shared : Step::Shared {
    typename Step::Vector diagonal_shares[warps], diagonal_top_row;
    typename Step::Vector u[warps], z[warps], second[warps];  ///< A copy for each warp.
  };

  __device__ BothSidesInRegisters(const typename Step::Task& task, Shared& shared)
      : Step(task, shared), shared_(shared) {}

  __device__ __forceinline__ void run() {
    this->run_sweeps([&] {
      this->share_product(left_, shared_.column_shares, shared_.top_row);
      this->share_product(diagonal_, shared_.diagonal_shares, shared_.diagonal_top_row);
      this->await_last_row();
      const Reflector<T> second = choose_second_reflector();
      update_left();
      update_diagonal(second);
    });
  }

 private:
  /// The first reflector subtracts v z from the diagonal block. The shares lack its last row, which arrives late.
  __device__ __forceinline__ Reflector<T> choose_second_reflector() {
    T x[per_lane];
    unrolled<per_lane>([&](int r) {
      const int j = r * warp_size + lane_index();
      const T sum =
          fused(conjugate(this->v()[last]), shared_.arrived[j], Step::column_total(shared_.diagonal_shares, j));
      const T z = conjugate(this->reflector_.tau) * sum;
      shared_.z[warp_index()][j] = z;
      x[r] = conjugate(shared_.diagonal_top_row[j] - z);
    });
    return this->clear(x, from_lane(x[0], 0), shared_.second[warp_index()], this->leaving_corner(),
                       this->problem_.from_right, true);
  }

  __device__ __forceinline__ void update_left() {
    auto& u = shared_.u[warp_index()];
    unrolled<per_lane>([&](int r) {
      const int j = r * warp_size + lane_index();
      u[j] = this->left_weight(j, warp_index() == warps - 1 - r);
    });
    __syncwarp();
    unrolled<cols>([&](int k) { left_[k] = fused(-own_v_, u.own()[k], left_[k]); });
  }

  __device__ __forceinline__ void update_diagonal(const Reflector<T>& second) {
    if (this->has_moved() && row() == last) unrolled<cols>([&](int k) { diagonal_[k] = shared_.arrived.own()[k]; });
    const T* const z = shared_.z[warp_index()].own();
    const T* const v = shared_.second[warp_index()].own();
    unrolled<cols>([&](int k) { diagonal_[k] = fused(-own_v_, z[k], diagonal_[k]); });
    const T weight = second.tau * Step::row_product(diagonal_, v);
    unrolled<cols>([&](int k) { diagonal_[k] = fused(-weight, conjugate(v[k]), diagonal_[k]); });
    if (row() > 0) return;
    unrolled<cols>([&](int k) { diagonal_[k] = T(k == 0 && Step::run_index() == 0 ? second.beta : 0); });
    if (Step::run_index() == 0) this->write_finished(T(second.beta));
  }

  Shared& shared_;
};

template <class T, int Width> class BothSidesBySweeps : public SweepStep<T, Width> {
  using Step = SweepStep<T, Width>;
  using Step::cols, Step::diagonal_, Step::reflector_, Step::v_, Step::v_of_col_;

 public:
  struct Shared : Step::Shared {
    T top_row[Width];
  };

  __device__ explicit BothSidesBySweeps(Shared& shared) : Step(shared), shared_(shared) {}

  __device__ __forceinline__ void step(Patch<T> left, Patch<T> diagonal, T* from_left, T* from_right) {
    this->load(left, diagonal, true);
    this->apply_previous_reflector();
    this->choose_reflector();
    multiply_by_reflector();
    this->finish_left(left);
    this->keep_reflector(from_left, left.rows);
    fill_diagonal();
    this->choose_reflector();
    finish_diagonal(diagonal);
    this->keep_reflector(from_right, left.rows);
  }

 private:
  __device__ __forceinline__ void multiply_by_reflector() {
    T sums[2 * cols] = {};
    Step::each_col([&](int c, int j) {
      Step::each_row([&](int r, int) {
        sums[c] += conjugate(v_[r]) * this->left_[r][c];
        sums[cols + c] += conjugate(v_[r]) * diagonal_[r][c];
      });
      if (lane_index() == 0) shared_.top_row[j] = diagonal_[0][c];
    });
    this->share_column_sums(sums);
  }

  /// Leaves the adjoint of the block's new first row in `v_`.
  __device__ __forceinline__ void fill_diagonal() {
    const auto weight = [&](int j) { return conjugate(reflector_.tau) * shared_.column_sums[1][j]; };
    Step::each_col([&](int c, int j) { Step::each_row([&](int r, int) { diagonal_[r][c] -= v_[r] * weight(j); }); });
    Step::each_row([&](int r, int j) { v_[r] = conjugate(shared_.top_row[j] - weight(j)); });
  }

  __device__ __forceinline__ void finish_diagonal(Patch<T> diagonal) {
    Step::each_row([&](int r, int i) {
      T share(0);
      Step::each_col([&](int c, int) { share += diagonal_[r][c] * v_of_col_[c]; });
      shared_.row_shares[1][warp_index()][i] = share;
    });
    __syncthreads();
    Step::each_row([&](int r, int i) {
      const T weight = this->row_total(1, i) * reflector_.tau;
      Step::each_col([&](int c, int j) {
        const T cleared(j == 0 ? reflector_.beta : 0);
        if (i < diagonal.rows && j < diagonal.cols)
          diagonal(i, j) = i == 0 ? cleared : diagonal_[r][c] - weight * conjugate(v_of_col_[c]);
      });
    });
  }

  Shared& shared_;
};

}  // namespace

template <Scalar T>
void ChaseBothSides<T>::cuda(Stream& stream, InOut<T> band, InOut<T> from_left, InOut<T> from_right) const {
  const Index width = geometry.bandwidth;
  const auto problem =
      chase_problem<T>(stream, *this, band.block(width, 0, 2 * width, band.cols), from_left, from_right);
  constexpr int usual_width = tensor_core_band<T>;
  if (chase_in_registers<BothSidesInRegisters, usual_width>(stream, problem)) return;
  chase_by_sweeps<BothSidesBySweeps>(stream, problem);
}

#define INSTANTIATE(T) template void ChaseBothSides<T>::cuda(Stream&, InOut<T>, InOut<T>, InOut<T>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
