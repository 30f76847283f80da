// Compiles a kernel for an architecture, through the disk cache. This needs NVRTC, but no driver and no GPU.
#pragma once

#include <bplg/runtime/jit/kernel.hpp>

#include <string>

namespace bplg::detail {

struct CompiledKernel {
  std::string symbol;  // the mangled name
  std::string cubin;   // with its PTX inside, in the section .nv_debug_ptx_txt
  bool from_disk = false;
};

// `arch` is 90 for sm_90. `driver_version` is that of the driver that will load the result, 12040 for CUDA
// 12.4, or 0 if none will. Throws CompileError for the source, and DeviceError for a missing or unfit NVRTC.
CompiledKernel compile_kernel(const KernelSource& source, int arch, int driver_version = 0);

// For people: the version and file of NVRTC, or why there is none.
std::string describe_compiler();

}  // namespace bplg::detail
