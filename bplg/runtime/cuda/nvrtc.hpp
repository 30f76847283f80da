// NVRTC, found and loaded at run time. Finding it is apart from loading it, so that a process whose kernels
// are all on disk never maps its hundred megabytes.
#pragma once

#include <bplg/runtime/symbols.hpp>

#include <nvrtc.h>

#include <string>
#include <vector>

// clang-format off
#define BPLG_NVRTC_FUNCTIONS(X)                                                                          \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)          \
  X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcAddNameExpression) X(nvrtcCompileProgram)          \
  X(nvrtcGetProgramLog) X(nvrtcGetProgramLogSize) X(nvrtcGetLoweredName) X(nvrtcGetCUBIN) X(nvrtcGetCUBINSize)
// clang-format on

namespace bplg::detail {

struct NvrtcFile {
  std::string path;
  // Stands for its version in cache keys. It also tells patch releases apart, which nvrtcVersion does not.
  std::string identity;
};

// BPLG_NVRTC, else the newest major version that the driver can follow, in the toolkit of the build, then in
// CUDA_HOME, then wherever the loader finds it. Throws DeviceError.
NvrtcFile find_nvrtc(int driver_version);

struct Nvrtc {
  BPLG_NVRTC_FUNCTIONS(BPLG_DECLARE_SYMBOL)
  int version = 0;         // 12040 for 12.4
  std::vector<int> archs;  // ascending
};

// Cheap after the first call for a file.
Nvrtc load_nvrtc(const NvrtcFile& file);

}  // namespace bplg::detail
