#include "codelets/cuda/kernels.cuh"
#include "codelets/tridiagonal/bisection.hpp"

namespace tilewave::codelets {

using namespace gpu;

/// As SturmCount, but it compares with integers, since the units for doubles bound the time.
__device__ __forceinline__ int count_up_to(double shift, View<const double> tridiagonal) {
  const int smallest = __double2hiint(SturmCount::smallest_pivot);
  const double* __restrict__ diagonal = &tridiagonal(0, 0);
  const double* __restrict__ couplings = &tridiagonal(0, 1);
  double pivot = diagonal[0] - shift;
  int count = 0;
  const auto take_pivot = [&] {
    const int high = __double2hiint(pivot);
    if ((high & INT_MAX) < smallest) pivot = -SturmCount::smallest_pivot;
    count += high < smallest;
  };
#pragma unroll 8
  for (int i = 1, order = tridiagonal.rows; i < order; ++i) {
    take_pivot();
    const double coupling = __ldg(couplings + i - 1);
    pivot = __ldg(diagonal + i) - shift - quotient(coupling, pivot) * coupling;
  }
  take_pivot();
  return count;
}

// A count is one long chain of divisions. While the GPU has idle lanes, 2^bits of them share an eigenvalue and try that
// many shifts at once.
void Bisect::cuda(Stream& stream, In<double> tridiagonal, Out<double> values) const {
  const Index count = values.rows * values.cols;
  const Index order = tridiagonal.rows / values.cols;
  int bits = 5;
  while (bits > 0 && (count << bits) > Index{1024} * stream.multiprocessors()) --bits;
  if (bits == 1) bits = 0;  // Two lanes would try one new shift, as one does.
  const int team = 1 << bits;
  const Bisect self = *this;
  for_each_by_warp(stream, ceil_div(count * team, warp_size), [=] __device__(Index warp) {
    const Index item = (warp * warp_size + lane_index()) / team;
    const Index matrix = std::min(item / values.rows, values.cols - 1);  // Spare lanes still take part in the ballots.
    const Index value = item % values.rows;
    const View<const double> own = tridiagonal.block(matrix * order, 0, order, 2);
    const int member = lane_index() % team;
    const unsigned teammates = whole_warp >> (warp_size - team) << (lane_index() - member);
    std::uint64_t below = 0;
    for (int open_bits = ordinal_bits; open_bits > self.unsettled_bits();) {
      const int settled = min(max(bits, 1), open_bits - self.unsettled_bits());
      open_bits -= settled;
      const std::uint64_t step = std::uint64_t{1} << open_bits;
      const double shift = shift_at(below + (member + 1) * step);
      const bool is_below = count_up_to(shift, own) <= self.first + value && member + 1 < 1 << settled;
      below += __popc(__ballot_sync(whole_warp, is_below) & teammates) * step;
    }
    if (member == 0 && item < count) values(value, matrix) = self.value_above(below);
  });
}

}  // namespace tilewave::codelets
