// Does this rank's part of each task of a distributed call: runs it, sends it operands, or takes its results.
#pragma once

#include "runtime/distributed/messenger.hpp"

namespace tilewave::detail {

/// The copies that ranks hold of a distributed part, for as long as tasks that are not yet routed read them.
struct Copies {
  Part part;
  std::vector<int> planned{};  ///< The ranks that will read it.
  std::vector<int> readers{};  ///< In the order in which they got theirs.
  MessageBuffer outgoing{};    ///< This rank's share.
  MessageBuffer received{};    ///< The whole part.
};

struct PlannedTask {
  static constexpr int everywhere = -1;

  TaskRequest request;
  std::size_t stage = 0;
  Placement wish;
  int rank = everywhere;
  /// By operand, of it or of a part that it is a block of. Null unless it is read and does not lie on `rank`.
  std::vector<std::shared_ptr<Copies>> copies{};
};

class Router {
 public:
  /// Routing suspends while buffers that only wait for their tasks take more than `budget` bytes.
  Router(const Rank& local, std::shared_ptr<CallState> call, std::size_t budget, bool fits_gpus);

  /// All ranks route the same tasks in the same order.
  void route(PlannedTask task);

 private:
  /// What stands for the operand in the task, if that runs here.
  Region provide(const Part& part, Access access, int runner, Copies* copies);
  /// The same for a part that every rank has a copy of.
  [[nodiscard]] Region provide_own(const Part& part, Access access) const;
  /// Brings the distributed part together on `reader`.
  void collect(int reader, Copies& copies);
  /// The same, if it is not a rectangle of one rank's array.
  void assemble(int reader, Copies& copies);
  void send_share(int reader, Copies& copies);
  /// Puts what `runner` has left in `written` where the part lies.
  void store(const Part& part, int runner, const Region& written);
  /// Sends each owner its share.
  void deal_out(const Part& part, int runner, const Region& written);
  /// For a part that every rank has a copy of.
  void broadcast(const Part& part, int runner);
  [[nodiscard]] bool is_runner(int runner) const { return runner == rank_ || runner == PlannedTask::everywhere; }

  Rank local_;
  std::shared_ptr<CallState> call_;
  Messenger messenger_;
  int rank_;
  int ranks_;
  std::size_t budget_;
  bool fits_gpus_;
  std::size_t kept_ = 0;  ///< Bytes of the buffers that later tasks will read.
};

}  // namespace tilewave::detail
