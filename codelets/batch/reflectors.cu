#include <utility>
#include <vector>

#include "codelets/batch/reflectors.hpp"
#include "codelets/cuda/batched.hpp"
#include "codelets/cuda/resident.cuh"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// A column of Z has `Lanes` lanes, and each of them `Rows` of its entries.
template <int Lanes, int Rows, class E> __global__ void reflect_columns(RunOfQ<E> q, View<E> z) {
  const int n = z.rows;
  const int offset = q.offset;
  const int member = threadIdx.x % Lanes;
  const Index col = std::min(global_thread() / Lanes, z.cols - 1);  // Spare lanes still take part in the shuffles.
  const Index first = col / (z.cols / (q.reflectors.cols / q.cols)) * q.cols;
  E entries[Rows];
  unrolled<Rows>([&](int r) { entries[r] = r * Lanes + member < n ? z(r * Lanes + member, col) : E(0); });
  for (int k = min(static_cast<int>(q.cols), n - offset) - 1; k >= 0; --k) {
    const E* const stored = &q.reflectors(member, first + k);
    E v[Rows];
    E sums[2] = {E(0), E(0)};
    unrolled<Rows>([&](int r) {
      const int row = r * Lanes + member;
      v[r] = E(row == k + offset ? 1 : 0);
      if (row > k + offset && row < n) v[r] = stored[r * Lanes];
    });
    unrolled<Rows>([&](int r) { sums[r % 2] = fused(conjugate(v[r]), entries[r], sums[r % 2]); });
    E weight = sums[0] + sums[1];
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2) weight += from_lane(weight, lane_index() ^ distance);
    weight = -(q.tau[first + k] * weight);
    unrolled<Rows>([&](int r) { entries[r] = fused(v[r], weight, entries[r]); });
  }
  unrolled<Rows>([&](int r) {
    if (r * Lanes + member < n && global_thread() / Lanes == col) z(r * Lanes + member, col) = entries[r];
  });
}

template <int Lanes, int Rows, class E> void apply_in_registers(Stream& stream, RunOfQ<E> q, View<E> z) {
  if constexpr (Lanes * Rows < longest_vector_in_registers) {
    constexpr bool more_rows = Lanes == 2 && Rows < 16;
    if (z.rows > Lanes * Rows) {
      return apply_in_registers<(more_rows ? Lanes : 2 * Lanes), (more_rows ? 2 * Rows : Rows)>(stream, q, z);
    }
  }
  constexpr int threads = 256;
  reflect_columns<Lanes, Rows><<<ceil_div(z.cols * Lanes, threads), threads, 0, cuda_stream(stream)>>>(q, z);
}

/// Writes out each reflector's 1, and the zeros above it as far as its block reaches.
template <class E> void complete_reflectors(Stream& stream, RunOfQ<E> q, Index width) {
  for_each_by_warp(stream, q.reflectors.cols, [=] __device__(Index col) {
    const Index k = col % q.cols;
    const Index top = k + q.offset;
    for (Index row = k / width * width + lane_index(); row <= top && row < q.reflectors.rows; row += warp_size)
      q.reflectors(row, col) = row == top ? 1 : 0;
  });
}

template <Scalar T> RunOfQ<OnDevice<T>> for_kernels(RunOfQ<T> q) {
  return {on_device(q.reflectors), reinterpret_cast<const OnDevice<T>*>(q.tau), q.cols, q.offset};
}

/// The T of each block's compact WY form, from its Vᴴ V. Both have a column for each reflector. T's rows do not depend
/// on each other, so each gets a warp.
template <class E> void form_factors(Stream& stream, Index n, View<const E> gram, const E* tau, View<E> t) {
  for_each_by_warp(stream, t.cols, [=] __device__(Index reflector) {
    constexpr int parts = most_reflectors_in_block / warp_size;
    const int i = reflector % n % t.rows;
    const Index first = reflector - i;
    const int size = std::min(t.rows, n - first % n);
    E scales[parts];
    E row[parts];
#pragma unroll
    for (int part = 0; part < parts; ++part) {
      const int col = part * warp_size + lane_index();
      scales[part] = col < size ? tau[first + col] : E(0);
      row[part] = col == i ? scales[part] : E(0);
    }
#pragma unroll
    for (int part = 0; part < parts; ++part) {
#pragma unroll 4
      for (int j = max(i, part * warp_size); j < min(size, (part + 1) * warp_size); ++j) {
        const E finished = from_lane(row[part], j % warp_size);
#pragma unroll
        for (int later = part; later < parts; ++later) {
          const int col = later * warp_size + lane_index();
          row[later] -= finished * (col > j && col < size ? conjugate(gram(col, first + j)) * scales[later] : E(0));
        }
      }
      if (const int col = part * warp_size + lane_index(); col < size) t(i, first + col) = row[part];
    }
  });
}

template <Scalar T> void apply_in_blocks(Stream& stream, RunOfQ<T> q, View<T> z, T* room) {
  const View<T> reduced = q.reflectors;
  const Index n = reduced.rows;
  const Index count = reduced.cols / q.cols;
  const Index width = reflectors_in_block(n);
  const Range vectors{0, z.cols / count};
  const auto take = [&](Index cols) { return View<T>{std::exchange(room, room + width * cols), width, cols, width}; };
  const View<T> gram = take(reduced.cols);
  const View<T> t = take(reduced.cols);
  const View<T> weights = take(z.cols);
  const View<T> combined = take(z.cols);
  const auto each = [count]<class Element>(View<Element> all, Range rows, Range cols) {
    return Strided<Element>{all.block(rows.first, cols.first, rows.count, cols.count), all.cols / count * all.ld};
  };
  const auto input = [&](View<const T> all, Range rows, Range cols) { return each(all, rows, cols); };

  complete_reflectors(stream, for_kernels(q), width);
  const std::vector<Range> blocks = cut(q.cols, width);
  for (const Range block : blocks) {
    const auto v = input(reduced, {block.first, n - block.first}, block);
    gemm_each<T>(stream, count, Op::adjoint, Op::none, 1, v, v, 0, each(gram, {0, block.count}, block));
  }
  form_factors<OnDevice<T>>(stream, q.cols, on_device(gram), for_kernels(q).tau, on_device(t));
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    const Range rows{block->first, n - block->first};
    const Range top{0, block->count};
    const auto v = input(reduced, rows, *block);
    gemm_each<T>(stream, count, Op::adjoint, Op::none, 1, v, input(z, rows, vectors), 0, each(weights, top, vectors));
    gemm_each<T>(stream, count, Op::none, Op::none, 1, input(t, top, *block), input(weights, top, vectors), 0,
                 each(combined, top, vectors));
    gemm_each<T>(stream, count, Op::none, Op::none, -1, v, input(combined, top, vectors), 1, each(z, rows, vectors));
  }
}

}  // namespace

template <Scalar T> void apply_reflectors_to_each(Stream& stream, RunOfQ<T> q, View<T> z, T* room) {
  if (z.rows > longest_vector_in_registers) return apply_in_blocks(stream, q, z, room);
  apply_in_registers<1, 8, OnDevice<T>>(stream, for_kernels(q), on_device(z));
}

#define INSTANTIATE(T) template void apply_reflectors_to_each(Stream&, RunOfQ<T>, View<T>, T*);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
