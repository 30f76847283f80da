// bplg info: the devices, or why there is none.
#include <bplg/cpu/plan/lower.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/jit/compiler.hpp>
#include <bplg/runtime/jit/disk_cache.hpp>
#include <bplg/runtime/opencl/clang.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <iostream>

#include "cli/common.hpp"

namespace bplg::cli {
namespace {

void run(const Arguments& /*arguments*/) {
  const std::string isa = detail::cpu::isa_name();
  std::cout << "cpu: " << detail::cpu::processor_name() << ", " << isa << ", " << available_cores()
            << " cores\n";
  if (gpu_count() == 0) std::cout << "cuda: none: " << why_no_gpu() << '\n';
  for (int index = 0; index < gpu_count(); ++index) {
    const detail::GpuInfo& gpu = detail::gpu_info(index);
    std::cout << Device::cuda(index).name() << ": " << gpu.name << ", sm_" << gpu.arch << ", "
              << gpu.multiprocessors << " multiprocessors, " << (gpu.memory_bytes >> 20) << " MiB, "
              << (gpu.shared_per_block >> 10) << " KiB of shared memory a block"
              << (gpu.simulated ? " (simulated)" : "") << '\n';
  }
  std::cout << "compiler: " << detail::describe_compiler() << '\n';
  if (opencl_count() == 0) std::cout << "opencl: none: " << why_no_opencl() << '\n';
  for (int index = 0; index < opencl_count(); ++index) {
    const detail::opencl::DeviceFacts device = detail::opencl::facts_of(index);
    const detail::GpuInfo& gpu = device.gpu;
    std::cout << Device::opencl(index).name() << ": " << gpu.name << ", " << device.platform << ", "
              << gpu.multiprocessors << " compute units, " << (gpu.memory_bytes >> 20) << " MiB, "
              << gpu.max_threads_per_block << " threads and " << (gpu.shared_per_block >> 10)
              << " KiB of local memory a work-group" << (gpu.double_precision ? "" : ", no double precision")
              << (device.is_gpu ? "" : " (not a GPU)") << '\n';
  }
  std::cout << "opencl compiler: " << detail::opencl::describe_clang()
            << "\nkernel cache: " << detail::describe_disk_cache() << '\n';
}

}  // namespace

Command info_command() {
  return {"info", "List the devices, or say why there is no GPU", "bplg info", {}, run};
}

}  // namespace bplg::cli
