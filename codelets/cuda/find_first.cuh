// Finding the place of a numerical failure without leaving the device.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Once the stream gets here, calls `found(index)` unless all the index's bits are set.
template <class Found> void report_first(Stream& stream, const unsigned* first, Found found) {
  stream.check_status(reinterpret_cast<const int*>(first), [found](int index) {
    if (index >= 0) found(Index{index});
  });
}

template <class Matches> __global__ void find_least_match(Index count, Matches matches, unsigned* first) {
  if (threadIdx.x == 0) *first = ~0U;
  __syncthreads();
#pragma unroll 4
  for (Index index = threadIdx.x; index < count; index += blockDim.x) {
    if (matches(index)) atomicMin(first, static_cast<unsigned>(index));
  }
}

/// Once the stream gets here, calls `found(index)` with the least index below `count` that `matches`, if any does.
template <class Matches, class Found> void find_first(Stream& stream, Index count, Matches matches, Found found) {
  auto* first = stream.scratch<unsigned>(1);
  find_least_match<<<1, 1024, 0, cuda_stream(stream)>>>(count, matches, first);
  report_first(stream, first, found);
}

}  // namespace tilewave::codelets::gpu
