// Works out what to run on, and with which settings, before any worker starts.
#pragma once

#include <memory>
#include <string>

#include "runtime/hardware/gpu.hpp"
#include "runtime/hardware/machine.hpp"
#include "runtime/settings/profile.hpp"
#include "runtime/settings/settings.hpp"

namespace tilewave::detail {

struct Configuration {
  /// Throws InvalidArgument for a bad setting, DeviceError for a missing GPU and FileError for a bad profile.
  Configuration(const Settings& code, const HostShare& share);

  /// With the profile's tunings for this routine and order.
  [[nodiscard]] Settings settings_for(std::string_view routine, Index order) const;
  /// Each value is followed by the exceptions that the tunings make.
  [[nodiscard]] std::vector<SettingInForce> settings_in_force() const;

  LayeredSettings settings;
  std::vector<Tuning> tunings;
  Machine machine;
  std::vector<std::string> warnings;
  std::string why_no_gpu;
  std::shared_ptr<Gpu> gpu;  ///< Null if there is none, or it is turned off.
  Index gpu_threads = 0;  ///< One for each stream, so that a body that blocks holds up no other, or else one for all.
  std::string hardware;   ///< What a tuning profile is keyed by.
  std::string profile_path;         ///< Where this hardware's profile is, or would be saved.
  bool follows_blas_limit = false;  ///< Unless the user has chosen the number of CPU workers.
};

}  // namespace tilewave::detail
