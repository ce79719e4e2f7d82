#include "runtime/distributed/router.hpp"

namespace tilewave::detail {
namespace {

std::size_t pooled_bytes(const Copies& copies) {
  return copies.outgoing.pooled_bytes() + copies.received.pooled_bytes();
}

/// Copies spread through a tree, so that no rank has to serve many. Its nodes are numbered level by level from 0.
constexpr int branches = 4;
constexpr Index parent_of(Index node) { return (node - 1) / branches; }

}  // namespace

Router::Router(const Rank& local, std::shared_ptr<CallState> call, std::size_t budget, bool fits_gpus)
    : local_(local),
      call_(std::move(call)),
      messenger_(local, call_),
      rank_(local.cluster.rank()),
      ranks_(local.cluster.ranks()),
      budget_(budget),
      fits_gpus_(fits_gpus) {}

void Router::route(PlannedTask task) {
  // The rank that is furthest behind waits only for tasks that all have routed, so this cannot deadlock.
  local_.dispatcher.suspend_until([&] { return messenger_.bytes_in_use() <= kept_ + budget_; });
  messenger_.serve(task.stage, task.wish.priority,
                   fits_gpus_ && task.request.has_cuda_body ? task.wish.device : Device::cpu);

  std::vector<std::pair<Part, Region>> written;
  for (std::size_t slot = 0; slot < task.copies.size(); ++slot) {
    auto& [region, access] = task.request.operands[slot];
    if (region.empty()) continue;
    Part part(region);
    const std::shared_ptr<Copies> copies = std::move(task.copies[slot]);
    if (copies) kept_ -= pooled_bytes(*copies);
    region = provide(part, access, task.rank, copies.get());
    if (copies.use_count() > 1) kept_ += pooled_bytes(*copies);
    if (access != Access::read) written.emplace_back(std::move(part), region);
  }
  if (is_runner(task.rank)) local_.submitter.submit(call_, task.stage, std::move(task.request), task.wish);
  for (const auto& [part, region] : written) store(part, task.rank, region);
}

Region Router::provide(const Part& part, Access access, int runner, Copies* copies) {
  if (part.owners() == nullptr) return is_runner(runner) ? provide_own(part, access) : Region{};
  std::optional<Copies> for_this_task;
  if (access != Access::write) {
    const Range readers = runner == PlannedTask::everywhere ? Range{0, ranks_} : Range{runner, 1};
    for (auto reader = static_cast<int>(readers.first); reader < readers.end(); ++reader) {
      if (part.lies_on(reader)) continue;
      if (copies == nullptr) copies = &for_this_task.emplace(Copies{part});
      collect(reader, *copies);
    }
  }
  if (!is_runner(runner)) return {};
  if (part.lies_on(rank_)) return part.share_of(rank_)->kept.bounds();
  if (copies == nullptr) return messenger_.blank(part).region;
  const Shape corner = *copies->part.find(part);
  return copies->received.region.block({corner.rows, part.shape().rows}, {corner.cols, part.shape().cols});
}

Region Router::provide_own(const Part& part, Access access) const {
  if (part.is_rectangle()) return part.bounds();
  Region joined = messenger_.blank(part).region;
  if (access != Access::write) messenger_.unpack(part, joined);
  return joined;
}

void Router::collect(int reader, Copies& copies) {
  if (std::ranges::count(copies.readers, reader) > 0) return;
  copies.readers.push_back(reader);
  const Part& part = copies.part;
  if (!part.lies_on(part.owner())) return assemble(reader, copies);
  const Index parent = parent_of(std::ssize(copies.readers));
  const int sender = parent == 0 ? part.owner() : copies.readers[parent - 1];
  if (reader == rank_) {
    copies.received = messenger_.receive(part.shape(), part.element_size(), sender);
  } else if (sender == rank_) {
    parent == 0 ? send_share(reader, copies) : messenger_.send(copies.received, reader);
  }
}

void Router::send_share(int reader, Copies& copies) {
  if (!copies.outgoing.exists()) {
    const std::optional<Share> share = copies.part.share_of(rank_);
    if (!share) return;
    copies.outgoing = messenger_.pack(share->kept);
  }
  messenger_.send(copies.outgoing, reader);
}

void Router::assemble(int reader, Copies& copies) {
  if (reader != rank_) return send_share(reader, copies);
  copies.received = messenger_.blank(copies.part);
  for (const auto& [owner, kept, among] : copies.part.shares()) {
    messenger_.unpack(owner == rank_ ? kept : messenger_.receive(kept.shape(), kept.element_size(), owner).region,
                      {copies.received.region, among});
  }
}

void Router::store(const Part& part, int runner, const Region& written) {
  if (part.owners() != nullptr) {
    if (!part.lies_on(runner)) deal_out(part, runner, written);
    return;
  }
  if (is_runner(runner) && !part.is_rectangle()) messenger_.unpack(written, part);
  if (runner != PlannedTask::everywhere) broadcast(part, runner);
}

void Router::deal_out(const Part& part, int runner, const Region& written) {
  for (const auto& [owner, kept, among] : part.shares()) {
    if (runner == rank_) {
      owner == rank_ ? messenger_.unpack({written, among}, kept)
                     : messenger_.send(messenger_.pack({written, among}), owner);
    } else if (owner == rank_) {
      messenger_.unpack(messenger_.receive(kept.shape(), kept.element_size(), runner).region, kept);
    }
  }
}

void Router::broadcast(const Part& part, int runner) {
  if (ranks_ == 1) return;
  const int node = (rank_ - runner + ranks_) % ranks_;
  const auto rank_at = [&](Index other) { return static_cast<int>((runner + other) % ranks_); };
  const MessageBuffer buffer = node == 0
                                   ? messenger_.pack(part)
                                   : messenger_.receive(part.shape(), part.element_size(), rank_at(parent_of(node)));
  for (int child = branches * node + 1; child < ranks_ && parent_of(child) == node; ++child) {
    messenger_.send(buffer, rank_at(child));
  }
  if (node != 0) messenger_.unpack(buffer.region, part);
}

}  // namespace tilewave::detail
