// The runtime's devices, errors, memory, streams, events and graphs.
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "runtime/state.hpp"

namespace sim::runtime {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

// A library that loads the driver by name must get the one that this program is linked to.
[[gnu::constructor(101)]] void share_driver() {
  Dl_info found{};
  if (dladdr(dlsym(RTLD_NEXT, "bplg_sim_reset"), &found) != 0) setenv("BPLG_CUDA_DRIVER", found.dli_fname, 1);
}

// Each primary context is retained once, for good.
CUresult select_device(int device) {
  static std::mutex mutex;
  static std::array<CUcontext, 16> contexts{};
  const std::lock_guard<std::mutex> lock(mutex);
  CUdevice handle = 0;
  CUresult result = cuInit(0);
  if (result == CUDA_SUCCESS) result = cuDeviceGet(&handle, device);
  if (result == CUDA_SUCCESS && contexts.at(device) == nullptr)
    result = cuDevicePrimaryCtxRetain(&contexts[device], handle);
  return result == CUDA_SUCCESS ? cuCtxSetCurrent(contexts[device]) : result;
}

CUdeviceptr* slot(void** pointer) { return reinterpret_cast<CUdeviceptr*>(pointer); }

const char* describe(CUresult (*look_up)(CUresult, const char**), cudaError_t error) {
  const char* answer = nullptr;
  return look_up(static_cast<CUresult>(error), &answer) == CUDA_SUCCESS ? answer : "unrecognized error code";
}

}  // namespace

CUresult activate() {
  CUcontext current = nullptr;
  CUresult result = cuInit(0);
  if (result == CUDA_SUCCESS) result = cuCtxGetCurrent(&current);
  return result == CUDA_SUCCESS && current == nullptr ? select_device(0) : result;
}

cudaError_t note(CUresult result) {
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY) last_error = static_cast<cudaError_t>(result);
  return static_cast<cudaError_t>(result);
}

}  // namespace sim::runtime

using namespace sim::runtime;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return describe(cuGetErrorName, error); }
const char* cudaGetErrorString(cudaError_t error) { return describe(cuGetErrorString, error); }

cudaError_t cudaGetDeviceCount(int* count) { return call(cuDeviceGetCount, count); }
cudaError_t cudaGetDevice(int* device) { return call(cuCtxGetDevice, device); }
cudaError_t cudaSetDevice(int device) { return note(select_device(device)); }
cudaError_t cudaDeviceSynchronize() { return call(cuCtxSynchronize); }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call(cuDeviceGetAttribute, value, static_cast<CUdevice_attribute>(attribute), device);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) { return call(cuMemGetInfo, available, total); }
cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  if (bytes != 0) return call(cuMemAlloc, slot(pointer), bytes);
  *pointer = nullptr;
  return cudaSuccess;
}
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call(cuMemAllocManaged, slot(pointer), bytes, flags);
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return call(cuMemAllocHost, pointer, bytes); }
cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call(cuMemAllocAsync, slot(pointer), bytes, stream);
}
cudaError_t cudaFreeHost(void* pointer) { return call(cuMemFreeHost, pointer); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(cuMemFreeAsync, address(pointer), stream);
}

// It waits first: a device_vector may go out of scope with its kernels still queued.
cudaError_t cudaFree(void* pointer) {
  const cudaError_t waited = cudaDeviceSynchronize();
  const cudaError_t freed = call(cuMemFree, address(pointer));
  return waited != cudaSuccess ? waited : freed;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  return call(cuMemcpy, address(to), address(from), bytes);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call(cuMemcpyAsync, address(to), address(from), bytes, stream);
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return call(cuMemsetD8Async, address(to), static_cast<unsigned char>(value), bytes, stream);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return call(cuStreamCreate, stream, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call(cuStreamCreate, stream, flags);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return call(cuStreamDestroy, stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return call(cuStreamSynchronize, stream); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return call(cuStreamQuery, stream); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call(cuStreamWaitEvent, stream, event, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return call(cuEventCreate, event, 0); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call(cuEventCreate, event, flags);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return call(cuEventDestroy, event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(cuEventRecord, event, stream);
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return call(cuEventSynchronize, event); }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call(cuEventElapsedTime, milliseconds, start, end);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call(cuStreamBeginCapture, stream, static_cast<CUstreamCaptureMode>(mode));
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(cuStreamEndCapture, stream, graph);
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call(cuGraphInstantiateWithFlags, executable, graph, flags);
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(cuGraphLaunch, executable, stream);
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return call(cuGraphExecDestroy, executable); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return call(cuGraphDestroy, graph); }
