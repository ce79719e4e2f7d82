// QR by relay. A published vector is a reflector, with its tau in place of its leading 1.
#include "codelets/cuda/relay.cuh"
#include "codelets/householder/reflector.hpp"
#include "codelets/householder/unblocked.hpp"
#include "codelets/powers_of_two.hpp"

namespace tilewave::codelets {
namespace {

using namespace relay;

template <class T> struct SmallQr {
  View<T> a;
  T* tau;
  Board<T> board;
};

template <class T, int Rows> class Runner {
 public:
  static constexpr int width = width_for<T>(Rows);

  struct Shared {
    T products[2][warps][width];
    T diagonal_row[2][width];
    T tau[2];
    int exponents[width];
  };

  __device__ Runner(const SmallQr<T>& problem, Shared& shared, int first)
      : problem_(problem), shared_(shared), first_(first), end_(min(first + width, int(problem.a.cols))) {}

  __device__ void run() {
    load();
    problem_.board.template follow<Rows>(first_, [&](int step, T(&v)[Rows]) { apply(step, v); });
    for (int step = first_; step < end_; ++step) reflect(step);
  }

 private:
  /// Entries are squared, so each column's largest is brought near 1. That changes R alone.
  __device__ void load() {
    constexpr int none = std::numeric_limits<int>::min();
    if (threadIdx.x < width) shared_.exponents[threadIdx.x] = none;
    unrolled<Rows * width>([&](int e) {
      const int r = e % Rows;
      const int j = e / Rows;
      a_[r][j] = problem_.board.exists(r) && first_ + j < end_ ? problem_.a(own_row(r), first_ + j) : T(0);
    });
    __syncthreads();
    unrolled<width>([&](int j) {
      RealPart<T> largest = std::numeric_limits<RealPart<T>>::denorm_min();
      unrolled<Rows>([&](int r) { largest = fmax(largest, larger_part(a_[r][j])); });
      const int exponent = __reduce_max_sync(whole_warp, exponent_of(largest));
      if (lane_index() == 0) atomicMax(&shared_.exponents[j], exponent);
    });
    __syncthreads();
    unrolled<width>([&](int j) {
      const TwoFactors<RealPart<T>> factors(-shared_.exponents[j]);
      unrolled<Rows>([&](int r) { a_[r][j] = a_[r][j] * factors.first * factors.second; });
    });
  }

  /// Gives lane j the product of xᴴ and column j. It has the step's only barrier.
  __device__ __forceinline__ T multiply(int step, const T (&x)[Rows]) const {
    T products[width] = {};
    unrolled<Rows * width>([&](int e) {
      products[e % width] = fused(conjugate(x[e / width]), a_[e / width][e % width], products[e % width]);
    });
    const T share = sum_each(products);
    constexpr int team = warp_size / width;
    if (lane_index() % team == 0) shared_.products[step % 2][warp_index()][lane_index() / team] = share;
    __syncthreads();
    return total<warps>(&shared_.products[step % 2][0][lane_index() % width], width);
  }

  __device__ __forceinline__ void apply(int step, T (&v)[Rows]) {
    unrolled<Rows>([&](int r) {
      if (own_row(r) != step) return;
      shared_.tau[step % 2] = v[r];
      v[r] = T(1);
    });
    const T product = multiply(step, v);
    const T weights = -conjugate(shared_.tau[step % 2]) * product;
    unrolled<width>([&](int j) {
      const T weight = from_lane(weights, j);
      unrolled<Rows>([&](int r) { a_[r][j] = fused(v[r], weight, a_[r][j]); });
    });
  }

  /// The columns shift by one, so that the step's is always the first.
  __device__ __forceinline__ void reflect(int step) {
    T v[Rows];
    T* const diagonal_row = shared_.diagonal_row[step % 2];
    unrolled<Rows>([&](int r) {
      v[r] = own_row(r) > step ? a_[r][0] : T(0);
      if (own_row(r) == step) unrolled<width>([&](int j) { diagonal_row[j] = a_[r][j]; });
    });
    const T product = multiply(step, v);
    const Reflector<T> reflector = make_reflector(diagonal_row[0], real_part(from_lane(product, 0)));
    unrolled<Rows>([&](int r) { v[r] = own_row(r) == step ? reflector.tau : v[r] * reflector.scale; });
    problem_.board.publish(step, v);
    if (threadIdx.x == 0) problem_.tau[step] = reflector.tau;

    const T weights =
        -conjugate(reflector.tau) * fused(conjugate(reflector.scale), product, diagonal_row[lane_index() % width]);
    const TwoFactors<RealPart<T>> factors(shared_.exponents[step - first_]);
    unrolled<Rows>([&](int r) {
      const T in_r = (own_row(r) == step ? T(reflector.beta) : a_[r][0]) * factors.first * factors.second;
      if (problem_.board.exists(r)) problem_.a(own_row(r), step) = own_row(r) > step ? v[r] : in_r;
      if (own_row(r) == step) v[r] = T(1);
    });
    unrolled<width - 1>([&](int j) {
      const T weight = from_lane(weights, j + 1);
      unrolled<Rows>([&](int r) { a_[r][j] = fused(v[r], weight, a_[r][j + 1]); });
    });
  }

  const SmallQr<T>& problem_;
  Shared& shared_;
  const int first_, end_;
  T a_[Rows][width];
};

}  // namespace

template <Scalar T> void FactorSmallQr<T>::cuda(Stream& stream, InOut<T> a, Out<T> tau) const {
  using E = OnDevice<T>;
  stream.name_kernel("QR by relay");
  launch<Runner, E, tallest_small_qr / threads>(
      stream, SmallQr<E>{on_device(a), on_device(tau).data, {stream, a.rows, a.cols}});
}

#define INSTANTIATE(T) template void FactorSmallQr<T>::cuda(Stream&, InOut<T>, Out<T>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
