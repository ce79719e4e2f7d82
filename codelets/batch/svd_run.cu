#include <limits>

#include "codelets/batch/run.cuh"
#include "codelets/batch/svd_run.hpp"
#include "codelets/core/largest.cuh"
#include "codelets/core/normalize.hpp"
#include "codelets/svd/one_stage.hpp"
#include "codelets/tridiagonal/bidiagonal.hpp"
#include "codelets/tridiagonal/bisection.hpp"

namespace tilewave::codelets {
namespace {

using namespace gpu;

template <class E> __device__ E& in_run(View<E> run, Index count, Index matrix, Index row, Index col) {
  return run(row, run.cols / count * matrix + col);
}

template <Scalar T> void load_and_scale(Stream& stream, View<const T> given, const SvdRoom<T>& room) {
  const auto a = on_device(given);
  const auto tall = on_device(room.tall);
  const View<double> largest = room.largest;
  find_largest_of_each(stream, a, largest);
  for_each_in_run(stream, largest.rows, tall.rows, tall.cols,
                  [=, is_wide = room.is_wide] __device__(Index matrix, Index i, Index j) {
                    const auto entry = is_wide ? conjugate(in_run(a, largest.rows, matrix, j, i))
                                               : in_run(a, largest.rows, matrix, i, j);
                    in_run(tall, largest.rows, matrix, i, j) =
                        times_power_of_two(entry, working_exponent<T> - exponent_of(largest[matrix]));
                  });
}

template <Scalar T> void find_values(Stream& stream, const SvdRoom<T>& room, View<Real<T>> values) {
  GolubKahanForm{}.cuda(stream, In<double>{room.bidiagonal}, Out<double>{room.tridiagonal});
  const Bisect bisect{0, std::numeric_limits<Real<T>>::digits + Bisect::spare_digits};
  bisect.cuda(stream, In<double>{room.tridiagonal}, Out<double>{room.scaled});
  for_each_in_run(stream, values.cols, values.rows, values.cols,
                  [=, negatives = room.scaled, largest = room.largest] __device__(Index matrix, Index i, Index) {
                    values(i, matrix) =
                        ldexp(fabs(negatives(i, matrix)), exponent_of(largest[matrix]) - working_exponent<T>);
                  });
}

template <Scalar T> void find_vectors(Stream& stream, const SvdRoom<T>& room, View<T> left, View<T> right) {
  const Index count = room.largest.rows;
  if (room.tall.rows > room.order) {
    for_each_in_run(stream, count, left.rows, left.cols,
                    [=, u = on_device(left)] __device__(Index matrix, Index i, Index j) {
                      in_run(u, count, matrix, i, j) = i == j ? 1 : 0;
                    });
  }
  DivideBidiagonal<T>{}.cuda(stream, {room.bidiagonal}, {room.for_tree}, {room.scaled}, {left}, {right});
  if (!right.empty()) {
    for_each_in_run(stream, count, room.p.rows, room.p.cols,
                    [=, p = on_device(room.p), tall = on_device(room.tall)] __device__(Index matrix, Index i, Index j) {
                      in_run(p, count, matrix, i, j) = conjugate(in_run(tall, count, matrix, j, i));
                    });
    apply_reflectors_to_each<T>(stream, {room.p, &room.tau(0, 1), room.order, 1}, right, room.for_reflectors);
  }
  if (!left.empty())
    apply_reflectors_to_each<T>(stream, {room.tall, room.tau.data, room.order, 0}, left, room.for_reflectors);
}

}  // namespace

template <Scalar T>
void SolveSvdRun<T>::cuda(Stream& stream, In<T> a, Out<Real<T>> values, Out<T> u, Out<T> v, Out<double> room) const {
  const SvdRoom<T> own({a.rows, a.cols}, {values.rows, values.cols}, {u.rows, u.cols}, {v.rows, v.cols}, room.data);
  load_and_scale<T>(stream, a, own);
  Bidiagonalize<T>{own.order}.cuda(stream, {own.tall}, {own.tau}, {own.bidiagonal});
  find_values<T>(stream, own, values);
  if (!u.empty() || !v.empty()) find_vectors<T>(stream, own, own.is_wide ? v : u, own.is_wide ? u : v);
}

#define INSTANTIATE(T) \
  template void SolveSvdRun<T>::cuda(Stream&, In<T>, Out<Real<T>>, Out<T>, Out<T>, Out<double>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
