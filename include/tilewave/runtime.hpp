// Starting and stopping the workers, and asking about the machine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilewave/settings.hpp"
#include "tilewave/types.hpp"

namespace tilewave {

namespace detail {
class Engine;
}

struct Topology {
  std::string cpu_model;
  Index packages = 0;
  Index numa_nodes = 0;
  Index cores = 0;
  Index usable_cores = 0;  ///< Those in the starting thread's affinity mask.
  std::size_t host_memory = 0;
};

struct GpuInfo {
  std::string name;
  Index ordinal = 0;  ///< CUDA's device number.
  Index streams = 0;
  std::size_t memory = 0;
  std::size_t memory_cap = 0;
  int architecture = 0;           ///< Such as 90 for compute capability 9.0.
  int code_architecture = 0;      ///< The one whose instructions this build's kernels use on it.
  Index multiprocessors = 0;      ///< Within the settings' cap, as is the next.
  std::size_t shared_memory = 0;  ///< The most that a block may have.
};

struct Info {
  std::string version;
  std::string starpu_version;
  bool built_with_cuda = false;
  Topology topology;
  Index cpu_workers = 0;
  std::optional<GpuInfo> gpu;
  std::string scheduler;
  std::vector<SettingInForce> settings;
  std::vector<std::string> warnings;  ///< Such as a misspelt variable.
  std::string profile_path;           ///< Where this hardware's tuning profile is, or would be saved.
  double startup_seconds = 0;
  int rank = 0;  ///< This process's, in the runtime's communicator.
  int ranks = 1;
  std::string why_no_gpu;  ///< Empty if there is one.
};

struct MemoryUse {
  std::size_t current = 0;  ///< In bytes, without the caller's wrapped memory.
  std::size_t peak = 0;
  Index allocations = 0;  ///< Live ones.
};

struct Statistics {
  MemoryUse host;
  MemoryUse gpu;
  std::size_t uploaded = 0;  ///< In bytes.
  std::size_t downloaded = 0;
  Index cpu_tasks = 0;
  Index gpu_tasks = 0;
  std::size_t sent = 0;  ///< Bytes of elements, to other ranks.
  std::size_t received = 0;
  Index messages_sent = 0;
  double flops = 0;  ///< Of the tasks that have run in this process, by their codelets' own counts.
};

enum class Direction { upload, download };

/// The MPI ranks of a distributed run. tilewave/mpi.hpp makes one from an MPI_Comm.
class Communicator {
 public:
  /// MPI_COMM_WORLD. The runtime initializes MPI unless the caller has.
  static Communicator world() { return Communicator(std::nullopt); }
  explicit Communicator(std::optional<int> fortran_handle) : fortran_handle_(fortran_handle) {}

  [[nodiscard]] std::optional<int> fortran_handle() const { return fortran_handle_; }

 private:
  std::optional<int> fortran_handle_;
};

class TraceScope;

/// The workers. A process has one at a time, and may start another after this one is destroyed.
class Runtime {
 public:
  explicit Runtime(const Settings& settings = {});
  /// For distributed matrices. All ranks of the communicator make their runtimes together, and destroy them together.
  explicit Runtime(const Communicator& communicator, const Settings& settings = {});
  /// Finishes all calls. Matrices that outlive the runtime can still be read.
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Returns when every call has finished and all wrapped memory is up to date. Errors stay with their futures.
  void wait_all();

  [[nodiscard]] const Info& info() const { return info_; }
  [[nodiscard]] bool has_gpu() const { return info().gpu.has_value(); }
  [[nodiscard]] Statistics statistics() const;

  /// From the link's measured latency and bandwidth, for pinned memory. Throws DeviceError without a GPU.
  [[nodiscard]] double transfer_seconds(Direction direction, std::size_t bytes) const;

  /// Waits for all calls, then gives back the GPU memory that no device matrix owns.
  void release_gpu_memory();

  /// Saves the fields that are set as this hardware's tuning profile, at `path` or else at Info::profile_path.
  void save_profile(const Settings& settings, const std::string& path = {}) const;

  [[nodiscard]] const std::shared_ptr<detail::Engine>& engine() const { return engine_; }

 private:
  void start(const std::optional<Communicator>& communicator, const Settings& settings);

  std::shared_ptr<detail::Engine> engine_;
  Info info_;
  std::unique_ptr<TraceScope> trace_;
};

/// Traces the calls made during its lifetime. The name's ending picks the format: .json, .svg, .dot, or else Paje.
/// In a distributed run all ranks make and finish one together, and rank 0 writes the file.
class TraceScope {
 public:
  /// Waits for earlier calls. Throws FileError if `path` cannot be written.
  TraceScope(Runtime& runtime, const std::string& path);
  /// Calls finish(), and reports a failure on standard error.
  ~TraceScope();
  TraceScope(const TraceScope&) = delete;
  TraceScope& operator=(const TraceScope&) = delete;

  /// Waits for all calls and writes the file.
  void finish();

 private:
  std::shared_ptr<detail::Engine> engine_;
  std::string path_;
  double start_;
};

}  // namespace tilewave
