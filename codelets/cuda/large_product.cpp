#include <cublasLt.h>

#include <array>
#include <memory>
#include <span>

#include "codelets/blas/copy.hpp"
#include "codelets/cuda/alignment.hpp"
#include "codelets/cuda/libraries.hpp"

namespace tilewave::codelets::gpu {
namespace {

constexpr Index block_order = 128;
constexpr Index least_blocks = 256;
constexpr Index least_terms = 1024;  // Such a block has its multiprocessor alone, so nothing hides its start and end.
constexpr Index least_rows_to_transpose = 6144;
constexpr Index most_transposed = 2048 * 4096;
constexpr std::uint32_t alignment = 16;

cublasLtMatrixLayoutOpaque_t layout_of(View<const double> a) {
  cublasLtMatrixLayoutOpaque_t layout;
  check_cuda(cublasLtMatrixLayoutInit(&layout, CUDA_R_64F, a.rows, a.cols, a.ld));
  return layout;
}

bool is_aligned(View<const double> a) { return has_aligned_columns(a, alignment); }

bool has_largest_blocks(const cublasLtMatmulHeuristicResult_t& kernel) {
  std::uint32_t block = 0;
  check_cuda(
      cublasLtMatmulAlgoConfigGetAttribute(&kernel.algo, CUBLASLT_ALGO_CONFIG_TILE_ID, &block, sizeof(block), nullptr));
  return block == CUBLASLT_MATMUL_TILE_128x128;
}

}  // namespace

bool multiply_if_large(Stream& stream, Op op_a, Op op_b, double alpha, View<const double> a, View<const double> b,
                       double beta, View<double> c) {
  const Index terms = op_a == Op::none ? a.cols : a.rows;
  const bool is_large = terms >= least_terms && (c.rows / block_order) * (c.cols / block_order) >= least_blocks;
  if (!is_large || !is_aligned(a) || !is_aligned(b) || !is_aligned(c)) return false;
  if (op_a == Op::none && op_b == Op::none) {
    // That kernel is faster with a transposed B, by more than the copy costs if B is the small operand.
    if (c.rows < least_rows_to_transpose || b.rows * b.cols > most_transposed) return false;
    const View<double> transposed = scratch<double>(stream, b.cols, b.rows);
    Copy<double>{true}.cuda(stream, {b}, {transposed});
    gemm(stream, Op::none, Op::transpose, alpha, a, transposed, beta, c);
    return true;
  }

  cublasLtMatmulDescOpaque_t product;
  check_cuda(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_64F, CUDA_R_64F));
  for (const auto& [attribute, op] :
       {std::pair{CUBLASLT_MATMUL_DESC_TRANSA, op_a}, {CUBLASLT_MATMUL_DESC_TRANSB, op_b}}) {
    const cublasOperation_t operation = op == Op::none ? CUBLAS_OP_N : CUBLAS_OP_T;
    check_cuda(cublasLtMatmulDescSetAttribute(&product, attribute, &operation, sizeof(operation)));
  }
  auto of_a = layout_of(a);
  auto of_b = layout_of(b);
  auto of_c = layout_of(c);
  cublasLtMatmulPreferenceOpaque_t preference;
  check_cuda(cublasLtMatmulPreferenceInit(&preference));
  for (const auto operand : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                             CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    check_cuda(cublasLtMatmulPreferenceSetAttribute(&preference, operand, &alignment, sizeof(alignment)));
  }

  auto* handle = static_cast<cublasLtHandle_t>(stream.cublas_handle());  // cuBLAS documents this cast.
  std::array<cublasLtMatmulHeuristicResult_t, 12> kernels{};
  int count = 0;
  check_cuda(cublasLtMatmulAlgoGetHeuristic(handle, &product, &of_a, &of_b, &of_c, &of_c, &preference, kernels.size(),
                                            kernels.data(), &count));
  const auto offered = std::span(kernels).first(count);
  const auto chosen = std::ranges::find_if(offered, has_largest_blocks);
  if (chosen == offered.end()) return false;
  check_cuda(cublasLtMatmul(handle, &product, &alpha, a.data, &of_a, b.data, &of_b, &beta, c.data, &of_c, c.data, &of_c,
                            &chosen->algo, nullptr, 0, cuda_stream(stream)));
  return true;
}

}  // namespace tilewave::codelets::gpu
