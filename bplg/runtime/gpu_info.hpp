// The GPUs of this machine. The driver is loaded on first use and never unloaded; without one, there are
// none.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/error.hpp>
#include <bplg/runtime/gpus.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace bplg::detail {

struct GpuInfo {
  int index = 0;
  std::string name;
  int arch = 0;  // 90 for sm_90
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  int warp_size = 32;
  int max_threads_per_multiprocessor = 0;
  int registers_per_block = 0;
  std::size_t shared_per_block = 0;  // for a kernel that opts in
  std::size_t shared_per_multiprocessor = 0;
  std::size_t memory_bytes = 0;
  bool shuffles = true;  // whether the threads of a warp can exchange registers
  bool double_precision = true;
  bool simulated = false;
};

inline void check_shared_bytes(const GpuInfo& gpu, std::size_t bytes) {
  if (bytes <= gpu.shared_per_block) return;
  fail<PolicyError>("a kernel needs ", bytes, " bytes of shared memory and ", gpu.name, " has ",
                    gpu.shared_per_block, "; choose fewer problems a block, or more passes");
}

// Of a CUDA device. Throws DeviceError if there is no such GPU.
const GpuInfo& gpu_info(int index);

// The simulator's modelled time for all the kernels that have run, or none on a real GPU. If `saturated`,
// each launch counts as a part of a batch that is large enough to fill the GPU.
std::optional<double> modelled_seconds(bool saturated = false);

// The GPU whose device or managed memory holds `pointer`, else the CPU. In a process that has not started the
// driver no such memory exists, so there this starts none.
Device device_of(const void* pointer);

}  // namespace bplg::detail
