#include "tilewave/runtime.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "runtime/calls/callers.hpp"
#include "runtime/calls/handing_back.hpp"
#include "runtime/distributed/merged_trace.hpp"
#include "runtime/hardware/openmp.hpp"
#include "runtime/settings/profile.hpp"
#include "runtime/system/error_of.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"
#include "traces/formats.hpp"

namespace tilewave {

using detail::text;

namespace {

/// Starting and stopping change StarPU's global state.
std::mutex lifetime_mutex;
bool runtime_exists = false;
std::weak_ptr<detail::Engine> latest_engine;

/// Runtimes that are starting, running or stopping, and their process. A child forked meanwhile inherits that state
/// half made and the mutex perhaps locked, so these two are read without it.
std::atomic<int> claims = 0;
std::atomic<pid_t> claiming_process = 0;

void claim_process() {
  if (claims > 0 && claiming_process != getpid()) {
    throw InvalidArgument("a forked child cannot use its parent's runtime, nor start one while its parent has one");
  }
  claiming_process = getpid();
  ++claims;
}

/// exit() destroys no local Runtime, but does unload the BLAS and CUDA under its running tasks.
struct ExitGuard {
  ~ExitGuard() {
    const auto running = latest_engine.lock();
    if (!running || !may_wait(*running)) return;
    running->ledger.wait_for_those_so_far();
    running->dispatcher.run_chore([] {});  // Their workspaces may still be on their way back to CUDA.
  }
};

/// Libraries make static objects as late as their first use in a task, and exit() destroys the newest first. Only its
/// own thread's objects go earlier. Other threads get no such guard, which would also hold up their ordinary end.
[[gnu::constructor]] void guard_main_thread() {
  if (syscall(SYS_gettid) != getpid()) return;
  thread_local const ExitGuard guard;
}

using detail::error_of;

std::shared_ptr<detail::Engine> start_engine(const Settings& settings, const detail::HostShare& share) {
  if (runtime_exists) throw InvalidArgument("a Runtime exists already; a process has one at a time");
  return std::make_shared<detail::Engine>(settings, share);
}

/// If one rank cannot start, none does.
std::shared_ptr<detail::Engine> start_together(const Communicator& communicator, const Settings& settings) {
  auto cluster = std::make_unique<detail::Cluster>(detail::open_network(communicator.fortran_handle()));
  std::shared_ptr<detail::Engine> engine;
  try {
    const auto start = [&](const detail::HostShare& share) { engine = start_engine(settings, share); };
    cluster->agree("starts a runtime", cluster->share_host(start));
    engine->join(std::move(cluster));
  } catch (...) {
    if (engine) engine->stop();
    throw;
  }
  return engine;
}

void require_writable(const std::string& path) {
  try {
    traces::require_writable(path);
  } catch (const std::runtime_error& error) {
    throw FileError(error.what());
  }
}

}  // namespace

Runtime::Runtime(const Settings& settings) { start(std::nullopt, settings); }

Runtime::Runtime(const Communicator& communicator, const Settings& settings) { start(communicator, settings); }

void Runtime::start(const std::optional<Communicator>& communicator, const Settings& settings) {
  const double start = detail::now();
  claim_process();
  std::unique_ptr<std::atomic<int>, decltype([](std::atomic<int>* count) { --*count; })> claim(&claims);
  const std::scoped_lock lock(lifetime_mutex);
  const detail::AffinityScope affinity;  // The runtime's threads inherit it.
  affinity.widen_to_openmp_places();
  engine_ = communicator ? start_together(*communicator, settings) : start_engine(settings, {});
  try {
    if (const auto& path = engine_->settings().trace) trace_ = std::make_unique<TraceScope>(*this, *path);
  } catch (const FileError& error) {
    engine_->stop();
    throw FileError(text("TILEWAVE_TRACE: ", error.what()));
  } catch (...) {
    engine_->stop();
    throw;
  }
  info_ = engine_->info;
  info_.startup_seconds = detail::now() - start;
  runtime_exists = true;
  static_cast<void>(claim.release());
  latest_engine = engine_;
  static const ExitGuard for_other_threads;  // Made after the libraries have started, so destroyed before they end.
}

Runtime::~Runtime() {
  if (!may_wait(*engine_)) {
    // A forked child has none of the threads that tearing down would wait for.
    static_cast<void>(trace_.release());
    static_cast<void>(std::make_unique<std::shared_ptr<detail::Engine>>(std::move(engine_)).release());
    return;
  }
  trace_ = nullptr;
  std::unique_lock lock(lifetime_mutex);
  engine_->stop();
  runtime_exists = false;
  lock.unlock();
  --claims;
}

void Runtime::wait_all() { hand_back_all(*engine_); }

Statistics Runtime::statistics() const { return engine_->statistics(); }

double Runtime::transfer_seconds(Direction direction, std::size_t bytes) const {
  if (!has_gpu()) throw DeviceError("this runtime has no GPU to transfer to or from");
  return engine_->workers->transfer_seconds(direction, bytes);
}

void Runtime::release_gpu_memory() {
  wait_all();
  if (!has_gpu()) return;
  engine_->dispatcher.run_alone([&] { engine_->residency.evict_idle(); });
  engine_->allocator->trim();
}

void Runtime::save_profile(const Settings& settings, const std::string& path) const {
  detail::save_profile(path.empty() ? info_.profile_path : path, engine_->configuration.hardware,
                       {detail::variables_of(settings), {}});
}

void TunedRoutine::save(const Runtime& runtime, const std::string& path) const {
  const std::string& file = path.empty() ? runtime.info().profile_path : path;
  const std::string& hardware = runtime.engine()->configuration.hardware;
  detail::Profile profile;
  static_cast<void>(error_of([&] { profile = detail::load_profile(file, hardware); }));
  profile.add(*this);
  detail::save_profile(file, hardware, profile);
}

TraceScope::TraceScope(Runtime& runtime, const std::string& path) : engine_(runtime.engine()), path_(path) {
  if (engine_->cluster == nullptr) require_writable(path);
  runtime.wait_all();
  if (engine_->cluster != nullptr) {
    with_all_ranks(*engine_, [&](detail::Cluster& cluster) {
      cluster.agree("starts a trace", cluster.rank() == 0 ? error_of([&] { require_writable(path); }) : nullptr);
    });
  }
  start_ = engine_->recorder.begin(path.ends_with(".dot"));
}

TraceScope::~TraceScope() {
  try {
    finish();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilewave: %s\n", error.what());
  }
}

void TraceScope::finish() {
  const std::shared_ptr<detail::Engine> engine = std::move(engine_);
  if (!engine) return;
  hand_back_all(*engine);
  const std::vector<detail::MessageEnd> messages = engine->recorder.messages_since(start_);
  std::optional<traces::Trace> trace = engine->recorder.end(start_);
  if (engine->cluster != nullptr) {
    with_all_ranks(*engine, [&](detail::Cluster& cluster) { trace = merge_traces(cluster, *trace, messages); });
  }
  try {
    if (trace) write_trace(*trace, path_);
  } catch (const std::runtime_error& error) {
    throw FileError(error.what());
  }
}

}  // namespace tilewave
