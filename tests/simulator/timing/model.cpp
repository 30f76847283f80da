#include "timing/model.hpp"

#include <cmath>

namespace sim {
namespace {

// From the end of one kernel to the start of the next in its stream.
constexpr double kLaunchSeconds = 2e-6;

// Of DRAM under load. By Little's law an H100's multiprocessor then needs 17 KB in flight.
constexpr double kLatencySeconds = 750e-9;

// Each of the four schedulers issues one instruction a clock, if it has two warps to choose from.
constexpr double kSlotsAClock = 4;
constexpr double kWarpsToFillSlots = 8;

struct Term {
  const char* name;
  double seconds;

  bool operator<(const Term& other) const { return seconds < other.seconds; }
};

// The time after the launch, if `blocks` of the grid's blocks pass through a multiprocessor in `waves`,
// `together` at a time. `memory_share` is the part of DRAM's rate that the multiprocessors at work can draw.
Term running(const Architecture& gpu, const Grid& grid, const Counts& counts, double blocks, double waves,
             double together, double memory_share) {
  const auto own = [&](uint64_t count) {
    return static_cast<double>(count) * blocks / static_cast<double>(grid.blocks);
  };
  // Spills are not in the PTX. Each word of a thread's frame is taken to be stored once and loaded once.
  const uint64_t spills = grid.local_bytes / 2 * grid.warps * grid.blocks;
  const double slots =
      kSlotsAClock * std::min(together * static_cast<double>(grid.warps) / kWarpsToFillSlots, 1.0);
  const double clock = gpu.megahertz * 1e6;
  const double dram_rate = gpu.dram_bytes_a_second() * memory_share;
  const Term units[] = {
      {"dram", static_cast<double>(counts.dram_bytes()) / dram_rate},
      {"l1", own(counts.shared_wavefronts + counts.shuffles + counts.global_lines + spills) / clock},
      {"issue", own(counts.issue_slots + spills) / slots / clock},
      {"fp64", own(counts.fp64_instructions) * 32 / gpu.fp64_lanes / clock}};
  Term slowest = *std::max_element(std::begin(units), std::end(units));
  // A new block has nothing to do until its first loads arrive. The others on its multiprocessor hide most of
  // that.
  slowest.seconds += waves * kLatencySeconds / together;
  // A load holds a whole line of L1 until it is answered, however little of that it asks for.
  const double lines = gpu.l1_bytes(grid.resident_blocks, grid.shared_bytes) / 128.0;
  const double rounds = std::max(own(counts.load_rounds) / together, own(counts.dram_lines) / lines);
  return std::max(slowest, Term{"latency", rounds * kLatencySeconds});
}

}  // namespace

Timing model_launch(const Architecture& gpu, const Grid& grid, const Counts& counts) {
  const auto resident = static_cast<double>(grid.resident_blocks);
  const double mean = static_cast<double>(grid.blocks) / gpu.multiprocessors;
  const double most = std::ceil(mean);
  Timing timing;
  timing.waves = std::ceil(most / resident);
  timing.share = mean / most;
  const Term term =
      running(gpu, grid, counts, most, timing.waves, std::min(most, resident), std::min(mean, 1.0));
  timing.bound = term.seconds < kLaunchSeconds ? "launch" : term.name;
  timing.seconds = kLaunchSeconds + term.seconds;
  timing.saturated_seconds = running(gpu, grid, counts, mean, mean / resident, resident, 1).seconds;
  return timing;
}

double model_copy(const Architecture& gpu, double bytes) {
  return kLaunchSeconds + bytes / gpu.dram_bytes_a_second();
}

}  // namespace sim
