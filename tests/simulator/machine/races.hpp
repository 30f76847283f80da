// Race detection. Two accesses to the same bytes, one of them a write, race unless both are strong or
// barriers order them. The verdict never depends on the order in which the simulator ran the threads.
//
// Blocks run one after another under one clock, which ticks when a block starts and at every barrier. So an
// access's time says whether it came from another block, from before the last block barrier, or from since.
#pragma once

#include <algorithm>

#include "machine/warp.hpp"

namespace sim {

// The latest accesses of one kind to one grain of memory; those ordered before them need no record.
struct Mark {
  static constexpr uint32_t kSeveralWarps = 63;
  static constexpr uint32_t kLastTime = (1U << 24) - 1;

  uint32_t lanes;
  uint32_t time : 24;  // 0 if there were none.
  uint32_t warp : 6;
  uint32_t strong : 1;
  uint32_t sticky : 1;  // At some time in the launch: of writes, a weak one; of reads, a non-coherent one.
};

struct Shadow {
  Mark write, read;
};

struct Clock {
  uint32_t now = 0;
  uint32_t block_start = 0;
  uint32_t epoch_start = 0;  // The last block barrier, or the block's start.

  uint32_t tick() {
    require(now < Mark::kLastTime,
            "launch too long: it has more blocks and barriers than the simulator can count",
            CUDA_ERROR_LAUNCH_TIMEOUT);
    return ++now;
  }

  void start_block() { block_start = epoch_start = tick(); }
  void pass_block_barrier() { epoch_start = tick(); }

  void pass_warp_barrier(Warp& warp, uint32_t lanes) {
    WarpOrder& order = warp.order;
    if (lanes == kAllLanes) {
      order.whole = tick();
      return;
    }
    order.partial = tick();
    std::array<uint32_t, kLanes> seen{};
    for (const uint32_t lane : Lanes(lanes)) {
      for (uint32_t other = 0; other < kLanes; ++other)
        seen[other] = std::max(seen[other], order.seen[lane][other]);
      seen[lane] = now;
    }
    for (const uint32_t lane : Lanes(lanes)) order.seen[lane] = seen;
  }
};

// Judges the accesses of one warp's request. Marks older than `horizon` are of other memory: that is how
// each block gets fresh shared memory with nothing being cleared.
class RaceJudge {
 public:
  RaceJudge(const Clock& clock, const Warp& warp, Ordering ordering, uint32_t horizon)
      : clock_(clock),
        order_(warp.order),
        warp_(warp.index),
        strong_(ordering == Ordering::strong),
        horizon_(horizon) {}

  [[nodiscard]] bool exists(Mark mark) const { return mark.time >= horizon_; }
  [[nodiscard]] bool from_other_block(Mark mark) const { return mark.time < clock_.block_start; }

  [[nodiscard]] bool races(Mark mark, uint32_t lane) const {
    if (precedes(mark, lane)) return false;
    return !strong_ || mark.strong == 0 || (mark.sticky != 0 && from_other_block(mark));
  }

  void record(Mark& mark, uint32_t lane, bool sticky) const {
    Mark next = mark;
    if (precedes(mark, lane)) {
      const bool all_strong =
          strong_ && (mark.strong != 0 || mark.time < std::max(clock_.epoch_start, order_.whole));
      next = {1U << lane, clock_.now & Mark::kLastTime, warp_ % kLanes, all_strong ? 1U : 0U, mark.sticky};
    } else {
      if (!strong_) next.strong = 0;
      // Another block's access races with all that may follow, so its mark stays.
      if (!from_other_block(mark)) {
        next.lanes |= 1U << lane;
        next.time = clock_.now & Mark::kLastTime;
        if (mark.warp != warp_) next.warp = Mark::kSeveralWarps;
      }
    }
    if (sticky) next.sticky = 1;
    mark = next;
  }

 private:
  [[nodiscard]] bool precedes(Mark mark, uint32_t lane) const {
    if (mark.time < clock_.epoch_start) return !exists(mark) || !from_other_block(mark);
    if (mark.warp != warp_) return false;
    const uint32_t others = mark.lanes & ~(1U << lane);
    if (others == 0 || mark.time < order_.whole) return true;
    if (mark.time >= order_.partial) return false;
    uint32_t unordered = others;
    for (const uint32_t other : Lanes(others)) {
      if (mark.time < order_.seen[lane][other]) unordered &= ~(1U << other);
    }
    return unordered == 0;
  }

  Clock clock_;
  const WarpOrder& order_;
  uint32_t warp_;
  bool strong_;
  uint32_t horizon_;
};

}  // namespace sim
