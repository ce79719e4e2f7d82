#include "runtime/settings/configuration.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "runtime/hardware/blas_threads.hpp"
#include "runtime/system/private_variables.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// StarPU's variables stand in for ours where they mean the same.
Variables starpu_equivalents() {
  Variables variables;
  for (const auto& [theirs, ours] : {std::pair{"STARPU_NCPU", "TILEWAVE_CPUS"},
                                     {"STARPU_NCPUS", "TILEWAVE_CPUS"},
                                     {"STARPU_SCHED", "TILEWAVE_SCHED"},
                                     {"STARPU_NWORKER_PER_CUDA", "TILEWAVE_STREAMS"}}) {
    if (const char* value = std::getenv(theirs); value != nullptr && *value != '\0') variables.emplace(ours, value);
  }
  if (const char* list = std::getenv("STARPU_WORKERS_CUDAID")) {
    std::string first;  // A process uses one GPU.
    if (std::istringstream(list) >> first) variables.emplace("TILEWAVE_DEVICE", first.substr(0, first.find(',')));
  }
  if (variables.contains("TILEWAVE_CPUS") && variables["TILEWAVE_CPUS"] == "0") variables["TILEWAVE_CPUS"] = "1";
  if (const char* count = std::getenv("STARPU_NCUDA"); count != nullptr && std::string_view(count) == "0") {
    variables.emplace("TILEWAVE_GPUS", "0");
  }
  if (const char* mebibytes = std::getenv("STARPU_LIMIT_CUDA_MEM")) {
    variables.emplace("TILEWAVE_GPU_MEMORY", text(mebibytes, "MiB"));
  }
  return variables;
}

fs::path default_cache() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0')
    return fs::path(cache) / "tilewave";
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / ".cache" / "tilewave";
}

/// Gives the configuration its GPU, or the reason why it has none.
void choose_gpu(Configuration& configuration, Index turn) {
  const Settings& settings = configuration.settings.values();
  std::string& reason = configuration.why_no_gpu;
  if (settings.gpu_shared_memory && *settings.gpu_shared_memory < std::size_t{99} << 10)
    throw InvalidArgument("TILEWAVE_GPU_SHARED_MEMORY must be at least 99KiB, which every supported GPU has");
  if (settings.gpus == 0) {
    reason = "TILEWAVE_GPUS is 0";
    return;
  }
  PrivateVariables variables(gpu_driver());
  // With CUDA's 8 hardware queues, streams that have nothing to do with each other would share one.
  variables.suggest("CUDA_DEVICE_MAX_CONNECTIONS", "32");
  const int count = gpu_count();
  const Index ordinal = settings.device.value_or(turn % std::max(count, 1));
  const bool insists = settings.gpus || settings.device;
  if (ordinal >= count) {
    reason = count == 0 ? why_none_found() : text("CUDA finds ", count, " GPUs");
    if (!insists) return;
    throw DeviceError(
        text(settings.device ? "TILEWAVE_DEVICE" : "TILEWAVE_GPUS", " asks for GPU ", ordinal, ", but ", reason));
  }
  reason = why_unusable(static_cast<int>(ordinal)).value_or("");
  if (reason.empty()) {
    configuration.gpu = open_gpu(static_cast<int>(ordinal), settings);
  } else if (insists) {
    throw DeviceError(reason);
  } else {
    configuration.warnings.push_back("running on the CPU: " + reason);
  }
}

}  // namespace

Configuration::Configuration(const Settings& code, const HostShare& share) : settings(code), machine(share.cores) {
  try {
    settings.add(starpu_equivalents(), SettingSource::environment);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text(error.what(), " (it was set through the STARPU_* variable of the same meaning)"));
  }
  settings.add({{"TILEWAVE_CACHE", default_cache().string()}}, SettingSource::built_in);
  const Settings& values = settings.values();
  choose_gpu(*this, share.gpus.own);

  const Index cores = machine.topology().usable_cores;
  hardware = text(machine.key(), '-', cores, "-usable-", gpu ? file_name_from(gpu->info().name) : "no-gpu");
  const bool profile_is_named = values.profile && values.profile != "none";
  profile_path =
      profile_is_named ? *values.profile : (fs::path(*values.cache) / text("profile-", hardware, ".json")).string();
  // In a shared cache, another user may have kept their profile private.
  if (profile_is_named || (!values.profile && eaccess(profile_path.c_str(), R_OK) == 0)) {
    Profile profile = load_profile(profile_path, hardware);
    settings.add(profile.settings, SettingSource::profile);
    tunings = std::move(profile.tunings);
  }

  settings.add_defaults();
  // Each of the GPU's threads polls, so they need cores to spare.
  if (gpu) gpu_threads = cores >= 2 * (*values.streams + 1) ? *values.streams : 1;
  // With a GPU, another core submits tasks.
  Index cpus = std::clamp<Index>(gpu ? cores - gpu_threads - 1 : cores, 1, 256);
  for (const auto limit : {thread_limit_in_environment(), blas_thread_limit()})
    cpus = std::min(cpus, limit.value_or(cpus));
  follows_blas_limit = !values.cpus;
  Variables from_machine{{"TILEWAVE_CPUS", text(cpus)}, {"TILEWAVE_GPUS", gpu ? "1" : "0"}};
  if (gpu) {
    const Index sharers = share.gpus.of == 1 ? 1 : share.ranks_on_gpu(gpu_uuid(static_cast<int>(gpu->info().ordinal)));
    from_machine.emplace("TILEWAVE_GPU_MEMORY", text((gpu->info().memory >> 20) / sharers, "MiB"));
  }
  settings.add(from_machine, SettingSource::built_in);
}

Settings Configuration::settings_for(std::string_view routine, Index order) const {
  Variables tuned;
  for (const Tuning& tuning : tunings) {
    if (tuning.routine != routine || order < tuning.least_order || order > tuning.greatest_order) continue;
    tuned.insert(tuning.settings.begin(), tuning.settings.end());
  }
  return tuned.empty() ? settings.values() : settings.tuned(tuned).values();
}

std::vector<SettingInForce> Configuration::settings_in_force() const {
  std::vector<SettingInForce> list = settings.in_force();
  for (SettingInForce& setting : list) {
    for (const Tuning& tuning : tunings) {
      const auto value = tuning.settings.find(setting.variable);
      if (value == tuning.settings.end() || setting.source > SettingSource::profile) continue;
      setting.value += text("; ", value->second, " for ", tuning.routine, " at n = ", tuning.least_order, " to ",
                            tuning.greatest_order);
      setting.source = SettingSource::profile;
    }
  }
  return list;
}

}  // namespace tilewave::detail
