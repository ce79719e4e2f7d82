#include "bindings/lapack/shim/report.hpp"

#include <pthread.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace tilewave::lapack {
namespace {

std::atomic<Tally*> newest = nullptr;
bool is_forked_child = false;
std::atomic<bool> has_forked = false;

bool report_is_wanted(bool complain) {
  const char* variable = std::getenv("TILEWAVE_LAPACK_REPORT");
  const std::string_view value = variable != nullptr ? variable : "";
  if (complain && !value.empty() && value != "0" && value != "1") {
    std::fprintf(stderr, "tilewave: TILEWAVE_LAPACK_REPORT is '%s', but must be 0 or 1\n", variable);
  }
  return value == "1";
}

const char* reason(Fate fate) {
  switch (fate) {
    case Fate::served:
      break;
    case Fate::below_minimum:
      return "below TILEWAVE_LAPACK_MIN_SIZE";
    case Fate::not_faster:
      return "not expected to be faster on this machine";
    case Fate::not_worth_starting:
      return "too short to pay for starting the runtime";
    case Fate::illegal:
      return "empty, or with an illegal argument";
    case Fate::unsuitable:
      return "singular, indefinite, not finite, out of scale or with fixed pivots";
    case Fate::no_resources:
      return "after a lack of memory or another failure";
    case Fate::no_runtime:
      return "because the runtime could not start";
    case Fate::forked:
      return "in a forked child";
    case Fate::unknown_width:
      return "to a LAPACK whose integers' width is not known";
    case Fate::too_few_mpi_threads:
      return "because MPI runs without MPI_THREAD_MULTIPLE";
    case Fate::other_mpi:
      return "because the program has another MPI than Tilewave was built with";
    case Fate::refused:
      return "refused, with a workspace that LAPACK's integers cannot count";
  }
  return nullptr;
}

}  // namespace

void Tally::count(Fate fate) {
  counts_[static_cast<int>(fate)].fetch_add(1, std::memory_order_relaxed);
  if (is_listed_ || is_listed_.exchange(true)) return;
  while (!newest.compare_exchange_weak(older_, this)) {
  }
}

Index Tally::total() const {
  Index sum = 0;
  for (const auto& count : counts_) sum += count;
  return sum;
}

void Tally::print(std::FILE* report) const {
  const Index served = counts_.front();
  std::fprintf(report, "%s: %" PRId64 " served, %" PRId64 " forwarded\n", routine_, served,
               total() - served - counts_.back());
  for (std::size_t fate = 1; fate < counts_.size(); ++fate) {
    if (const Index count = counts_[fate]) std::fprintf(report, "  %" PRId64 " %s\n", count, reason(Fate(fate)));
  }
}

void Tally::report_all() {
  const auto first_after = [](const char* name) {
    const Tally* first = nullptr;
    for (const Tally* tally = newest; tally != nullptr; tally = tally->older_) {
      if (tally->total() == 0 || std::strcmp(tally->routine_, name) <= 0) continue;
      if (first == nullptr || std::strcmp(tally->routine_, first->routine_) < 0) first = tally;
    }
    return first;
  };
  const Tally* tally = first_after("");
  if (!report_is_wanted(tally != nullptr)) return;
  if (tally == nullptr && !is_forked_child) {
    std::fprintf(stderr, "tilewave: no %s call was intercepted in %s%s\n", intercepted_library,
                 program_invocation_short_name,
                 has_forked ? " itself; a forked child that ends with _exit cannot report its calls" : "");
  }
  // In one piece, so that the reports of several ranks do not mix.
  char* text = nullptr;
  std::size_t length = 0;
  std::FILE* report = open_memstream(&text, &length);
  if (report == nullptr) return;
  for (; tally != nullptr; tally = first_after(tally->routine_)) tally->print(report);
  std::fclose(report);
  std::fputs(text, stderr);
  std::free(text);
}

void Tally::count_afresh_in_children() {
  const auto in_parent = [] { has_forked = true; };
  pthread_atfork(nullptr, in_parent, [] {
    is_forked_child = true;
    for (Tally* tally = newest; tally != nullptr; tally = tally->older_) {
      for (auto& count : tally->counts_) count = 0;
    }
  });
}

}  // namespace tilewave::lapack
