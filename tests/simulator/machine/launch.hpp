// Runs one launch to its end, or throws the first fault.
#pragma once

#include <array>
#include <map>

#include "machine/heap.hpp"
#include "ptx/program.hpp"

namespace sim {

struct Launch {
  const Program* program = nullptr;
  int device = 0;
  std::array<uint32_t, 3> grid{}, block{};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;

  [[nodiscard]] uint64_t threads() const { return uint64_t{block[0]} * block[1] * block[2]; }
  [[nodiscard]] uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
};

// Summed over lanes, so that bytes over count is the mean width.
struct Accesses {
  uint64_t count = 0;
  uint64_t bytes = 0;

  void add(uint32_t lanes, uint32_t width) {
    count += lanes;
    bytes += uint64_t{lanes} * width;
  }
};

struct Traffic {
  uint64_t size = 0;
  uint64_t read_bytes = 0;
  uint64_t written_bytes = 0;
  Accesses accesses;
};

struct Counts {
  uint64_t thread_instructions = 0;
  uint64_t shared_wavefronts = 0;
  uint64_t shared_wavefronts_ideal = 0;
  Accesses shared_accesses;
  uint64_t shuffles = 0;
  uint64_t block_barriers = 0;
  std::map<uint64_t, Traffic> allocations;  // By address.
};

// Fills in the footprint if there is one.
Counts run_launch(const Launch& launch, const Heap& heap, Footprint* footprint);

}  // namespace sim
