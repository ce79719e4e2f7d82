// Every size and threshold that depends on the kind of device. A setting, where there is one, replaces the entry.
#pragma once

#include <algorithm>
#include <optional>

#include "codelets/gpu_sizes.hpp"
#include "tilewave/graph.hpp"
#include "tilewave/runtime.hpp"

namespace tilewave::algorithms {

/// As a size: in one piece, however large.
inline constexpr Index uncut = Index{1} << 40;

/// A choice that changes at one order of the matrix.
template <class Size> struct ByOrder {
  Size below;
  Index threshold = uncut;
  Size from_there{};

  constexpr Size operator()(Index order) const { return order < threshold ? below : from_there; }
};

struct BlockSizes {
  // Cholesky, LU and QR.
  Index early_columns;              ///< Tile columns of a host matrix that Cholesky works on in parts, as they arrive.
  Index columns_per_update;         ///< Tile columns that one of LU's updates takes off the critical path.
  bool has_tensor_cores;            ///< For LU's updates in less than single precision.
  std::optional<Shape> panel_tile;  ///< If several workers share a wide panel, the tiles that it is copied to.
  Index largest_lu_on_cpu;          ///< Up to this order a core is done sooner, copies included. For real numbers.
  Index largest_qr_on_cpu;
  Index largest_whole_cholesky;  ///< Up to this order, a matrix on the device is one task.
  /// Up to this order, LU and QR of a matrix on the device have no update to hide a panel behind.
  Index largest_factored_in_turn;
  /// Up to this order, the condition estimate's round trips through the workers cost more than LU's lookahead gains.
  Index largest_solved_in_turn;

  // Block reflectors.
  Index spare_reflectors;          ///< Those that QR holds beyond its lookahead.
  Shape critical_weights_tile;     ///< Of the product that the next panel waits for.
  Index longest_sum;               ///< The rows that one product with Vᴴ takes.
  Index largest_unblocked_q;       ///< Up to this many rows, QR and forming its Q are a task each.
  Index widest_rebuilt_reflector;  ///< For a product with a Q in LAPACK's layout.
  ByOrder<Index> kept_reflector;   ///< The width of those kept for a back-transformation.
  Index widest_kept_complex;

  // The reductions to band, tridiagonal and bidiagonal form.
  Index largest_eigenproblem_on_cpu;  ///< As for LU.
  Index direct_threshold;             ///< Smaller problems go to the vendor's solver.
  Index direct_svd;                   ///< A smaller SVD is one task on a core.
  ByOrder<Index> real_bandwidth;
  Index complex_bandwidth;
  Index deferred_columns;  ///< Columns that are reduced between two updates of the trailing matrix.
  bool overlaps_panels;    ///< Whether the next panel is factored during that update, in a second buffer.
  ByOrder<Shape> inner_product_tile;
  Index band_tile_cols;
  std::optional<Index> chase_rows;  ///< How far a task chases its bulges, if not to the end.

  // The tridiagonal solvers.
  Index values_per_bisection;
  Index roots_per_task;
  Index largest_leaf;
  Index largest_subtree;     ///< If there is room, a leaf is rather a whole tree of up to this order, in one task.
  Index merge_rows;          ///< The rows that a merge rewrites at a time.
  Index roots_per_interval;  ///< Those that share the samples of the far poles' terms.
  Index largest_whole_tree;  ///< Up to this order, divide and conquer is one task. On the CPU it has a crew.
};

/// Many cores that each want a small task, whose operands fit their cache.
inline constexpr BlockSizes cpu_block_sizes{
    .early_columns = 0,
    .columns_per_update = 1,
    .has_tensor_cores = false,
    .panel_tile = Shape{2048, 64},
    .largest_lu_on_cpu = uncut,
    .largest_qr_on_cpu = uncut,
    .largest_whole_cholesky = 0,
    .largest_factored_in_turn = 0,
    .largest_solved_in_turn = 0,
    .spare_reflectors = 2,
    .critical_weights_tile = {128, 64},
    .longest_sum = uncut,
    .largest_unblocked_q = 96,
    .widest_rebuilt_reflector = 128,
    .kept_reflector = {128},
    .widest_kept_complex = 128,
    .largest_eigenproblem_on_cpu = uncut,
    .direct_threshold = 400,
    .direct_svd = 400,
    .real_bandwidth = {32, 3000, 64},
    .complex_bandwidth = 32,
    .deferred_columns = 128,
    .overlaps_panels = true,
    .inner_product_tile = {{uncut, uncut}, 2001, {32, 16}},  // Each entry is a long sum.
    .band_tile_cols = 64,
    .chase_rows = 320,
    .values_per_bisection = 64,
    .roots_per_task = 256,
    .largest_leaf = 256,
    .largest_subtree = 0,
    .merge_rows = 2048,
    .roots_per_interval = 512,
    .largest_whole_tree = 3072,
};

/// One device that wants few, large tasks.
inline constexpr BlockSizes gpu_block_sizes{
    .early_columns = 10,
    .columns_per_update = 2,  // A triangular solve takes hardly longer for two than for one.
    .has_tensor_cores = true,
    .panel_tile = std::nullopt,
    .largest_lu_on_cpu = 128,
    .largest_qr_on_cpu = 96,
    .largest_whole_cholesky = 8192,
    .largest_factored_in_turn = 2048,
    .largest_solved_in_turn = 4096,
    .spare_reflectors = 1,
    .critical_weights_tile = {uncut, uncut},
    .longest_sum = 4096,  // A longer one holds a multiprocessor for milliseconds, and the next panel needs them all.
    .largest_unblocked_q = 0,
    .widest_rebuilt_reflector = 1024,
    .kept_reflector = {512, 12001, 1024},
    .widest_kept_complex = 768,
    .largest_eigenproblem_on_cpu = 64,
    .direct_threshold = 0,
    .direct_svd = 40,
    .real_bandwidth = {64},
    .complex_bandwidth = 32,
    .deferred_columns = 512,
    .overlaps_panels = false,
    .inner_product_tile = {{uncut, uncut}},
    .band_tile_cols = uncut,
    .chase_rows = std::nullopt,
    .values_per_bisection = uncut,
    .roots_per_task = uncut,
    .largest_leaf = 256,
    .largest_subtree = 4096,
    .merge_rows = 4096,
    .roots_per_interval = 1024,
    .largest_whole_tree = 12288,  // Past it, what deflation saves counts for more than the host's round trips.
};

inline const BlockSizes& block_sizes(const Graph& graph) {
  return graph.device() == Device::gpu ? gpu_block_sizes : cpu_block_sizes;
}

inline codelets::GpuSizes sizes_of(const GpuInfo& gpu) { return {gpu.multiprocessors, gpu.shared_memory}; }

/// A tile from the table, for a workspace of this shape.
constexpr Shape tile_within(Shape shape, Shape tile) {
  return {std::min(shape.rows, tile.rows), std::min(shape.cols, tile.cols)};
}

}  // namespace tilewave::algorithms
