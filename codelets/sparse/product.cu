#include "codelets/cuda/resident.cuh"
#include "codelets/sparse/product.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

static_assert(slice_rows == warp_size);
constexpr int warps = 16;  ///< Neighbouring rows often share entries of X in the first-level cache.
/// How many vectors of a block share one pass over the matrix.
constexpr int vectors_per_pass = 4;

template <class T> struct Operands {
  Pattern pattern;
  const std::int32_t* columns;
  const T* values;
  View<const T> x;
  View<T> y;
  T alpha, beta;
  RealPart<T> shift;
  Index first_row;
};

/// Marks the line as the first to leave the cache, which is better spent on X.
template <class T> __device__ T load_once(const T* address) {
  return load_with([](const auto* plain) { return __ldcs(plain); }, address);
}

/// Adds the products with `count` entries that lie a warp apart. A batch's loads are all under way at once, since
/// latency would otherwise bound the short rows of a stencil.
template <class T, int Vectors>
__device__ __forceinline__ void accumulate(const std::int32_t* columns, const T* values, int count,
                                           const T* const (&x)[Vectors], T (&sums)[Vectors]) {
  constexpr int batch = sizeof(T) * Vectors <= 8 ? 8 : 4;
  for (; count > 0; count -= batch, columns += batch * warp_size, values += batch * warp_size) {
    int column[batch];
    T value[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      column[k] = k < count ? load_once(columns + k * warp_size) : 0;
      value[k] = k < count ? load_once(values + k * warp_size) : T(0);
    }
#pragma unroll
    for (int v = 0; v < Vectors; ++v) {
      T element[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) element[k] = k < count ? x[v][column[k]] : T(0);
#pragma unroll
      for (int k = 0; k < batch; ++k) sums[v] += value[k] * element[k];
    }
  }
}

/// Adds each lane's tail, which has `length` entries. The warp reads all tails as one row, 32 entries at a time, and
/// sums the runs that belong together by a segmented scan, which a batch within one long row does without.
template <class T, int Vectors>
__device__ __forceinline__ void accumulate_tails(const std::int32_t* columns, const T* values, int length,
                                                 const T* const (&x)[Vectors], T (&sums)[Vectors]) {
  constexpr int batch = Vectors > 1 ? 1 : sizeof(T) <= 8 ? 6 : 4;
  const int lane = lane_index();
  int end = length;
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int earlier = from_lane(end, lane - distance);
    if (lane >= distance) end += earlier;
  }
  const int start = end - length;
  const int all = from_lane(end, warp_size - 1);
  int column[batch];
  const auto load_columns = [&](int first) {
    unrolled<batch>([&](int k) {
      const int entry = first + k * warp_size + lane;
      column[k] = entry < all ? load_once(columns + entry) : 0;
    });
  };
  load_columns(0);
  for (int first = 0; first < all;) {
    const int left = all - first;
    T value[batch];
    T element[batch][Vectors];
    const auto exists = [&](int k) { return k * warp_size + lane < left; };
    unrolled<batch>([&](int k) { value[k] = exists(k) ? load_once(values + first + k * warp_size + lane) : T(0); });
    unrolled<batch * Vectors>([&](int i) {
      const int k = i / Vectors;
      element[k][i % Vectors] = exists(k) ? x[i % Vectors][column[k]] : T(0);
    });
    load_columns(first + batch * warp_size);
    if (const bool is_all_own = start <= first && end >= first + batch * warp_size;
        __any_sync(whole_warp, is_all_own)) {
      unrolled<Vectors>([&](int v) {
        T sum = 0;
        unrolled<batch>([&](int k) { sum += value[k] * element[k][v]; });
        sum = warp_sum(sum);
        if (is_all_own) sums[v] += sum;
      });
      first += batch * warp_size;
      continue;
    }
    unrolled<batch>([&](int k) {
      if (k * warp_size >= left) return;
      const bool has_entries = length > 0 && start - first < warp_size && end > first;
      const unsigned heads = __reduce_or_sync(whole_warp, has_entries ? 1U << max(start - first, 0) : 0);
      const int into_run = __clz(heads << (warp_size - 1 - lane));
      unrolled<Vectors>([&](int v) {
        T sum = value[k] * element[k][v];
        unrolled<5>([&](int round) {
          const T earlier = from_lane(sum, lane - (1 << round));
          if (into_run >= 1 << round) sum += earlier;
        });
        const T own = from_lane(sum, min(end - first, warp_size) - 1);
        if (has_entries) sums[v] += own;
      });
      first += warp_size;
    });
  }
}

