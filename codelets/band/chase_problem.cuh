// What the kernels of the chases are given.
#pragma once

#include "codelets/band/geometry.hpp"
#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

template <class T> struct ChaseProblem {
  View<T> matrix;
  Index origin;                   ///< The whole matrix's index of this one's first row and column.
  View<T> from_left, from_right;  ///< The reflectors. A Hermitian band has only the first kind.
  ChaseGeometry geometry;
  Range sweeps;
  std::uint64_t* times;
};

/// The last sweep is the furthest behind.
inline bool are_whole_sweeps(const ChaseSteps& steps) {
  const Index last = steps.sweeps.end() - 1;
  return steps.steps.first == 0 && steps.steps_of(last).count == steps.geometry.steps(last);
}

/// `band` starts with the diagonal.
template <Scalar T>
ChaseProblem<OnDevice<T>> chase_problem(Stream& stream, const ChaseSteps& steps, View<T> band, View<T> from_left,
                                        View<T> from_right) {
  const Index idle = steps.sweeps.first == 0 ? 1 : 0;
  const Range sweeps{steps.sweeps.first + idle, steps.sweeps.count - idle};
  const auto theirs = [&](View<T> reflectors) {
    return on_device(reflectors.block(0, idle, reflectors.rows, sweeps.count));
  };
  return {ChaseSteps::as_dense(on_device(band)),
          steps.cols().first,
          theirs(from_left),
          theirs(from_right),
          steps.geometry,
          sweeps,
          are_whole_sweeps(steps) ? stream.sweep_times(sweeps.first, sweeps.count) : nullptr};
}

__device__ inline void note_time(std::uint64_t* times, int slot) {
  if (times != nullptr && threadIdx.x == 0) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(times[slot]));
}

}  // namespace tilewave::codelets::gpu
