// What the body of a codelet works with. docs/architecture.md shows how to write one.
#pragma once

#include <functional>
#include <string_view>

#include "tilewave/types.hpp"

namespace tilewave {

/// An operand that a body reads.
template <class T> struct In : View<const T> {};
/// An operand of which a body writes every element and reads none beforehand.
template <class T> struct Out : View<T> {};
/// An operand that a body updates.
template <class T> struct InOut : View<T> {};

/// What a task costs. Schedulers, progress and traces use it; nothing is calibrated.
struct Work {
  double flops = 0;
  double bytes = 0;  ///< Moved through memory, where that bounds the time.
};

/// Where a CUDA body enqueues its work. tilewave/cuda.hpp gives the handles their types.
class Stream {
 public:
  [[nodiscard]] virtual void* cuda_handle() const = 0;
  [[nodiscard]] virtual void* cublas_handle() const = 0;
  [[nodiscard]] virtual void* cusolver_handle() const = 0;
  /// These two are the device's, or what the settings leave of them. The second is the most that a block may have.
  [[nodiscard]] virtual int multiprocessors() const = 0;
  [[nodiscard]] virtual int shared_bytes() const { return 48 << 10; }

  /// Device memory that lasts as long as the work this body enqueues.
  template <class T> T* scratch(Index count) {
    return static_cast<T*>(scratch_bytes(static_cast<std::size_t>(count) * sizeof(T)));
  }

  /// Passes a device integer to `check` once the work enqueued so far is done. What `check` throws fails the call.
  virtual void check_status(const int* status, std::function<void(int)> check) = 0;

  /// Where a kernel may note the start and end of `count` sweeps in nanoseconds, or null if no trace asks for them.
  virtual std::uint64_t* sweep_times(Index first_sweep, Index count) = 0;

  /// An integer in host memory that kernels can write, for a body whose next launch depends on their result.
  virtual int* host_word() { return nullptr; }

  /// For the call's report. The name is a literal.
  virtual void name_kernel(std::string_view /*name*/) {}

 protected:
  ~Stream() = default;
  virtual void* scratch_bytes(std::size_t bytes) = 0;
};

}  // namespace tilewave
