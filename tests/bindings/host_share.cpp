// How ranks share a host, on a network whose other ranks are made up.
#include <doctest/doctest.h>

#include "runtime/distributed/cluster.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

/// Rank 0 of four on one host. It has the GPU "A", like one other rank.
class FourRanks final : public Network {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int ranks() const override { return 4; }
  [[nodiscard]] bool reaches_gpu_memory() const override { return false; }
  [[nodiscard]] const void* starpu_mpi() const override { return nullptr; }
  std::vector<std::string> gather(std::string_view bytes, Audience /*audience*/) override {
    std::vector<std::string> all(4, std::string(bytes));
    if (++gathers == 3) all[1].back() = all[3].back() = 'B';
    return all;
  }
  void minimize(std::span<std::uint64_t> /*values*/) override {}
  void start_messages() override {}
  void send(Message /*message*/, int /*priority*/) override {}
  void receive(Message /*message*/) override {}
  void close() override {}
  [[noreturn]] void abort() override { std::abort(); }

  int gathers = 0;
};

TEST_CASE("only ranks on the same GPU share its memory, and every rank takes part in counting them") {
  const auto on_gpu = [](const HostShare& share) {
    CHECK(share.gpus.of == 4);
    CHECK(share.ranks_on_gpu("A") == 2);
  };
  const auto without_gpu = [](const HostShare& /*share*/) {};
  const auto failing = [](const HostShare& /*share*/) { throw InvalidArgument("a bad setting"); };
  using Start = std::function<void(const HostShare&)>;
  for (const auto& [start, fails] : {std::pair<Start, bool>{on_gpu, false}, {without_gpu, false}, {failing, true}}) {
    Cluster cluster(std::make_unique<FourRanks>());
    CHECK(static_cast<bool>(cluster.share_host(start)) == fails);
    CHECK(dynamic_cast<FourRanks&>(cluster.network()).gathers == 3);
  }
}

}  // namespace
}  // namespace tilewave::detail
