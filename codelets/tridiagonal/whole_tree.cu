// A warp solves a leaf in shared memory. Above the leaves, each step of a level is one launch for all its merges.
#include "codelets/cuda/batched.hpp"
#include "codelets/cuda/kernels.cuh"
#include "codelets/tridiagonal/whole_tree_plan.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class Plan> __global__ __launch_bounds__(warp_size) void solve_leaves(const __grid_constant__ Plan plan) {
  extern __shared__ double memory[];
  plan.solve_leaf(blockIdx.x, memory, [&](auto visit) {
    if (threadIdx.x < plan.leaf_order()) visit(threadIdx.x);
    __syncwarp();
  });
}

/// Level::deflate() for a warp, which takes 32 pairs at once unless two of them are close.
template <class Form> __device__ void deflate_by_warp(const Form& level, Index first) {
  using Group = typename Form::Group;
  const int size = level.place_of(first).size;
  const auto load = [&](int i) { return i < size ? level.arrays.sorted[first + i] : SortedPair{0, 0, 0, 0, -1}; };
  const auto of_lane = [](const Group& group, int lane) {
    return Group{from_lane(group.pole, lane), from_lane(group.value, lane), from_lane(group.length, lane)};
  };
  Group last;
  SortedPair next = load(lane_index());
  for (int i = lane_index(); i - lane_index() < size; i += warp_size) {
    SortedPair pair = next;
    next = load(i + warp_size);
    const bool counts = pair.pole >= 0;
    const unsigned counting = __ballot_sync(whole_warp, counts);
    if (counting == 0) continue;
    const unsigned earlier = counting & ((1U << lane_index()) - 1);
    const Group alone{last.pole + 1 + __popc(earlier), pair.value, fabs(pair.weight)};
    const Group neighbour = of_lane(alone, 31 - __clz(earlier));
    if (!__any_sync(whole_warp, counts && (earlier != 0 ? neighbour : last).is_close_to(pair.value, pair.weight))) {
      if (counts) pair.pole = alone.pole, level.note(alone, first);
      last = of_lane(alone, 31 - __clz(counting));
    } else {
      for (unsigned left = counting; left != 0; left &= left - 1) {
        const int lane = __ffs(left) - 1;
        SortedPair theirs{from_lane(pair.value, lane), from_lane(pair.weight, lane), 0, pair.source, 0};
        last.add(theirs);
        if (lane == lane_index()) pair = theirs, level.note(last, first);
        __syncwarp();  // A later lane may note the same pole again.
      }
    }
    if (counts) level.arrays.sorted[first + i] = pair;
    __syncwarp();
  }
  if (lane_index() == 0) level.arrays.summaries[first].poles = last.pole + 1;
}

template <class Team, class Visit> void for_each_row(Stream& stream, Index rows, Visit visit) {
  if constexpr (Team::size == 1) {
    for_each_element(stream, rows, 1, [=] __device__(Index row, Index) { visit(row); });
  } else {
    for_each_by_warp(stream, rows, visit);
  }
}

template <class Team, class Form> void find_values(Stream& stream, const Form& level, Index rows) {
  for_each_row<Team>(stream, rows, [=] __device__(Index row) { level.template sort<Team>(row); });
  for_each_by_warp(stream, rows / (2 * level.half),
                   [=] __device__(Index merge) { deflate_by_warp(level, merge * 2 * level.half); });
  for_each_row<Team>(stream, rows, [=] __device__(Index row) { level.template find_value<Team>(row); });
  for_each_row<Team>(stream, rows, [=] __device__(Index row) { level.template correct_weight<Team>(row); });
}

template <class Form, class T>
void solve_tree(Stream& stream, View<const double> matrix, View<Real<T>> room, Index first, View<double> values,
                View<T> vectors, View<T> other_side = {}) {
  using R = Real<T>;
  using Plan = TreePlan<OnDevice<T>, Form>;
  double* numbers = stream.scratch<double>(Plan::rows_for(matrix.rows, values.cols) * LevelArrays::doubles_per_row);
  const Plan plan(matrix, room, numbers, first, values, on_device(vectors), on_device(other_side));
  solve_leaves<<<plan.leaves(), warp_size, plan.doubles_per_leaf() * sizeof(double), cuda_stream(stream)>>>(plan);
  // A warp for a row is sooner done, and a thread for a row wastes less.
  const Index rows = plan.rows();
  const bool fills_gpu = rows >= Index{192} * stream.multiprocessors();
  for (int k = 0; k < plan.levels(); ++k) {
    const Form first_side = plan.level(k);
    const Form last_side = plan.level(k, plan.sides() - 1);
    (fills_gpu ? find_values<OneThread, Form> : find_values<Warp, Form>)(stream, first_side, rows);
    for_each_by_warp(stream, plan.sides() * rows, [=] __device__(Index item) {
      if (!Form::has_two_sides || item < rows) return first_side.template mix<Warp>(item);
      last_side.template mix<Warp>(item - rows);
    });
    plan.for_each_product(k, [&](const Products<R>& p) {
      gemm_each<R>(stream, p.count, Op::none, Op::none, 1, {p.a, p.input_stride}, {p.b, p.input_stride}, 0,
                   {p.c, p.output_stride});
    });
  }
  for_each_element(stream, plan.to_widen().rows, plan.to_widen().cols,
                   [=] __device__(Index row, Index col) { plan.widen(row, col); });
}

}  // namespace

template <Scalar T>
void DivideAndConquer<T>::cuda(Stream& stream, In<double> tridiagonal, Out<Real<T>> room, Out<double> values,
                               Out<T> vectors) const {
  solve_tree<TridiagonalLevel<Real<T>>, T>(stream, tridiagonal, room, first, values, vectors);
}

template <Scalar T>
void DivideBidiagonal<T>::cuda(Stream& stream, In<double> bidiagonal, Out<Real<T>> room, Out<double> values, InOut<T> u,
                               InOut<T> v) const {
  solve_tree<BidiagonalLevel<Real<T>>, T>(stream, bidiagonal, room, 0, values, v, u);
}

#define INSTANTIATE(T)                                                                                   \
  template void DivideAndConquer<T>::cuda(Stream&, In<double>, Out<Real<T>>, Out<double>, Out<T>) const; \
  template void DivideBidiagonal<T>::cuda(Stream&, In<double>, Out<Real<T>>, Out<double>, InOut<T>, InOut<T>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
