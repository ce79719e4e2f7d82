// StarPU's lifetime: starting it as a good guest, letting it sleep while there is nothing to do, and stopping it.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/settings/configuration.hpp"
#include "runtime/system/private_variables.hpp"
#include "traces/trace.hpp"

namespace tilewave::detail {

class Workers {
 public:
  /// There are fewer CPU workers than the settings ask for if the process's limits on memory or threads allow no more.
  explicit Workers(const Configuration& configuration);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Before StarPU-MPI starts. Returns whether it will send from the GPU's memory, and receive into it.
  bool offer_gpu(const SharedLibrary& starpu_mpi, bool is_cuda_aware);

  /// StarPU's workers spin, so they are paused unless someone holds one of these.
  [[nodiscard]] std::shared_ptr<void> keep_awake();

  [[nodiscard]] Index count(Device device) const { return std::ssize(device == Device::gpu ? streams_ : cpus_); }
  [[nodiscard]] unsigned gpu_node() const { return gpu_node_; }
  [[nodiscard]] bool prefetches() const { return prefetches_; }
  [[nodiscard]] Lane& lane(int worker) const { return *lanes_[worker]; }
  /// Streamed tiles all go to this worker: two that each held half their tiles could wait for each other for ever.
  [[nodiscard]] int streaming_worker() const { return streams_.back(); }

  [[nodiscard]] std::vector<traces::Row> rows() const;
  [[nodiscard]] double transfer_seconds(Direction direction, std::size_t bytes) const;
  [[nodiscard]] static bool is_current_thread();
  [[nodiscard]] static std::string policy_name();
  [[nodiscard]] static std::string starpu_version();

 private:
  void set_variables(const Settings& settings, const Gpu* gpu);
  void prepare_workers(const Settings& settings, const Machine& machine, Gpu* gpu);
  void stop();

  PrivateVariables variables_;
  std::shared_ptr<void> visible_gpu_;
  std::vector<int> cpus_;
  std::vector<int> streams_;
  std::vector<std::unique_ptr<Lane>> lanes_;  ///< By worker number.
  unsigned gpu_node_ = 0;
  bool prefetches_ = false;

  std::mutex mutex_;
  Index wakers_ = 0;
};

}  // namespace tilewave::detail
