// Running the SVD's drivers through the public API, and checking what the API promises about the result.
#pragma once

#include "tests/algorithms/linear/checks.hpp"
#include "tilewave/svd.hpp"

namespace tilewave::test {

inline constexpr SvdAlgorithm svd_algorithms[] = {SvdAlgorithm::two_stage, SvdAlgorithm::direct,
                                                  SvdAlgorithm::automatic};

/// Descending, by LAPACK's gesvd in double precision.
template <Scalar T> Spectrum singular_values(const Dense<T>& a);

/// U diag(values) Vᴴ for random orthonormal U and V.
template <Scalar T> Dense<T> with_singular_values(Shape shape, const std::vector<double>& values, std::uint64_t seed);

/// A call that one core serves whole runs there on any device.
template <class Result> Result finish_svd(const Testbed& bed, const Future<Result>& call) {
  (void)call.get();
  return bed.finish(call, call.report().method == "direct");
}

/// `expected` holds just the values that were asked for. U or V may have no columns, or be a full basis.
template <Scalar T>
void check_triplets(const Dense<T>& a, const Dense<T>& u, const SingularValues<T>& values, const Dense<T>& v,
                    const Spectrum& expected);

/// Runs svdvals() and svd(), and returns the values. `spectrum` holds all of them, whatever is selected.
template <Scalar T>
SingularValues<T> check_svd(Testbed& bed, const Dense<T>& a, const Spectrum& spectrum, const SvdOptions& options,
                            const Layout& layout);

/// Checks least_squares_svd() and pseudo_inverse() on an A whose rank is beyond doubt, against LAPACK's gelss.
/// Errors may grow with the square of the `condition` number of the values that count.
template <Scalar T>
void check_any_rank(Testbed& bed, const Dense<T>& a, Index rank, double condition, const RankOptions& options,
                    const Layout& layout);

}  // namespace tilewave::test
