#include "codelets/cholesky/potrf.hpp"
#include "codelets/cholesky/potrf_relay.cuh"
#include "codelets/cuda/find_first.cuh"
#include "codelets/gpu_sizes.hpp"

namespace tilewave::codelets {

template <Scalar T> void Potrf<T>::cuda(Stream& stream, InOut<T> a) const {
  using namespace cholesky_relay;
  if (a.empty()) return;
  const Index largest_whole = GpuSizes(stream).cholesky_by_relay();
  const Index panel = round_up(largest_whole / 3, tile);
  stream.name_kernel(a.rows <= largest_whole ? "Cholesky by relay" : "Cholesky panels by relay");
  const Index last = std::min(a.rows, largest_whole);
  const Relay<OnDevice<T>> relay(stream, triangle, on_device(a),
                                 std::max(tiles_in(a.rows, std::min(a.rows, panel)), tiles_in(last, last)));
  Range rest{0, a.rows};
  while (rest.count > largest_whole) {
    const Range cols{rest.first, panel};
    relay.factor(cols);
    rest = {cols.end(), rest.count - panel};
    const auto block = [&](Range down, Range across) {
      return a.block(down.first, across.first, down.count, across.count);
    };
    const bool lower = triangle == Triangle::lower;
    herk<T>(stream, triangle, lower ? Op::none : Op::adjoint, -1, lower ? block(rest, cols) : block(cols, rest), 1,
            block(rest, rest));
  }
  relay.factor(rest);
  report_first(stream, relay.first_bad(),
               [self = *this](Index i) { throw NotPositiveDefinite(self.offset + i + 1, self.matrix_name); });
}

TILEWAVE_INSTANTIATE(Potrf);

}  // namespace tilewave::codelets
