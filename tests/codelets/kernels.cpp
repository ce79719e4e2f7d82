// Which kernel a CUDA body launches. A body that fell back to its slow path would pass every other test.
#include "algorithms/band/band.hpp"
#include "algorithms/eigen/tuning.hpp"
#include "codelets/band/apply_chase.hpp"
#include "codelets/householder/panel.hpp"
#include "codelets/lu/lu.hpp"
#include "tests/codelets/bodies.hpp"

#if TILEWAVE_CUDA
#include "tilewave/cuda.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

/// What a body asked of its stream.
struct Requests {
  bool cusolver = false;
};

class WatchedStream final : public Stream {
 public:
  WatchedStream(Stream& stream, Requests& requests) : stream_(stream), requests_(requests) {}

  [[nodiscard]] void* cuda_handle() const override { return stream_.cuda_handle(); }
  [[nodiscard]] void* cublas_handle() const override { return stream_.cublas_handle(); }
  [[nodiscard]] void* cusolver_handle() const override {
    requests_.cusolver = true;
    return stream_.cusolver_handle();
  }
  [[nodiscard]] int multiprocessors() const override { return stream_.multiprocessors(); }
  void check_status(const int* status, std::function<void(int)> check) override {
    stream_.check_status(status, std::move(check));
  }
  std::uint64_t* sweep_times(Index first_sweep, Index count) override {
    return stream_.sweep_times(first_sweep, count);
  }

 private:
  void* scratch_bytes(std::size_t bytes) override { return stream_.scratch<std::byte>(static_cast<Index>(bytes)); }

  Stream& stream_;
  Requests& requests_;
};

template <class Codelet> struct Watched : Codelet {
  Requests* requests;

  template <class... Operands> void cuda(Stream& stream, Operands... operands) const {
    WatchedStream watched(stream, *requests);
    Codelet::cuda(watched, operands...);
  }
};

template <class Codelet, class... Operands>
Requests requests_of(Testbed& bed, const Codelet& codelet, const Operands&... operands) {
  Requests requests;
  run_body(bed.runtime, Device::gpu, Watched<Codelet>{codelet, &requests}, Grid(operands)...);
  return requests;
}

bool is_hopper() {
  int major = 0;
  return gpu_present() && cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess &&
         major == 9;
}

TEST_CASE("the default bandwidth is the one whose kernels work in registers" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 333;
  for_each_precision([&]<class T>() {
    Index by_default = 0;
    const auto ask = [&](const Graph& graph, const Tiles<T>&) { by_default = algorithms::bandwidth_for<T>(graph, n); };
    submit("bandwidth", ask, Matrix<T>(bed.runtime, n, n, Memory::device)).get();
    CHECK(by_default == tensor_core_band<T>);
  });
}

TEST_CASE("panels that fit the registers reach our kernels, and taller ones cuSOLVER's" * doctest::skip(!is_hopper())) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{2101, 64}, {100'000, 3}}) {
      INFO(shape.rows, " x ", shape.cols);
      const auto panel = random_matrix<T>(shape.rows, shape.cols, 1);
      const bool too_tall = shape.rows > 2101;
      CHECK(requests_of(bed, FactorPanel<T>{}, panel, Grid<T>(shape.cols, 1), panel, panel).cusolver == too_tall);
      CHECK(requests_of(bed, FactorLuPanel<T>{0}, panel, Grid<int>(shape.cols, 1)).cusolver == too_tall);
    }
  });
}

}  // namespace
}  // namespace tilewave::test
#endif
