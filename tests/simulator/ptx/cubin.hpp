// What the simulator takes from a cubin: its architecture, the PTX that -lineinfo embeds, and the resources
// that ptxas gave each kernel. The machine code is never read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sim {

struct ParameterSlot {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct KernelResources {
  uint32_t registers = 0;
  uint32_t local_bytes = 0;
  uint32_t shared_bytes = 0;                     // Static, without what the system reserves.
  std::map<uint32_t, ParameterSlot> parameters;  // By position.
};

struct Cubin {
  int architecture = 0;  // 90 for sm_90.
  std::string ptx;
  std::map<std::string, KernelResources> kernels;
};

Cubin read_cubin(const void* image);

}  // namespace sim
