// What users can tune. docs/settings.md describes each field under its TILEWAVE_* variable.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tilewave/types.hpp"

namespace tilewave {

/// A field set here beats its variable, which beats a saved tuning profile, which beats the default.
struct Settings {
  std::optional<Index> cpus{};
  std::optional<bool> bind{};
  std::optional<Index> gpus{};
  std::optional<Index> device{};
  std::optional<Index> streams{};
  std::optional<std::size_t> gpu_memory{};  ///< In bytes.
  std::optional<std::string> sched{};

  std::optional<Index> tile{};
  std::optional<Index> panel{};
  std::optional<Index> band{};
  std::optional<Index> lookahead{};
  std::optional<Index> sweeps{};
  std::optional<Index> reflectors{};
  std::optional<double> cpu_share{};
  std::optional<Index> cpu_threshold{};
  std::optional<Index> direct_threshold{};

  std::optional<std::string> trace{};
  std::optional<bool> trace_sweeps{};
  std::optional<std::string> log{};
  std::optional<std::string> profile{};
  std::optional<std::string> cache{};

  std::optional<Index> gpu_multiprocessors{};
  std::optional<std::size_t> gpu_shared_memory{};  ///< In bytes.
};

enum class SettingSource { built_in, profile, environment, code };

struct SettingInForce {
  std::string variable;  ///< Such as "TILEWAVE_TILE".
  std::string value;     ///< "auto" where each call chooses from its problem, "none" for an unset file name.
  SettingSource source = SettingSource::built_in;
};

struct SettingDescription {
  std::string variable;
  std::string accepts;
  std::string fallback;  ///< The default, in words.
  std::string meaning;
};

/// The table that parsing, `tilewave info` and the reference page follow.
std::vector<SettingDescription> describe_settings();

}  // namespace tilewave
