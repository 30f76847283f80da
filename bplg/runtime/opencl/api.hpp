// OpenCL 1.2, through a loader that is found on first use and never unloaded.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/runtime/symbols.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

// clang-format off
#define BPLG_OPENCL_FUNCTIONS(X)                                                                           \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                            \
  X(clCreateContext) X(clRetainContext) X(clReleaseContext)                                                \
  X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue) X(clGetCommandQueueInfo)        \
  X(clFinish) X(clEnqueueBarrierWithWaitList)                                                              \
  X(clCreateBuffer) X(clReleaseMemObject) X(clGetMemObjectInfo) X(clSetMemObjectDestructorCallback)        \
  X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer)                                                           \
  X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram)              \
  X(clCreateKernel) X(clSetKernelArg) X(clReleaseKernel) X(clEnqueueNDRangeKernel)
// clang-format on

namespace bplg::detail::opencl {

struct Api {
  BPLG_OPENCL_FUNCTIONS(BPLG_DECLARE_SYMBOL)
};

// Throws DeviceError if there is no loader, and in the forked child of a process that has used one.
const Api& api();

// Null unless it is loaded and may still be called: not in such a child, nor once the process is exiting.
const Api* running_api();

// Throws MemoryError or DeviceError: "cannot ACTION: ...".
[[noreturn]] void fail_with(cl_int status, const std::string& action);

inline void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) fail_with(status, action);
}

// Owns one reference. It may be destroyed at any time.
template <auto Release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    if (const Api* cl = running_api()) (cl->*Release)(object);
  }
};
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedBuffer = Owned<cl_mem, &Api::clReleaseMemObject>;

// Calls a clCreate function, whose last argument takes its status.
template <class Create, class... Arguments>
auto create(const char* action, Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* const object = function(arguments..., &status);
  check(status, action);
  return object;
}

// Calls a clGet…Info function, for a number, a handle or a std::string.
template <class T, class Get, class... Subject>
T query(Get get, Subject... subject) {
  constexpr const char* action = "ask OpenCL about one of its objects";
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t bytes = 0;
    check(get(subject..., 0, nullptr, &bytes), action);
    value.resize(bytes);
    check(get(subject..., bytes, value.data(), nullptr), action);
    value.erase(value.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
    value.erase(0, value.find_first_not_of(' '));
  } else {
    check(get(subject..., sizeof(T), &value, nullptr), action);
  }
  return value;
}

}  // namespace bplg::detail::opencl
