// For kernels whose blocks wait for each other: launching them all at once, and the messages that they exchange.
#pragma once

#include "codelets/cuda/kernels.cuh"
#include "codelets/cuda/shared_memory.hpp"
#include "codelets/householder/reflector.hpp"

namespace tilewave::codelets::gpu {

/// How many blocks of the kernel the GPU runs at once. None if a block cannot have so much shared memory.
template <class Kernel> Index resident_blocks(Stream& stream, Kernel* kernel, int threads, int shared_bytes = 0) {
  if (shared_bytes > 0 && shared_bytes > allow_shared_memory(stream, kernel)) return 0;
  int each = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes));
  // A multiprocessor has a kibibyte more than a block may have, and each block takes one for itself.
  constexpr int reserved = 1024;
  return Index{std::min(each, (stream.shared_bytes() + reserved) / (shared_bytes + reserved))} *
         stream.multiprocessors();
}

/// Starts the blocks only when all can run, so that no other stream or process can leave some waiting for ever.
/// False, with nothing done, if CUDA refuses that.
template <class Problem>
bool launch_together(Stream& stream, void (*kernel)(Problem), dim3 blocks, int threads, int shared_bytes,
                     Problem problem) {
  void* arguments[] = {&problem};
  const cudaError_t status =
      cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, shared_bytes, cuda_stream(stream));
  if (status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorNotSupported) {
    cudaGetLastError();
    return false;
  }
  check_cuda(status);
  return true;
}

/// Two numbers that other blocks see together or not at all. If one of them tells when it was sent, a message needs no
/// flag or fence.
template <class R> struct alignas(2 * sizeof(R)) Message { R first, second; };

__device__ inline void post(Message<double>* slot, Message<double> message) {
  asm volatile("{ .reg .b128 both; mov.b128 both, {%1, %2}; st.relaxed.gpu.global.b128 [%0], both; }" ::"l"(slot),
               "l"(__double_as_longlong(message.first)), "l"(__double_as_longlong(message.second))
               : "memory");
}

__device__ inline void post(Message<float>* slot, Message<float> message) {
  asm volatile("{ .reg .b64 both; mov.b64 both, {%1, %2}; st.relaxed.gpu.global.b64 [%0], both; }" ::"l"(slot),
               "f"(message.first), "f"(message.second)
               : "memory");
}

__device__ inline Message<double> look_at(const Message<double>* slot) {
  long long first, second;
  asm volatile("{ .reg .b128 both; ld.relaxed.gpu.global.b128 both, [%2]; mov.b128 {%0, %1}, both; }"
               : "=l"(first), "=l"(second)
               : "l"(slot)
               : "memory");
  return {__longlong_as_double(first), __longlong_as_double(second)};
}

__device__ inline Message<float> look_at(const Message<float>* slot) {
  Message<float> message;
  asm volatile("{ .reg .b64 both; ld.relaxed.gpu.global.b64 both, [%2]; mov.b64 {%0, %1}, both; }"
               : "=f"(message.first), "=f"(message.second)
               : "l"(slot)
               : "memory");
  return message;
}

__device__ inline void post(double* slot, double number) {
  asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(slot), "d"(number) : "memory");
}

__device__ inline double look_at(const double* slot) {
  double number;
  asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(number) : "l"(slot) : "memory");
  return number;
}

/// A sum can spare its last bit to tell when it was sent.
__device__ inline int last_bit(double x) { return __double2loint(x) & 1; }
__device__ inline int last_bit(float x) { return __float_as_int(x) & 1; }
__device__ inline float with_last_bit(float x, int bit) { return __int_as_float((__float_as_int(x) & ~1) | bit); }
__device__ inline double with_last_bit(double x, int bit) {
  return __hiloint2double(__double2hiint(x), (__double2loint(x) & ~1) | bit);
}

/// A complex number travels as two real ones.
template <class T> inline constexpr int parts_of = ComplexNumber<T> ? 2 : 1;
template <class T> __device__ RealPart<T> part_of(T value, int part) {
  return part == 0 ? real_part(value) : imaginary_part(value);
}

/// A number with the turn in which it was sent, counted from 1.
template <class T> struct Letter {
  Message<RealPart<T>> parts[parts_of<T>];

  __device__ void send(T value, int turn) {
    unrolled<parts_of<T>>([&](int part) { post(parts + part, {part_of(value, part), RealPart<T>(turn)}); });
  }

  /// A copy, which may be of any turn.
  __device__ Letter glimpse() const {
    Letter seen;
    unrolled<parts_of<T>>([&](int part) { seen.parts[part] = look_at(parts + part); });
    return seen;
  }
  __device__ bool is_from(int turn) const { return parts[0].second == turn && parts[parts_of<T> - 1].second == turn; }
  __device__ T value() const { return from_parts<T>(parts[0].first, parts[parts_of<T> - 1].first); }

  __device__ T receive(int turn) const {
    while (true) {
      if (const Letter seen = glimpse(); seen.is_from(turn)) return seen.value();
    }
  }
};

}  // namespace tilewave::codelets::gpu
