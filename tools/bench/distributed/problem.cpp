#include "tools/bench/distributed/problem.hpp"

#include "tools/bench/distributed/tile_room.hpp"

namespace tilewave::bench {
namespace {

template <Scalar T> Matrix<T> make_square(Runtime& runtime, Index n, const Distribution& distribution) {
  if (runtime.info().ranks == 1 && !distribution.grid) return Matrix<T>(runtime, n, n, distribution.memory);
  return distributed_matrix<T>(runtime, n, n, distribution);
}

template <Scalar T> void generate_tiles(const io::Generator& generator, const Matrix<T>& a) {
  const TileRoom<T> room(a);
  for_each_local_tile(a, [&](Index row, Index col, View<T> tile) {
    const Buffer<T> staged = room.for_tile(tile);
    io::generate_block(generator, row, col, staged.view);
    Buffer<T>(tile, a.memory()).assign(staged);
  });
}

}  // namespace

template <Scalar T>
DistributedProblem<T>::DistributedProblem(Runtime& runtime, const Request& request, const Distribution& distribution)
    : runtime(runtime),
      request(request),
      a(make_square<T>(runtime, request.n, distribution)),
      b(make_square<T>(runtime, request.has_b() ? request.n : 0, distribution)),
      generator_(io::parse_generator(request.family() + ':' + std::to_string(request.n))) {}

template <Scalar T> void DistributedProblem<T>::restore() const {
  generate_tiles(generator_, a);
  generate_tiles({io::Family::spd, generator_.shape, 2}, b);
}

template <Scalar T> Invariants DistributedProblem<T>::find_invariants() const {
  constexpr Index strip_width = 64;
  const Index n = request.n;
  io::Dense<T> strip(n, strip_width);
  Invariants own;
  for (Index first = runtime.info().rank * strip_width; first < n; first += runtime.info().ranks * strip_width) {
    const View<T> cols = strip.view().block(0, 0, n, std::min(strip_width, n - first));
    io::generate_block(generator_, 0, first, cols);
    own.add(invariants_of<T>(cols, first));
  }
  Invariants all;
  for (const Invariants& part : from_all_ranks(runtime, own)) all.add(part);
  return all;
}

#define INSTANTIATE(T) template class DistributedProblem<T>;
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
