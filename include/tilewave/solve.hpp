// General linear systems in one call. If one fails, the right-hand sides are as they were.
#pragma once

#include <array>
#include <optional>

#include "tilewave/factorizations.hpp"

namespace tilewave {

struct GeneralSolveOptions {
  Op op = Op::none;
  bool keep_input = false;  ///< Otherwise A is overwritten with its LU factors.
  bool check_b = false;     ///< Whether a NaN or an infinity in B is NotFinite, too. Otherwise it spreads.
};

/// B = op(A)⁻¹ B, by LU. Fails with NotFinite or Singular.
template <Scalar T> Future<void> solve(const Matrix<T>& a, const Matrix<T>& b, GeneralSolveOptions options = {});

struct ExpertResult {
  double reciprocal_condition = 0;  ///< An estimate for op(A) after any scaling, in the 1-norm.
};

/// Like solve(), but it factors op(A) itself, also scales rows that are too small beside the others, and estimates the
/// condition. A is left unspecified unless `keep_input` is set. For complex matrices, op is none or adjoint.
template <Scalar T>
Future<ExpertResult> solve_expert(const Matrix<T>& a, const Matrix<T>& b, GeneralSolveOptions options = {});

struct LeastSquaresResult {
  double reciprocal_condition = 0;  ///< An estimate for the triangular factor, in the 1-norm.
  /// The same with the factor's columns scaled to equal norm. It depends on no units, and decides the rank.
  double equilibrated_reciprocal_condition = 0;
};

/// The X that minimizes ‖A X - B‖, or the shortest with A X = B if A is wider than tall. B is only read, and so is a
/// wide A. Fails with NotFinite or RankDeficient.
template <Scalar T>
Future<LeastSquaresResult> least_squares(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x,
                                         QrOptions options = {});

/// Also gives the rows of Qᴴ B that a tall A does not reach. The columns of `remainder` are as long as the residuals.
template <Scalar T>
Future<LeastSquaresResult> least_squares(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x, QrOptions options,
                                         const Matrix<T>& remainder);

/// How the products of a factorization round their operands. CPUs take FP32 for the first two.
enum class Arithmetic {
  tf32,    ///< 11 bits, on tensor cores.
  bf16x3,  ///< About 17 bits, from three products of BF16 halves on tensor cores.
  fp32,
  fp64,
};
inline constexpr std::array arithmetic_names{"tf32", "bf16x3", "fp32", "fp64"};

struct MixedOptions {
  Arithmetic arithmetic = Arithmetic::bf16x3;
  bool estimate_condition = false;  ///< Costs up to ten more refinements.
};

struct MixedResult {
  Arithmetic arithmetic = Arithmetic::fp64;  ///< Of the factors that gave the solution: fp64 after a fallback.
  Index iterations = 0;                      ///< Of GMRES for B, whether or not they led anywhere.
  std::optional<double> reciprocal_condition;
};

template <class T>
concept DoubleScalar = std::same_as<T, double> || std::same_as<T, std::complex<double>>;

/// B = A⁻¹ B with a backward error of double precision in norm: ‖b - A x‖ ≤ √n eps ‖A‖ ‖x‖, which says little about
/// rows that are much smaller than the others. It runs GMRES with LU factors of low precision, or LU in double
/// precision if that stalls. A is only read. Fails with NotFinite or Singular.
template <DoubleScalar T>
Future<MixedResult> solve_mixed(const Matrix<T>& a, const Matrix<T>& b, MixedOptions options = {});

}  // namespace tilewave
