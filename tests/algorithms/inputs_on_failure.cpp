// What a driver that fails has done to its operands.
#include <functional>
#include <map>

#include "tests/algorithms/checks.hpp"
#include "tests/support/ballast.hpp"

namespace tilewave::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

TEST_ON_EACH_DEVICE("an A that does not suit the method leaves B as it was") {
  Testbed bed(device);
  const auto with_last_entry = [&](double value) {
    Dense<double> elements = min_matrix<double>(100);
    elements(99, 99) = value;
    return Operand<double>(bed.runtime, elements, {.tile = 16});
  };
  const auto b = with_last_entry(100);
  CHECK_THROWS_AS(eigh(with_last_entry(not_a_number<double>).matrix(), b.matrix()).get(), NotFinite);
  CHECK_THROWS_AS(solve_positive_definite(with_last_entry(0).matrix(), b.matrix()).get(), NotPositiveDefinite);
  CHECK_THROWS_AS(cholesky_solve(with_last_entry(0).matrix(), b.matrix()).get(), Singular);
  CHECK_THROWS_AS(solve(with_last_entry(99).matrix(), b.matrix()).get(), Singular);
  CHECK_THROWS_AS(triangular_solve(Side::left, Triangle::lower, Op::none, Diagonal::stored, 2,
                                   with_last_entry(0).matrix(), b.matrix())
                      .get(),
                  Singular);
  CHECK(b.unchanged());
}

/// Fresh operands that suit every driver. The second is positive definite, so it can be a pencil's B.
template <Scalar T> struct Operands {
  Operands(Runtime& runtime, const Dense<T>& definite, const Layout& layout)
      : a(runtime, definite, layout), b(runtime, definite, layout), x(runtime, definite, layout) {}

  [[nodiscard]] bool unchanged() const { return a.unchanged() && b.unchanged() && x.unchanged(); }

  Operand<T> a, b, x;
};

template <Scalar T> using Driver = std::function<void(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x)>;

template <Scalar T> std::map<std::string, Driver<T>> drivers() {
  using M = const Matrix<T>&;
  return {
      {"eigh", [](M a, M, M) { eigh(a, two_stage).get(); }},
      {"generalized eigvalsh", [](M a, M b, M) { eigvalsh(a, b, two_stage).get(); }},
      {"generalized eigh", [](M a, M b, M) { eigh(a, b, two_stage).get(); }},
      {"generalized subset",
       [](M a, M b, M) { eigh(a, b, {.select = lowest(a.rows() - 1), .algorithm = EigenAlgorithm::two_stage}).get(); }},
      {"positive definite solve", [](M a, M b, M) { solve_positive_definite(a, b, {.keep_input = true}).get(); }},
      {"solve", [](M a, M b, M) { solve(a, b).get(); }},
      {"mixed solve",
       [](M a, M b, M) {
         solve_mixed(a, b.block({0, b.rows()}, {0, 1})).get();
       }},
      {"qr", [](M a, M, M) { factor_qr(a).get(); }},
      {"least squares",
       [](M a, M b, M x) {
         const Range all{0, a.rows()};
         const Range few{0, 100};
         least_squares(a.block(all, few), b, x.block(few, all)).get();
       }},
  };
}

/// Whether the driver finished. If it did not, checks its error and its operands.
template <Scalar T> bool finishes(const Driver<T>& driver, const Operands<T>& operands) {
  try {
    driver(operands.a.matrix(), operands.b.matrix(), operands.x.matrix());
    return true;
  } catch (const OutOfMemory& error) {
    CHECK(error.needed > error.available);
    REQUIRE(operands.unchanged());
    return false;
  }
}

template <Scalar T> void check_each_shortage_of_host_memory(Index n) {
  Testbed bed(Device::cpu, {.cpus = 2});
  const Dense<T> definite = random_positive_definite<T>(n, 1);
  for (const auto& driver : drivers<T>()) {
    const Operands<T> operands(bed.runtime, definite, {});
    for (std::size_t room = 0;; room += mebibyte / 2) {
      INFO(driver.first, " with ", room, " bytes");
      REQUIRE(room < 200 * mebibyte);
      const auto others = ballast(bed.runtime, room);
      if (!finishes(driver.second, operands)) continue;
      CHECK(room > 0);
      break;
    }
  }
}

TEST_CASE("whatever host memory is left, a driver finishes or leaves its operands as they were") {
  check_each_shortage_of_host_memory<double>(640);
  check_each_shortage_of_host_memory<std::complex<double>>(540);
}

#if TILEWAVE_CUDA
TEST_CASE("exclusive: while another library holds most of the GPU, a driver finishes or leaves its operands alone" *
          needs_gpu()) {
  Testbed bed(Device::gpu);
  const Dense<double> definite = random_positive_definite<double>(1600, 1);
  const Spectrum spectrum = eigenvalues(definite);
  for (const std::size_t room : {850 * mebibyte, 500 * mebibyte}) {
    for (const Memory memory : {Memory::pageable, Memory::device}) {
      for (const auto& driver : drivers<double>()) {
        INFO(driver.first, " with ", room, " bytes, in memory ", memory);
        const Operands<double> operands(bed.runtime, definite, {.memory = memory});
        bed.runtime.release_gpu_memory();
        GpuBallast others(room);
        if (finishes(driver.second, operands)) continue;
        others.release();
        CHECK(finishes(driver.second, operands));
      }
    }
    const Operand<double> a(bed.runtime, definite, {});
    bed.runtime.release_gpu_memory();
    const GpuBallast others(room);
    check_eigenpairs(definite, eigh(a.matrix(), two_stage).get(), spectrum);
  }
}
#endif

}  // namespace
}  // namespace tilewave::test
