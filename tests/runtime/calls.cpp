// Futures, failures and threads.
#include <thread>

#include "tests/runtime/support.hpp"

namespace tilewave::test {
namespace {

using namespace std::chrono_literals;

/// Throws the device that it runs on.
struct Throw {
  static constexpr std::string_view name = "throw";

  void cpu(InOut<double> /*a*/) const { throw Device{Device::cpu}; }
  void cuda(Stream& /*stream*/, InOut<double> /*a*/) const { throw Device{Device::gpu}; }
};

TEST_ON_EACH_DEVICE("the runtime starts, stops and starts again") {
  for (const Index cpus : {1, 3, 2}) {
    Testbed bed(device, {.cpus = cpus});
    CHECK(bed.runtime.info().cpu_workers == cpus);
    CHECK(bed.runtime.has_gpu() == (device == Device::gpu));
    CHECK_THROWS_AS(Runtime{}, InvalidArgument);
    check_runtime_works(bed.runtime);
  }
}

TEST_ON_EACH_DEVICE("a future can be polled, waited on with a timeout, and cancelled") {
  Testbed bed(device);
  const Matrix<double> a(bed.runtime, 10, 10);
  const auto first = fill(a, 1);
  Gate gate(a);
  const auto second = fill(a, 2);
  CHECK(first.wait_for(1h));
  CHECK_FALSE(second.ready());
  CHECK_FALSE(second.wait_for(5ms));
  first.cancel();
  second.cancel();
  gate.open();
  CHECK_NOTHROW(first.get());
  CHECK_THROWS_AS(second.get(), Cancelled);
  CHECK(second.progress().fraction == 1);
  CHECK(a.view()(9, 9) == 1);
}

TEST_ON_EACH_DEVICE("what a codelet throws reaches its call and those that read its output") {
  Testbed bed(device);
  const Matrix<double> a(bed.runtime, 10, 10);
  const Matrix<double> b(bed.runtime, 10, 10);
  const auto thrown = run_on(a, [](InOut<double>) { throw std::domain_error("mine"); });
  CHECK_THROWS_WITH_AS(copy(a, b).get(), "mine", std::domain_error);
  CHECK_THROWS_AS(thrown.get(), std::domain_error);
  fill(a, 3);
  copy(a, b).get();
  CHECK(b.view()(0, 9) == 3);
}

TEST_ON_EACH_DEVICE("anything may be thrown, by a body or while the graph is built") {
  Testbed bed(device);
  const Matrix<double> a(bed.runtime, 10, 10);
  const auto in_body = [](const Graph& graph, const Tiles<double>& tiles) { graph.submit(Throw{}, tiles); };
  CHECK(failure_of<Device>(submit("throw", in_body, a)) == device);
  CHECK(failure_of<int>(submit(
            "throw", [](const Graph&, const Tiles<double>&) { throw 7; }, a)) == 7);
  check_runtime_works(bed.runtime);
}

TEST_ON_EACH_DEVICE("a solver that is cancelled at any point is right or cancelled, and the next one is right") {
  Testbed bed(device, {.band = 4});
  const Operand<double> a(bed.runtime, second_difference<double>(60), {.tile = 16});
  const auto largest = doctest::Approx(second_difference_spectrum(60).back());
  const auto tasks_run = [&] { return bed.runtime.statistics().cpu_tasks + bed.runtime.statistics().gpu_tasks; };
  // An interval makes the graph wait for data half way.
  const auto solve = [&] { return eigh(a.matrix(), {.select = Interval{1, 4}}); };
  CHECK(solve().get().values.back() == largest);
  const Index tasks = tasks_run();
  int cancelled = 0;
  for (Index done = 0; done < tasks; done += tasks / 20) {
    const Index target = tasks_run() + done;
    const auto call = solve();
    while (tasks_run() < target && !call.ready()) std::this_thread::yield();
    call.cancel();
    try {
      const double found = call.get().values.back();
      CHECK(found == largest);
    } catch (const Cancelled&) {
      ++cancelled;
    }
  }
  CHECK(cancelled > 0);
  CHECK(a.unchanged());
  CHECK(solve().get().values.back() == largest);
}

TEST_ON_EACH_DEVICE("eight threads share an input, and one's failures do not reach the others") {
  Testbed bed(device);
  constexpr Index n = 60;
  const Operand<double> shared(bed.runtime, min_matrix<double>(n), {.tile = 20});
  const auto first_column = [&] { return Operand<double>(bed.runtime, constant_matrix<double>(n, 1, 1), {}); };
  const std::vector<std::function<void()>> uses{
      [&] { CHECK(eigh(shared.matrix()).get().values.back() == doctest::Approx(min_matrix_spectrum(n).back())); },
      [&] { check_runtime_works(bed.runtime, {.tile = 16}, n); },
      [&] {
        const auto b = first_column();
        solve(shared.matrix(), b.matrix(), {.keep_input = true}).get();
        CHECK(b.read()(0, 0) == doctest::Approx(1));
      },
      [&] {
        const auto x = first_column();
        least_squares(shared.matrix(), first_column().matrix(), x.matrix(), {.keep_input = true}).get();
        CHECK(x.read()(0, 0) == doctest::Approx(1));
      },
      [&] {
        const Operand<double> zero(bed.runtime, Dense<double>(n, n), {.tile = 16});
        CHECK_THROWS_AS(cholesky(zero.matrix()).get(), NotPositiveDefinite);
      },
      [&] { eigvalsh(shared.matrix()).cancel(); }};
  std::vector<std::jthread> callers;
  for (std::size_t thread = 0; thread < 8; ++thread) {
    callers.emplace_back([&, thread] {
      for (std::size_t turn = 0; turn < uses.size(); ++turn) uses[(thread + turn) % uses.size()]();
    });
  }
}

TEST_CASE("a task may not wait, nor name a matrix that its call was not given") {
  Testbed bed(Device::cpu);
  const Matrix<double> a(bed.runtime, 4, 4);
  const Matrix<double> other(bed.runtime, 4, 4);
  CHECK_THROWS_AS(run_on(a, [&](InOut<double>) { bed.runtime.wait_all(); }).get(), InvalidArgument);
  const auto stray = [tiles = other.tiles()](const Graph& graph, const Tiles<double>&) { graph.submit(Run{}, tiles); };
  CHECK_THROWS_AS(submit("stray", stray, a).get(), InvalidArgument);
}

}  // namespace
}  // namespace tilewave::test