/// With a warp: first the slice's rectangle with a lane for each row, then the tails.
template <class T, int Vectors>
__device__ __forceinline__ void multiply_slice(const Operands<T>& in, Index slice, Index first_vector) {
  const int lane = lane_index();
  const Index row = slice * slice_rows + lane;
  const Index start = in.pattern.slices[slice].start;
  const int width = static_cast<int>(in.pattern.slices[slice].width);
  const int length = load_once(&in.pattern.lengths[row]);

  const T* x[Vectors];
  T sums[Vectors];
#pragma unroll
  for (int v = 0; v < Vectors; ++v) {
    x[v] = in.x.data + std::min(first_vector + v, in.x.cols - 1) * in.x.ld;  // The last pass may repeat a vector.
    sums[v] = T(0);
  }
  accumulate(in.columns + start + lane, in.values + start + lane, min(length, width), x, sums);

  if (__any_sync(whole_warp, length > width)) {
    const Index tails = start + Index{width} * slice_rows;
    accumulate_tails(in.columns + tails, in.values + tails, max(length - width, 0), x, sums);
  }

  if (row < in.first_row || row >= in.first_row + in.y.rows) return;
#pragma unroll
  for (int v = 0; v < Vectors; ++v) {
    if (first_vector + v >= in.y.cols) return;
    T& element = in.y(row - in.first_row, first_vector + v);
    const T product = in.alpha * (in.shift == 0 ? sums[v] : sums[v] - x[v][row] * in.shift);
    element = in.beta == T(0) ? product : product + in.beta * element;
  }
}

/// A warp that is done takes the block's next slice, so that a long row leaves no others idle.
template <class T, int Vectors>
__global__ void __launch_bounds__(warps* warp_size, Vectors * sizeof(T) <= 8 ? 2 : 1)
    product_kernel(const __grid_constant__ Operands<T> in, int passes, int slices_per_block) {
  __shared__ int next;
  if (threadIdx.x == 0) next = warps;
  __syncthreads();
  // Neighbouring blocks take the same slices, so that later passes find them in the cache.
  const unsigned group = Vectors == 1 ? blockIdx.x : blockIdx.x / passes;
  for (int taken = warp_index(); taken < slices_per_block;) {
    const Index slice = in.first_row / slice_rows + Index{group} * slices_per_block + taken;
    if (slice * slice_rows >= in.first_row + in.y.rows) return;
    multiply_slice<T, Vectors>(in, slice, Index{blockIdx.x - group * passes} * Vectors);
    taken = from_lane(lane_index() == 0 ? atomicAdd(&next, 1) : 0, 0);
  }
}

template <int Vectors, class T> void launch(Stream& stream, const Operands<T>& in) {
  const Index slices = ceil_div(in.first_row + in.y.rows, slice_rows) - in.first_row / slice_rows;
  const Index passes = ceil_div(in.y.cols, Vectors);
  const bool has_many_waves = slices * passes > 16 * warps * stream.multiprocessors();
  const int slices_per_block = has_many_waves ? 2 * warps : warps;
  product_kernel<T, Vectors>
      <<<ceil_div(slices, slices_per_block) * passes, warps * warp_size, 0, cuda_stream(stream)>>>(in, passes,
                                                                                                   slices_per_block);
}

}  // namespace

template <Scalar T>
void SparseProduct<T>::cuda(Stream& stream, In<Slice> slices, In<std::int32_t> lengths, In<std::int32_t> columns,
                            In<T> values, In<T> x, InOut<T> y) const {
  if (y.empty()) return;
  const Operands<OnDevice<T>> in{{slices, lengths}, columns.data, on_device(values).data,
                                 on_device(x),      on_device(y), on_device(alpha),
                                 on_device(beta),   shift,        first_row};
  y.cols == 1 ? launch<1>(stream, in) : launch<vectors_per_pass>(stream, in);
}

TILEWAVE_INSTANTIATE(SparseProduct);

}  // namespace tilewave::codelets
