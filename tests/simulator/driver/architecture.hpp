// The limits of each simulated GPU, from the technical specifications in the CUDA C++ Programming Guide.
#pragma once

#include <algorithm>
#include <array>

#include "fault.hpp"

namespace sim {

constexpr uint32_t kRegistersPerBlock = 65536;  // Also a multiprocessor's.
constexpr std::array<uint32_t, 3> kMaxBlock = {1024, 1024, 64};
constexpr std::array<uint32_t, 3> kMaxGrid = {0x7fffffff, 65535, 65535};

struct Architecture {
  int version;  // 90 for sm_90.
  uint32_t shared_kib_per_multiprocessor;
  uint32_t threads_per_multiprocessor;
  uint32_t blocks_per_multiprocessor;
  // The rest are a typical product's: T4, A100, A10, RTX 4090, H100, B200, RTX 5090.
  uint32_t multiprocessors;
  uint32_t l2_mib;
  uint32_t megahertz;
  uint32_t dram_gigabytes_a_second;  // Nine tenths of the peak, which is what a copy reaches on an H100.
  uint32_t fp64_lanes;               // Of a multiprocessor.

  // The settings can lower these, for a device that is smaller than any of NVIDIA's.
  uint32_t max_threads_per_block = 1024;
  uint32_t max_shared_bytes = UINT32_MAX;  // Of a block.
  uint32_t reported_warp_size = 32;        // The interpreter's warps have 32 lanes all the same.

  [[nodiscard]] double dram_bytes_a_second() const { return dram_gigabytes_a_second * 1e9; }
  [[nodiscard]] uint32_t reserved_shared_bytes() const { return version >= 80 ? 1024 : 0; }
  // What is left of the cache that L1 and shared memory divide. The driver gives the blocks the least of a
  // few sizes that holds them, and the largest leaves about 28 KiB.
  [[nodiscard]] uint32_t l1_bytes(uint64_t blocks, uint64_t shared_bytes) const {
    uint32_t kib = shared_kib_per_multiprocessor;
    for (const uint32_t size : {196, 164, 132, 100, 64, 32}) {
      if (size * uint64_t{1024} >= blocks * (shared_bytes + reserved_shared_bytes()))
        kib = std::min(kib, size);
    }
    return (shared_kib_per_multiprocessor + 28 - kib) * 1024;
  }
  [[nodiscard]] uint32_t opt_in_shared_bytes() const {
    return std::min(shared_kib_per_multiprocessor * 1024 - reserved_shared_bytes(), max_shared_bytes);
  }
  [[nodiscard]] uint32_t default_shared_bytes() const { return std::min(48U * 1024, max_shared_bytes); }
};

inline Architecture architecture_named(const std::string& name) {
  constexpr Architecture kKnown[] = {
      {75, 64, 1024, 16, 40, 4, 1590, 290, 2},      {80, 164, 2048, 32, 108, 40, 1410, 1400, 32},
      {86, 100, 1536, 16, 72, 6, 1695, 540, 2},     {89, 100, 1536, 24, 128, 72, 2520, 910, 2},
      {90, 228, 2048, 32, 132, 50, 1755, 3000, 64}, {100, 228, 2048, 32, 148, 126, 1965, 7200, 64},
      {120, 100, 1536, 24, 170, 96, 2410, 1610, 2}};
  std::string known;
  for (const Architecture& architecture : kKnown) {
    if (name == text("sm_", architecture.version)) return architecture;
    known += text(" sm_", architecture.version);
  }
  fail(CUDA_ERROR_INVALID_DEVICE, "BPLG_SIM_ARCH is ", name, ", but must be one of", known);
}

// A warp gets registers 256 at a time, from one of four equal register files.
inline uint32_t warps_that_registers_allow(uint32_t registers_per_thread) {
  const auto per_warp =
      static_cast<uint32_t>(round_up(uint64_t{32} * std::max(registers_per_thread, 1U), 256));
  return kRegistersPerBlock / 4 / per_warp * 4;
}

}  // namespace sim
