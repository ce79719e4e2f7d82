// The default rule, on machines that this one need not be.
#include "bindings/lapack/shim/estimate.hpp"

#include <doctest/doctest.h>

#include "bindings/lapack/routines.hpp"

namespace tilewave::lapack {
namespace {

constexpr Hardware with_gpu{16, 50e9};
constexpr Hardware without_gpu{16, 0};
constexpr Peer openblas{.threads = 16};
constexpr Peer mkl{.is_mkl = true, .threads = 16};

template <class Form> Problem problem_of(const char* first, ...) {
  std::va_list others;
  va_start(others, first);
  const Problem problem = Form{Call(const_cast<char*>(first), others, Width::bits32)}.problem();
  va_end(others);
  return problem;
}

Problem dsyevd(const char* jobz, int n) {
  return problem_of<Evd<double>>(jobz, "L", &n, nullptr, &n, nullptr, nullptr, nullptr, nullptr, nullptr);
}

Problem dpotrf(int n) { return problem_of<Potrf<double>>("L", &n, nullptr, &n); }

Problem dgetrs(int n, int sides) {
  return problem_of<Getrs<double>>("N", &n, &sides, nullptr, &n, nullptr, nullptr, &n);
}

TEST_CASE("the estimate gives the savings that were measured") {
  const auto about = [](double seconds) { return doctest::Approx(seconds).epsilon(0.05); };
  CHECK(seconds_saved(dsyevd("V", 8192), openblas, with_gpu) == about(27.4 - 0.169 - 0.098));
  CHECK(seconds_saved(dsyevd("N", 8192), openblas, with_gpu) == about(11.8 - 0.094 - 0.049));
  const Problem svd = factorization<double>(Method::singular_vectors, 8, 8192, 8192);
  CHECK(seconds_saved(svd, openblas, with_gpu) == about(40.4 - 0.354 - 0.098));
  CHECK(seconds_saved(dpotrf(16384), openblas, with_gpu) == about(4.13 - 0.0377 - 0.39));
}

TEST_CASE("a GPU is not worth a call that its transfers outlast") {
  for (const Peer peer : {openblas, mkl, Peer{.threads = 1}}) {
    for (const int n : {2048, 32768}) CHECK(seconds_saved(dgetrs(n, 1), peer, with_gpu) <= 0);
    CHECK(seconds_saved(dgetrs(8192, 8192), peer, with_gpu) > 0);
    CHECK(seconds_saved(dsyevd("V", 2048), peer, with_gpu) > 0);
    CHECK(seconds_saved(dsyevd("V", least_size_that_gains - 1), peer, with_gpu) <= 0);
  }
  CHECK(seconds_saved(dpotrf(2048), openblas, with_gpu) <= 0);
  CHECK(seconds_saved(dpotrf(2048), {.threads = 1}, with_gpu) > 0);
  CHECK(seconds_saved(dpotrf(16384), openblas, {16, 1e9}) <= 0);
}

TEST_CASE("a large SVD is worth a GPU") {
  for (const Method method : {Method::singular_values, Method::singular_vectors}) {
    CHECK(seconds_saved(factorization<double>(method, 8, 4096, 4096), openblas, with_gpu) > seconds_to_start(with_gpu));
    CHECK(seconds_saved(factorization<double>(method, 8, 256, 256), openblas, with_gpu) <= 0);
  }
}

TEST_CASE("without a GPU only the measured gains count") {
  CHECK(seconds_saved(dsyevd("V", 4096), openblas, without_gpu) > seconds_to_start(without_gpu));
  CHECK(seconds_saved(dsyevd("V", 2048), openblas, without_gpu) <= 0);
  CHECK(seconds_saved(dsyevd("V", 8192), mkl, without_gpu) <= 0);
  CHECK(seconds_saved(dsyevd("V", 8192), openblas, {.cores = 2}) <= 0);
  CHECK(seconds_saved(dpotrf(32768), openblas, without_gpu) <= 0);
}

}  // namespace
}  // namespace tilewave::lapack
