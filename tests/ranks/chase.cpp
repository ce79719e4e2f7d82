// The chase across ranks, against the same chase in one process.
#include "codelets/eigen/chase.hpp"

#include "algorithms/band/band.hpp"
#include "algorithms/core/blas.hpp"
#include "tests/ranks/support.hpp"
#include "tilewave/mpi.hpp"

namespace tilewave::test {
namespace {

using codelets::ChaseGeometry;

struct Chased {
  Dense<double> tridiagonal;
  Dense<double> transformed;  ///< Q times some fixed columns.
  double flops = 0;           ///< This rank's.
  double sent = 0;            ///< Elements, by this rank.
};

Chased chase(Runtime& runtime, ChaseGeometry geometry, bool on_ranks, bool keeps_q) {
  const Index n = geometry.order;
  const Index bandwidth = geometry.bandwidth;
  const auto random = random_matrix<double>(bandwidth + 1, n, 1);
  auto band = tabulate<double>(2 * bandwidth, n,
                               [&](Index i, Index j) { return i <= bandwidth && i + j < n ? random(i, j) : 0; });
  Chased chased{Dense<double>(n, 2), random_matrix<double>(n, 3, 2)};
  const auto wrapped = [&](Dense<double>& a) { return wrap(runtime, a.elements.data(), a.rows, a.cols, a.ld()); };
  const auto build = [&](const Graph& graph, const Tiles<double>& input, const Tiles<double>& tridiagonal,
                         const Tiles<double>& z, const Tiles<double>& /*marker*/) {
    const Tiles<double> diagonals = algorithms::make_diagonals<double>(graph, {input.rows(), n});
    algorithms::copy(graph, input, diagonals);
    detail::Reflectors<double> q;
    algorithms::chase_band<double>(graph, geometry, diagonals, {keeps_q ? &q : nullptr},
                                   [&](const auto& steps, const auto& cols, const auto& stored) {
                                     graph.submit(codelets::Chase<double>{steps}, cols, stored.front());
                                   });
    algorithms::copy(graph, algorithms::two_diagonals(graph, diagonals), tridiagonal);
    algorithms::apply_reflectors(graph, q, Op::none, z);
  };
  // One distributed matrix makes the call a distributed one.
  const auto marker = on_ranks ? distributed_matrix<double>(runtime, 1, 1) : Matrix<double>(runtime, 1, 1);
  const Statistics before = runtime.statistics();
  submit("chase", build, wrapped(band), wrapped(chased.tridiagonal), wrapped(chased.transformed), marker).get();
  chased.flops = runtime.statistics().flops - before.flops;
  chased.sent = double(runtime.statistics().sent - before.sent) / sizeof(double);
  return chased;
}

TEST_SUITE("several ranks") {
  TEST_CASE("ranks that take turns at the chase get one process's band and reflectors") {
    stop_shared_runtime();
    // Each order is just large enough for the first sweeps to be chased in turns.
    for (const ChaseGeometry geometry : {ChaseGeometry{4701, 64}, {2403, 8}, {3301, 5}}) {
      CAPTURE(geometry.bandwidth);
      const Index workers = geometry.bandwidth == 5 ? 2 : 1;
      Runtime runtime(communicator(MPI_COMM_WORLD), {.cpus = workers, .gpus = 0, .profile = "none"});
      const Chased alone = chase(runtime, geometry, false, true);
      const Chased together = chase(runtime, geometry, true, true);
      CHECK(identical(together.tridiagonal, alone.tridiagonal));
      CHECK(difference_ratio<double>(together.transformed, alone.transformed, geometry.order,
                                     one_norm(alone.transformed)) <= ratio_limit);
    }
  }

  TEST_CASE("the ranks share the chase's flops evenly, and the band travels once in a turn") {
    stop_shared_runtime();
    constexpr ChaseGeometry geometry{3600, 16};
    Runtime runtime(communicator(MPI_COMM_WORLD), {.cpus = 1, .gpus = 0, .profile = "none"});
    const Chased own = chase(runtime, geometry, true, false);
    const auto squared = double(geometry.order * geometry.order);
    CHECK(own.flops * ranks() == doctest::Approx(6 * squared * geometry.bandwidth).epsilon(0.15));
    // A turn is at least 20 sweeps, and here half of the flops are chased in turns.
    CHECK(own.sent * ranks() / squared > 0.2);
    CHECK(own.sent * ranks() / squared < geometry.bandwidth / 20.0);
  }
}

}  // namespace
}  // namespace tilewave::test
