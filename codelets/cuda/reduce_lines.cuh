// A sum or a maximum for each row or column of a matrix.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

template <int Warps, class Share, class Combine, class Finish>
__global__ __launch_bounds__(warp_size* warp_size) void reduce_line(Index lines, Share share, Combine combine,
                                                                    Finish finish) {
  const Index line = global_thread() / (Warps * warp_size);
  if (line >= lines) return;
  auto value = share(line, threadIdx.x % (Warps * warp_size), Warps * warp_size);
  const auto over_warp = [&] {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      value = combine(value, from_lane(value, lane_index() ^ distance));
  };
  over_warp();
  if constexpr (Warps > 1) {
    static_assert(Warps == warp_size);
    __shared__ decltype(value) of_warp[Warps];
    if (lane_index() == 0) of_warp[warp_index()] = value;
    __syncthreads();
    value = of_warp[lane_index()];
    over_warp();
  }
  if (threadIdx.x % (Warps * warp_size) == 0) finish(line, value);
}

/// Calls `finish(line, value)` with what `combine` makes of the `share(line, first, step)` of each thread that works on
/// the line. That is a warp, or a block where the lines are much longer than they are many. A value may be a pair, as a
/// complex number.
template <class Share, class Combine, class Finish>
void reduce_lines(Stream& stream, Index lines, Index length, Share share, Combine combine, Finish finish) {
  if (lines == 0) return;
  if (length > std::max<Index>(4096, 16 * lines)) {
    reduce_line<warp_size><<<lines, warp_size * warp_size, 0, cuda_stream(stream)>>>(lines, share, combine, finish);
  } else {
    reduce_line<1><<<ceil_div(lines, 4), 4 * warp_size, 0, cuda_stream(stream)>>>(lines, share, combine, finish);
  }
}

}  // namespace tilewave::codelets::gpu
