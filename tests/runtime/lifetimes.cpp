// Matrices, futures, the runtime and the process may end in any order.
#include <latch>
#include <thread>

#include "tests/runtime/support.hpp"
#include "tests/support/shell.hpp"

namespace tilewave::test {
namespace {

TEST_ON_EACH_DEVICE("matrices and futures may go before their calls, or outlive the runtime") {
  Matrix<double> kept;
  {
    Testbed bed(device);
    kept = Matrix<double>(bed.runtime, 300, 300, Memory::pageable, {.tile = 50});
    const Matrix<double> ones(bed.runtime, 300, 300, bed.memories().back());
    fill(ones, 1);
    gemm(Op::none, Op::none, 1, ones, ones, 0, kept);
  }
  CHECK(kept.view()(299, 17) == 300);
  CHECK_THROWS_WITH_AS(fill(kept, 0), "this matrix's runtime has stopped", InvalidArgument);
}

TEST_ON_EACH_DEVICE("a matrix that goes with tasks pending is freed after them, or is up to date if wrapped") {
  Testbed bed(device);
  Dense<double> elements(100, 100);
  {
    const auto wrapped = wrap(bed.runtime, elements.elements.data(), 100, 100, 100, {.tile = 30});
    Matrix<double> owned(bed.runtime, 100, 100, bed.memories().back());
    const Gate gate(owned);
    fill(owned, 5);
    const auto pending = copy(owned, wrapped);
    owned = {};
    CHECK_FALSE(pending.ready());
  }
  CHECK(identical(elements, constant_matrix<double>(100, 100, 5)));
  bed.runtime.wait_all();
  CHECK(bed.runtime.statistics().host.current + bed.runtime.statistics().gpu.current == 0);
}

TEST_ON_EACH_DEVICE("results and errors wait for a reader beyond the runtime's end, which logs what is alive") {
  const ScratchFolder folder;
  auto bed = std::make_unique<Testbed>(device, Settings{.log = folder.path("log")});
  const Matrix<double> a(bed->runtime, 40, 40, bed->memories().back(), {.tile = 16});
  fill(a, -1);
  const auto modes = eigh(a);
  const auto failing = cholesky(a);
  bed = nullptr;
  CHECK(contains(file_contents(folder.path("log")), "stopped; 2 matrices are still alive"));

  Testbed next(device);
  CHECK(modes.get().values.front() == doctest::Approx(-40));
  CHECK(std::abs(download(modes.get().vectors)(7, 0)) == doctest::Approx(std::sqrt(1.0 / 40)));
  CHECK(failure_of<NotPositiveDefinite>(failing).pivot == 1);
  CHECK_THROWS_AS(copy(a, Matrix<double>(next.runtime, 40, 40)), InvalidArgument);
  check_runtime_works(next.runtime);
}

TEST_ON_EACH_DEVICE("threads that go on calling while the runtime stops get their result or an error") {
  constexpr int threads = 4;
  for (int cycle = 0; cycle < 5; ++cycle) {
    auto bed = std::make_unique<Testbed>(device);
    std::latch calling(threads);
    const auto call_until_refused = [&](const Matrix<double>& a) {
      fill(a, 0).get();
      calling.count_down();
      for (double value = 1;; ++value) {
        try {
          fill(a, value).get();
        } catch (const InvalidArgument&) {
          CHECK(a.view()(7, 7) == value - 1);
          return;
        }
      }
    };
    std::vector<std::jthread> callers;
    for (int i = 0; i < threads; ++i) callers.emplace_back(call_until_refused, Matrix<double>(bed->runtime, 8, 8));
    calling.wait();
    bed = nullptr;
  }
}

constexpr int chosen_status = 42;

/// Like cuBLAS, it makes a static object on its first use, and needs it in every later one.
void use_lazy_library() {
  static std::atomic<bool> has_ended = false;
  static const std::shared_ptr<void> state(nullptr, [](void* /*nothing*/) { has_ended = true; });
  if (has_ended) std::_Exit(chosen_status + 1);
}

[[noreturn]] void exit_during_a_product(Device device) {
  Testbed bed(device);
  const Matrix<double> other(bed.runtime, 1, 1);
  run_on(other, [](InOut<double>) { use_lazy_library(); }).get();
  const Matrix<double> a(bed.runtime, 1500, 1500);
  const Matrix<double> product(bed.runtime, 1500, 1500);
  fill(a, 1);
  const auto first = gemm(Op::none, Op::none, 1, a, a, 0, product);
  for (int i = 0; i < 2; ++i) gemm(Op::none, Op::none, 1, a, a, 1, product);
  run_on(other, [](InOut<double>) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    use_lazy_library();
  });
  while (first.progress().fraction == 0) std::this_thread::yield();
  std::exit(chosen_status);
}

TEST_ON_EACH_DEVICE("a program may exit while tasks run") {
  if (std::getenv("TEST_IS_THE_PROGRAM") != nullptr) exit_during_a_product(device);
  const std::string name = std::string("a program may exit*") + (device == Device::gpu ? "GPU" : "CPU");
  const std::string self = shell_word(std::filesystem::read_symlink("/proc/self/exe"));
  const Outcome outcome =
      run_script(".", "TEST_IS_THE_PROGRAM=1 timeout 100" + self + shell_word("--test-case=" + name));
  CHECK(outcome.status == chosen_status);
  CHECK(outcome.err == "");
}

}  // namespace
}  // namespace tilewave::test
