#include <atomic>

#include "tests/ranks/support.hpp"
#include "tilewave/mpi.hpp"

namespace tilewave::test {
namespace {

constexpr Distribution small_tiles{.tile = 6};

bool is_last() { return rank() == ranks() - 1; }

void check_runtime_still_works() {
  const auto a = random_positive_definite<double>(20, 1);
  const auto factor = spread(triangle_of(a, Triangle::lower), small_tiles);
  cholesky(factor).get();
  CHECK(cholesky_ratio(a, collected(factor), Triangle::lower) <= ratio_limit);
}

TEST_CASE("every rank gets the same numerical error, and the right-hand sides stay as they were") {
  const auto b = random_matrix<double>(31, 8, 1);
  const auto sides = spread(b, small_tiles);
  for (const Index bad : {0, 8, 30}) {
    auto a = random_positive_definite<double>(31, 2);
    a(bad, bad) = -1;
    CHECK(failure_of<NotPositiveDefinite>(solve_positive_definite(spread(a, small_tiles), sides)).pivot == bad + 1);
    CHECK(failure_of<NotPositiveDefinite>(eigh(spread(a, small_tiles), spread(a, small_tiles))).pivot == bad + 1);
    for (Index row = 0; row < 31; ++row) a(row, bad) = 0;
    CHECK(failure_of<Singular>(solve(spread(a, small_tiles), sides)).pivot == bad + 1);
    const auto x = distributed_matrix<double>(shared_runtime(), 31, 8, small_tiles);
    failure_of<RankDeficient>(least_squares(spread(a, small_tiles), sides, x));
    a(30, bad) = not_a_number<double>;
    for (const NotFinite& error : {failure_of<NotFinite>(eigh(spread(a, small_tiles))),
                                   failure_of<NotFinite>(factor_qr(spread(a, small_tiles)))}) {
      CHECK(error.row == 31);
      CHECK(error.col == bad + 1);
    }
    CHECK(identical(collected(sides), b));
  }
  check_runtime_still_works();
}

TEST_CASE("a failure reaches the calls that read its output") {
  const auto a = spread(constant_matrix<double>(20, 20, 1), small_tiles);
  const auto b = spread(constant_matrix<double>(20, 2, 1), small_tiles);
  cholesky(a);
  CHECK(failure_of<NotPositiveDefinite>(cholesky_solve(a, b)).pivot == 2);
}

struct Touch {
  static constexpr std::string_view name = "touch";
  void cpu(InOut<double> /*tile*/) const {}
};

TEST_CASE("what one rank throws or cancels fails the call on all") {
  const auto a = spread(constant_matrix<double>(20, 20, 1), small_tiles);
  const auto give_up = [](const Graph& graph, const Tiles<double>& tiles) {
    for (int round = 0; round < 5000; ++round) graph.submit(Touch{}, tiles.block({0, 1}, {0, 1}));
    if (is_last()) throw FileError("the disk is full");
    graph.wait_for(tiles.region());
  };
  CHECK_SAYS(failure_of<FileError>(submit("give up", give_up, a)).what(), "the disk is full");

  std::atomic<bool> cancelled = false;
  const auto call = submit(
      "wait", [&](const Graph& /*graph*/, const Tiles<double>& /*a*/) { cancelled.wait(false); }, a);
  if (is_last()) call.cancel();
  cancelled = true;
  cancelled.notify_all();
  failure_of<Cancelled>(call);
  check_runtime_still_works();
}

TEST_CASE("arguments that differ between ranks are an error" * doctest::test_suite("several ranks")) {
  Runtime& runtime = shared_runtime();
  const auto whole = random_positive_definite<double>(20, 1);
  const auto fresh = [&] { return spread(whole, small_tiles); };
  const auto a = fresh();
  const auto b = fresh();
  const std::string last = "rank " + std::to_string(ranks() - 1);

  CHECK_SAYS(refusal_of([&] { distributed_matrix<double>(runtime, is_last() ? 21 : 20, 20); }),
             last + " makes a matrix of 21 x 20");
  CHECK_SAYS(refusal_of([&] { cholesky(is_last() ? b : a).get(); }), last + " calls cholesky on matrix");
  CHECK_SAYS(refusal_of([&] { is_last() ? fill(a).get() : cholesky(a).get(); }), last + " calls fill");
  const std::string options = "their options, scalars or settings differ";
  CHECK_SAYS(refusal_of([&] { cholesky(fresh(), {is_last() ? Triangle::upper : Triangle::lower}).get(); }), options);
  CHECK_SAYS(refusal_of([&] { gemm(Op::none, Op::none, rank(), a, a, 0, b).get(); }), options);
  CHECK_SAYS(refusal_of([&] { eigh(a, {.select = lowest(1 + rank())}).get(); }), options);
  CHECK_SAYS(refusal_of([&] { cholesky(a.block({0, 10 + rank()}, {0, 10 + rank()})).get(); }), options);

  // The rank whose driver throws at once makes no further call that could release the others.
  CHECK_SAYS(refusal_of([&] { eigh(a, {.select = lowest(is_last() ? 21 : 2)}).get(); }),
             is_last() ? "cannot select 21" : last + " has refused");
  MPI_Barrier(MPI_COMM_WORLD);

  std::vector<double> local(400);
  CHECK_SAYS(refusal_of([&] { wrap_local(runtime, local.data(), 20, 20, is_last() ? 1 : 20, small_tiles); }),
             last + ": the leading dimension is 1");
  check_runtime_still_works();
}

TEST_CASE("a rank that cannot start, or stops early, fails the others") {
  const auto a = spread(random_positive_definite<double>(20, 1), small_tiles);
  if (!is_last()) CHECK_SAYS(refusal_of([&] { cholesky(a).get(); }), "has stopped its runtime");
  stop_shared_runtime();
  CHECK_SAYS(refusal_of([] { Runtime(Communicator::world(), {.sched = is_last() ? "unheard-of" : "tilewave"}); }),
             "unheard-of");
}

TEST_CASE("what cannot be distributed says so") {
  Runtime& runtime = shared_runtime();
  const auto a = spread(random_positive_definite<double>(12, 1), small_tiles);
  const auto b = spread(random_matrix<double>(12, 12, 1), small_tiles);
  const std::string refused = "does not take distributed matrices";
  CHECK_SAYS(refusal_of([&] { solve_mixed(a, b); }), "solve_mixed " + refused);
  CHECK_SAYS(refusal_of([&] { tridiagonalize(a); }), refused);
  CHECK_SAYS(refusal_of([&] { eigh_banded(a); }), refused);
  CHECK_SAYS(refusal_of([&] { eigh(a, {.algorithm = EigenAlgorithm::direct}); }), refused);
  CHECK_SAYS(refusal_of([&] { norm(a, b.block({0, 1}, {0, 12})); }), refused);
  CHECK_SAYS(refusal_of([&] { (void)a.view(); }), "local_view()");
  CHECK_SAYS(refusal_of([&] {
               distributed_matrix<double>(runtime, 9, 9, {.grid = Shape{ranks(), 2}});
             }),
             "cannot be made of");
  CHECK_SAYS(refusal_of([&] { distributed_matrix<double>(runtime, 9, 9, {.first_row = 4}); }), "outside the grid");
  CHECK_SAYS(refusal_of([&] { gather(runtime, a, ranks(), View<double>{}); }), "the root is rank");
  check_runtime_still_works();
  stop_shared_runtime();
  Runtime serial(rank_settings());
  CHECK_SAYS(refusal_of([&] { distributed_matrix<double>(serial, 9, 9); }), "given a Communicator");
}

}  // namespace
}  // namespace tilewave::test
