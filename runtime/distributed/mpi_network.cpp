// The module libtilewave_mpi: tiles travel by StarPU-MPI, and agreements by MPI's collectives.
#include <dlfcn.h>
#include <mpi.h>
#include <starpu_mpi.h>
#include <unistd.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <chrono>
#include <numeric>
#include <thread>
#include <utility>

#include "runtime/distributed/network.hpp"
#include "runtime/starpu/tile_interface.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

bool asks_yes(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

int describe_message(starpu_data_handle_t handle, MPI_Datatype* type) {
  const auto& tile = *static_cast<const TileCopy*>(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
  MPI_Type_contiguous(static_cast<int>(tile.bytes() / sizeof(std::uint64_t)), MPI_UINT64_T, type);
  return MPI_Type_commit(type);
}

void run_once(void* action) {
  const std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()>*>(action));
  (*owned)();
}

class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm callers) {
    MPI_Comm_dup(callers, &agreements_);
    MPI_Comm_dup(callers, &tiles_);
    MPI_Comm_set_errhandler(agreements_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(callers, &rank_);
    MPI_Comm_size(callers, &ranks_);
    // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, while all of MPI still works.
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_attribute_deleted, &finalize_key_, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key_, this);
  }

  ~MpiNetwork() override { close(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }

  [[nodiscard]] bool reaches_gpu_memory() const override {
#ifdef MPIX_CUDA_AWARE_SUPPORT
    // Open MPI 4 answers for how it was built, even where its parameter of this name turns the support off.
    const auto* is_on = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
    return MPIX_Query_cuda_support() != 0 && (is_on == nullptr || *is_on);
#else
    return false;
#endif
  }

  [[nodiscard]] const void* starpu_mpi() const override { return reinterpret_cast<void*>(&starpu_mpi_init_comm); }

  void minimize(std::span<std::uint64_t> values) override {
    complete(MPI_Iallreduce, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_UINT64_T, MPI_MIN);
  }

  std::vector<std::string> gather(std::string_view bytes, Audience audience) override {
    const std::uint64_t own = bytes.size();
    std::vector<std::uint64_t> sizes(ranks_);
    complete(MPI_Iallgather, &own, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T);
    const std::uint64_t total = std::reduce(sizes.begin(), sizes.end());
    if (total > std::numeric_limits<int>::max()) throw Error("the ranks have over 2 GiB to gather");

    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::vector<int> starts(ranks_);
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    const bool listens = audience == Audience::all_ranks || rank_ == 0;
    std::string all(listens ? total : 0, '\0');
    if (audience == Audience::all_ranks) {
      complete(MPI_Iallgatherv, bytes.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), starts.data(),
               MPI_BYTE);
    } else {
      complete(MPI_Igatherv, bytes.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE,
               0);
    }
    std::vector<std::string> parts;
    for (int rank = 0; listens && rank < ranks_; ++rank) parts.push_back(all.substr(starts[rank], counts[rank]));
    return parts;
  }

  void start_messages() override {
    starpu_mpi_init_comm(nullptr, nullptr, 0, tiles_);
    started_ = true;
  }

  // In synchronous mode nothing arrives before it has a place, so StarPU-MPI needs no buffers of its own.
  void send(Message message, int priority) override {
    introduce(message.tile);
    starpu_mpi_issend_detached_prio(message.tile, message.peer, message.tag, priority, tiles_, run_once,
                                    new auto(std::move(message.on_done)));
  }

  void receive(Message message) override {
    introduce(message.tile);
    starpu_mpi_irecv_detached(message.tile, message.peer, message.tag, tiles_, run_once,
                              new auto(std::move(message.on_done)));
  }

  void close() override {
    if (std::exchange(closed_, true)) return;
    if (started_) starpu_mpi_shutdown_comm(tiles_);
    MPI_Comm_free(&tiles_);
    MPI_Comm_free(&agreements_);
    if (finalizing_) return;
    MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key_);
    MPI_Comm_free_keyval(&finalize_key_);
  }

  [[noreturn]] void abort() override {
    MPI_Abort(agreements_, EXIT_FAILURE);
    std::abort();
  }

 private:
  static int on_attribute_deleted(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*extra*/) {
    MpiNetwork& network = *static_cast<MpiNetwork*>(attribute);
    if (network.closed_) return MPI_SUCCESS;
    network.finalizing_ = true;
    if (network.before_finalize) network.before_finalize();
    network.close();
    return MPI_SUCCESS;
  }

  /// All tiles have the same interface, which gets its number when the first is registered.
  void introduce(starpu_data_handle_t tile) {
    if (std::exchange(introduced_, true)) return;
    starpu_mpi_datatype_register(tile, describe_message, [](MPI_Datatype* type) { MPI_Type_free(type); });
  }

  /// MPI's own waits would spin, on a core that a worker needs.
  template <class Start, class... Arguments> void complete(Start start, Arguments... arguments) {
    if (closed_) throw InvalidArgument("MPI has been finalized");
    MPI_Request request = MPI_REQUEST_NULL;
    start(arguments..., agreements_, &request);
    constexpr int eager_polls = 20;
    constexpr int longest_nap = 1000;
    for (int polls = 0, done = 0;; polls = std::min(polls + 1, longest_nap)) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      if (done != 0) return;
      if (while_waiting) while_waiting();
      if (polls > eager_polls) std::this_thread::sleep_for(std::chrono::microseconds(polls));
    }
  }

  MPI_Comm agreements_ = MPI_COMM_NULL;
  MPI_Comm tiles_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 1;
  int finalize_key_ = MPI_KEYVAL_INVALID;
  bool started_ = false;
  bool introduced_ = false;
  bool finalizing_ = false;
  bool closed_ = false;
};

/// MPI starts only once in a process, so it is kept for later runtimes.
void initialize_until_exit() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  static const pid_t process = getpid();  // A forked child leaves MPI alone.
  std::atexit([] {
    if (getpid() == process && !asks_yes(MPI_Finalized)) MPI_Finalize();
  });
}

const char* objection_to(const int* fortran_communicator) {
  int threads = 0;
  MPI_Query_thread(&threads);
  if (threads < MPI_THREAD_MULTIPLE) {
    return "MPI was initialized without MPI_THREAD_MULTIPLE; ask for that with MPI_Init_thread";
  }
  if (fortran_communicator == nullptr) return nullptr;
  MPI_Comm communicator = MPI_Comm_f2c(*fortran_communicator);
  if (communicator == MPI_COMM_NULL) return "the communicator is MPI_COMM_NULL";
  int joins_two_groups = 0;
  MPI_Comm_test_inter(communicator, &joins_two_groups);
  return joins_two_groups != 0 ? "the communicator is an intercommunicator" : nullptr;
}

}  // namespace

Network* tilewave_open_network(const int* fortran_communicator, std::string& why_not) {
  if (!asks_yes(MPI_Initialized)) initialize_until_exit();
  if (const char* objection = asks_yes(MPI_Finalized) ? "MPI has been finalized" : objection_to(fortran_communicator)) {
    why_not = objection;
    return nullptr;
  }
  return new MpiNetwork(fortran_communicator != nullptr ? MPI_Comm_f2c(*fortran_communicator) : MPI_COMM_WORLD);
}

}  // namespace tilewave::detail
