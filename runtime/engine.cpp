#include "runtime/engine.hpp"

#include <algorithm>
#include <utility>

#include "runtime/hardware/blas_threads.hpp"
#include "runtime/text.hpp"

namespace tilewave::detail {

Engine::Engine(const Settings& code, const HostShare& share)
    : configuration(code, share),
      log(settings().log),
      allocator(std::make_shared<Allocator>(configuration.machine.topology().host_memory, configuration.gpu,
                                            settings().gpu_memory.value_or(0))),
      workers(std::in_place, configuration),
      dispatcher(dispatcher_options()),
      info(describe()) {
  for (const SettingInForce& setting : info.settings) log.write(text(setting.variable, '=', setting.value));
  for (const std::string& warning : info.warnings) log.write(warning);
  recorder.describe_machine(workers->rows(), gpu());
  allocator->observe_gpu([this](std::size_t bytes) { recorder.add_gpu_memory(bytes); });
}

Dispatcher::Options Engine::dispatcher_options() const {
  std::size_t memory = configuration.machine.topology().host_memory;
  if (gpu() != nullptr) memory = std::min(memory, allocator->gpu_cap());
  const auto prepare_thread = [gpu = gpu()] {
    make_blas_sequential_in_this_thread();
    if (gpu != nullptr) gpu->adopt_thread();
  };
  // A call's workspaces take up to four times as much as its matrices.
  return {.prepare_thread = prepare_thread, .may_spin = gpu() != nullptr, .overtaking_bytes = memory / 8};
}

Info Engine::describe() const {
  Info facts;
  facts.version = TILEWAVE_VERSION;
  facts.starpu_version = Workers::starpu_version();
  facts.built_with_cuda = TILEWAVE_CUDA != 0;
  facts.topology = configuration.machine.topology();
  facts.settings = configuration.settings_in_force();
  facts.warnings = unknown_variables();
  std::ranges::copy(configuration.warnings, std::back_inserter(facts.warnings));
  facts.why_no_gpu = configuration.why_no_gpu;
  facts.profile_path = configuration.profile_path;
  facts.scheduler = Workers::policy_name();
  facts.cpu_workers = workers->count(Device::cpu);
  if (facts.cpu_workers < *settings().cpus) {
    facts.warnings.push_back(
        text("the limits on memory and threads allow ", facts.cpu_workers, " of ", *settings().cpus, " CPU workers"));
  }
  if (gpu() != nullptr) {
    facts.gpu = gpu()->info();
    facts.gpu->streams = workers->count(Device::gpu);
    facts.gpu->memory_cap = allocator->gpu_cap();
  }
  return facts;
}

void Engine::join(std::unique_ptr<Cluster> ranks) {
  cluster = std::move(ranks);
  info.rank = cluster->rank();
  info.ranks = cluster->ranks();
  const Network& network = cluster->network();
  if (workers->offer_gpu(SharedLibrary::containing(network.starpu_mpi()).value(), network.reaches_gpu_memory()))
    cluster->memory_for_gpu_messages = Memory::device;
  cluster->connect(info);
  cluster->network().while_waiting = [this] {
    if (Dispatcher::is_current_thread()) dispatcher.run_chores();
  };
  cluster->network().before_finalize = [this] { leave_cluster(); };
}

void Engine::leave_cluster() {
  dispatcher.run_alone([] {});  // Calls that were declined are still queued.
  const auto awake = workers->keep_awake();
  cluster->leave();
}

void Engine::stop() {
  ledger.close();
  ledger.wait_for_all();
  if (cluster) leave_cluster();
  dispatcher.run_alone([&] { residency.evict_all(); });
  dispatcher.stop();
  workers.reset();
  allocator->observe_gpu(nullptr);
  if (gpu() != nullptr) allocator->trim();
  const Statistics left = statistics();
  log.write(text("stopped; ", left.host.allocations + left.gpu.allocations, " matrices are still alive"));
}

Statistics Engine::statistics() const {
  return {.host = allocator->use(Device::cpu),
          .gpu = allocator->use(Device::gpu),
          .uploaded = counters.uploaded,
          .downloaded = counters.downloaded,
          .cpu_tasks = counters.cpu_tasks,
          .gpu_tasks = counters.gpu_tasks,
          .sent = counters.sent,
          .received = counters.received,
          .messages_sent = counters.messages_sent,
          .flops = counters.flops};
}

}  // namespace tilewave::detail
