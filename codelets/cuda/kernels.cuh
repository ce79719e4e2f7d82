// What our kernels share: a complex type, warp reductions and an element-wise launch.
#pragma once

#include "codelets/cuda/libraries.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::codelets::gpu {

/// std::complex does not compile for the device.
template <class R> struct alignas(2 * sizeof(R)) Complex {
  R re, im;

  Complex() = default;
  TILEWAVE_HOST_DEVICE Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}
  TILEWAVE_HOST_DEVICE R real() const { return re; }
  TILEWAVE_HOST_DEVICE R imag() const { return im; }

  TILEWAVE_HOST_DEVICE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  TILEWAVE_HOST_DEVICE friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  TILEWAVE_HOST_DEVICE friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  TILEWAVE_HOST_DEVICE friend Complex operator*(Complex a, Complex b) { return times(a, b); }
  TILEWAVE_HOST_DEVICE friend Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  TILEWAVE_HOST_DEVICE friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  TILEWAVE_HOST_DEVICE Complex& operator+=(Complex b) { return *this = *this + b; }
  TILEWAVE_HOST_DEVICE Complex& operator-=(Complex b) { return *this = *this - b; }
};

template <class T> struct DeviceType { using type = T; };
template <class R> struct DeviceType<std::complex<R>> { using type = Complex<R>; };
template <class R> struct DeviceType<const std::complex<R>> { using type = const Complex<R>; };
template <class T> using OnDevice = typename DeviceType<T>::type;

template <class T> View<OnDevice<T>> on_device(View<T> view) {
  return {reinterpret_cast<OnDevice<T>*>(view.data), view.rows, view.cols, view.ld};
}

template <Scalar T> OnDevice<T> on_device(T value) {
  if constexpr (is_complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = ~0U;

__device__ inline int lane_index() { return threadIdx.x % warp_size; }
__device__ inline int warp_index() { return threadIdx.x / warp_size; }
__device__ inline Index global_thread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

/// a b + c, in as few operations as there can be.
template <class T> __device__ __forceinline__ T fused(T a, T b, T c) {
  if constexpr (ComplexNumber<T>) {
    return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
  } else {
    return fma(a, b, c);
  }
}

/// To an ulp or so, of a number whose square is in range. Unlike a division, it has no branches.
template <class T> __device__ __forceinline__ T reciprocal(T x) {
  if constexpr (ComplexNumber<T>) {
    return conjugate(x) * reciprocal(squared_modulus(x));
  } else {
    T rough = 0;
    if constexpr (std::same_as<T, float>) asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
    if constexpr (std::same_as<T, double>) asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
    const T error = fma(-x, rough, T(1));
    return fma(rough, fma(error, error, error), rough);
  }
}

/// Calls `visit(i)` for each i below Count, unrolled, so that arrays indexed by i can stay in registers.
template <int Count, class Visit> __device__ __forceinline__ void unrolled(Visit visit) {
#pragma unroll
  for (int i = 0; i < Count; ++i) visit(i);
}

/// By halves, for a short chain of additions.
template <int Count, class Number> __device__ __forceinline__ Number total(const Number* shares, int stride = 1) {
  if constexpr (Count == 1) {
    return *shares;
  } else {
    return total<Count / 2>(shares, stride) + total<Count - Count / 2>(shares + Count / 2 * stride, stride);
  }
}

template <class T> using Wide = std::conditional_t<ComplexNumber<T>, Complex<double>, double>;

template <class To, class From> __device__ To converted(From value) {
  if constexpr (ComplexNumber<To>) {
    return To(value.re, value.im);
  } else {
    return static_cast<To>(value);
  }
}

template <class T> __device__ Wide<T> widen(T value) { return converted<Wide<T>>(value); }

template <class T> __device__ T from_lane(T value, int lane) {
  if constexpr (ComplexNumber<T>) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
  } else {
    return __shfl_sync(whole_warp, value, lane);
  }
}

/// Every lane gets the same bits.
template <class T> __device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value += from_lane(value, lane_index() ^ distance);
  return value;
}

/// Sums each of the values over the warp, with few shuffles. A lane gets the sum of value lane / (32 / Count).
template <class T, int Count> __device__ __forceinline__ T sum_each(T (&values)[Count]) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    const int half = Count * distance / warp_size;
    const bool upper = (lane_index() & distance) != 0;
    if (half == 0) values[0] += from_lane(values[0], lane_index() ^ distance);
#pragma unroll
    for (int i = 0; i < Count / 2; ++i) {
      if (i >= half) continue;
      const T given = upper ? values[i] : values[i + half];
      values[i] = (upper ? values[i + half] : values[i]) + from_lane(given, lane_index() ^ distance);
    }
  }
  return values[0];
}

/// CUDA's loads with a cache hint know only its own types.
template <class Load, class T> __device__ T load_with(Load load, const T* address) {
  if constexpr (ComplexNumber<T>) {
    using Pair = std::conditional_t<sizeof(T) == sizeof(float2), float2, double2>;
    const Pair pair = load(reinterpret_cast<const Pair*>(address));
    return {pair.x, pair.y};
  } else {
    return load(address);
  }
}

/// Reads what another block wrote, past this multiprocessor's cache.
template <class T> __device__ T load_shared_by_blocks(const T* address) {
  return load_with([](const auto* plain) { return __ldcg(plain); }, address);
}

template <class Visit> __global__ void visit_elements(Index rows, Index cols, Visit visit) {
  const Index row = global_thread();
  if (row >= rows) return;
#pragma unroll 4
  for (Index col = blockIdx.y; col < cols; col += gridDim.y) visit(row, col);
}

/// Calls `visit(row, col)` on the device for each element of a matrix.
template <class Visit> void for_each_element(Stream& stream, Index rows, Index cols, Visit visit) {
  if (rows == 0 || cols == 0) return;
  constexpr int threads = 256;
  const dim3 blocks(ceil_div(rows, threads), std::min<Index>(ceil_div(cols, 4), 65535));
  visit_elements<<<blocks, threads, 0, cuda_stream(stream)>>>(rows, cols, visit);
}

template <class Visit> __global__ void visit_by_warp(Index count, Visit visit) {
  const Index item = global_thread() / warp_size;
  if (item < count) visit(item);
}

/// Calls `visit(item)` on the device with all lanes of a warp for each item.
template <class Visit> void for_each_by_warp(Stream& stream, Index count, Visit visit) {
  constexpr int warps = 4;
  if (count > 0) visit_by_warp<<<ceil_div(count, warps), warps * warp_size, 0, cuda_stream(stream)>>>(count, visit);
}

}  // namespace tilewave::codelets::gpu
