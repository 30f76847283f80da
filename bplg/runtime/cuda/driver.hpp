// The CUDA driver, loaded at run time from BPLG_CUDA_DRIVER, else libcuda.so.1. It needs CUDA 12.0 or newer.
#pragma once

#include <bplg/runtime/symbols.hpp>

#include <cuda.h>

#include <string>

// clang-format off
#define BPLG_DRIVER_FUNCTIONS(X)                                                                         \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString)                                  \
  X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceTotalMem)      \
  X(cuDevicePrimaryCtxGetState) X(cuDevicePrimaryCtxRetain)                                              \
  X(cuCtxGetCurrent) X(cuCtxGetId) X(cuCtxPopCurrent) X(cuCtxPushCurrent)                                \
  X(cuStreamGetId) X(cuStreamIsCapturing) X(cuStreamSynchronize) X(cuThreadExchangeStreamCaptureMode)    \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventQuery) X(cuEventRecord) X(cuEventSynchronize)              \
  X(cuMemAlloc) X(cuMemFree) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) X(cuPointerGetAttributes)         \
  X(cuMemAllocFromPoolAsync) X(cuMemFreeAsync)                                                           \
  X(cuMemPoolCreate) X(cuMemPoolDestroy) X(cuMemPoolSetAttribute) X(cuMemPoolTrimTo)                     \
  X(cuModuleGetFunction) X(cuModuleLoadData) X(cuModuleUnload)                                           \
  X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel)
// clang-format on

namespace bplg::detail {

struct Driver {
  BPLG_DRIVER_FUNCTIONS(BPLG_DECLARE_SYMBOL)
  int version = 0;  // 12040 for CUDA 12.4
  int device_count = 0;
  double (*modelled_seconds)(bool saturated) = nullptr;  // only the simulator has it
};

// The driver, initialised and with at least one device. Throws DeviceError otherwise.
const Driver& driver();

// The same if that has happened already and it may still be called, else null. It may not in a forked child,
// nor once the process has begun to exit.
const Driver* running_driver();

// Its functions if anyone in the process has loaded it, perhaps uninitialised, else null. This loads nothing.
const Driver* loaded_driver();

// Throws MemoryError or DeviceError: "cannot ACTION: what the driver says; the fix".
[[noreturn]] void fail_with(CUresult result, const std::string& action);

inline void check(CUresult result, const char* action) {
  if (result != CUDA_SUCCESS) fail_with(result, action);
}

// "12.4" for 12040.
std::string cuda_version_text(int version);

// While a thread captures a graph, the driver by default refuses allocations and waits in every thread, and
// spoils the capture. Ours concern no graph, and in this scope it allows them.
class RelaxedCapture {
 public:
  RelaxedCapture() : driver_(driver()) {
    check(driver_.cuThreadExchangeStreamCaptureMode(&mode_), "set the thread's capture mode");
  }
  ~RelaxedCapture() { driver_.cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  const Driver& driver_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace bplg::detail
