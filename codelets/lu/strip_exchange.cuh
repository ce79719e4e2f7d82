// How the blocks of an LU strip agree on a pivot: each offers its best row to all the others.
// One warp of a block calls offer() after a barrier, and then all its threads call best().
#pragma once

#include <cooperative_groups.h>

#include <cuda/ptx>

#include "codelets/cuda/candidates.cuh"

namespace tilewave::codelets::strip {

using namespace gpu;

/// Eight bytes for each lane.
struct alignas(16) Row {
  std::uint64_t parts[warp_size];
};

struct Pivot {
  int position;
  const Row* row;  ///< In shared memory, until the next barrier.
};

/// For any number of blocks that run at once. It takes two trips to the cache.
class ThroughMemory {
 public:
  /// Stored and loaded in one piece, so that it is its own arrival flag and needs no fence.
  struct alignas(16) Message {
    std::uint64_t payload;
    unsigned position;
    unsigned stamp;  ///< The panel's column that it is about, from 1.
  };

  struct Offer {
    Message candidate;
    Message row[warp_size];
  };

  struct Shared {
    Row row;
    int position;
  };

  /// There are two offers for each block, since it can be one column ahead of another. They start as zeros.
  __device__ ThroughMemory(Shared& shared, Offer* offers, int first_col)
      : shared_(shared), offers_(offers), first_col_(first_col) {}

  __device__ void offer(int step, Candidate candidate, const Row& row) const {
    const unsigned stamp = first_col_ + step + 1;
    Offer* offers = offers_ + step % 2 * gridDim.x;
    if (lane_index() == 0) send(offers[blockIdx.x].candidate, {candidate.size, candidate.position, stamp});
    send(offers[blockIdx.x].row[lane_index()], {row.parts[lane_index()], candidate.position, stamp});
    const Message best = best_offer(offers, stamp);
    shared_.row.parts[lane_index()] = best.payload;
    if (lane_index() == 0) shared_.position = best.position;
  }

  __device__ Pivot best(int /*step*/) const {
    __syncthreads();
    return {shared_.position, &shared_.row};
  }

 private:
  __device__ static void send(Message& to, Message message) {
    asm volatile("{ .reg .b128 m; mov.b128 m, {%1, %2}; st.relaxed.gpu.global.b128 [%0], m; }" ::"l"(&to),
                 "l"(message.payload), "l"(std::uint64_t{message.stamp} << 32 | message.position)
                 : "memory");
  }

  __device__ static Message peek(const Message& from) {
    std::uint64_t payload = 0;
    std::uint64_t rest = 0;
    asm volatile("{ .reg .b128 m; ld.relaxed.gpu.global.b128 m, [%2]; mov.b128 {%0, %1}, m; }"
                 : "=l"(payload), "=l"(rest)
                 : "l"(&from)
                 : "memory");
    return {payload, static_cast<unsigned>(rest), static_cast<unsigned>(rest >> 32)};
  }

  /// Waits for all blocks' offers. Returns the lane's part of the best row.
  __device__ static Message best_offer(const Offer* offers, unsigned stamp) {
    constexpr int in_flight = 2;
    Candidate best;
    int best_block = 0;
    for (int first = lane_index(); first < gridDim.x; first += in_flight * warp_size) {
      const auto block = [&](int i) { return min(first + i * warp_size, gridDim.x - 1); };
      Message batch[in_flight];
      for (bool arrived = false; !arrived;) {
        arrived = true;
        unrolled<in_flight>([&](int i) { batch[i] = peek(offers[block(i)].candidate); });
        unrolled<in_flight>([&](int i) { arrived &= batch[i].stamp == stamp; });
      }
      unrolled<in_flight>([&](int i) {
        const Candidate offered{batch[i].payload, batch[i].position};
        if (!offered.beats(best)) return;
        best = offered;
        best_block = block(i);
      });
    }
    const bool found = best.position == best_in_warp(best).position;
    const Offer& winner = offers[__reduce_max_sync(whole_warp, found ? best_block : 0)];
    Message part = peek(winner.row[lane_index()]);
    while (part.stamp != stamp) part = peek(winner.row[lane_index()]);
    return part;
  }

  Shared& shared_;
  Offer* offers_;
  int first_col_;
};

/// For one cluster, from Hopper on. Its blocks write into each other's shared memory.
class InCluster {
 public:
  static constexpr int blocks = 16;

  /// Two of everything, since a block can be one column ahead of another.
  struct Shared {
    Row rows[2][blocks];
    alignas(16) ulonglong2 candidates[2][blocks];
    std::uint64_t arrivals[2];
  };

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  __device__ explicit InCluster(Shared& shared) : shared_(shared) {
    if (threadIdx.x < 2) cuda::ptx::mbarrier_init(&shared.arrivals[threadIdx.x], 1);
    cooperative_groups::this_cluster().sync();
  }

  __device__ void offer(int step, Candidate candidate, const Row& row) const {
    namespace ptx = cuda::ptx;
    const int turn = step % 2;
    const int lane = lane_index();
    const auto send = [&](const void* slot, int block, ulonglong2 both) {
      asm volatile(
          "{ .reg .b32 to, bar; mapa.shared::cluster.u32 to, %0, %2; mapa.shared::cluster.u32 bar, %1, %2;"
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [to], {%3, %4}, [bar]; }" ::"r"(
              offset_of(slot)),
          "r"(offset_of(&shared_.arrivals[turn])), "r"(block), "l"(both.x), "l"(both.y)
          : "memory");
    };
    if (lane < blocks) send(&shared_.candidates[turn][blockIdx.x], lane, {candidate.size, candidate.position});
    const int part = lane % 16 * 2;
    const ulonglong2 both{row.parts[part], row.parts[part + 1]};
    unrolled<blocks / 2>([&](int i) { send(&shared_.rows[turn][blockIdx.x].parts[part], 2 * i + lane / 16, both); });
    if (lane > 0) return;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &shared_.arrivals[turn],
                                   sizeof(shared_.rows[0]) + sizeof(shared_.candidates[0]));
  }

  __device__ Pivot best(int step) const {
    namespace ptx = cuda::ptx;
    const int turn = step % 2;
    __syncwarp();
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &shared_.arrivals[turn], step / 2 % 2))
      continue;
    const ulonglong2 own = shared_.candidates[turn][lane_index() % blocks];
    const unsigned position = best_in_warp({own.x, static_cast<unsigned>(own.y)}).position;
    return {static_cast<int>(position), &shared_.rows[turn][__ffs(__ballot_sync(whole_warp, own.y == position)) - 1]};
  }

 private:
  __device__ static unsigned offset_of(const void* shared) { return __cvta_generic_to_shared(shared); }

  Shared& shared_;
#endif
};

}  // namespace tilewave::codelets::strip
