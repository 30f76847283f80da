// The OpenCL devices of all platforms, numbered with the GPUs first. Nothing here creates a context.
#pragma once

#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/opencl/printer.hpp>

struct _cl_device_id;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace bplg::detail::opencl {

struct DeviceFacts {
  _cl_device_id* id = nullptr;
  GpuInfo gpu;           // as the planner sees it
  std::string platform;  // its name and version
  bool is_gpu = false;
  bool is_old_pocl = false;        // which is sound only for simple flow
  bool is_intel_cpu = false;       // whose optimiser is unsound
  bool reuses_handles = false;     // for a new buffer, before it reports that the old one is destroyed
  bool rounds_division = false;    // whether float's division and square root can be rounded correctly
  std::size_t largest_buffer = 0;  // in bytes
  Dialect dialect;
};

// These throw DeviceError if there is no such device.
DeviceFacts facts_of(int index);
DeviceFacts facts_of(_cl_device_id* device);  // which may be a sub-device

}  // namespace bplg::detail::opencl
