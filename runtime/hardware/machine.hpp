// The host as hwloc sees it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tilewave/runtime.hpp"

struct hwloc_topology;
struct hwloc_bitmap_s;

namespace tilewave::detail {

/// One of several ranks that share something.
struct Turn {
  Index own = 0;
  Index of = 1;
};

struct HostShare {
  Turn cores;  ///< Among the ranks on this host that have the same affinity mask.
  Turn gpus;   ///< Among all ranks on this host.
  /// How many ranks have chosen the GPU with this UUID. Each may see other GPUs, so nothing else tells. Ask once.
  std::function<Index(const std::string& uuid)> ranks_on_gpu = [](const std::string& /*uuid*/) { return Index{1}; };
};

class Machine {
 public:
  /// The usable cores are those in the calling thread's affinity mask, or this rank's share of them.
  explicit Machine(Turn turn = {});

  [[nodiscard]] const Topology& topology() const { return topology_; }

  /// Binds the calling thread to a usable core. Numbers past the last wrap around.
  void bind_to_core(std::size_t core) const;

  /// Names the kind of processor, for use in file names.
  [[nodiscard]] std::string key() const;

 private:
  using CpuSet = std::shared_ptr<hwloc_bitmap_s>;

  std::shared_ptr<hwloc_topology> hwloc_;
  std::vector<CpuSet> usable_cores_;
  Topology topology_;
};

/// Keeps letters and digits, with one dash for each run of anything else.
std::string file_name_from(const std::string& words);

}  // namespace tilewave::detail
