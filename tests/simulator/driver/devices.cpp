// Entry points for initialisation, devices and contexts.
#include <cstdio>

#include "driver/driver.hpp"

using namespace sim;

namespace {

uint32_t attribute_of(const Architecture& gpu, CUdevice device, CUdevice_attribute attribute) {
  constexpr uint32_t kNominalKilohertz = 1'000'000;
  const std::pair<CUdevice_attribute, uint32_t> values[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.version / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.version % 10},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, gpu.reported_warp_size},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, gpu.max_threads_per_block},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, std::min(kMaxBlock[0], gpu.max_threads_per_block)},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, std::min(kMaxBlock[1], gpu.max_threads_per_block)},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, std::min(kMaxBlock[2], gpu.max_threads_per_block)},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, kMaxGrid[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, kMaxGrid[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, kMaxGrid[2]},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, kRegistersPerBlock},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, kRegistersPerBlock},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, gpu.default_shared_bytes()},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu.opt_in_shared_bytes()},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, gpu.shared_kib_per_multiprocessor * 1024},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, gpu.reserved_shared_bytes()},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, gpu.threads_per_multiprocessor},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, gpu.blocks_per_multiprocessor},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, gpu.l2_mib << 20},
      {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_PITCH, 0x7fffffff},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, kNominalKilohertz},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, kNominalKilohertz},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 256},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device},
      {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
      {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
      {CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 1},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
  };
  for (const auto& [known, value] : values) {
    if (known == attribute) return value;
  }
  require(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX, "invalid value: there is no such attribute");
  return 0;  // The rest are features that the simulator lacks.
}

CUcontext handle_of(Context* context) { return reinterpret_cast<CUcontext>(context); }

void push(Context& context) {
  ThreadState& thread = this_thread();
  require(thread.depth < ThreadState::kDepth, "contexts are pushed and never popped");
  thread.contexts[thread.depth++] = &context;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return api(__func__, Call::before_init, [&](Driver& d) {
    require(flags == 0, "invalid value: the flags must be 0");
    if (!d.initialised) d.read_settings();
    d.initialised = d.device_count != 0;
    return d.initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return api(__func__, Call::before_init, [&](Driver&) {
    out(version) = static_cast<int>(environment("BPLG_SIM_DRIVER_VERSION", CUDA_VERSION));
  });
}

CUresult cuDeviceGetCount(int* count) {
  return api(__func__, [&](Driver& d) { out(count) = d.device_count; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return api(__func__, [&](Driver& d) { out(device) = d.context_of(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return api(__func__, [&](Driver& d) {
    d.context_of(device);
    require(length > 0, "invalid value: there is no room for the name");
    std::snprintf(&out(name), length, "bplg simulator (sm_%d)", d.architecture.version);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return api(__func__, [&](Driver& d) {
    d.context_of(device);
    out(bytes) = device_memory_bytes();
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return api(__func__, [&](Driver& d) {
    out(value) = static_cast<int>(attribute_of(d.architecture, d.context_of(device).device, attribute));
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return api(__func__, [&](Driver& d) {
    Context& primary = d.context_of(device);
    out(context) = handle_of(&primary);
    ++primary.retains;
    if (primary.id == 0) primary.id = ++d.last_context_id;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return api(__func__, Call::gives_back, [&](Driver& d) {
    Context& context = d.context_of(device);
    require(context.retains > 0, "invalid context: it is released more often than retained",
            CUDA_ERROR_INVALID_CONTEXT);
    if (--context.retains == 0) d.destroy_context(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return api(__func__, Call::gives_back, [&](Driver& d) { d.destroy_context(d.context_of(device)); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return api(__func__, [&](Driver& d) {
    out(flags) = 0;
    out(active) = d.context_of(device).id != 0 ? 1 : 0;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return api(__func__, [&](Driver& d) { push(d.context_at(context)); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return api(__func__, Call::gives_back, [&](Driver&) {
    ThreadState& thread = this_thread();
    require(thread.depth != 0, "no current context", CUDA_ERROR_INVALID_CONTEXT);
    --thread.depth;
    if (context != nullptr) *context = handle_of(thread.contexts[thread.depth]);
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return api(__func__, [&](Driver& d) {
    Context* next = context != nullptr ? &d.context_at(context) : nullptr;
    if (this_thread().depth != 0) --this_thread().depth;
    if (next != nullptr) push(*next);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return api(__func__, [&](Driver&) {
    const ThreadState& thread = this_thread();
    out(context) = thread.depth != 0 ? handle_of(thread.contexts[thread.depth - 1]) : nullptr;
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return api(__func__, [&](Driver& d) {
    const Context& asked = context != nullptr ? d.context_at(context) : d.current(true);
    require(asked.id != 0, "the context was released or reset", CUDA_ERROR_CONTEXT_IS_DESTROYED);
    out(id) = asked.id;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return api(__func__, [&](Driver& d) { out(device) = d.current(true).device; });
}

CUresult cuCtxSynchronize() {
  return api(__func__, [&](Driver& d) {
    const int device = d.current().device;
    d.forbid_in_any_capture(device, "a wait for the whole context");
    d.queue.wait(d.queue.all_work(device));
  });
}
