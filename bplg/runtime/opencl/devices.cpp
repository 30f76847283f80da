#include <bplg/runtime/opencl/devices.hpp>

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/opencl/api.hpp>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace bplg::detail::opencl {
namespace {

// Of the extension cl_amd_device_attribute_query.
constexpr cl_device_info wavefront_width = 0x4043;

// Of local memory, for block_barrier_or and for what a driver keeps there.
constexpr std::size_t reserved_local_bytes = 64;

template <class T>
T property(cl_device_id device, cl_device_info which) {
  return query<T>(api().clGetDeviceInfo, device, which);
}

// A simulator may claim every type.
bool is_gpu(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  return (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0;
}

bool is_usable(cl_device_id device) {
  return property<std::string>(device, CL_DEVICE_VERSION) >= "OpenCL 1.2" &&
         property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_TRUE;
}

// Empty if the call fails: a platform without devices says so by an error.
template <class Id, class Get, class... Subject>
std::vector<Id> list(Get get, Subject... subject) {
  cl_uint count = 0;
  if (get(subject..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Id> ids(count);
  if (count > 0) check(get(subject..., count, ids.data(), nullptr), "list OpenCL's devices");
  return ids;
}

struct AllDevices {
  AllDevices() {
    const auto platforms = list<cl_platform_id>(api().clGetPlatformIDs);
    if (platforms.empty()) {
      fail<DeviceError>(
          "there is no OpenCL platform; install your GPU's OpenCL driver, or PoCL 7 for the CPU, "
          "and see that /etc/OpenCL/vendors or OCL_ICD_VENDORS lists it");
    }
    for (cl_platform_id platform : platforms) {
      for (cl_device_id id : list<cl_device_id>(api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
        if (is_usable(id)) ids.push_back(id);
      }
    }
    if (ids.empty()) {
      fail<DeviceError>(
          "no OpenCL platform has a device with OpenCL 1.2 and a compiler; "
          "update the driver, and see that you may open the GPU's files in /dev");
    }
    std::stable_partition(ids.begin(), ids.end(), is_gpu);
  }

  std::vector<cl_device_id> ids;
};

const std::vector<cl_device_id>& all_devices() { return immortal<AllDevices>().ids; }

int index_of(cl_device_id device) {
  const auto& all = all_devices();
  if (const auto found = std::find(all.begin(), all.end(), device); found != all.end())
    return static_cast<int>(found - all.begin());
  if (auto* const parent = property<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE)) return index_of(parent);
  fail<DeviceError>(property<std::string>(device, CL_DEVICE_NAME),
                    " is not among the OpenCL 1.2 devices that bplg sees; "
                    "name the loader that made the queue in BPLG_OPENCL_LOADER");
}

// OpenCL tells nothing of registers, warps and residency, so those are a usual GPU's.
GpuInfo planner_view(cl_device_id device) {
  GpuInfo gpu;
  gpu.index = index_of(device);
  gpu.name = property<std::string>(device, CL_DEVICE_NAME);
  gpu.multiprocessors = static_cast<int>(property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  const auto most_threads = property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  gpu.max_threads_per_block = 1024;
  while (static_cast<std::size_t>(gpu.max_threads_per_block) > most_threads) gpu.max_threads_per_block /= 2;
  if (property<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_amd_device_attribute_query") !=
          std::string::npos &&
      is_gpu(device)) {
    gpu.warp_size = static_cast<int>(property<cl_uint>(device, wavefront_width));
  }
  gpu.warp_size = std::min(gpu.warp_size, gpu.max_threads_per_block);
  gpu.max_threads_per_multiprocessor = 2048;
  gpu.registers_per_block = 65536;
  gpu.shared_per_block = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) - reserved_local_bytes;
  gpu.shared_per_multiprocessor = gpu.shared_per_block;
  gpu.memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  gpu.shuffles = false;
  gpu.double_precision = property<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  return gpu;
}

}  // namespace

DeviceFacts facts_of(cl_device_id device) {
  DeviceFacts facts;
  facts.id = device;
  facts.gpu = planner_view(device);
  auto* const platform = property<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto version = property<std::string>(device, CL_DRIVER_VERSION);
  facts.platform =
      text(query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME), ' ', version);
  facts.is_gpu = is_gpu(device);
  facts.rounds_division = (property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                           CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  facts.largest_buffer = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  facts.dialect.parameter_bytes = property<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  facts.dialect.is_pocl = facts.platform.rfind("Portable Computing Language", 0) == 0 && !facts.is_gpu;
  facts.is_old_pocl = facts.dialect.is_pocl && std::atoi(version.c_str()) < 7;
  facts.is_intel_cpu = facts.platform.rfind("Intel(R)", 0) == 0 && !facts.is_gpu;
  facts.reuses_handles = facts.platform.rfind("NVIDIA", 0) == 0;
  return facts;
}

DeviceFacts facts_of(int index) {
  const auto& all = all_devices();
  if (index < 0 || static_cast<std::size_t>(index) >= all.size()) {
    fail<DeviceError>("there is no opencl:", index, "; the OpenCL devices are numbered from 0 to ",
                      all.size() - 1, ", as bplg info shows");
  }
  return facts_of(all[index]);
}

}  // namespace bplg::detail::opencl

namespace bplg {

Device Device::opencl(cl_command_queue queue) {
  using namespace detail::opencl;
  if (queue == nullptr) detail::fail("the OpenCL queue is null; pass yours, or the index of a device");
  return {Kind::opencl, index_of(query<cl_device_id>(api().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)),
          queue};
}

std::string why_no_opencl() {
  try {
    detail::opencl::api();
    detail::opencl::all_devices();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

int opencl_count() {
  return why_no_opencl().empty() ? static_cast<int>(detail::opencl::all_devices().size()) : 0;
}

std::string opencl_name(int index) { return detail::opencl::facts_of(index).gpu.name; }

}  // namespace bplg
