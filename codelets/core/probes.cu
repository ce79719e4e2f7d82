#include "codelets/core/probes.hpp"
#include "codelets/teams.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

/// The team of a block that has as many warps as a warp has lanes.
struct FullBlock {
  static constexpr Index size = warp_size * warp_size;
  __device__ static Index member() { return threadIdx.x; }
  __device__ static double sum(double value) { return Warp::sum(of_each_warp(Warp::sum(value))); }
  __device__ static double largest(double value) { return Warp::largest(of_each_warp(Warp::largest(value))); }

  /// Gives each lane another warp's value.
  __device__ static double of_each_warp(double value) {
    __shared__ double values[warp_size];
    __syncthreads();
    if (lane_index() == 0) values[warp_index()] = value;
    __syncthreads();
    return values[lane_index()];
  }
};

template <class Codelet, class Input, class E>
__global__ __launch_bounds__(FullBlock::size) void run_in_block(Codelet codelet, Input input, View<E> x,
                                                                ProbeSearch* search) {
  codelet.template run<FullBlock, E>(input, x, *search);
}

}  // namespace

template <Scalar T> void StartProbes<T>::cuda(Stream& stream, In<T> diagonal, Out<T> x, Out<ProbeSearch> search) const {
  run_in_block<<<1, FullBlock::size, 0, cuda_stream(stream)>>>(*this, on_device(diagonal), on_device(x), search.data);
}

template <Scalar T>
void SteerProbes<T>::cuda(Stream& stream, In<double> divisors, InOut<T> x, InOut<ProbeSearch> search) const {
  run_in_block<<<1, FullBlock::size, 0, cuda_stream(stream)>>>(*this, on_device(divisors), on_device(x), search.data);
}

TILEWAVE_INSTANTIATE(StartProbes);
TILEWAVE_INSTANTIATE(SteerProbes);

}  // namespace tilewave::codelets
