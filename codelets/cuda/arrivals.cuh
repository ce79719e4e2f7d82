// Numbers that one block writes once and others wait for. Each is its own arrival flag, so no fence is needed.
#pragma once

#include <cuda/atomic>

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// Makes them numbers that have not arrived. All their bits are set, which is a NaN that no number is sent as.
template <class T> void await_anew(Stream& stream, T* numbers, Index count) {
  check_cuda(cudaMemsetAsync(numbers, 0xff, count * sizeof(T), cuda_stream(stream)));
}

template <class T> T* awaited_numbers(Stream& stream, Index count) {
  T* const numbers = stream.scratch<T>(count);
  await_anew(stream, numbers, count);
  return numbers;
}

__device__ inline bool has_arrived(float value) { return __float_as_int(value) != -1; }
__device__ inline bool has_arrived(double value) { return __double2hiint(value) != -1; }
template <class R> __device__ bool has_arrived(Complex<R> value) {
  return has_arrived(value.re) && has_arrived(value.im);
}

template <class R> using SeenByAll = cuda::atomic_ref<R, cuda::thread_scope_device>;

template <class T> __device__ void send(T& slot, T value) {
  if constexpr (ComplexNumber<T>) {
    send(slot.re, value.re);
    send(slot.im, value.im);
  } else {
    SeenByAll<T>(slot).store(has_arrived(value) ? value : std::numeric_limits<T>::quiet_NaN(),
                             cuda::memory_order_relaxed);
  }
}

template <class T> __device__ T peek(T& slot) {
  if constexpr (std::same_as<T, Complex<double>>) {
    T seen;
    asm volatile("ld.relaxed.gpu.v2.f64 {%0, %1}, [%2];" : "=d"(seen.re), "=d"(seen.im) : "l"(&slot) : "memory");
    return seen;
  } else if constexpr (ComplexNumber<T>) {
    T seen;
    asm volatile("ld.relaxed.gpu.v2.f32 {%0, %1}, [%2];" : "=f"(seen.re), "=f"(seen.im) : "l"(&slot) : "memory");
    return seen;
  } else {
    return SeenByAll<T>(slot).load(cuda::memory_order_relaxed);
  }
}

/// The block's place in the order in which they began. Blocks that wait only for earlier ones need not all run at once.
/// The counter starts as a number that has not arrived.
__device__ inline int take_ticket(void* counter) {
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(static_cast<int*>(counter), 1) + 1;
  __syncthreads();
  return ticket;
}

}  // namespace tilewave::codelets::gpu
