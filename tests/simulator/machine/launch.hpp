// Runs one launch to its end, or throws the first fault.
#pragma once

#include <array>

#include "machine/counts.hpp"
#include "machine/heap.hpp"
#include "ptx/program.hpp"

namespace sim {

struct Launch {
  const Program* program = nullptr;
  int device = 0;
  std::array<uint32_t, 3> grid{}, block{};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
  uint64_t l2_bytes = 0;
  uint64_t concurrent_blocks = 1;  // On the whole device.
  // Unless this is 0, a larger grid is only sampled, and unwritten global memory may be read.
  uint64_t most_blocks = 0;

  [[nodiscard]] uint64_t threads() const { return uint64_t{block[0]} * block[1] * block[2]; }
  [[nodiscard]] uint64_t warps() const { return (threads() + kLanes - 1) / kLanes; }
  [[nodiscard]] uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
};

// Fills in the footprint if there is one.
Counts run_launch(const Launch& launch, const Heap& heap, Footprint* footprint);

}  // namespace sim
