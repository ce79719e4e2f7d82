// Calls that their caller runs itself.
#include <thread>

#include "tests/runtime/support.hpp"
#include "tilewave/worker.hpp"

namespace tilewave::test {
namespace {

using namespace std::chrono_literals;

Memory memory_for(Device device) { return device == Device::gpu ? Memory::device : Memory::pageable; }

bool runs_on_this_thread(const Matrix<double>& a) {
  std::thread::id runner;
  run_on(a, [&](InOut<double>) { runner = std::this_thread::get_id(); }).get();
  return runner == std::this_thread::get_id();
}

TEST_CASE("only small calls in a blocking scope run on the caller's thread") {
  Testbed bed(Device::cpu);
  const Matrix<double> small(bed.runtime, 128, 128);
  CHECK_FALSE(runs_on_this_thread(small));
  const BlockingScope blocking;
  CHECK(runs_on_this_thread(small));
  CHECK_FALSE(runs_on_this_thread(Matrix<double>(bed.runtime, 257, 1)));
  CHECK_FALSE(runs_on_this_thread(Matrix<double>(bed.runtime, 8, 8, Memory::pageable, {.tile = 4})));
  run_on(small, [](InOut<double>) { CHECK(inside_codelet()); }).get();
  CHECK_FALSE(inside_codelet());
  CHECK_THROWS_AS(run_on(small, [&](InOut<double>) { bed.runtime.wait_all(); }).get(), InvalidArgument);
}

TEST_ON_EACH_DEVICE("small calls give the bits that the workers give") {
  Testbed bed(device);
  const auto results = [&](Index n, bool are_at_once) {
    const auto operand = [&](const Dense<double>& elements) {
      return Operand<double>(bed.runtime, elements, {.memory = memory_for(device)});
    };
    std::vector<Dense<double>> all;
    const auto keep = [&](const auto& call, const Operand<double>& output) {
      if (are_at_once) CHECK(call.ready());
      call.get();
      all.push_back(output.read());
    };
    const auto a = operand(min_matrix<double>(n));
    const auto b = operand(second_difference<double>(n));
    keep(solve_expert(a.matrix(), b.matrix(), {.keep_input = true}), b);
    const auto vectors = operand(Dense<double>(n, n));
    keep(copy(eigh(a.matrix()).get().vectors, vectors.matrix()), vectors);
    keep(factor_qr(b.matrix()).get().form_q(vectors.matrix()), vectors);
    keep(factor_lu(b.matrix()), b);
    keep(cholesky(a.matrix()), a);
    return all;
  };
  for (const Index n : {1, 5, 130}) {
    const auto by_workers = results(n, false);
    const BlockingScope blocking;
    const auto by_caller = results(n, true);
    for (std::size_t k = 0; k < by_workers.size(); ++k) CHECK_MESSAGE(identical(by_caller[k], by_workers[k]), n, k);
  }
}

TEST_ON_EACH_DEVICE("a small call fails as others do, and leaves the right-hand sides as they were") {
  Testbed bed(device);
  const Layout layout{.memory = memory_for(device)};
  const Operand<double> zero(bed.runtime, Dense<double>(6, 6), layout);
  const Operand<double> b(bed.runtime, min_matrix<double>(6), layout);
  const BlockingScope blocking;
  CHECK_THROWS_AS(solve(zero.matrix(), b.matrix()).get(), Singular);
  CHECK_THROWS_AS(solve_positive_definite(zero.matrix(), b.matrix()).get(), NotPositiveDefinite);
  CHECK(b.unchanged());
  const auto unseen = cholesky(zero.matrix());
  CHECK_THROWS_AS(copy(zero.matrix(), b.matrix()).get(), NotPositiveDefinite);
  CHECK(b.unchanged());
}

TEST_CASE("a larger call that is one chain of tasks on the GPU runs on the caller's thread too" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 2100;
  const Operand<double> a(bed.runtime, min_matrix<double>(n), {.memory = Memory::device});
  const BlockingScope blocking;
  const auto call = cholesky(a.matrix());
  CHECK(call.ready());
  call.get();
  CHECK(a.read()(n - 1, n - 1) == 1);
  CHECK_FALSE(runs_on_this_thread(a.matrix()));
  const Operand<double> b(bed.runtime, min_matrix<double>(2048), {.memory = Memory::device});
  CHECK(factor_lu(b.matrix()).ready());
  CHECK(factor_qr(b.matrix()).ready());
}

TEST_ON_EACH_DEVICE("a solve checks its right-hand sides only if it is asked to") {
  Testbed bed(device);
  const BlockingScope blocking;
  for (const Index n : {6, 300}) {
    Dense<double> sides = constant_matrix<double>(n, 3, 1);
    sides(4, 2) = not_a_number<double>;
    const Operand<double> a(bed.runtime, min_matrix<double>(n), {.memory = memory_for(device)});
    const Operand<double> b(bed.runtime, sides, {.memory = memory_for(device)});
    CHECK_THROWS_AS(solve(a.matrix(), b.matrix(), {.keep_input = true, .check_b = true}).get(), NotFinite);
    CHECK(b.unchanged());
    const Operand<double> again(bed.runtime, sides, {.memory = memory_for(device)});
    CHECK_THROWS_AS(solve_expert(a.matrix(), again.matrix(), {.keep_input = true, .check_b = true}).get(), NotFinite);
    CHECK(again.unchanged());
    const Operand<double> unchecked(bed.runtime, sides, {.memory = memory_for(device)});
    solve(a.matrix(), unchecked.matrix()).get();
    CHECK(std::isnan(unchecked.read()(4, 2)));
    CHECK(unchecked.read()(0, 0) == 1);
  }
}

TEST_CASE("a small call keeps its place behind and before the workers' calls") {
  Testbed bed(Device::cpu, {.cpus = 2});
  std::vector<double> memory{1};
  const auto a = wrap(bed.runtime, memory.data(), 1, 1, 1);
  const auto times = [](const Matrix<double>& matrix, double factor) {
    return run_on(matrix, [factor](InOut<double> elements) { elements(0, 0) = factor * elements(0, 0) + 1; });
  };
  const BlockingScope blocking;
  std::optional<Future<void>> nested;
  run_on(a, [&](InOut<double> elements) {
    nested = times(a, 10);
    CHECK_FALSE(nested->wait_for(20ms));
    elements(0, 0) = 2;
  }).get();
  times(a, 100);
  times(wrap(bed.runtime, memory.data(), 1, 1, 1), 2).get();
  CHECK(memory[0] == 4203);
}

TEST_ON_EACH_DEVICE("const data is read, and never written") {
  Testbed bed(device);
  const std::vector<double> constant{2, 1, 1, 2};
  const Matrix<double> a = wrap(bed.runtime, constant.data(), 2, 2, 2);
  CHECK_THROWS_WITH_AS(cholesky(a).get(), "the call 'cholesky' would write a matrix that was wrapped as const",
                       InvalidArgument);
  const auto refused = fill(a, 7);  // Unseen, it must not spoil the matrix either.
  CHECK(eigvalsh(a).get().back() == doctest::Approx(3));
  CHECK_THROWS_AS(refused.get(), InvalidArgument);
  CHECK(constant == std::vector<double>{2, 1, 1, 2});
}

}  // namespace
}  // namespace tilewave::test
