// Makes any device a weak one: no doubles, work-groups of 32, and 16 KB of local memory. It refuses what
// needs more.
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstring>

#define BPLG_REAL(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #name))

// NOLINTBEGIN(readability-identifier-naming)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t bytes, void* value, size_t* size) {
  const cl_int status = BPLG_REAL(clGetDeviceInfo)(device, which, bytes, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (which == CL_DEVICE_DOUBLE_FP_CONFIG) *static_cast<cl_device_fp_config*>(value) = 0;
  if (which == CL_DEVICE_MAX_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = 32;
  if (which == CL_DEVICE_LOCAL_MEM_SIZE) *static_cast<cl_ulong*>(value) = 16384;
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  const char* refusal = "#error this device has no doubles\n";
  const bool has_doubles = std::strstr(texts[0], "double") != nullptr;
  return BPLG_REAL(clCreateProgramWithSource)(context, count, has_doubles ? &refusal : texts, lengths,
                                              status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* all, const size_t* group, cl_uint waits, const cl_event* events,
                              cl_event* event) {
  cl_device_id device = nullptr;
  cl_ulong local_bytes = 0;
  if (clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr) != CL_SUCCESS ||
      clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                               nullptr) != CL_SUCCESS) {
    return CL_INVALID_KERNEL;
  }
  if (local_bytes > 16384) return CL_OUT_OF_RESOURCES;
  if (group[0] > 32) return CL_INVALID_WORK_GROUP_SIZE;
  return BPLG_REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, all, group, waits, events, event);
}

// NOLINTEND(readability-identifier-naming)
