// Which kernel a CUDA body launches. A body that fell back to its slow path would pass every other test.
#include "algorithms/band/band.hpp"
#include "algorithms/eigen/tuning.hpp"
#include "codelets/band/apply_chase.hpp"
#include "codelets/cholesky/potrf.hpp"
#include "codelets/householder/panel.hpp"
#include "codelets/lu/lu.hpp"
#include "codelets/qr/pivots.hpp"
#include "tests/codelets/reflectors.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

bool ran(const std::string& kernel) { return std::ranges::count(kernels_of_last_body, kernel) == 1; }

template <class Codelet, class... Operands>
bool runs(const std::string& kernel, Testbed& bed, const Codelet& codelet, const Operands&... operands) {
  run_body(bed.runtime, Device::gpu, codelet, Grid(operands)...);
  return ran(kernel);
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

TEST_CASE("an LU panel's height decides its kernel" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const auto& [rows, kernel] :
         {std::pair{2048, "LU panel by relay"},
          {8192, bed.runtime.info().gpu->code_architecture >= 90 ? "LU panel in a cluster" : "LU panel in strips"},
          {8200, "LU panel in strips"},
          {100'000, "LU panel by cuSOLVER"}})
      CHECK(runs(kernel, bed, FactorLuPanel<T>{0}, random_matrix<T>(rows, 5, 1), Grid<int>(5, 1)));
  });
}

TEST_CASE("a QR panel goes through its Gram matrix only if that loses no accuracy" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Shape shape : {Shape{150, 7}, {333, 32}, {2101, sizeof(T) < 16 ? 61 : 17}, {60'000, 3}}) {
      INFO(shape.rows, " x ", shape.cols);
      auto random = random_matrix<T>(shape.rows, shape.cols, 1);
      for (T& entry : random.elements) entry /= std::sqrt(Real<T>(4 * shape.rows));  // R is then no larger than V.
      check_qr_panel<T>(bed, FactorPanel<T>{}, random);
      CHECK(ran("QR panel from its Gram matrix"));
      // No column is small beside the one before, but together they are close to dependent.
      auto leaning = random;
      for (Index i = 0; i < shape.rows; ++i) {
        for (Index j = 1; j < shape.cols; ++j) leaning(i, j) += leaning(i, 0) * Real<T>(4);
      }
      check_qr_panel<T>(bed, FactorPanel<T>{}, leaning);
      CHECK(ran(shape.rows < 10'000 ? "QR panel in registers" : "QR panel by cuSOLVER"));
    }
    // Each column of R⁻¹ is short, but its first row is long.
    auto uncentred = random_matrix<T>(1000, 32, 2);
    for (Index i = 0; i < uncentred.rows; ++i) {
      for (Index j = 1; j < uncentred.cols; ++j) uncentred(i, j) += uncentred(i, 0) / Real<T>(2);
    }
    CHECK(runs("QR panel in registers", bed, FactorPanel<T>{}, uncentred, Grid<T>(32, 1), uncentred, uncentred));
    const auto triangle = tabulate<T>(100, 9, [](Index i, Index j) { return T(i == j ? 2 : 0); });
    check_qr_panel<T>(bed, FactorPanel<T>{}, triangle);
  });
}

TEST_CASE("the settings give the kernels of a smaller GPU" * needs_gpu()) {
  Testbed bed(Device::gpu, {.gpu_multiprocessors = 4, .gpu_shared_memory = 99 << 10});
  CHECK(bed.runtime.info().gpu->multiprocessors == 4);
  const ChaseGeometry geometry{100, 64};
  CHECK(runs("chase reflectors in a small window", bed, ApplyChase<double>{geometry, 0, Op::none}, Grid<double>(128, 3),
             Grid<double>(100, 3)));
  for (const auto& [cols, kernel] : {std::pair{512, "column pivots in registers"}, {513, "column pivots in memory"}})
    CHECK(runs(kernel, bed, ChoosePivots<double>{}, random_matrix<double>(9, cols, 1), Grid<Index>(3, 1)));
  for (const auto& [n, kernel] : {std::pair{20, "Cholesky by relay"}, {200, "Cholesky panels by relay"}}) {
    const auto identity = tabulate<double>(n, n, [](Index i, Index j) { return double(i == j); });
    CHECK(runs(kernel, bed, Potrf<double>{Triangle::lower, 0}, identity));
  }
}

}  // namespace
}  // namespace tilewave::test
