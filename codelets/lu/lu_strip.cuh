// LU of a narrow strip of a panel in one launch. Each thread keeps one row in its registers, and a swap only changes
// the positions that two threads answer to. Being narrow, a strip needs few multiprocessors, so the updates go on
// beside it.
#pragma once

#include "codelets/cuda/resident.cuh"
#include "codelets/lu/pivoting.cuh"
#include "codelets/lu/strip_exchange.cuh"

namespace tilewave::codelets::strip {

inline constexpr int warps = 16;  ///< The most in a block.
inline constexpr int rows_per_block = warps * warp_size;
template <class T> constexpr int width = sizeof(Row) / sizeof(T);

template <class T> struct Problem {
  View<T> rows;  ///< The whole width of the panel, from the strip's diagonal down.
  Range cols;    ///< The strip's.
  int* pivots;   ///< The strip's.
  int first_row;
  ThroughMemory::Offer* offers = nullptr;  ///< Zeroed before the panel's first strip.
};

/// Repeats the strip's swaps in the rest of the panel, with a warp for each column.
template <class T> __device__ void swap_beside(const Problem<T>& problem, const int* partners) {
  constexpr int moves = 2 * width<T> / warp_size;
  const int count = problem.cols.count;
  int to[moves];
  int from[moves];
  unrolled<moves>([&](int i) {
    const int slot = (i * warp_size + lane_index()) % (2 * count);
    from[i] = to[i] = slot < count ? slot : partners[slot - count];
    for (int k = count - 1; k >= 0; --k) from[i] = from[i] == k ? partners[k] : from[i] == partners[k] ? k : from[i];
  });
  constexpr int batch = 4;  // Columns whose loads are under way together.
  const int all_warps = gridDim.x * blockDim.x / warp_size;
  const int others = problem.rows.cols - count;
  for (int first = global_thread() / warp_size; first < others; first += batch * all_warps) {
    T values[batch * moves];
    const auto each_move = [&](const int* rows, auto visit) {
      unrolled<batch * moves>([&](int e) {
        const int other = first + e / moves * all_warps;
        const int col = other < problem.cols.first ? other : other + count;
        if (other < others) visit(problem.rows(rows[e % moves], col), values[e]);
      });
    };
    each_move(from, [](T entry, T& value) { value = entry; });
    __syncwarp();
    each_move(to, [](T& entry, T value) { entry = value; });
  }
}

template <class T, class Exchange>
__device__ __forceinline__ void factor(const Problem<T>& problem, const Exchange& exchange) {
  __shared__ Shortlist<warps> shortlists[2];
  __shared__ Row offered;
  __shared__ int partners[width<T>];
  T* const offered_entries = reinterpret_cast<T*>(&offered);
  const View<T> strip = problem.rows.block(0, problem.cols.first, problem.rows.rows, problem.cols.count);
  const int count = strip.cols;
  const bool exists = global_thread() < strip.rows;
  int position = global_thread();

  // A row rotates by one entry a step until it is the pivot's, so that the pivot column is always the first.
  T row[width<T>];
  unrolled<width<T>>([&](int j) { row[j] = exists && j < count ? strip(position, j) : T(0); });
  if (threadIdx.x < 2 * warps) {  // For the warps that a small block lacks.
    shortlists[threadIdx.x / warps].sizes[threadIdx.x % warps] = 0;
    shortlists[threadIdx.x / warps].positions[threadIdx.x % warps] = ~0U;
  }
  __syncthreads();

  for (int step = 0; step < count; ++step) {
    const bool competes = exists && position >= step;
    shortlists[step % 2].enter(
        best_in_warp({competes ? rank_of(size_of(row[0])) : 0, static_cast<unsigned>(position)}));
    __syncthreads();

    int best_warp = 0;
    const Candidate in_block = shortlists[step % 2].best(best_warp);
    if (warp_index() == best_warp) {
      if (position == in_block.position) unrolled<width<T>>([&](int j) { offered_entries[j] = row[j]; });
      __syncwarp();
      // The multipliers at a row's end are to stay as they are.
      for (int j = lane_index(); j < step; j += warp_size) offered_entries[width<T> - 1 - j] = T(0);
      __syncwarp();
      exchange.offer(step, in_block, offered);
    }
    const Pivot pivot = exchange.best(step);
    if (threadIdx.x == 0) partners[step] = pivot.position;

    position = after_swap(position, step, pivot.position);
    if (position > step) {
      const T* const u = static_cast<const T*>(__builtin_assume_aligned(pivot.row, alignof(Row)));
      T multiplier[1] = {row[0]};
      to_multipliers(multiplier, u[0]);
      unrolled<width<T> - 1>([&](int j) { row[j] = fused(-multiplier[0], u[j + 1], row[j + 1]); });
      row[width<T> - 1] = multiplier[0];
    }
  }

  const int rotations = min(position, count);
  unrolled<width<T>>([&](int j) {
    const int col = (j + rotations) % width<T>;
    if (exists && col < count) strip(position, col) = row[j];
  });
  __syncthreads();
  if (const Index k = global_thread(); k < count) problem.pivots[k] = problem.first_row + partners[k] + 1;
  swap_beside(problem, partners);
}

template <class T> __global__ __launch_bounds__(rows_per_block, 1) void factor_through_memory(Problem<T> problem) {
  __shared__ ThroughMemory::Shared shared;
  factor(problem, ThroughMemory(shared, problem.offers, problem.cols.first));
}

template <class T> __global__ __launch_bounds__(rows_per_block, 1) void factor_in_cluster(Problem<T> problem) {
#if __CUDA_ARCH__ >= 900
  __shared__ InCluster::Shared shared;
  factor(problem, InCluster(shared));
#endif
}

/// Launches strips as one cluster each.
template <class T> class Clusters {
 public:
  explicit Clusters(Stream& stream) : stream_(stream) {
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, factor_in_cluster<T>));
    if (attributes.ptxVersion < 90) return;
    check_cuda(cudaFuncSetAttribute(factor_in_cluster<T>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    const cudaLaunchConfig_t largest{InCluster::blocks, rows_per_block};
    int blocks = 0;
    check_cuda(cudaOccupancyMaxPotentialClusterSize(&blocks, factor_in_cluster<T>, &largest));
    are_possible_ = blocks >= InCluster::blocks;
  }

  [[nodiscard]] bool can_take(Index rows) const { return are_possible_ && rows <= InCluster::blocks * rows_per_block; }

  void launch(const Problem<T>& problem) const {
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {InCluster::blocks, 1, 1};
    const Index threads = round_up(ceil_div(problem.rows.rows, InCluster::blocks), warp_size);
    const cudaLaunchConfig_t shape{InCluster::blocks, dim3(threads), 0, cuda_stream(stream_), &cluster, 1};
    check_cuda(cudaLaunchKernelEx(&shape, factor_in_cluster<T>, problem));
  }

 private:
  Stream& stream_;
  bool are_possible_ = false;
};

}  // namespace tilewave::codelets::strip
