#include "runtime/distributed/cluster.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/distributed/error_codec.hpp"
#include "runtime/system/error_of.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string affinity_mask() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  return {reinterpret_cast<const char*>(&mask), sizeof mask};
}

/// Among the ranks that give the same key.
Turn turn_among(Network& network, const std::string& key) {
  const std::vector<std::string> keys = network.gather(key, Audience::all_ranks);
  return {std::count(keys.begin(), keys.begin() + network.rank(), key), std::ranges::count(keys, key)};
}

Fingerprint fingerprint_of(const std::string& activity) {
  Fingerprint fingerprint;
  fingerprint.add_bytes(activity);
  return fingerprint;
}

bool is_own(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const FailedElsewhere&) {
  } catch (...) {
    return true;
  }
  return false;
}

}  // namespace

std::exception_ptr Cluster::share_host(const std::function<void(const HostShare&)>& start) {
  bool has_asked = false;
  const auto ranks_on_gpu = [&](const std::string& uuid) {
    has_asked = true;
    return turn_among(*network_, host_name() + uuid).of;
  };
  const HostShare share{turn_among(*network_, host_name() + affinity_mask()), turn_among(*network_, host_name()),
                        ranks_on_gpu};
  std::exception_ptr error = error_of([&] { start(share); });
  if (!has_asked) ranks_on_gpu({});  // The others wait for a rank that has failed, or has no GPU.
  return error;
}

bool Cluster::in_step(const Fingerprint& fingerprint, bool healthy) {
  // The least complement is that of the greatest value.
  std::array<std::uint64_t, 3> least{fingerprint.value(), ~fingerprint.value(), healthy ? 1U : 0U};
  network_->minimize(least);
  return least[0] == ~least[1] && least[2] == 1;
}

std::exception_ptr Cluster::verdict(const std::string& activity, const std::exception_ptr& error) {
  const std::string own = is_own(error) ? encode_error(error) : "";
  for (const std::string& code : network_->gather(own, Audience::all_ranks)) {
    if (!code.empty()) return code == own ? error : decode_error(code);
  }
  const std::vector<std::string> activities = network_->gather(activity, Audience::all_ranks);
  const auto other = std::ranges::find_if(activities, [&](const std::string& each) { return each != activities[0]; });
  return std::make_exception_ptr(InvalidArgument(
      other == activities.end()
          ? text("the ranks disagree: each ", activity, ", but their options, scalars or settings differ")
          : text("the ranks disagree: rank 0 ", activities[0], ", but rank ", other - activities.begin(), ' ',
                 *other)));
}

void Cluster::agree(const std::string& activity, const std::exception_ptr& error) {
  if (!in_step(fingerprint_of(activity), !error)) std::rethrow_exception(verdict(activity, error));
}

void Cluster::decline() {
  if (connected_ && !in_step({}, false)) static_cast<void>(verdict("has refused the arguments of its call", nullptr));
}

void Cluster::connect(const Info& info) {
  // Ranks repeat some small tasks instead of sending their results, and must round alike.
  agree(text("runs Tilewave ", info.version, " on ", info.topology.cpu_model, " and ",
             info.gpu ? info.gpu->name : "no GPU"));
  std::array workers{static_cast<std::uint64_t>(info.cpu_workers)};
  network_->minimize(workers);
  cpu_workers_ = static_cast<Index>(workers[0]);
  network_->start_messages();
  connected_ = true;
}

void Cluster::leave() {
  const std::string activity = "has stopped its runtime";
  if (connected_.exchange(false)) {
    while (!in_step(fingerprint_of(activity), true)) static_cast<void>(verdict(activity, nullptr));
  }
  network_->close();
}

}  // namespace tilewave::detail
