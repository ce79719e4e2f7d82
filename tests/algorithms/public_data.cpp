// Other people's matrices, through the two-stage path with default settings.
#include "io/files.hpp"
#include "tests/algorithms/checks.hpp"
#include "tests/algorithms/collection.hpp"
#include "tests/support/slow.hpp"

namespace tilewave::test {
namespace {

namespace fs = std::filesystem;

/// The published eigenvalues, or LAPACK's where there are none.
Spectrum tridiagonal_spectrum(fs::path path, const Dense<double>& a) {
  if (!fs::exists(path.replace_extension(".eig"))) return eigenvalues(a);
  const std::vector<double> numbers = read_numbers(path);
  return {numbers.begin() + 1, numbers.end()};
}

void check_tridiagonal_collection(Device device, bool made_dense) {
  Testbed bed(device);
  for (const fs::path& path : data_files("tridiagonal", ".dat")) {
    INFO(path.stem().string());
    const Dense<double> a = read_tridiagonal(path);
    if (made_dense && a.rows > 1000 && device == Device::cpu && !wants_slow_tests()) continue;
    const auto given = made_dense ? random_similarity(a, 1) : a;
    const Spectrum spectrum = tridiagonal_spectrum(path, a);
    check_eigenproblem(bed, given, spectrum, two_stage, {});
    if (made_dense) check_eigenproblem(bed, given, spectrum, {}, {});
  }
}

TEST_ON_EACH_DEVICE_IF(data_present(), "the STCollection's tridiagonal matrices are solved") {
  check_tridiagonal_collection(device, false);
}

TEST_ON_EACH_DEVICE_IF(data_present(), "the STCollection's matrices are solved when made dense") {
  check_tridiagonal_collection(device, true);
}

template <Scalar T = double> Dense<T> read_market(const std::string& name) {
  return io::read_matrix<T>(data_path("matrix-market/" + name + ".mtx"));
}

/// `bad_pivot` is where LAPACK's Cholesky factorization stops, or 0.
template <Scalar T> void check_hermitian_file(Testbed& bed, const std::string& name, Index bad_pivot) {
  INFO(name);
  const Dense<T> a = read_market<T>(name);
  const Spectrum spectrum = eigenvalues(a);
  for (const EigenOptions& options : {two_stage, EigenOptions{}}) check_eigenproblem(bed, a, spectrum, options, {});
  const Layout tiled{.tile = a.rows / 3 + 1};
  if (bad_pivot == 0) {
    check_solve(bed, a, 3, {}, {});
    check_solve(bed, a, 3, {.triangle = Triangle::upper}, tiled);
  } else {
    const Operand<T> factor(bed.runtime, a, tiled);
    CHECK(failure_of<NotPositiveDefinite>(cholesky(factor.matrix())).pivot == bad_pivot);
  }
}

TEST_ON_EACH_DEVICE_IF(data_present(), "Hermitian Matrix Market files are diagonalized, and solved if definite") {
  Testbed bed(device);
  for (const char* name :
       {"494_bus", "nos1", "bcsstk13", "lund_a", "lund_b", "ELSES_MATRIX_BNZ30_B", "ntpoly7_S", "ergo_overlap_631G"}) {
    check_hermitian_file<double>(bed, name, 0);
  }
  check_hermitian_file<std::complex<double>>(bed, "mhd1280b", 0);
  check_hermitian_file<double>(bed, "bcsstm13", 4);
  check_hermitian_file<double>(bed, "dwt_878", 2);
  for (const char* name : {"zenios", "ELSES_MATRIX_BNZ30_A", "ntpoly7_H"}) check_hermitian_file<double>(bed, name, 1);
}

/// Beside its negative.
template <Scalar T> void check_in_batch(Testbed& bed, const Dense<T>& a, Spectrum spectrum) {
  const Index n = a.rows;
  const auto entry = [&](Index i, Index j) { return j < n ? a(i, j) : -a(i, j - n); };
  const Operand<T> both(bed.runtime, tabulate<T>(n, 2 * n, entry), {});
  const Matrix<Real<T>> values(bed.runtime, n, 2);
  bed.finish(eigh_batched(both.matrix(), values, both.matrix()));
  for (const Index m : {0, 1}) {
    const Real<T>* const found = &values.view()(0, m);
    check_eigenpairs(tabulate<T>(n, n, [&](Index i, Index j) { return entry(i, m * n + j); }),
                     {{found, found + n}, both.matrix().block({0, n}, {m * n, n})}, spectrum);
    std::ranges::reverse(spectrum);
    for (double& value : spectrum) value = -value;
  }
}

TEST_ON_EACH_DEVICE_IF(data_present(), "public matrices are solved in a batch") {
  Testbed bed(device);
  const Index largest = wants_slow_tests() ? 3000 : device == Device::gpu ? 1000 : 200;
  const auto check = [&](const auto& a) {
    if (a.rows <= largest) check_in_batch(bed, a, eigenvalues(a));
  };
  for (const fs::path& path : fs::directory_iterator(data_path("tridiagonal"))) {
    INFO(path.stem().string());
    if (path.extension() == ".dat") check(read_tridiagonal(path));
  }
  for (const std::string name :
       {"494_bus", "nos1", "lund_a", "ntpoly7_H", "ergo_overlap_631G", "dwt_878", "bcsstm13"}) {
    INFO(name);
    check(read_market(name));
  }
  check(read_market<std::complex<double>>("mhd1280b"));
}

/// `lowest` and `highest` are known to 11 digits.
void check_pair(Testbed& bed, const std::string& a_name, const std::string& b_name, double lowest, double highest) {
  INFO(a_name);
  const Dense<double> a = read_market(a_name);
  const Dense<double> b = read_market(b_name);
  const Spectrum spectrum = eigenvalues(a, b, 1);
  CHECK(spectrum.front() == doctest::Approx(lowest).epsilon(1e-10));
  CHECK(spectrum.back() == doctest::Approx(highest).epsilon(1e-10));
  const Spectrum of_b = eigenvalues(b);
  check_generalized(bed, a, b, spectrum, two_stage, of_b.back() / of_b.front());
}

TEST_ON_EACH_DEVICE_IF(data_present(), "published generalized problems give their published eigenvalues") {
  Testbed bed(device);
  check_pair(bed, "ntpoly7_H", "ntpoly7_S", -20.262049584, 0.65807991421);
  check_pair(bed, "lund_a", "lund_b", 208.23664952, 2.2046236351e6);

  const std::vector<double> numbered = read_numbers(data_path("matrix-market/ELSES_MATRIX_BNZ30_ev.txt"));
  Spectrum benzene;
  for (std::size_t k = 1; k < numbered.size(); k += 2) benzene.push_back(numbered[k]);
  check_generalized(bed, read_market("ELSES_MATRIX_BNZ30_A"), read_market("ELSES_MATRIX_BNZ30_B"), benzene, two_stage);

  const Operand<double> stiffness(bed.runtime, read_market("bcsstk13"), {});
  const Operand<double> singular_mass(bed.runtime, read_market("bcsstm13"), {});
  CHECK(failure_of<NotPositiveDefinite>(eigh(stiffness.matrix(), singular_mass.matrix(), two_stage)).pivot == 4);
}

}  // namespace
}  // namespace tilewave::test
