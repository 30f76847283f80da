// The model of a launch's time:
//
//   launch + max(max(DRAM, L1, issue slots, FP64) + waves · wave, latency)
//
// The four units' terms are each a count over that unit's rate, on the share of the machine that the grid
// fills. The latency bound is what the resident blocks spend waiting for DRAM. ../README.md gives each
// term.
#pragma once

#include "driver/architecture.hpp"
#include "machine/counts.hpp"

namespace sim {

struct Grid {
  uint64_t blocks = 1;
  uint64_t warps = 1;            // Of a block.
  uint64_t resident_blocks = 1;  // That a multiprocessor can hold.
  uint64_t local_bytes = 0;      // Of a thread.
  uint64_t shared_bytes = 0;     // Of a block.
};

struct Timing {
  double seconds = 0;
  double saturated_seconds =
      0;  // As a part of a far larger grid, which fills the machine and hides the launch.
  double waves = 0;
  double share = 0;        // Of the multiprocessors' time, when the busiest decides it.
  const char* bound = "";  // The largest term.
};

Timing model_launch(const Architecture& gpu, const Grid& grid, const Counts& counts);

// Of one launch that reads and writes this many bytes in all, at the rate of DRAM.
double model_copy(const Architecture& gpu, double bytes);

}  // namespace sim
