// Works out what to run on, and with which settings, before any worker starts.
#pragma once

#include <memory>
#include <string>

#include "runtime/gpu.hpp"
#include "runtime/machine.hpp"
#include "runtime/settings.hpp"

namespace tilewave::detail {

struct Configuration {
  /// Throws InvalidArgument for a bad setting, DeviceError for a missing GPU and FileError for a bad profile.
  Configuration(const Settings& code, const HostShare& share);

  LayeredSettings settings;
  Machine machine;
  std::shared_ptr<Gpu> gpu;  ///< Null if there is none, or it is turned off.
  std::string hardware;      ///< What a tuning profile is keyed by.
  std::string profile_path;  ///< Where this hardware's profile is, or would be saved.
};

}  // namespace tilewave::detail
