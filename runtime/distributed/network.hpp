// What the runtime needs of MPI and StarPU-MPI. Only the module libtilewave_mpi links them, so a serial program loads
// neither. One thread at a time uses a Network.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name.

namespace tilewave::detail {

struct Message {
  _starpu_data_state* tile;
  int peer;
  std::int64_t tag;
  std::function<void()> on_done;  ///< Runs on StarPU-MPI's thread.
};

enum class Audience { first_rank, all_ranks };

class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;
  /// Whether MPI is CUDA-aware, as far as StarPU-MPI can tell.
  [[nodiscard]] virtual bool reaches_gpu_memory() const = 0;
  /// An address in StarPU-MPI's library.
  [[nodiscard]] virtual const void* starpu_mpi() const = 0;

  // Collective. While they wait they call `while_waiting`, if it is set.
  virtual void minimize(std::span<std::uint64_t> values) = 0;
  /// Each rank's bytes, for the audience.
  virtual std::vector<std::string> gather(std::string_view bytes, Audience audience) = 0;

  // While StarPU runs. Messages wait for the tasks submitted on their tile so far, and for their receiver.
  virtual void start_messages() = 0;
  virtual void send(Message message, int priority) = 0;
  virtual void receive(Message message) = 0;
  /// Frees all that MPI holds for us. Any later use is an error.
  virtual void close() = 0;

  /// Ends all ranks.
  [[noreturn]] virtual void abort() = 0;

  std::function<void()> while_waiting;
  /// Runs, if it is set, when the caller finalizes MPI before the network is closed.
  std::function<void()> before_finalize;
};

/// Collective. Throws InvalidArgument for a communicator or an MPI that does not suit, and Error in a build without
/// MPI.
std::unique_ptr<Network> open_network(std::optional<int> fortran_communicator);

/// The module's one export. It returns null and says why, if it cannot open the network.
extern "C" [[gnu::visibility("default")]] Network* tilewave_open_network(const int* fortran_communicator,
                                                                         std::string& why_not);

}  // namespace tilewave::detail
