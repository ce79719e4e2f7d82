#include "runtime/distributed/merged_trace.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "runtime/text.hpp"
#include "traces/formats.hpp"

namespace tilewave::detail {
namespace {

using traces::Span;
using traces::Trace;

template <class Record>
std::vector<std::vector<Record>> gather_records(Network& network, const std::vector<Record>& own) {
  std::vector<std::vector<Record>> all;
  const std::string_view bytes(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Record));
  for (const std::string& part : network.gather(bytes, Audience::first_rank)) {
    std::vector<Record>& records = all.emplace_back(part.size() / sizeof(Record));
    std::ranges::copy(part, reinterpret_cast<char*>(records.data()));
  }
  return all;
}

class Merger {
 public:
  explicit Merger(int ranks) : ranks_(ranks) {}

  void add_rank(int rank, const Trace& part, const std::vector<traces::Dependency>& dependencies) {
    const std::string prefix = text("Rank ", rank, ' ');
    for (Span span : part.spans) {
      span.row += merged_.rows.size();
      if (span.task != 0) tasks_[span.task = number_of(span.task, rank)] = merged_.spans.size();
      merged_.spans.push_back(std::move(span));
    }
    for (const auto& [name, kind] : part.rows) merged_.rows.push_back({prefix + name, kind});
    for (const auto& [name, samples] : part.counters) merged_.counters.push_back({prefix + name, samples});
    for (const auto& [from, to] : dependencies)
      merged_.dependencies.push_back({number_of(from, rank), number_of(to, rank)});
    merged_.duration = std::max(merged_.duration, part.duration);
  }

  /// Two ranks send and receive their messages in the same order.
  void add_messages(const std::vector<std::vector<MessageEnd>>& ends) {
    std::map<std::pair<int, int>, std::deque<std::uint64_t>> packing_tasks;
    for (int rank = 0; rank < ranks_; ++rank) {
      for (const MessageEnd& end : ends[rank]) {
        if (end.outgoing) packing_tasks[{rank, end.peer}].push_back(number_of(end.task, rank));
      }
    }
    for (int rank = 0; rank < ranks_; ++rank) {
      for (const MessageEnd& end : ends[rank]) {
        if (end.outgoing) continue;
        std::deque<std::uint64_t>& sent = packing_tasks.at({end.peer, rank});
        add_message(sent.front(), number_of(end.task, rank), end.bytes);
        sent.pop_front();
      }
    }
  }

  Trace finish() {
    std::ranges::stable_sort(merged_.spans, {}, &Span::start);
    std::ranges::stable_sort(merged_.messages, {}, &traces::Message::start);
    return std::move(merged_);
  }

 private:
  [[nodiscard]] std::uint64_t number_of(std::uint64_t task, int rank) const { return (task - 1) * ranks_ + rank + 1; }

  void add_message(std::uint64_t packing, std::uint64_t receiving, std::size_t bytes) {
    if (!tasks_.contains(packing) || !tasks_.contains(receiving)) return;  // A failed call has skipped them.
    const Span& from = merged_.spans[tasks_[packing]];
    const Span& to = merged_.spans[tasks_[receiving]];
    // The ranks' clocks differ by the latency of the agreement that started them.
    merged_.messages.push_back({from.row, to.row, std::min(from.end, to.start), to.start, bytes});
    if (!merged_.dependencies.empty()) merged_.dependencies.push_back({packing, receiving});
  }

  int ranks_;
  Trace merged_;
  std::map<std::uint64_t, std::size_t> tasks_;  ///< Their places among the spans.
};

}  // namespace

std::optional<Trace> merge_traces(Cluster& cluster, const Trace& own, const std::vector<MessageEnd>& ends) {
  cluster.agree("finishes a trace");
  std::ostringstream paje;
  paje.imbue(std::locale::classic());
  traces::write_paje(own, paje);
  const std::vector<std::string> parts = cluster.network().gather(paje.view(), Audience::first_rank);
  const auto dependencies = gather_records(cluster.network(), own.dependencies);
  const auto all_ends = gather_records(cluster.network(), ends);
  if (cluster.rank() != 0) return {};

  Merger merger(cluster.ranks());
  for (int rank = 0; rank < cluster.ranks(); ++rank) {
    std::istringstream part(parts[rank]);
    merger.add_rank(rank, traces::read_paje(part, text("rank ", rank)), dependencies[rank]);
  }
  merger.add_messages(all_ends);
  return merger.finish();
}

}  // namespace tilewave::detail
