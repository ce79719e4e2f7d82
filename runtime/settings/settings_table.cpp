#include "runtime/settings/settings_table.hpp"

#include <array>

namespace tilewave::detail {

std::span<const Setting> settings_table() {
  constexpr Index large = Index{1} << 30;
  static const std::array table = std::to_array<Setting>({
      {"TILEWAVE_CPUS", &Settings::cpus, 1, 256, "",
       "the usable cores that the GPU leaves, within the BLAS's thread limit", "CPU workers."},
      {"TILEWAVE_BIND", &Settings::bind, 0, 0, "no", "",
       "Binds each CPU worker to one core. Workers stay on the usable cores either way."},
      {"TILEWAVE_GPUS", &Settings::gpus, 0, 1, "", "1 if there is a GPU",
       "GPUs to use: 0 turns the GPU off, and 1 insists on one."},
      {"TILEWAVE_DEVICE", &Settings::device, 0, 255, "", "0", "Which GPU, by CUDA's device number."},
      {"TILEWAVE_STREAMS", &Settings::streams, 1, 8, "3", "",
       "Compute streams on the GPU. The first is kept for the critical path."},
      {"TILEWAVE_GPU_MEMORY", &Settings::gpu_memory, 0, 0, "", "what is free, less 768 MiB",
       "Cap on the GPU memory for matrices and workspaces. Host matrices that do not fit stream through it."},
      {"TILEWAVE_GPU_MULTIPROCESSORS", &Settings::gpu_multiprocessors, 1, large, "", "all",
       "Sizes our kernels as for a GPU with at most this many multiprocessors. cuBLAS still uses all."},
      {"TILEWAVE_GPU_SHARED_MEMORY", &Settings::gpu_shared_memory, 0, 0, "", "what the GPU allows",
       "Chooses our kernels as for a GPU that allows a block at most this much shared memory, from 99KiB."},
      {"TILEWAVE_SCHED", &Settings::sched, 0, 0, "tilewave", "",
       "Scheduling policy: tilewave, or any of StarPU's, such as dmdas, prio or lws."},
      {"TILEWAVE_TILE", &Settings::tile, 1, large, "",
       "1024 or 2048 on the GPU, or more for a tall matrix there; 256 or 512 on the CPU",
       "Order of the square tiles. Setting it selects the tiled path at every size."},
      {"TILEWAVE_PANEL", &Settings::panel, 1, large, "", "512 on the GPU, 128 on the CPU",
       "Columns that the band reduction finishes between two updates of the trailing matrix."},
      {"TILEWAVE_BAND", &Settings::band, 1, 64, "",
       "64 for real matrices on the GPU and large ones on the CPU, else 32",
       "Bandwidth between a reduction's two stages. The GPU's fastest kernels need the default."},
      {"TILEWAVE_LOOKAHEAD", &Settings::lookahead, 0, large, "1", "",
       "Tile columns after a factorization's panel whose update counts as critical."},
      {"TILEWAVE_SWEEPS", &Settings::sweeps, 1, large, "",
       "a sixteenth of the order on the GPU, about 256 / bandwidth on the CPU",
       "Sweeps of the bulge chase in one task."},
      {"TILEWAVE_REFLECTORS", &Settings::reflectors, 1, large, "", "512 to 1024 on the GPU, 128 on the CPU",
       "Reflectors of the band reduction that are applied to the eigenvectors as one block."},
      {"TILEWAVE_CPU_SHARE", &Settings::cpu_share, 0, 1, "0", "",
       "Share of the eigenvectors that CPU cores transform back while the GPU does the rest."},
      {"TILEWAVE_CPU_THRESHOLD", &Settings::cpu_threshold, 0, large, "256", "",
       "A call on host matrices whose dimensions are all below this stays on the CPU."},
      {"TILEWAVE_DIRECT_THRESHOLD", &Settings::direct_threshold, 0, large, "",
       "400, but the GPU solves eigenproblems with our own kernels at every order, and SVDs from 40",
       "An eigenproblem or SVD of lower order is one task that calls cuSOLVER or LAPACK. Once it is set, all others "
       "take two stages."},
      {"TILEWAVE_TRACE", &Settings::trace, 0, 0, "", "none",
       "File for a trace of the whole run. Its ending picks the format: .json, .svg, .dot, or else Paje."},
      {"TILEWAVE_TRACE_SWEEPS", &Settings::trace_sweeps, 0, 0, "no", "",
       "Traces the start and end of each sweep inside the GPU's chase."},
      {"TILEWAVE_LOG", &Settings::log, 0, 0, "", "none",
       "File to which the settings, each call's path and outcome, and memory decisions are appended."},
      {"TILEWAVE_PROFILE", &Settings::profile, 0, 0, "", "this hardware's file in the cache folder",
       "Tuning profile to load, or none."},
      {"TILEWAVE_CACHE", &Settings::cache, 0, 0, "", "tilewave in $XDG_CACHE_HOME or ~/.cache",
       "Folder for tuning profiles and StarPU's bus calibration."},
  });
  return table;
}

}  // namespace tilewave::detail
