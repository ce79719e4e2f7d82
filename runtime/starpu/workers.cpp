#include "runtime/starpu/workers.hpp"

#include <starpu.h>

#include <algorithm>
#include <functional>

#include "runtime/hardware/blas_threads.hpp"
#include "runtime/starpu/calibration.hpp"
#include "runtime/starpu/policy.hpp"
#include "runtime/starpu/worker_memory.hpp"
#include "runtime/system/thread_reserve.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

starpu_sched_policy* find_policy(const std::string& name) {
  std::vector<starpu_sched_policy*> policies{&tilewave_policy()};
  for (starpu_sched_policy** policy = starpu_sched_get_predefined_policies(); *policy != nullptr; ++policy) {
    policies.push_back(*policy);
  }
  std::string names;
  for (starpu_sched_policy* policy : policies) {
    if (name == policy->policy_name) return policy;
    names += text(names.empty() ? "" : ", ", policy->policy_name);
  }
  throw InvalidArgument(text("TILEWAVE_SCHED is '", name, "', but must be one of ", names));
}

std::vector<int> workers_of(starpu_worker_archtype type) {
  std::vector<int> workers(starpu_worker_get_count_by_type(type));
  starpu_worker_get_ids_by_type(type, workers.data(), workers.size());
  return workers;
}

void on_each_worker(std::uint32_t where, const std::function<void(int)>& action) {
  struct Errand {
    const std::function<void(int)>& action;
    std::mutex mutex{};
    std::exception_ptr error{};
  } errand{action};
  const auto run = [](void* argument) {
    Errand& shared = *static_cast<Errand*>(argument);
    const std::scoped_lock lock(shared.mutex);
    try {
      shared.action(starpu_worker_get_id());
    } catch (...) {
      shared.error = std::current_exception();
    }
  };
  starpu_execute_on_each_worker(run, &errand, where);
  if (errand.error) std::rethrow_exception(errand.error);
}

void* local_stream() {
#if TILEWAVE_CUDA
  return starpu_cuda_get_local_stream();
#else
  return nullptr;
#endif
}

SharedLibrary starpu_library() { return SharedLibrary::containing(reinterpret_cast<void*>(&starpu_init)).value(); }

void start_starpu(Index cpus, Index for_gpu, starpu_sched_policy* policy) {
  // The dispatcher needs one afterwards. So may StarPU-MPI, and the program.
  constexpr Index needed_later = 1;
  constexpr Index welcome_later = 3;
  const ThreadReserve threads(starpu_library(), cpus + for_gpu + welcome_later);
  if (const Index least = 1 + for_gpu + needed_later; threads.size() < least) {
    throw Error(text("the runtime needs ", least, " threads, but the system lets it start ", threads.size(),
                     "; see the limits on processes and memory, ulimit -u and ulimit -v"));
  }
  starpu_conf conf;
  starpu_conf_init(&conf);
  conf.precedence_over_environment_variables = 1;
  conf.ncpus = static_cast<int>(std::max<Index>(threads.size() - for_gpu - welcome_later, 1));
  conf.ncuda = for_gpu > 0 ? 1 : 0;
  conf.nopencl = conf.nhip = 0;
  conf.catch_signals = 0;
  conf.sched_policy = policy;
  if (const int error = starpu_init(&conf); error != 0) {
    throw DeviceError(text("StarPU cannot start: ", std::generic_category().message(-error)));
  }
}

}  // namespace

Workers::Workers(const Configuration& configuration) : variables_(starpu_library()) {
  const Settings& settings = configuration.settings.values();
  const Machine& machine = configuration.machine;
  Gpu* const gpu = configuration.gpu.get();
  if (starpu_is_initialized() != 0) throw InvalidArgument("StarPU is already running in this process");
  starpu_sched_policy* policy = find_policy(*settings.sched);
  set_variables(settings, gpu);
  variables_.suggest("STARPU_CUDA_THREAD_PER_WORKER", configuration.gpu_threads > 1 ? "1" : "0");
  const std::string link = gpu != nullptr ? file_name_from(gpu->info().name) : "no-gpu";
  prepare_calibration(*settings.cache, text(machine.key(), '-', link, "-starpu-", starpu_version()), gpu, variables_);
  visible_gpu_ = show_only(gpu, starpu_library());
  limit_cpu_workers(std::nullopt);
  start_starpu(reserve_memory_for_workers(*settings.cpus), configuration.gpu_threads, policy);
  try {
    prepare_workers(settings, machine, gpu);
  } catch (...) {
    stop();
    throw;
  }
  starpu_pause();
}

