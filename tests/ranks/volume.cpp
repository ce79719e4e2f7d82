// What docs/distributed.md says about bytes sent and memory.
#include "io/generators.hpp"
#include "tests/ranks/support.hpp"

namespace tilewave::test {
namespace {

Matrix<double> generated(io::Family family, Index n, Index tile) {
  Matrix<double> a = distributed_matrix<double>(shared_runtime(), n, n, {tile});
  for_each_local_tile(a, [&](Index row, Index col, View<double> part) {
    io::generate_block({family, {n, n}}, row, col, part);
  });
  return a;
}

/// By all ranks together, in units of n² elements.
template <class Call> double volume_of(Index n, Call call) {
  const std::size_t before = shared_runtime().statistics().sent;
  call().get();
  double bytes = 0;
  for (const std::size_t own : from_all_ranks(shared_runtime(), shared_runtime().statistics().sent - before))
    bytes += double(own);
  return bytes / double(n * n * sizeof(double));
}

double grid_rows() { return ranks() == 9 ? 3 : ranks() == 4 ? 2 : 1; }
double grid_cols() { return ranks() / grid_rows(); }

TEST_CASE("the bytes sent follow their formulas") {
  constexpr Index n = 576;
  constexpr Index tile = 32;
  const double in_line = grid_rows() + grid_cols() - 2;
  const auto a = generated(io::Family::spd, n, tile);
  const auto c = distributed_matrix<double>(shared_runtime(), n, n, {tile});
  CHECK(volume_of(n, [&] { return gemm(Op::none, Op::none, 1, a, a, 0, c); }) == in_line);
  CHECK(volume_of(n, [&] { return cholesky(a); }) == doctest::Approx(in_line / 2).scale(0.01).epsilon(0.15));
}

TEST_CASE("the bytes sent with panels grow with the sides of a square grid, not with its ranks") {
  const double side = grid_rows();
  if (side < 2) return;
  constexpr Index n = 1152;
  constexpr Index tile = 72;  // Wide enough for cores to share a panel.
  const auto matrix = [] { return generated(io::Family::symmetric, n, tile); };
  const auto about = [](double volume) { return doctest::Approx(volume).epsilon(0.15); };
  CHECK(volume_of(n, [a = matrix()] { return factor_lu(a); }) == about((side - 1) * (3 + 1 / side)));
  CHECK(volume_of(n, [a = matrix()] { return factor_qr(a); }) == about(2 * side));
  const auto symmetric = generated(io::Family::symmetric, 3072, 256);  // Large enough for a bandwidth of 64.
  CHECK(volume_of(symmetric.rows(), [&] { return eigvalsh(symmetric); }) == about(2 * (2 * side - 1)));
}

TEST_CASE("ranks share the eigenvectors' flops evenly, though their tile columns do not divide so") {
  const Index tile = 1152 / (2 * ranks() + 1);  // At this order the tridiagonal solver's leaves count for little.
  const auto a = generated(io::Family::symmetric, tile * (2 * ranks() + 1), tile);
  const auto flops_of = [](const auto& call) {
    const double before = shared_runtime().statistics().flops;
    call();
    return shared_runtime().statistics().flops - before;
  };
  const double for_vectors = flops_of([&] { eigh(a).get(); }) - flops_of([&] { eigvalsh(a).get(); });
  const auto [least, most] = std::ranges::minmax(from_all_ranks(shared_runtime(), for_vectors));
  CHECK(most < 1.25 * least);
}

TEST_CASE("received tiles are released as the call goes on") {
  stop_shared_runtime();  // The peak is that of a runtime's life.
  constexpr Index n = 1536;
  const auto a = generated(io::Family::spd, n, 64);
  const MemoryUse before = shared_runtime().statistics().host;
  cholesky(a).get();
  shared_runtime().wait_all();
  const Statistics after = shared_runtime().statistics();
  CHECK(after.host.current == before.current);
  // The budget for parcels is 4 MiB at this size. A panel that comes and one that goes are kept beside it.
  constexpr std::size_t panel = n * 64 * sizeof(double);
  CHECK(after.host.peak - before.current <= (std::size_t{4} << 20) + 2 * panel);
}

}  // namespace
}  // namespace tilewave::test
