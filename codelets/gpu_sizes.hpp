// What our kernels can hold, from the two properties in which GPUs differ for them.
#pragma once

#include <algorithm>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

class GpuSizes {
 public:
  /// `shared_bytes` is the most that a block may have.
  GpuSizes(Index multiprocessors, std::size_t shared_bytes)
      : multiprocessors_(multiprocessors), kibibytes_(static_cast<Index>(shared_bytes >> 10)) {}
  explicit GpuSizes(const Stream& stream) : GpuSizes(stream.multiprocessors(), stream.shared_bytes()) {}

  /// The largest order that the registers and shared memory hold, with some columns in each block.
  template <class T> [[nodiscard]] Index tridiagonalized_on_chip() const {
    if (multiprocessors_ >= 128 && kibibytes_ >= 128) return sizeof(T) == 4 ? 3072 : sizeof(T) == 8 ? 2048 : 1536;
    return (sizeof(T) < 16 ? 16 : 8) * std::min<Index>(multiprocessors_, 128);
  }

  /// The same for a square of blocks, with a patch in each.
  template <class T> [[nodiscard]] Index bidiagonalized_on_chip() const {
    Index side = 11;
    while (side * side > multiprocessors_) --side;
    if (kibibytes_ < 160) return side * (sizeof(T) < 16 ? 128 : 64);
    return side * (sizeof(T) == 4 ? 256 : sizeof(T) == 8 ? 192 : 128);
  }

  /// Whether the kernel that applies the chase's reflectors can stage a whole step's groups, and not half of them.
  [[nodiscard]] bool has_large_window() const { return kibibytes_ >= 145; }

  /// The sweeps of a bulge chase that can be under way at once, with a block each.
  [[nodiscard]] Index sweeps_at_once() const { return 2 * multiprocessors_; }

  /// Past this order, arithmetic counts for more than latency does, and the relay takes only panels.
  [[nodiscard]] Index cholesky_by_relay() const { return 16 * std::max<Index>(multiprocessors_, 2); }

 private:
  Index multiprocessors_;
  Index kibibytes_;
};

}  // namespace tilewave::codelets