void Workers::set_variables(const Settings& settings, const Gpu* gpu) {
  variables_.suggest("STARPU_SILENT", "1");
  // StarPU's own binding leaves an affinity mask that has gaps.
  variables_.suggest("STARPU_WORKERS_NOBIND", "1");
  variables_.suggest("STARPU_WORKERS_GETBIND", "0");
  variables_.suggest("STARPU_MPI_NOBIND", "1");
  // Else tiles that are still being worked on are written back in case memory should run short.
  variables_.suggest("STARPU_MINIMUM_CLEAN_BUFFERS", "0");
  prefetches_ = gpu != nullptr && starpu_getenv_number("STARPU_PREFETCH") != 0;
  variables_.set("STARPU_PREFETCH", "0");  // Tasks do it themselves.
  variables_.set("STARPU_USE_NUMA", "0");
  // These have been weighed against our own settings already.
  variables_.set("STARPU_NWORKER_PER_CUDA", text(*settings.streams));
  variables_.set("STARPU_WORKERS_CUDAID", std::nullopt);
  variables_.set("STARPU_SCHED", std::nullopt);
}

void Workers::prepare_workers(const Settings& settings, const Machine& machine, Gpu* gpu) {
  cpus_ = workers_of(STARPU_CPU_WORKER);
  streams_ = workers_of(STARPU_CUDA_WORKER);
  lanes_.resize(starpu_worker_get_count());
  on_each_worker(STARPU_CPU, [&](int /*worker*/) {
    make_blas_sequential_in_this_thread();
    if (gpu != nullptr) gpu->adopt_thread();
  });
  if (*settings.bind) on_each_worker(STARPU_CPU, [&](int worker) { machine.bind_to_core(worker - cpus_.front()); });
  if (gpu == nullptr) return;
  if (streams_.empty()) throw DeviceError("StarPU started no GPU worker; was it built with CUDA?");
  gpu_node_ = starpu_worker_get_memory_node(streams_.front());
  on_each_worker(STARPU_CUDA, [&](int worker) {
    gpu->adopt_thread();
    lanes_[worker] = gpu->make_lane(local_stream());
  });
}

bool Workers::offer_gpu(const SharedLibrary& starpu_mpi, bool is_cuda_aware) {
  if (streams_.empty() || !is_cuda_aware) variables_.set("STARPU_MPI_GPUDIRECT", "0");
  show_the_same(starpu_mpi);
  return starpu_getenv_number("STARPU_MPI_GPUDIRECT") != 0;
}

Workers::~Workers() {
  starpu_resume();
  stop();
}

void Workers::stop() {
  starpu_task_wait_for_all();
  if (!streams_.empty()) on_each_worker(STARPU_CUDA, [&](int worker) { lanes_[worker] = nullptr; });
  starpu_shutdown();
}

std::shared_ptr<void> Workers::keep_awake() {
  const std::scoped_lock lock(mutex_);
  if (wakers_++ == 0) starpu_resume();
  return {this, [](Workers* workers) {
            const std::scoped_lock relock(workers->mutex_);
            if (--workers->wakers_ == 0) starpu_pause();
          }};
}

std::vector<traces::Row> Workers::rows() const {
  std::vector<traces::Row> rows(lanes_.size());
  for (std::size_t i = 0; i < cpus_.size(); ++i) rows[cpus_[i]] = {text("CPU ", i), traces::RowKind::cpu};
  for (std::size_t i = 0; i < streams_.size(); ++i)
    rows[streams_[i]] = {text("GPU stream ", i), traces::RowKind::stream};
  return rows;
}

double Workers::transfer_seconds(Direction direction, std::size_t bytes) const {
  const unsigned host = STARPU_MAIN_RAM;
  return 1e-6 * (direction == Direction::upload ? starpu_transfer_predict(host, gpu_node_, bytes)
                                                : starpu_transfer_predict(gpu_node_, host, bytes));
}

bool Workers::is_current_thread() { return starpu_worker_get_id() >= 0; }

std::string Workers::policy_name() { return starpu_sched_get_sched_policy_in_ctx(0)->policy_name; }

std::string Workers::starpu_version() {
  int major = 0;
  int minor = 0;
  int release = 0;
  starpu_get_version(&major, &minor, &release);
  return text(major, '.', minor, '.', release);
}

}  // namespace tilewave::detail
