// The reduction goes in phases. Each has the layout that suits what is left of the matrices, and halves it or so.
#include "codelets/eigen/one_stage.hpp"
#include "codelets/eigen/one_stage_on_chip.cuh"
#include "codelets/gpu_sizes.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// Three launches for each column, none of whose blocks waits for another. The reflector's 1 is written out.
template <class T> void reduce_in_memory(Stream& stream, const Reduction<T>& task) {
  stream.name_kernel("tridiagonalization in memory");
  const Index n = task.matrices.rows;
  T* const products = stream.scratch<T>(task.matrices.cols);
  for (Index k = task.first; k < task.end; ++k) {
    const Index left = n - k - 1;
    for_each_by_warp(stream, task.count(), [=] __device__(Index matrix) {
      const Reduction<T> own = task.of_matrices({matrix, 1});
      T* const x = &own.matrices(k + 1, k);
      double square = 0;
      for (Index i = 1 + lane_index(); i < left; i += warp_size) square += wide_square(x[i]);
      const Reflector<T> reflector = make_reflector(x[0], warp_sum(square));
      __syncwarp();
      for (Index i = lane_index(); i < left; i += warp_size) x[i] = i == 0 ? T(1) : x[i] * reflector.scale;
      if (lane_index() > 0) return;
      own.tau[k] = reflector.tau;
      own.tridiagonal(k, 0) = real_part(own.matrices(k, k));
      own.tridiagonal(k, 1) = reflector.beta;
    });
    for_each_by_warp(stream, task.count() * left, [=] __device__(Index item) {
      const View<T> a = task.matrices.block(k + 1, item / left * n + k + 1, left, left);
      const Index j = item % left;
      T sum(0);
      for (Index i = lane_index(); i < left; i += warp_size)
        sum += (i < j ? a(j, i) : i > j ? conjugate(a(i, j)) : T(real_part(a(j, j)))) * a(i, -1);
      sum = warp_sum(sum);
      if (lane_index() == 0) products[item] = sum;
    });
    for_each_by_warp(stream, task.count() * left, [=] __device__(Index item) {
      const View<T> a = task.matrices.block(k + 1, item / left * n + k + 1, left, left);
      const Index j = item % left;
      const T* const v = &a(0, -1);
      const T* const y = products + item - j;
      const T tau = task.tau[item / left * n + k];
      RealPart<T> quadratic = 0;
      for (Index i = lane_index(); i < left; i += warp_size) quadratic += real_part(conjugate(v[i]) * y[i]);
      const RealPart<T> correction = squared_modulus(tau) / 2 * warp_sum(quadratic);
      const auto w = [&](Index i) { return tau * y[i] - v[i] * correction; };
      for (Index i = j + lane_index(); i < left; i += warp_size)
        a(i, j) -= v[i] * conjugate(w(j)) + w(i) * conjugate(v[j]);
    });
  }
}

template <class T> class Phases {
 public:
  Phases(Stream& stream, Reduction<T> task, bool on_chip) : stream_(stream), task_(task), on_chip_(on_chip) {}

  void in_memory_until(Index order) {
    if (advance_to(order)) reduce_in_memory(stream_, task_);
  }

  template <class Layout> void on_chip_until(Index order) {
    if (!advance_to(order)) return;
    const Index done = on_chip_ || Layout::one_block ? reduce_on_chip<Layout>(stream_, task_) : 0;
    if (done > 0) stream_.name_kernel("tridiagonalization on the chip");
    if (done < task_.count()) reduce_in_memory(stream_, task_.of_matrices({done, task_.count() - done}));
  }

  /// More columns for a team make a step slower, but let more matrices be on the chip at once.
  template <class Narrow, class Wide> void narrow_or_wide_until(Index order) {
    is_crowded<Narrow>(order) ? on_chip_until<Wide>(order) : on_chip_until<Narrow>(order);
  }

  /// Whether a phase down to this order would have to take the matrices in several waves.
  template <class Layout> [[nodiscard]] bool is_crowded(Index order) const {
    const Index left = task_.matrices.rows - task_.end;
    return left > order && task_.count() * ceil_div(left - 1, Layout::cols) >
                               resident_blocks(stream_, on_chip_kernel<T, Layout>, Layout::threads);
  }

 private:
  /// The phase that leaves nothing also takes the last diagonal entry, which needs no step.
  bool advance_to(Index order) {
    const Index n = task_.matrices.rows;
    if (n - task_.end <= order) return false;
    task_.first = task_.end;
    task_.end = n - std::max<Index>(order, 1);
    return true;
  }

  Stream& stream_;
  Reduction<T> task_;
  bool on_chip_;
};

}  // namespace

template <Scalar T>
void ReduceInOneStage<T>::cuda(Stream& stream, InOut<T> matrices, Out<T> tau, Out<double> tridiagonal) const {
  Phases<OnDevice<T>> phases(stream, {on_device(matrices), on_device(tau).data, tridiagonal, 0, 0}, on_chip);
  phases.in_memory_until(GpuSizes(stream).tridiagonalized_on_chip<T>());
  if constexpr (sizeof(T) == 4) {
    phases.template on_chip_until<OnChipLayout<256, 12, 24, 8>>(2048);
    phases.template on_chip_until<OnChipLayout<256, 8, 16>>(1024);
  } else if constexpr (sizeof(T) == 8) {
    phases.template on_chip_until<OnChipLayout<256, 8, 16, 5>>(1024);
  } else {
    phases.template on_chip_until<OnChipLayout<256, 6, 12, 4>>(1024);
  }
  constexpr int wide = sizeof(T) < 16 ? 16 : 8;
  phases.template narrow_or_wide_until<OnChipLayout<256, 4, 8>, OnChipLayout<256, 4, wide>>(512);
  phases.template narrow_or_wide_until<OnChipLayout<128, 4, 8>, OnChipLayout<128, 4, wide>>(256);
  if (phases.template is_crowded<OnChipLayout<64, 4, 4>>(64)) {
    phases.template on_chip_until<OnChipLayout<64, 4, wide>>(sizeof(T) < 16 ? 128 : 64);
    if constexpr (sizeof(T) < 16) phases.template on_chip_until<OnChipLayout<32, 4, 8>>(64);
  }
  phases.template on_chip_until<OnChipLayout<64, 4, 4>>(64);
  phases.template on_chip_until<OnChipLayout<32, 2, 8>>(0);
}

#define INSTANTIATE(T) template void ReduceInOneStage<T>::cuda(Stream&, InOut<T>, Out<T>, Out<double>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
