// Settings change where and when tasks run, never the answer.
#include "tests/algorithms/checks.hpp"

namespace tilewave::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

TEST_ON_EACH_DEVICE("every scheduler gives the right results") {
  const auto a = random_positive_definite<double>(330, 1);
  const auto h = random_hermitian<double>(330, 2);
  const Spectrum spectrum = eigenvalues(h);
  for (const Settings& settings : {Settings{}, {.sched = "dmdas"}, {.sched = "prio"}, {.sched = "lws"}}) {
    INFO("scheduler ", settings.sched.value_or("default"));
    Testbed bed(device, settings);
    for (const Memory memory : bed.memories()) {
      check_solve(bed, a, 70, {}, {.memory = memory, .tile = 64});
      check_eigenproblem(bed, h, spectrum, two_stage, {.memory = memory, .tile = 64});
    }
  }
}

TEST_ON_EACH_DEVICE("any share of the back-transformation may go to the CPU") {
  for (const double share : {0.0, 0.3, 1.0}) {
    CAPTURE(share);
    Testbed bed(device, {.cpu_share = share});
    for_each_precision([&]<class T>() {
      const auto a = random_hermitian<T>(400, bed.next_seed());
      check_eigenproblem(bed, a, eigenvalues(a), two_stage, bed.next_layout({96}));
    });
  }
}

TEST_CASE("cholesky is right under any cap on memory on the GPU" * needs_gpu()) {
  const auto a = min_matrix<double>(2048);
  const auto ones = triangle_of(constant_matrix<double>(2048, 2048, 1), Triangle::lower);
  for (const std::size_t cap : {16 * mebibyte, 5 * mebibyte, mebibyte}) {
    CAPTURE(cap);
    Testbed bed(Device::gpu, {.gpu_memory = cap});
    const Operand<double> factor(bed.runtime, a, {.tile = 512}, Triangle::lower);
    const bool too_small_for_a_task = cap < 16 * mebibyte;
    bed.finish(cholesky(factor.matrix()), too_small_for_a_task);
    CHECK(identical(factor.read(), ones));
    CHECK(bed.runtime.statistics().gpu.peak <= cap);
  }
}

TEST_CASE("the eigensolver is right under a cap below its needs on the GPU" * needs_gpu()) {
  const auto a = random_hermitian<double>(1024, 1);
  const Spectrum spectrum = eigenvalues(a);
  const auto check_under = [&](std::size_t cap, const std::string& policy) {
    INFO("cap ", cap, ", scheduler ", policy);
    Testbed bed(Device::gpu, {.gpu_memory = cap, .sched = policy});
    const Operand<double> input(bed.runtime, a, {.tile = 256}, Triangle::lower);
    check_eigenpairs(a, eigh(input.matrix(), two_stage).get(), spectrum);
    input.check_surroundings();
    CHECK(bed.runtime.statistics().gpu.peak <= cap);
  };
  check_under(12 * mebibyte, "tilewave");  // The matrix takes 8.
  for (const char* policy : {"tilewave", "dmdas", "prio", "lws"}) check_under(4 * mebibyte, policy);
}

}  // namespace
}  // namespace tilewave::test
