#include "tests/ranks/support.hpp"
#include "tilewave/mpi.hpp"

namespace tilewave::test {
namespace {

/// ScaLAPACK's rule, index by index.
std::vector<Index> owned(Index length, Index tile, Index place, Index first_place, Index places) {
  std::vector<Index> indices;
  for (Index index = 0; index < length; ++index) {
    if ((index / tile + first_place) % places == place) indices.push_back(index);
  }
  return indices;
}

TEST_CASE("a wrapped local array has ScaLAPACK's layout") {
  const auto whole = random_matrix<double>(23, 17, 1);
  const Shape grid = ranks() == 4 ? Shape{2, 2} : Shape{ranks(), 1};
  for (const bool column_major : {false, true}) {
    const Index row = column_major ? rank() % grid.rows : rank() / grid.cols;
    const Index col = column_major ? rank() / grid.rows : rank() % grid.cols;
    const Distribution layout{5, grid, column_major, int(grid.rows) - 1, 0};
    const auto rows = owned(whole.rows, 5, row, layout.first_row, grid.rows);
    const auto cols = owned(whole.cols, 5, col, layout.first_col, grid.cols);
    const auto expected = [&](Index i, Index j) { return i < std::ssize(rows) ? whole(rows[i], cols[j]) : 7.0; };
    auto local = constant_matrix<double>(std::ssize(rows) + 2, std::ssize(cols), 7);
    const auto a = wrap_local(shared_runtime(), local.elements.data(), whole.rows, whole.cols, local.ld(), layout);

    scatter(shared_runtime(), ranks() - 1, rank() == ranks() - 1 ? whole.view() : View<const double>{}, a);
    CHECK(identical(local, tabulate<double>(local.rows, local.cols, expected)));
    CHECK(local_view(a).data == local.elements.data());
    CHECK(local_view(a).rows == std::ssize(rows));
    Dense<double> back(rank() == 0 ? whole.rows : 0, whole.cols);
    gather(shared_runtime(), a, 0, back.view());
    if (rank() == 0) CHECK(identical(back, whole));
  }
}

TEST_CASE("copies go between any distributions, tiles and blocks") {
  const auto whole = random_matrix<std::complex<float>>(31, 26, 2);
  for (const Distribution& layout : distributions(7)) {
    const auto target = spread(constant_matrix<std::complex<float>>(20, 20, 0), {.tile = 4});
    copy(spread(whole, layout).block({3, 18}, {5, 17}), target.block({1, 18}, {2, 17}));
    CHECK(identical(collected(target), tabulate<std::complex<float>>(20, 20, [&](Index i, Index j) {
                      return i >= 1 && i < 19 && j >= 2 && j < 19 ? whole(i + 2, j + 3) : 0;
                    })));
  }
}

TEST_CASE("ranks may own no tile, and matrices may be empty") {
  const auto a = spread(constant_matrix<double>(3, 3, 2), {.tile = 8});
  CHECK(local_view(a).empty() == (rank() > 0));
  const auto empty = distributed_matrix<double>(shared_runtime(), 0, 0);
  cholesky(empty).get();
  CHECK(eigh(empty).get().values.empty());
  gemm(Op::none, Op::none, 1, a.block({0, 3}, {0, 0}), a.block({0, 0}, {0, 3}), 3, a).get();
  CHECK(identical(collected(a), constant_matrix<double>(3, 3, 6)));
}

struct Reverse {
  static constexpr std::string_view name = "reverse";
  void cpu(InOut<double> a) const {
    for (Index j = 0; j < a.cols; ++j) std::reverse(&a(0, j), &a(0, j) + a.rows);
  }
};

TEST_CASE("a caller's task may name a rectangle that lies on several ranks") {
  const auto whole = random_matrix<double>(19, 14, 3);
  const auto a = spread(whole, {.tile = 3});
  const auto build = [](const Graph& graph, const Tiles<double>& tiles) { graph.submit(Reverse{}, tiles); };
  submit("reverse", build, a.block({2, 15}, {1, 13}));
  CHECK(identical(collected(a), tabulate<double>(19, 14, [&](Index i, Index j) {
                    return whole(i >= 2 && i < 17 && j >= 1 ? 18 - i : i, j);
                  })));
}

TEST_CASE("a local array may lie on the GPU, where no CPU task has to fetch it") {
  Runtime& runtime = shared_runtime();
  const Distribution layout{.tile = 40, .memory = Memory::device};
  if (!runtime.has_gpu()) {
    CHECK_THROWS_AS(distributed_matrix<double>(runtime, 9, 9, layout), DeviceError);
    return;
  }
  const auto whole = random_positive_definite<double>(200, 1);
  const auto owner = spread(whole, layout);
  const View<double> local = local_view(owner);
  const auto a = wrap_local(runtime, local.data, 200, 200, local.ld, {.tile = 40});
  CHECK(a.memory() == Memory::device);
  CHECK(eigh(a).get().vectors.memory() == Memory::device);
  CHECK_SAYS(refusal_of([&] { a.order_after(nullptr); }), "wait for the stream");

  const Statistics before = runtime.statistics();
  const auto call = cholesky(a);
  call.get();
  const Statistics after = runtime.statistics();
  // Only messages cross the link, each of whole tiles and one seal, and not even they if MPI reaches the GPU.
  constexpr std::size_t tile_bytes = sizeof(double) * 40 * 40;
  const auto sealed = [](std::size_t bytes) { return bytes / tile_bytes * (tile_bytes + sizeof(std::uint64_t)); };
  const std::size_t received = after.received - before.received;
  if (std::ranges::count(call.report().kernels, "messages by CUDA-aware MPI") > 0) {
    CHECK(after.uploaded == before.uploaded);
    CHECK(after.downloaded == before.downloaded);
  } else {
    CHECK(after.uploaded - before.uploaded >= received);
    CHECK(after.uploaded - before.uploaded <= sealed(received));
    CHECK(after.downloaded - before.downloaded <= sealed(after.sent - before.sent));
  }
  const auto l = triangle_of(collected(a), Triangle::lower);
  CHECK(difference_ratio<double>(product(Op::none, Op::adjoint, l, l), whole, 200, one_norm(whole)) <= ratio_limit);
}

TEST_CASE("each half of the ranks can have a runtime of its own") {
  stop_shared_runtime();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, rank(), &half);
  Runtime runtime(communicator(half), rank_settings());
  MPI_Comm_free(&half);
  CHECK(runtime.info().rank == rank() / 2);
  const Index n = 12 + rank() % 2;
  const auto a = distributed_matrix<double>(runtime, n, n, {.tile = 4});
  fill(a, 1);
  CHECK(eigvalsh(a).get().back() == doctest::Approx(n));
}

TEST_CASE("ranks on one host share out its cores") {
  stop_shared_runtime();
  const Index cores = Runtime({.gpus = 0}).info().topology.usable_cores;
  Runtime runtime(Communicator::world(), {.gpus = 0, .profile = "none"});
  Index workers = 0;
  for (const Index own : from_all_ranks(runtime, runtime.info().cpu_workers)) workers += own;
  CHECK(workers == std::max<Index>(cores, ranks()));
}

}  // namespace
}  // namespace tilewave::test
