// The ranks of a distributed run, and how they keep in step.
//
// Whatever ranks do together starts with in_step(). So a rank that does something else, or has failed, still meets the
// others in the same MPI collective, and all of them go on to verdict() instead of waiting for each other.
#pragma once

#include <atomic>
#include <exception>
#include <string>

#include "runtime/distributed/network.hpp"
#include "runtime/hardware/machine.hpp"

namespace tilewave::detail {

/// FNV-1a, of what the ranks must have in common.
class Fingerprint {
 public:
  void add_bytes(std::string_view bytes) {
    for (const char byte : bytes) mix(static_cast<unsigned char>(byte));
  }
  template <class... Integers> void add(Integers... integers) { (mix(static_cast<std::uint64_t>(integers)), ...); }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  void mix(std::uint64_t word) { value_ = (value_ ^ word) * 0x100000001b3; }

  std::uint64_t value_ = 0xcbf29ce484222325;
};

/// Stands for the error of a call until the ranks have found out what it is.
struct FailedElsewhere {};

class Cluster {
 public:
  /// All that follows is collective, but for the plain questions.
  explicit Cluster(std::unique_ptr<Network> network) : network_(std::move(network)) {}

  [[nodiscard]] int rank() const { return network_->rank(); }
  [[nodiscard]] int ranks() const { return network_->ranks(); }
  [[nodiscard]] Network& network() const { return *network_; }
  /// The fewest that a rank has. Task graphs that depend on the number use this one.
  [[nodiscard]] Index cpu_workers() const { return cpu_workers_; }

  /// Calls `start(this rank's share)`, and returns what that throws, or null.
  [[nodiscard]] std::exception_ptr share_host(const std::function<void(const HostShare&)>& start);

  /// Whether all ranks are healthy and give the same fingerprint.
  [[nodiscard]] bool in_step(const Fingerprint& fingerprint, bool healthy);
  /// What all ranks throw once they are out of step: the lowest rank's error, or else how their activities differ.
  /// An activity completes the sentence "Rank 0 ...". `error` may be null.
  [[nodiscard]] std::exception_ptr verdict(const std::string& activity, const std::exception_ptr& error);
  /// Throws the verdict unless all ranks have this activity and no error.
  void agree(const std::string& activity, const std::exception_ptr& error = nullptr);

  /// Fails whatever the other ranks are doing.
  void decline();

  /// Once StarPU runs.
  void connect(const Info& info);
  /// Fails what the other ranks still try, until all have come here. Does nothing the second time.
  void leave();

  /// False once MPI has been finalized.
  [[nodiscard]] bool connected() const { return connected_; }

  Index matrices_made = 0;  ///< By the caller.
  Memory memory_for_gpu_messages = Memory::pinned;

 private:
  std::unique_ptr<Network> network_;
  Index cpu_workers_ = 0;
  std::atomic<bool> connected_ = false;
};

}  // namespace tilewave::detail
