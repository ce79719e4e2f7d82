#include "bindings/lapack/shim/estimate.hpp"

namespace tilewave::lapack {
namespace {

/// For double precision. Rates are in flop/s, by the count of the routine's `problem()`.
struct Figures {
  double lapack_on_1_core;
  double lapack_on_16_cores;
  double gpu_rate;
  double gpu_seconds_per_column;
  double cpu_speed_up;  ///< Ours over OpenBLAS's, from `least_size_on_cpu` on.
};

constexpr Figures figures_of(Method method) {
  switch (method) {
    case Method::eigenvalues:
      return {12e9, 62e9, 29e12, 8e-6, 1.5};
    case Method::eigenvectors:
      return {4.4e9, 27e9, 8.3e12, 10e-6, 1.15};
    case Method::singular_values:
      return {7e9, 62e9, 29e12, 15e-6, 1};
    case Method::singular_vectors:
      return {4.3e9, 36e9, 8.1e12, 19e-6, 1};
    case Method::cholesky:
      return {24e9, 355e9, 50e12, 0.5e-6, 1};
    case Method::substitution:
    case Method::lu:
      return {24e9, 377e9, 50e12, 3.2e-6, 1};
    case Method::qr:
      return {19e9, 124e9, 50e12, 5e-6, 1.35};
  }
  return {};
}

constexpr Index least_size_on_cpu = 4096;
constexpr double gpu_seconds_per_call = 7.5e-3;  // A copy, the driver and a copy.
constexpr double gpu_margin = 1.5;

double lapack_seconds(const Problem& problem, bool is_mkl, Index cores) {
  const Figures figures = figures_of(problem.method);
  const double first = figures.lapack_on_1_core;
  const double each_further = is_mkl ? first : (figures.lapack_on_16_cores - first) / 15;
  return problem.flops / ((first + each_further * double(cores - 1)) * (problem.is_single ? 2 : 1));
}

}  // namespace

double seconds_saved(const Problem& problem, Peer peer, Hardware hardware) {
  const Figures figures = figures_of(problem.method);
  const Index threads = peer.threads > 0 ? peer.threads : hardware.cores;
  const double theirs = lapack_seconds(problem, peer.is_mkl, threads);
  if (hardware.link_bytes_per_second > 0) {
    const double ours = gpu_seconds_per_call + figures.gpu_seconds_per_column * double(problem.size) +
                        problem.flops / figures.gpu_rate +
                        problem.bytes / std::min(hardware.link_bytes_per_second, pageable_bytes_per_second);
    return theirs > gpu_margin * ours ? theirs - ours : 0;
  }
  if (peer.is_mkl || problem.size < least_size_on_cpu) return 0;
  return theirs - lapack_seconds(problem, false, std::min(threads, hardware.cores)) / figures.cpu_speed_up;
}

double seconds_to_start(Hardware hardware) { return hardware.link_bytes_per_second > 0 ? 1.1 : 0.35; }

}  // namespace tilewave::lapack
