// The runtime's kernels and variables. Before `main`, code that nvcc generates registers each file's fat
// binary, and the host address that stands for each of its symbols. A cubin is loaded on first use.
#include <cstdint>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/state.hpp"

using namespace sim::runtime;

namespace {

struct FatBinary {
  const char* image;
  std::map<CUdevice, CUmodule> modules;
};

struct Symbol {
  FatBinary* binary;
  const char* name;
};

struct Registrations {
  std::mutex mutex;
  std::list<FatBinary> binaries;
  std::map<const void*, Symbol> symbols;
};

Registrations& registrations() {
  static auto* const instance = new Registrations;
  return *instance;
}

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

// A stack, because a launch's arguments may themselves launch kernels.
thread_local std::vector<Configuration> configurations;

template <class T>
T read(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

// A fat binary is a header and a run of entries, each a header and an image. Returns the newest cubin that
// the architecture runs, or null.
const char* find_cubin(const char* image, uint32_t architecture) {
  constexpr uint16_t kCubin = 2;
  const char* entry = image + read<uint16_t>(image + 6);
  const char* const end = entry + read<uint64_t>(image + 8);
  const char* best = nullptr;
  for (uint32_t newest = architecture / 10 * 10; entry < end;) {
    const char* payload = entry + read<uint32_t>(entry + 4);
    const auto built = read<uint32_t>(entry + 28);
    if (read<uint16_t>(entry) == kCubin && built >= newest && built <= architecture) {
      best = payload;
      newest = built;
    }
    entry = payload + read<uint64_t>(entry + 8);
  }
  return best;
}

CUresult load(const FatBinary& binary, CUdevice device, CUmodule& module) {
  int major = 0;
  int minor = 0;
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  const char* cubin = find_cubin(binary.image, 10 * major + minor);
  return cubin != nullptr ? cuModuleLoadData(&module, cubin) : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

// Calls use(module, name).
template <class Use>
cudaError_t with_symbol(const void* host_address, Use use) {
  return call([&] {
    const std::lock_guard<std::mutex> lock(registrations().mutex);
    const auto found = registrations().symbols.find(host_address);
    if (found == registrations().symbols.end()) return CUDA_ERROR_NOT_FOUND;
    CUdevice device = 0;
    CUresult result = cuCtxGetDevice(&device);
    CUmodule& module = found->second.binary->modules[device];
    if (result == CUDA_SUCCESS && module == nullptr) result = load(*found->second.binary, device, module);
    return result == CUDA_SUCCESS ? use(module, found->second.name) : result;
  });
}

template <class Use>
cudaError_t with_function(const void* host_address, Use use) {
  return with_symbol(host_address, [&](CUmodule module, const char* name) {
    CUfunction function = nullptr;
    const CUresult result = cuModuleGetFunction(&function, module, name);
    return result == CUDA_SUCCESS ? use(function) : result;
  });
}

template <class Use>
cudaError_t with_variable(const void* host_address, Use use) {
  return with_symbol(host_address, [&](CUmodule module, const char* name) {
    CUdeviceptr variable = 0;
    const CUresult result = cuModuleGetGlobal(&variable, nullptr, module, name);
    return result == CUDA_SUCCESS ? use(variable) : result;
  });
}

void register_symbol(void** binary, const void* host_address, const char* name) {
  const std::lock_guard<std::mutex> lock(registrations().mutex);
  registrations().symbols[host_address] = {reinterpret_cast<FatBinary*>(binary), name};
}

}  // namespace

extern "C" {

// The wrapper holds two 32-bit words and then the image's address.
void** __cudaRegisterFatBinary(void* wrapper) {
  const std::lock_guard<std::mutex> lock(registrations().mutex);
  registrations().binaries.push_back({read<const char*>(static_cast<const char*>(wrapper) + 8), {}});
  return reinterpret_cast<void**>(&registrations().binaries.back());
}

// Modules are loaded on first use and last as long as their context, so these have nothing to do.
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}
char __cudaInitModule(void** /*binary*/) { return 1; }

void __cudaRegisterFunction(void** binary, const char* stub, char* /*device_function*/, const char* name,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_size*/,
                            dim3* /*grid_size*/, int* /*warp_size*/) {
  register_symbol(binary, stub, name);
}

void __cudaRegisterVar(void** binary, char* shadow, char* /*device_address*/, const char* name,
                       int /*external*/, size_t /*size*/, int /*constant*/, int /*global*/) {
  register_symbol(binary, shadow, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  if (configurations.empty()) return cudaErrorMissingConfiguration;
  *grid = configurations.back().grid;
  *block = configurations.back().block;
  *shared_bytes = configurations.back().shared_bytes;
  *static_cast<cudaStream_t*>(stream) = configurations.back().stream;
  configurations.pop_back();
  return cudaSuccess;
}

// A kernel's handle is its stub's address.
cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return with_function(kernel, [&](CUfunction function) {
    return cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                          static_cast<unsigned>(shared_bytes), stream, arguments, nullptr);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel, void** arguments) {
  // This one only permits an overlap with the kernel before, so it can be ignored. No other can.
  for (unsigned index = 0; index < launch->numAttrs; ++index) {
    if (launch->attrs[index].id != cudaLaunchAttributeProgrammaticStreamSerialization)
      return note(CUDA_ERROR_NOT_SUPPORTED);
  }
  return cudaLaunchKernel(kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes,
                          launch->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return with_function(kernel, [&](CUfunction function) {
    CUresult result = CUDA_SUCCESS;
    const auto get = [&](CUfunction_attribute attribute) {
      int value = 0;
      if (result == CUDA_SUCCESS) result = cuFuncGetAttribute(&value, attribute, function);
      return value;
    };
    *attributes = {};
    attributes->sharedSizeBytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    attributes->localSizeBytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    attributes->maxThreadsPerBlock = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    attributes->numRegs = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
    attributes->ptxVersion = get(CU_FUNC_ATTRIBUTE_PTX_VERSION);
    attributes->binaryVersion = get(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    attributes->maxDynamicSharedSizeBytes = get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    return result;
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return with_function(kernel, [&](CUfunction function) {
    return cuFuncSetAttribute(function, static_cast<CUfunction_attribute>(attribute), value);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return with_function(kernel, [&](CUfunction function) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind /*kind*/) {
  return with_variable(symbol, [&](CUdeviceptr to) { return cuMemcpy(to + offset, address(from), bytes); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind /*kind*/) {
  return with_variable(symbol, [&](CUdeviceptr from) { return cuMemcpy(address(to), from + offset, bytes); });
}
