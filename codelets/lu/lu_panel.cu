#include <optional>

#include "codelets/blas/triangular.hpp"
#include "codelets/cuda/resident.cuh"
#include "codelets/lu/lu.hpp"
#include "codelets/lu/lu_relay.cuh"
#include "codelets/lu/lu_strip.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

void add_to_pivots(Stream& stream, View<int> pivots, int offset) {
  for_each_element(stream, pivots.rows, 1, [=] __device__(Index k, Index) { pivots[k] += offset; });
}

/// Halves the panel down to what one kernel takes. That swaps rows across the whole panel, so the halves need not.
template <Scalar T> class Recursion {
 public:
  Recursion(Stream& stream, View<T> panel, View<int> pivots, Index first_row)
      : stream_(stream), panel_(panel), pivots_(pivots), first_row_(first_row) {}

  void factor(Range cols) {
    const Index by_relay = lu_relay::widest<T>(stream_, panel_.rows - cols.first);
    const bool fits = blocks_for(cols) <= stream_.multiprocessors();
    const Index leaf = by_relay > 0 ? by_relay : fits ? strip::width<T> : cusolver_width;
    if (cols.count <= leaf) {
      if (by_relay > 0) return factor_by_relay(cols);
      if (!fits || !factor_in_registers(cols)) factor_with_cusolver(cols);
      return;
    }
    const Range left{cols.first, round_up(cols.count / 2, std::min<Index>(leaf, 64))};
    const Range right{left.end(), cols.count - left.count};
    const Range below{right.first, panel_.rows - right.first};

    factor(left);
    Trsm<T>{{Side::left, Triangle::lower, Op::none, Diagonal::unit}, 1}.cuda(stream_, {part(left, left)},
                                                                             {part(left, right)});
    gemm(stream_, Op::none, Op::none, -1, part(below, left), part(left, right), 1, part(below, right));
    factor(right);
  }

 private:
  /// Its workspace can be as large as what it factors.
  static constexpr Index cusolver_width = 512;

  View<T> part(Range rows, Range cols) const { return panel_.block(rows.first, cols.first, rows.count, cols.count); }
  View<T> from_diagonal(Range cols) const { return part({cols.first, panel_.rows - cols.first}, {0, panel_.cols}); }
  Index blocks_for(Range cols) const { return ceil_div(panel_.rows - cols.first, strip::rows_per_block); }

  View<T> leaf_of(Range cols) const { return part({cols.first, panel_.rows - cols.first}, cols); }
  View<int> pivots_of(Range cols) const { return pivots_.block(cols.first, 0, cols.count, 1); }

  void swap_beside(Range cols) const {
    const View<T> rows = from_diagonal(cols);
    const SwapRows<T> swaps{first_row_ + cols.first};
    swaps.cuda(stream_, {pivots_of(cols)}, {rows.block(0, 0, rows.rows, cols.first)});
    swaps.cuda(stream_, {pivots_of(cols)}, {rows.block(0, cols.end(), rows.rows, rows.cols - cols.end())});
  }

  void factor_by_relay(Range cols) const {
    stream_.name_kernel("LU panel by relay");
    lu_relay::factor(stream_, on_device(leaf_of(cols)), pivots_of(cols).data, first_row_ + cols.first);
    swap_beside(cols);
  }

  /// False, with nothing done, if its blocks cannot all run at once.
  bool factor_in_registers(Range cols) {
    strip::Problem<OnDevice<T>> problem{on_device(from_diagonal(cols)), cols, &pivots_[cols.first],
                                        static_cast<int>(first_row_ + cols.first)};
    if (!clusters_) clusters_.emplace(stream_);
    if (clusters_->can_take(problem.rows.rows)) {
      stream_.name_kernel("LU panel in a cluster");
      clusters_->launch(problem);
      return true;
    }
    stream_.name_kernel("LU panel in strips");
    if (offers_ == nullptr) {
      const Index offers = 2 * stream_.multiprocessors();
      offers_ = stream_.scratch<strip::ThroughMemory::Offer>(offers);
      check_cuda(cudaMemsetAsync(offers_, 0, offers * sizeof(*offers_), cuda_stream(stream_)));
    }
    problem.offers = offers_;
    // Blocks without rows share the swaps of a short, wide panel.
    const Index blocks = std::min<Index>(std::max(blocks_for(cols), panel_.cols / 64), stream_.multiprocessors());
    return launch_together(stream_, strip::factor_through_memory<OnDevice<T>>, blocks, strip::rows_per_block, 0,
                           problem);
  }

  void factor_with_cusolver(Range cols) {
    stream_.name_kernel("LU panel by cuSOLVER");
    const View<T> leaf = leaf_of(cols);
    const View<int> pivots = pivots_of(cols);
    int size = 0;
    check_cuda(for_precision<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize, cusolverDnCgetrf_bufferSize,
                                cusolverDnZgetrf_bufferSize)(cusolver(stream_), leaf.rows, leaf.cols, native(leaf.data),
                                                             leaf.ld, &size));
    if (size > work_size_) work_ = stream_.scratch<T>(work_size_ = size);
    check_cuda(for_precision<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf)(
        cusolver(stream_), leaf.rows, leaf.cols, native(leaf.data), leaf.ld, native(work_), pivots.data,
        stream_.scratch<int>(1)));
    add_to_pivots(stream_, pivots, first_row_ + cols.first);
    swap_beside(cols);
  }

  Stream& stream_;
  View<T> panel_;
  View<int> pivots_;
  Index first_row_;
  std::optional<strip::Clusters<OnDevice<T>>> clusters_;
  strip::ThroughMemory::Offer* offers_ = nullptr;
  T* work_ = nullptr;
  int work_size_ = -1;
};

}  // namespace

template <Scalar T> void FactorLuPanel<T>::cuda(Stream& stream, InOut<T> panel, Out<int> pivots) const {
  if (!panel.empty()) Recursion<T>(stream, panel, pivots, first_row).factor({0, panel.cols});
}

TILEWAVE_INSTANTIATE(FactorLuPanel);

}  // namespace tilewave::codelets
