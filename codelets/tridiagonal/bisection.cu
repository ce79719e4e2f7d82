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

namespace {

/// The numbers, without their unsettled bits, of which one is the last below an eigenvalue.
struct Bracket {
  std::uint64_t low, high;
  int first, end;  ///< The values that have this bracket.

  __device__ std::uint64_t step(int probes) const { return (high - low) / (probes + 1) + 1; }

  __device__ void narrow(std::uint64_t step, int probes_below) {
    low += probes_below * step;
    high = low + std::min(step - 1, high - low);
  }
};

/// A count is one long chain of divisions. While the GPU has idle lanes, a team of them shares an eigenvalue and tries
/// that many shifts at once. In the first rounds, which are a launch each, all teams with one bracket share it.
struct Multisection {
  Bisect task;
  View<const double> tridiagonals;
  View<double> values;
  int team, shared_rounds;
  View<int> counts;  ///< A row for each lane, and a column for each shared round.

  /// Of the wanted values, up to a probe. Spare probes lie above them all.
  __device__ int count_at(const Bracket& bracket, std::uint64_t distance, Index matrix) const {
    const Index order = tridiagonals.rows / values.cols;
    const double shift = Bisect::shift_at((bracket.low + distance) << task.unsettled_bits());
    const int count = count_up_to(shift, tridiagonals.block(matrix * order, 0, order, 2)) - task.first;
    return distance <= bracket.high - bracket.low ? count : INT_MAX;
  }

  /// Values that part at a probe stay in order and agree on their company, even if rounding has left the counts
  /// unsorted.
  __device__ void search(Bracket& bracket, int value, const int* of_matrix) const {
    const int* const found = of_matrix + bracket.first * team;
    int below = 0;
    int above = (bracket.end - bracket.first) * team;
    const std::uint64_t step = bracket.step(above);
    while (below < above) {
      const int middle = (below + above) / 2;
      if (const int count = found[middle]; count <= value) {
        below = middle + 1;
        bracket.first = max(bracket.first, count);
      } else {
        above = middle;
        bracket.end = min(bracket.end, count);
      }
    }
    bracket.narrow(step, below);
  }

  __device__ void run(int round, Index lane) const {
    const bool is_spare = lane >= counts.rows;  // It still takes part in the ballots.
    const Index matrix = std::min(lane / team / values.rows, values.cols - 1);
    const int value = lane / team % values.rows;
    const int member = lane % team;
    Bracket bracket{0, ~std::uint64_t{0} >> task.unsettled_bits(), 0, static_cast<int>(values.rows)};
    for (int past = 0; past < round; ++past) search(bracket, value, &counts(matrix * values.rows * team, past));
    if (round < shared_rounds) {
      const int probe = (value - bracket.first) * team + member + 1;
      const int count = count_at(bracket, probe * bracket.step((bracket.end - bracket.first) * team), matrix);
      if (!is_spare) counts(lane, round) = count;
      return;
    }
    const unsigned teammates = whole_warp >> (warp_size - team) << (lane_index() - member);
    while (__any_sync(whole_warp, bracket.low < bracket.high)) {
      const std::uint64_t step = bracket.step(team);
      const bool is_below = count_at(bracket, (member + 1) * step, matrix) <= value;
      bracket.narrow(step, __popc(__ballot_sync(whole_warp, is_below) & teammates));
    }
    if (member == 0 && !is_spare) values(value, matrix) = task.value_above(bracket.low << task.unsettled_bits());
  }
};

}  // namespace

void Bisect::cuda(Stream& stream, In<double> tridiagonal, Out<double> values) const {
  const Index count = values.rows * values.cols;
  // Half as many lanes nearly hide the latency, and a large team gains little by its other half.
  int team = warp_size;
  while (team > 1 && count * team > Index{team > 4 ? 512 : 1024} * stream.multiprocessors()) team /= 2;
  const int shared_rounds = values.rows < 512 ? 0 : 2;  // Few values would not repay the launches.
  const Multisection search{*this, tridiagonal,   values,
                            team,  shared_rounds, scratch<int>(stream, count * team, shared_rounds)};
  for (int round = 0; round <= shared_rounds; ++round) {
    for_each_by_warp(stream, ceil_div(count * team, warp_size),
                     [=] __device__(Index warp) { search.run(round, warp * warp_size + lane_index()); });
  }
}

}  // namespace tilewave::codelets
