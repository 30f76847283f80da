// Asks the driver about devices and pointers. Nothing here creates a context.
#include <bplg/runtime/gpu_info.hpp>

#include <bplg/runtime/cuda/per_device.hpp>

#include <array>

namespace bplg::detail {
namespace {

struct QueriedGpu : GpuInfo {
  explicit QueriedGpu(int device) {
    const Driver& cuda = driver();
    CUdevice handle = 0;
    check(cuda.cuDeviceGet(&handle, device), "open the GPU");
    const auto attribute = [&](CUdevice_attribute which) {
      int value = 0;
      check(cuda.cuDeviceGetAttribute(&value, which, handle), "read the GPU's limits");
      return value;
    };
    std::array<char, 256> letters{};
    check(cuda.cuDeviceGetName(letters.data(), letters.size() - 1, handle), "read the GPU's name");
    check(cuda.cuDeviceTotalMem(&memory_bytes, handle), "read the GPU's memory size");

    index = device;
    name = letters.data();
    arch = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    max_threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    max_threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    registers_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    shared_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    shared_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    simulated = cuda.modelled_seconds != nullptr;
  }
};

}  // namespace

const GpuInfo& gpu_info(int index) { return per_device<QueriedGpu>(index); }

std::optional<double> modelled_seconds(bool saturated) {
  const auto total = driver().modelled_seconds;
  return total != nullptr ? std::optional(total(saturated)) : std::nullopt;
}

Device device_of(const void* pointer) {
  const Driver* cuda = pointer != nullptr ? loaded_driver() : nullptr;
  if (cuda == nullptr) return Device::cpu();

  unsigned type = 0;
  unsigned managed = 0;
  int index = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> values{&type, &managed, &index};
  // Unlike cuPointerGetAttribute, this succeeds for memory that the driver does not know.
  const CUresult result = cuda->cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                                       reinterpret_cast<CUdeviceptr>(pointer));
  // A driver that was never started, or could not start, has no memory to own.
  int count = 0;
  if (result != CUDA_SUCCESS && cuda->cuDeviceGetCount(&count) != CUDA_SUCCESS) return Device::cpu();
  check(result, "find the device that holds a pointer");
  return type == CU_MEMORYTYPE_DEVICE || managed != 0 ? Device::cuda(index) : Device::cpu();
}

}  // namespace bplg::detail

namespace bplg {

int gpu_count() {
  try {
    return detail::driver().device_count;
  } catch (const Error&) {
    return 0;
  }
}

std::string why_no_gpu() {
  try {
    detail::driver();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string gpu_name(int index) { return detail::gpu_info(index).name; }

}  // namespace bplg
