// The reduction goes in phases. Each has the layout that should be fastest for what is left of the matrices.
#include <vector>

#include "codelets/svd/one_stage.hpp"
#include "codelets/svd/one_stage_on_chip.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// Four launches for each column, none of whose blocks waits for another. A row is cleared as a column of the
/// transpose, whose reflector is the conjugate of the adjoint's.
template <class T> void reduce_in_memory(Stream& stream, const Bidiagonalization<T>& task) {
  const Index n = task.cols;
  for (Index half = 2 * task.first; half < 2 * task.end; ++half) {
    const Index k = half / 2;
    const bool flipped = half % 2 == 1;
    const Index pivot = flipped ? k + 1 : k;
    const Index length = flipped ? n : task.matrices.rows;
    const auto at = [=] __device__(Index matrix, Index i, Index line) -> T& {
      return flipped ? task.matrices(line, matrix * n + i) : task.matrices(i, matrix * n + line);
    };
    for_each_by_warp(stream, task.count(), [=] __device__(Index matrix) {
      double square = 0;
      for (Index i = pivot + 1 + lane_index(); i < length; i += warp_size) square += wide_square(at(matrix, i, k));
      const Reflector<T> reflector = make_reflector(pivot < length ? at(matrix, pivot, k) : T(0), warp_sum(square));
      __syncwarp();
      for (Index i = pivot + lane_index(); i < length; i += warp_size)
        at(matrix, i, k) = i == pivot ? T(1) : at(matrix, i, k) * reflector.scale;
      if (lane_index() > 0) return;
      task.tau(matrix * n + k, flipped) = flipped ? conjugate(reflector.tau) : reflector.tau;
      task.bidiagonal(matrix * n + k, flipped) = reflector.beta;
    });
    const Index later = (flipped ? task.matrices.rows : n) - k - 1;
    for_each_by_warp(stream, task.count() * later, [=] __device__(Index item) {
      const Index matrix = item / later;
      const Index line = k + 1 + item % later;
      T sum(0);
      for (Index i = pivot + lane_index(); i < length; i += warp_size)
        sum += conjugate(at(matrix, i, k)) * at(matrix, i, line);
      const T tau = task.tau(matrix * n + k, flipped);
      const T weight = (flipped ? tau : conjugate(tau)) * warp_sum(sum);
      for (Index i = pivot + lane_index(); i < length; i += warp_size) at(matrix, i, line) -= at(matrix, i, k) * weight;
    });
  }
}

template <class T> struct Layout {
  void (*kernel)(Bidiagonalization<T>);
  Index lines;
  int stored_bytes;
  Index board_bytes;
  Index resident;       ///< Blocks.
  double microseconds;  ///< Of a block's own work in a half step.

  template <int Size, int StoredRows = 0> static Layout of(Stream& stream) {
    using Thread = PatchThread<T, Size, StoredRows>;
    const auto kernel = bidiagonalize_kernel<Thread>;
    constexpr double work = 0.0006 * Size * Size * sizeof(T) * parts_of<T> + 5e-6 * Thread::stored_bytes;
    return {kernel,
            Thread::lines,
            Thread::stored_bytes,
            sizeof(typename Thread::Boards),
            resident_blocks(stream, kernel, patch_threads, Thread::stored_bytes),
            0.6 + work};
  }

  [[nodiscard]] Index side_for(Index order) const { return ceil_div(order, lines); }
  [[nodiscard]] Index at_once(Index order) const { return resident / (side_for(order) * side_for(order)); }
};

template <class T> class Phases {
 public:
  Phases(Stream& stream, Bidiagonalization<T> task, bool on_chip)
      : stream_(stream), task_(task), widest_(on_chip ? most_blocks_on_side : 1) {
    layouts_ = {Layout<T>::template of<2>(stream), Layout<T>::template of<4>(stream)};
    if constexpr (sizeof(T) < 16) layouts_.push_back(Layout<T>::template of<8>(stream));
    constexpr int largest = sizeof(T) == 4 ? 16 : sizeof(T) == 8 ? 12 : 8;
    layouts_.push_back(Layout<T>::template of<largest, largest / 2>(stream));
  }

  void run() {
    const Index rows = task_.matrices.rows;
    const Index spare_rows = rows - task_.cols;
    for (Index order = rows; order > spare_rows;) {
      const Choice choice = fastest(order);
      Index next = (order - 1) / warp_size * warp_size;
      while (next > spare_rows && fastest(next).microseconds >= worth_a_launch * choice.microseconds) next -= warp_size;
      task_.first = rows - order;
      task_.end = rows - std::max(next, spare_rows);
      const Index done = choice.layout != nullptr ? launch(*choice.layout, order) : 0;
      stream_.name_kernel(done < task_.count() ? "bidiagonalization in memory" : "bidiagonalization on the chip");
      if (done < task_.count()) reduce_in_memory(stream_, task_.of_matrices({done, task_.count() - done}));
      order = next;
    }
  }

 private:
  static constexpr double worth_a_launch = 0.85;

  struct Choice {
    const Layout<T>* layout = nullptr;
    double microseconds = 1e30;  ///< Of a half step in all matrices.
  };

  [[nodiscard]] Choice fastest(Index order) const {
    Choice best;
    for (const Layout<T>& layout : layouts_) {
      const Index side = layout.side_for(order);
      if (side > widest_ || layout.at_once(order) == 0) continue;
      const double exchange = side > 1 ? 0.7 + 0.02 * side : 0;
      const double time = ceil_div(task_.count(), layout.at_once(order)) * (layout.microseconds + exchange);
      if (time < best.microseconds) best = {&layout, time};
    }
    return best;
  }

  /// Returns for how many of the matrices, from the first on, it could be launched.
  Index launch(const Layout<T>& layout, Index order) {
    const Index side = task_.blocks_on_side = layout.side_for(order);
    if (side == 1) {
      layout.kernel<<<task_.count(), patch_threads, layout.stored_bytes, cuda_stream(stream_)>>>(task_);
      return task_.count();
    }
    const Index at_once = std::min(layout.at_once(order), task_.count());
    task_.boards = stream_.scratch<char>(at_once * side * layout.board_bytes);
    for (const Range wave : cut(task_.count(), at_once)) {
      check_cuda(cudaMemsetAsync(task_.boards, 0, wave.count * side * layout.board_bytes, cuda_stream(stream_)));
      if (!launch_together(stream_, layout.kernel, wave.count * side * side, patch_threads, layout.stored_bytes,
                           task_.of_matrices(wave))) {
        return wave.first;
      }
    }
    return task_.count();
  }

  Stream& stream_;
  Bidiagonalization<T> task_;
  Index widest_;
  std::vector<Layout<T>> layouts_;
};

}  // namespace

template <Scalar T>
void Bidiagonalize<T>::cuda(Stream& stream, InOut<T> matrices, Out<T> tau, Out<double> bidiagonal) const {
  Phases<OnDevice<T>>(stream, {on_device(matrices), on_device(tau), bidiagonal, static_cast<int>(cols)}, on_chip).run();
}

#define INSTANTIATE(T) template void Bidiagonalize<T>::cuda(Stream&, InOut<T>, Out<T>, Out<double>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
