// What a launch asks of each part of a GPU. ../README.md defines the counts.
#pragma once

#include <cstdint>
#include <map>

namespace sim {

struct Traffic {
  uint64_t size = 0;
  uint64_t read_bytes = 0;
  uint64_t written_bytes = 0;
  uint64_t dram_bytes = 0;
};

struct Counts {
  uint64_t warp_instructions = 0;
  uint64_t issue_slots = 0;
  uint64_t fp64_instructions = 0;
  uint64_t shuffles = 0;
  uint64_t shared_wavefronts = 0;
  uint64_t shared_wavefronts_ideal = 0;
  uint64_t global_lines = 0;
  uint64_t dram_lines = 0;
  uint64_t load_rounds = 0;
  std::map<uint64_t, Traffic> allocations;  // By address.

  [[nodiscard]] uint64_t dram_bytes() const {
    uint64_t bytes = 0;
    for (const auto& [address, traffic] : allocations) bytes += traffic.dram_bytes;
    return bytes;
  }
};

// Each count of the whole launch, with its name in the report.
constexpr std::pair<const char*, uint64_t Counts::*> kCounts[] = {
    {"warp_instructions", &Counts::warp_instructions},
    {"issue_slots", &Counts::issue_slots},
    {"fp64_instructions", &Counts::fp64_instructions},
    {"shuffles", &Counts::shuffles},
    {"shared_wavefronts", &Counts::shared_wavefronts},
    {"shared_wavefronts_ideal", &Counts::shared_wavefronts_ideal},
    {"global_lines", &Counts::global_lines},
    {"dram_lines", &Counts::dram_lines},
    {"load_rounds", &Counts::load_rounds}};

}  // namespace sim
