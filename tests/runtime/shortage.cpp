// Memory that runs out is an error with both sizes, and the next call works.
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <fstream>

#include "tests/runtime/support.hpp"
#include "tests/support/ballast.hpp"

namespace tilewave::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// The error for a matrix of that many mebibytes.
OutOfMemory refusal(Runtime& runtime, std::size_t size, Memory memory = Memory::pageable) {
  std::optional<OutOfMemory> error;
  try {
    const Matrix<double> untouched(runtime, 256, Index(size) * 512, memory);
  } catch (const OutOfMemory& caught) {
    error = caught;
  }
  REQUIRE(error.has_value());
  CHECK(error->needed == size * mebibyte);
  CHECK(error->memory == memory);
  return *error;
}

bool has_swap() {
  struct sysinfo system {};
  return sysinfo(&system) != 0 || system.totalswap > 0;
}

TEST_ON_EACH_DEVICE("a workspace that no memory holds is an error with both sizes, and the next call works") {
  Testbed bed(device);
  const Matrix<double> a(bed.runtime, 300, 300);
  const auto greedy = [](const Graph& graph, const Tiles<double>&) {
    (void)graph.workspace<double>({1 << 24, 1 << 24});
  };
  const auto error = failure_of<OutOfMemory>(submit("greedy", greedy, a));
  CHECK(error.needed >= std::size_t{8} << 48);
  CHECK(error.available > 0);
  CHECK(error.available < error.needed);
  check_runtime_works(bed.runtime);
}

TEST_CASE("host memory that another library holds is not available" * doctest::skip(has_swap())) {
  Testbed bed(Device::cpu);
  const std::string others(600 * mebibyte, 'x');
  const std::size_t machine = bed.runtime.info().topology.host_memory;
  CHECK(refusal(bed.runtime, machine / mebibyte - 500).available < machine - others.size());
  CHECK(others.find_first_not_of('x', others.size() - 1) == std::string::npos);
  check_runtime_works(bed.runtime);
}

TEST_CASE("a limit on address space is what the error calls available") {
  Testbed bed(Device::cpu);
  std::size_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{mapped_pages * getpagesize() + 500 * mebibyte, before.rlim_max};
  const std::shared_ptr<void> restore(nullptr, [&](void*) { setrlimit(RLIMIT_AS, &before); });
  REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  const OutOfMemory error = refusal(bed.runtime, 1000);
  CHECK(error.available > 250 * mebibyte);
  CHECK(error.available < 750 * mebibyte);
  CHECK_NOTHROW(Matrix<double>(bed.runtime, 256, 100 * 512));
}

#if TILEWAVE_CUDA
TEST_CASE("exclusive: GPU memory that another library holds is not available, until it is freed" * needs_gpu()) {
  Testbed bed(Device::gpu);
  GpuBallast others(2048 * mebibyte);
  const OutOfMemory error = refusal(bed.runtime, 4096, Memory::device);
  CHECK(error.available > 0);
  CHECK(error.available <= 2048 * mebibyte);
  check_runtime_works(bed.runtime);
  others.release();
  CHECK_NOTHROW(fill(Matrix<double>(bed.runtime, 16384, 32768, Memory::device), 1).get());
}

TEST_CASE("exclusive: on a GPU that is full, a call is right or lacks memory, and a later one is right" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for (const std::size_t room : {std::size_t{0}, 48 * mebibyte}) {
    CAPTURE(room);
    bed.runtime.release_gpu_memory();
    GpuBallast others(room);
    try {
      check_runtime_works(bed.runtime, {.tile = 512}, 2048);
    } catch (const OutOfMemory& error) {
      CHECK(error.memory == Memory::device);
      CHECK(error.needed > 0);
    }
    others.release();
    check_runtime_works(bed.runtime);
  }
}

TEST_CASE("exclusive: on a GPU that is nearly full, a runtime starts or throws, and a later one works" * needs_gpu()) {
  for (const std::size_t room : {1024 * mebibyte, 100 * mebibyte}) {
    CAPTURE(room);
    GpuBallast others(room);
    try {
      Testbed crowded(Device::gpu);
      check_runtime_works(crowded.runtime);
    } catch (const Error& error) {
      CHECK(room < 1024 * mebibyte);
      CHECK(
          (dynamic_cast<const DeviceError*>(&error) != nullptr || dynamic_cast<const OutOfMemory*>(&error) != nullptr));
    }
    others.release();
    Testbed bed(Device::gpu);
    check_runtime_works(bed.runtime);
  }
}
#endif

}  // namespace
}  // namespace tilewave::test
