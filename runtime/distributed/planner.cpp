#include "runtime/distributed/planner.hpp"

#include <cstdio>

#include "runtime/text.hpp"

namespace tilewave::detail {
namespace {

/// A copy that is not read again within this many tasks may be released, and is then sent anew if it is needed.
constexpr std::size_t horizon = 2048;

/// Room for the panels of a few steps, which keeps workers busy while messages travel.
std::size_t buffer_budget(const std::vector<std::shared_ptr<Storage>>& matrices) {
  const std::size_t parts = fit_gpus(matrices) ? 8 : 3;  // A GPU's memory is scarcer, and its messages are fewer.
  std::size_t budget = std::size_t{4} << 20;
  for (const auto& matrix : matrices) {
    const Layout& local = matrix->layout;
    budget = std::max(budget, bytes_of(local.shape.rows, local.shape.cols, local.element_size) / parts);
  }
  return budget;
}

std::string activity_of(const CallState& call, const std::vector<std::shared_ptr<Storage>>& matrices) {
  std::string activity = text("calls ", call.name(), " on ");
  for (const auto& matrix : matrices) {
    if (&matrix != &matrices.front()) activity += " and ";
    const auto& distribution = matrix->distribution;
    activity += !distribution              ? text("an ordinary matrix (", text_of(matrix->layout.shape), ')')
                : distribution->serial > 0 ? text("matrix ", distribution->serial, " (", describe(*distribution), ')')
                                           : text("a result (", describe(*distribution), ')');
  }
  return activity;
}

/// The owner of the largest distributed operand that the task writes, or else reads.
int runner_of(const std::vector<Operand>& operands) {
  const auto writes = [](const Operand& operand) { return operand.access != Access::read; };
  const auto claim = [&](const Operand& operand) {
    const Part part(operand.region);
    if (operand.region.empty() || part.owners() == nullptr) return std::pair(false, std::size_t{0});
    return std::pair(writes(operand), part.bytes());
  };
  if (std::ranges::none_of(operands, writes)) return PlannedTask::everywhere;
  const Operand& strongest = *std::ranges::max_element(operands, {}, claim);
  return claim(strongest).second == 0 ? PlannedTask::everywhere : Part(strongest.region).owner();
}

std::vector<Index> edges_of_runs(const Part& part) {
  std::vector<Index> edges;
  if (part.is_rectangle()) return edges;
  const Lattice lattice = part.lattice();
  for (const auto& runs : {lattice.rows, lattice.cols}) {
    for (const Range run : runs) edges.insert(edges.end(), {run.first, run.end()});
  }
  return edges;
}

void add_to(Fingerprint& plans, const Part& part, Access access) {
  const Region& region = part.bounds();
  for (const Index edge : edges_of_runs(part)) plans.add(edge);
  plans.add(access, region.rows.first, region.rows.count, region.cols.first, region.cols.count);
  if (region.empty()) return;
  plans.add(region.storage->layout.element_size);
  if (const auto& owners = region.storage->distribution) {
    plans.add(owners->first_rank, owners->column_major, owners->serial);
    for (const Axis& axis : {owners->down, owners->across}) plans.add(axis.block, axis.places, axis.first_place);
  }
}

}  // namespace

std::string describe(const BlockCyclic& distribution) {
  const auto& [shape, down, across, first_rank, column_major, serial, fits_gpus] = distribution;
  std::string words = text(text_of(shape), " in tiles of ", down.block);
  if (down.places * across.places == 1) return text(words, " on rank ", first_rank);
  words += text(" on ", down.places, " x ", across.places, " ranks", column_major ? " numbered by columns" : "");
  if (down.first_place + across.first_place == 0) return words;
  return text(words, ", from grid place (", down.first_place, ", ", across.first_place, ')');
}

Planner::Planner(const Rank& local, const std::shared_ptr<CallState>& call,
                 const std::vector<std::shared_ptr<Storage>>& matrices)
    : call_(call),
      cluster_(local.cluster),
      router_(local, call, buffer_budget(matrices), fit_gpus(matrices)),
      activity_(activity_of(*call, matrices)) {
  plans_.add_bytes(activity_);
}

void Planner::add(TaskRequest request, std::size_t stage, Placement wish) {
  const int runner = runner_of(request.operands);
  PlannedTask& task = waiting_.emplace_back(PlannedTask{std::move(request), stage, wish, runner});
  const std::vector<Operand>& operands = task.request.operands;
  plans_.add_bytes(task.request.name);
  for (const auto& [region, access] : operands) {
    const Part part(region);
    add_to(plans_, part, access);
    const bool is_copied =
        access == Access::read && !region.empty() && part.owners() != nullptr && !part.lies_on(runner);
    task.copies.push_back(is_copied ? copies_for(runner, part) : nullptr);
  }
  for (const auto& [region, access] : operands) {
    if (access != Access::read && !region.empty()) outdate_copies(Part(region).bounds());
  }
  if (waiting_.size() == 2 * horizon) route_all_but(horizon);
}

std::shared_ptr<Copies> Planner::copies_for(int reader, const Part& part) {
  const Region& bounds = part.bounds();
  Directory& directory = copies_[bounds.storage->id];
  // A GPU's tasks take all that its rank has of a panel, and then ever less of it.
  if (part.owners()->fits_gpus) {
    for (const auto& [outline, entry] : directory) {
      std::shared_ptr<Copies> held = entry.lock();
      if (held && std::ranges::count(held->planned, reader) > 0 && held->part.find(part)) return held;
    }
  }
  std::weak_ptr<Copies>& entry =
      directory[{{bounds.rows.first, bounds.rows.end(), bounds.cols.first, bounds.cols.end()}, edges_of_runs(part)}];
  std::shared_ptr<Copies> copies = entry.lock();
  if (!copies) entry = copies = std::make_shared<Copies>(Copies{part});
  if (part.owners()->fits_gpus) copies->planned.push_back(reader);
  return copies;
}

void Planner::outdate_copies(const Region& written) {
  const auto directory = copies_.find(written.storage->id);
  if (directory == copies_.end()) return;
  std::erase_if(directory->second, [&](const auto& entry) {
    const auto& [top, bottom, left, right] = entry.first.first;
    return top < written.rows.end() && written.rows.first < bottom && left < written.cols.end() &&
           written.cols.first < right;
  });
}

void Planner::flush() { route_all_but(0); }

void Planner::route_all_but(std::size_t newest) {
  plans_.add(newest);
  compare_plans();
  try {
    for (; waiting_.size() > newest; waiting_.pop_front()) router_.route(std::move(waiting_.front()));
  } catch (const std::exception& error) {
    // The others have begun to wait for this rank's messages, and nothing but their end can release them.
    std::fprintf(stderr, "tilewave: rank %d cannot go on: %s\n", cluster_.rank(), error.what());
    cluster_.network().abort();
  }
  for (auto& [storage, directory] : copies_)
    std::erase_if(directory, [](auto& entry) { return entry.second.expired(); });
  std::erase_if(copies_, [](const auto& entry) { return entry.second.empty(); });
}

void Planner::compare_plans() {
  in_step_ = in_step_ && cluster_.in_step(plans_, !call_->failed());
  if (!in_step_) throw FailedElsewhere{};
}

void Planner::conclude() {
  const auto succeeds = [](const auto& step) {
    try {
      step();
    } catch (const FailedElsewhere&) {
      return false;
    }
    return true;
  };
  agree_on("the end");
  if (!succeeds([&] { flush(); })) call_->fail(std::make_exception_ptr(FailedElsewhere{}));
  waiting_.clear();
  call_->await_tasks();
  call_->settle(succeeds([&] { compare_plans(); }) ? nullptr : cluster_.verdict(activity_, call_->error()));
}

}  // namespace tilewave::detail
