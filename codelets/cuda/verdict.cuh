// A kernel's yes or no, which both later kernels and the body that launched it can ask for.
#pragma once

#include "codelets/cuda/kernels.cuh"

namespace tilewave::codelets::gpu {

/// A body has one at a time, and awaits it.
class Verdict {
 public:
  /// `room` is an integer's worth of device memory.
  Verdict(Stream& stream, void* room) : on_device_(static_cast<int*>(room)), on_host_(stream.host_word()) {
    *on_host_ = pending;
  }

  __device__ void announce(bool yes) const { *on_host_ = *on_device_ = yes; }
  __device__ bool is_yes() const { return *on_device_ != 0; }

  /// Returns as soon as it is known, while the stream goes on.
  bool await(Stream& stream) const {
    check_cuda(cudaGetLastError());
    constexpr int polls_per_query = 1 << 16;  // A query takes the driver's lock, which other streams need.
    for (int polls = 1; *on_host_ == pending; polls = (polls + 1) % polls_per_query) {
      if (polls > 0) continue;
      if (const cudaError_t status = cudaStreamQuery(cuda_stream(stream)); status != cudaErrorNotReady) {
        check_cuda(status);
        break;
      }
    }
    return *on_host_ == 1;
  }

 private:
  static constexpr int pending = -1;

  int* on_device_;
  volatile int* on_host_;
};

}  // namespace tilewave::codelets::gpu
