#include "runtime/system/own_core.hpp"

#include <sched.h>

#include <array>
#include <atomic>

namespace tilewave::detail {
namespace {

struct Claim;
std::array<std::atomic<const Claim*>, CPU_SETSIZE> holders;

struct Claim {
  int cpu = -1;
  int crowded = -1;  ///< Where it last found no free CPU, so that it need not look again.

  ~Claim() { release(); }

  bool take(int wanted) {
    const Claim* nobody = nullptr;
    if (holders[wanted] != nullptr || !holders[wanted].compare_exchange_strong(nobody, this)) return false;
    cpu = wanted;
    return true;
  }

  void release() {
    const Claim* self = this;
    if (cpu >= 0) holders[cpu].compare_exchange_strong(self, nullptr);
    cpu = crowded = -1;
  }
};

thread_local Claim claim;

bool is_known(int cpu) { return cpu >= 0 && cpu < CPU_SETSIZE; }

}  // namespace

void claim_a_core() {
  const int here = sched_getcpu();
  if (!is_known(here) || holders[here] == &claim || here == claim.crowded) return;
  claim.release();
  cpu_set_t allowed{};
  if (claim.take(here) || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (int distance = 1; distance < CPU_SETSIZE; ++distance) {
    const int cpu = (here + distance) % CPU_SETSIZE;
    if (!CPU_ISSET(cpu, &allowed) || !claim.take(cpu)) continue;
    cpu_set_t only{};
    CPU_SET(cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return;
  }
  claim.crowded = here;
}

void claim_this_core() {
  claim.release();
  if (const int here = sched_getcpu(); is_known(here)) holders[claim.cpu = here] = &claim;
}

void release_core() { claim.release(); }

}  // namespace tilewave::detail
