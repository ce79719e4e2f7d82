// All that the runtime needs of a GPU. cuda/ implements it; a CPU-only build finds no GPU.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/system/clock.hpp"
#include "runtime/system/shared_library.hpp"
#include "tilewave/codelet.hpp"
#include "tilewave/runtime.hpp"

namespace tilewave::detail {

/// A rectangle of bytes on its way between host and GPU. Widths and pitches are in bytes.
struct Transfer {
  Direction direction;
  std::byte* host;
  std::size_t host_pitch;
  std::byte* device;
  std::size_t device_pitch;
  std::size_t width;
  std::size_t height;
  bool pageable;
  bool is_awaited = false;  ///< A caller waits for this upload from a lane's pinned room.
};

struct TimedTransfer {
  Direction direction;
  std::size_t bytes;
  Period period;
};

struct TimedSweep {
  Index sweep;
  Period period;
};

enum class Timing { off, tasks, tasks_and_sweeps };

/// The work that one CUDA body has enqueued. Ask only once that work is done.
class Launch {
 public:
  virtual ~Launch() = default;
  /// These two alone may be asked at once.
  [[nodiscard]] virtual std::span<const std::string_view> kernels() const = 0;
  [[nodiscard]] virtual bool has_checks() const = 0;
  /// Runs the body's status checks, which may throw.
  virtual void check() = 0;
  /// When the work ran on the device, if it was timed.
  virtual Period period() = 0;
  virtual std::vector<TimedSweep> sweeps() = 0;
};

/// One compute stream with its library handles.
class Lane {
 public:
  virtual ~Lane() = default;
  /// Urgent work overtakes what other lanes have enqueued. `launch` is set even if the body throws, since some of its
  /// work may be under way.
  virtual void run(const std::function<void(Stream&)>& body, bool urgent, Timing timing,
                   std::unique_ptr<Launch>& launch) = 0;
  /// The stream that all its work ends on.
  [[nodiscard]] virtual void* stream_handle() const = 0;
  virtual void synchronize() = 0;
  /// A little pinned memory that lives as long as the lane.
  virtual std::span<std::byte> pinned_room() = 0;
};

class Gpu {
 public:
  virtual ~Gpu() = default;

  [[nodiscard]] virtual GpuInfo info() const = 0;

  /// For each of the runtime's own threads. Its CUDA calls then touch no other GPU, and no stream capture.
  virtual void adopt_thread() = 0;

  /// From a pool that keeps freed memory. Null if the device has too little left.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void release(std::byte* memory) = 0;
  /// What allocate() could still get, now that other libraries hold what they hold.
  [[nodiscard]] virtual std::size_t available() = 0;
  virtual void trim_pool() = 0;

  /// Not from the pool, whose memory no other process can map.
  virtual std::byte* allocate_exportable(std::size_t bytes) = 0;
  virtual void release_exportable(std::byte* memory) = 0;

  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;
  virtual void release_pinned(std::byte* memory) = 0;

  /// Enqueues on `stream` without blocking; with a null stream, copies before it returns.
  virtual void transfer(const Transfer& transfer, void* stream, bool timed) = 0;
  /// Call it while the GPU is idle, before anything is timed.
  virtual void synchronize_clock() = 0;
  virtual std::vector<TimedTransfer> take_timed_transfers() = 0;

  /// StarPU watches `worker_stream`. For urgent work the lane has a high-priority stream, which that one follows.
  virtual std::unique_ptr<Lane> make_lane(void* worker_stream) = 0;
  /// A lane for a thread of the program, which uses this GPU until it lets go. That waits for the lane's work. Null if
  /// another thread has it, if there is no memory for it, or if it would swallow a CUDA error that this thread has
  /// pending.
  virtual std::shared_ptr<Lane> lend_lane() = 0;

  // These throw InvalidArgument if the program's `stream` is being captured.
  /// Returns a body that waits for what `stream` holds now.
  virtual std::function<void(Stream&)> follow(void* stream) = 0;
  virtual void wait_for(void* stream) = 0;
};

struct Location {
  Memory memory = Memory::pageable;
  int ordinal = 0;
};

#if TILEWAVE_CUDA
int gpu_count();
std::string why_none_found();
/// Its bytes. Unlike the ordinal, it is the same in every process.
std::string gpu_uuid(int ordinal);
/// If this build's kernels cannot run on it, or CUDA's libraries are missing.
std::optional<std::string> why_unusable(int ordinal);
/// Whose instructions the kernels use on the current GPU, such as 80 for sm_80.
int code_architecture();
/// With no more multiprocessors and shared memory than the settings allow.
std::shared_ptr<Gpu> open_gpu(int ordinal, const Settings& settings);
Location locate(const void* pointer);
void copy_on_gpu(Stream& stream, View<const std::byte> from, View<std::byte> to);
void set_on_gpu(Stream& stream, std::uint64_t* word, std::uint64_t value);
std::optional<SharedLibrary> gpu_driver();
/// While the result lives, `library` finds `gpu` as CUDA's only device, or none if that is null.
std::shared_ptr<void> show_only(const Gpu* gpu, const SharedLibrary& library);
/// Another library finds what that one does.
void show_the_same(const SharedLibrary& library);
#else
inline int gpu_count() { return 0; }
inline std::string why_none_found() { return "this build has no CUDA"; }
inline std::string gpu_uuid(int /*ordinal*/) { return {}; }
inline std::optional<std::string> why_unusable(int /*ordinal*/) { return std::nullopt; }
inline std::shared_ptr<Gpu> open_gpu(int /*ordinal*/, const Settings& /*settings*/) { return nullptr; }
inline Location locate(const void* /*pointer*/) { return {}; }
inline void copy_on_gpu(Stream& /*stream*/, View<const std::byte> /*from*/, View<std::byte> /*to*/) {}
inline void set_on_gpu(Stream& /*stream*/, std::uint64_t* /*word*/, std::uint64_t /*value*/) {}
inline std::optional<SharedLibrary> gpu_driver() { return std::nullopt; }
inline std::shared_ptr<void> show_only(const Gpu* /*gpu*/, const SharedLibrary& /*library*/) { return nullptr; }
inline void show_the_same(const SharedLibrary& /*library*/) {}
#endif

}  // namespace tilewave::detail
