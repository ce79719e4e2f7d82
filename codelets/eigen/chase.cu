// How each kernel of the chase transforms a Hermitian diagonal block.
#include "codelets/band/apply_chase.hpp"
#include "codelets/band/chase_by_sweeps.cuh"
#include "codelets/band/chase_resident.cuh"
#include "codelets/eigen/chase.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class T, int Width> class HermitianInRegisters : public ResidentStep<T, Width, true> {
  using Step = ResidentStep<T, Width, true>;
  using Step::cols, Step::diagonal_, Step::left_, Step::own_v_, Step::reflector_, Step::row, Step::run_index, Step::v;

 public:
  struct Shared : Step::Shared {
    typename Step::Vector u, y;
  };

  __device__ HermitianInRegisters(const typename Step::Task& task, Shared& shared)
      : Step(task, shared), shared_(shared) {}

  __device__ __forceinline__ void run() {
    this->run_sweeps([&] {
      this->share_product(left_, shared_.column_shares, shared_.top_row);
      this->await_last_row();
      update(multiply_diagonal());
    });
  }

 private:
  __device__ __forceinline__ T multiply_diagonal() {
    if (const int j = threadIdx.x; j < Width) shared_.u[j] = this->left_weight(j, true);
    if (this->has_moved() && run_index() == Step::lanes - 1) diagonal_[cols - 1] = conjugate(shared_.arrived[row()]);
    if (this->has_moved() && row() == Step::last)
      unrolled<cols>([&](int k) { diagonal_[k] = shared_.arrived.own()[k]; });
    const T own_y = Step::row_product(diagonal_, v().own());
    if (run_index() == 0) shared_.y[row()] = own_y;
    __syncthreads();
    return own_y;
  }

  /// With y = D v, the diagonal block D loses v (tau y)ᴴ + (tau y - |tau|² vᴴy v) vᴴ.
  __device__ __forceinline__ void update(T own_y) {
    RealPart<T> quadratic = 0;
    unrolled<Step::per_lane>([&](int r) {
      quadratic += real_part(conjugate(v()[r * warp_size + lane_index()]) * shared_.y[r * warp_size + lane_index()]);
    });
    const T by_v = own_v_ * (squared_modulus(reflector_.tau) * warp_sum(quadratic)) - reflector_.tau * own_y;
    const T by_y = -own_v_ * conjugate(reflector_.tau);
    unrolled<cols>([&](int k) {
      left_[k] = fused(-own_v_, shared_.u.own()[k], left_[k]);
      diagonal_[k] = fused(by_v, conjugate(v().own()[k]), fused(by_y, conjugate(shared_.y.own()[k]), diagonal_[k]));
    });
    if (row() == 0 && run_index() == 0) {
      const T leaving(real_part(diagonal_[0]));
      this->leaving_corner().send(leaving, this->turn_);
      this->write_finished(leaving);
    }
  }

  Shared& shared_;
};

template <class T, int Width> class HermitianBySweeps : public SweepStep<T, Width> {
  using Step = SweepStep<T, Width>;
  using Step::cols, Step::diagonal_, Step::reflector_, Step::shared_, Step::v_, Step::v_of_col_;

 public:
  __device__ explicit HermitianBySweeps(typename Step::Shared& shared) : Step(shared) {}

  /// Takes a sweep up where an earlier task has left it, with its last step's reflector.
  __device__ __forceinline__ void resume(const T* stored, int length) {
    reflector_.tau = stored[0];
    Step::each_col([&](int c, int j) { v_of_col_[c] = j == 0 ? T(1) : j < length ? stored[j] : T(0); });
  }

  __device__ __forceinline__ void step(Patch<T> left, Patch<T> diagonal, T* stored, T* /*from_right*/) {
    this->load(left, diagonal, false);
    this->apply_previous_reflector();
    this->choose_reflector();
    multiply_by_reflector();
    this->finish_left(left);
    finish_diagonal(diagonal);
    this->keep_reflector(stored, left.rows);
  }

 private:
  /// Shares out vᴴ times the left block, and both triangles' parts of the diagonal block times v.
  __device__ __forceinline__ void multiply_by_reflector() {
    T sums[2 * cols] = {};
    Step::each_row([&](int r, int i) {
      T share(0);
      Step::each_col([&](int c, int j) {
        if (i == j) diagonal_[r][c] = real_part(diagonal_[r][c]);
        share += diagonal_[r][c] * v_of_col_[c];
        sums[c] += conjugate(v_[r]) * this->left_[r][c];
        if (i != j) sums[cols + c] += conjugate(diagonal_[r][c]) * v_[r];
      });
      shared_.row_shares[1][warp_index()][i] = share;
    });
    this->share_column_sums(sums);
  }

  __device__ __forceinline__ void finish_diagonal(Patch<T> diagonal) const {
    T w[Step::rows];
    RealPart<T> quadratic = 0;
    Step::each_row([&](int r, int i) {
      w[r] = this->row_total(1, i) + shared_.column_sums[1][i];
      quadratic += real_part(conjugate(v_[r]) * w[r]);
    });
    const RealPart<T> correction = squared_modulus(reflector_.tau) * warp_sum(quadratic) / 2;
    Step::each_row([&](int r, int) { w[r] = reflector_.tau * w[r] - v_[r] * correction; });
    Step::each_col([&](int c, int j) {
      const T w_j = conjugate(Step::entry_of(w, j));
      Step::each_row([&](int r, int i) {
        if (i < diagonal.rows && j <= i)
          diagonal(i, j) = diagonal_[r][c] - v_[r] * w_j - w[r] * conjugate(v_of_col_[c]);
      });
    });
  }
};

}  // namespace

template <Scalar T> void Chase<T>::cuda(Stream& stream, InOut<T> band, InOut<T> reflectors) const {
  const auto problem = chase_problem<T>(stream, *this, band, reflectors, reflectors);
  if (!are_whole_sweeps(*this)) return chase_by_sweeps<HermitianBySweeps>(stream, problem, ChaseSteps(*this));
  constexpr int usual_width = tensor_core_band<T>;
  if (chase_in_registers<HermitianInRegisters, usual_width>(stream, problem)) return;
  chase_by_sweeps<HermitianBySweeps>(stream, problem);
}

#define INSTANTIATE(T) template void Chase<T>::cuda(Stream&, InOut<T>, InOut<T>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
