// Living in someone else's process.
#include <cblas.h>
#include <sched.h>

#include <csignal>
#include <thread>

#include "tests/runtime/support.hpp"
#include "tests/support/accuracy.hpp"

extern "C" {
[[gnu::weak]] int openblas_get_num_threads();  // NOLINT(readability-redundant-declaration)
[[gnu::weak]] void openblas_set_num_threads(int count);
}

namespace tilewave::test {
namespace {

cpu_set_t affinity() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof(mask), &mask);
  return mask;
}

TEST_ON_EACH_DEVICE("workers stay in the caller's affinity mask, which is left as it was") {
  const cpu_set_t original = affinity();
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET(sched_getcpu(), &one_core);
  sched_setaffinity(0, sizeof(one_core), &one_core);
  const auto is_one_core = [&](cpu_set_t mask) { return CPU_EQUAL(&mask, &one_core); };
  for (const bool bind : {false, true}) {
    Testbed bed(device, {.bind = bind});
    CHECK(bed.runtime.info().cpu_workers == 1);
    run_on(Matrix<double>(bed.runtime, 1, 1), [&](InOut<double>) { CHECK(is_one_core(affinity())); }).get();
    CHECK(is_one_core(affinity()));
  }
  sched_setaffinity(0, sizeof(original), &original);
}

TEST_CASE("the BLAS has one thread in tasks, and the caller's count afterwards" *
          doctest::skip(!openblas_set_num_threads)) {
  const int original = openblas_get_num_threads();
  openblas_set_num_threads(3);
  Testbed bed(Device::cpu);
  run_on(Matrix<double>(bed.runtime, 1, 1), [](InOut<double>) { CHECK(openblas_get_num_threads() == 1); }).get();

  constexpr Index n = 400;
  const Operand<double> a(bed.runtime, min_matrix<double>(n), {.tile = 64});
  const auto solving = eigvalsh(a.matrix());
  const auto ones = constant_matrix<double>(n, n, 1);
  do {
    Dense<double> square(n, n);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, ones.elements.data(), n, ones.elements.data(), n,
                0, square.elements.data(), n);
    CHECK(identical(square, constant_matrix<double>(n, n, n)));
  } while (!solving.ready());
  const Spectrum spectrum = min_matrix_spectrum(n);
  CHECK(values_ratio<double>(solving.get(), spectrum, n, spectrum.back()) <= ratio_limit);
  bed.runtime.wait_all();
  CHECK(openblas_get_num_threads() == 3);
  openblas_set_num_threads(original);
}

TEST_ON_EACH_DEVICE("the caller's signal handlers and environment are kept") {
  const auto mine = +[](int) {};
  const auto before = std::signal(SIGINT, mine);
  {
    const Testbed bed(device);
    CHECK(std::getenv("STARPU_SILENT") == nullptr);
    CHECK((std::signal(SIGINT, mine) == mine));
  }
  CHECK((std::signal(SIGINT, before) == mine));
}

TEST_ON_EACH_DEVICE("it runs with a home folder that is missing or read-only") {
  const Variable cache("XDG_CACHE_HOME", "");
  for (const char* folder : {"/proc/no-such-home", "/proc"}) {
    const Variable home("HOME", folder);
    Testbed bed(device);
    check_runtime_works(bed.runtime);
  }
}

}  // namespace
}  // namespace tilewave::test
