#include <bplg/runtime/opencl/api.hpp>

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/system.hpp>

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace bplg::detail::opencl {
namespace {

std::atomic<const Api*> api_loaded{nullptr};
std::atomic<bool> api_inherited{false};
std::atomic<bool> process_exiting{false};

void* open_loader() {
  if (const std::string chosen = environment_variable("BPLG_OPENCL_LOADER"); !chosen.empty()) {
    if (void* library = open_library(chosen)) return library;
    fail<DeviceError>("cannot load what BPLG_OPENCL_LOADER names (", last_loader_error(),
                      "); correct or unset it");
  }
  // The program's own comes first, since its handles may mean nothing to another.
  if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr) return dlopen(nullptr, RTLD_LAZY);
  if (void* library = open_library("libOpenCL.so.1")) return library;
  fail<DeviceError>("there is no OpenCL loader (", last_loader_error(),
                    "); install one, such as Debian's ocl-icd-libopencl1, and your GPU's OpenCL driver");
}

struct LoadedApi : Api {
  LoadedApi() {
    Api& table = *this;
    SymbolResolver resolver{open_loader()};
    BPLG_OPENCL_FUNCTIONS(BPLG_RESOLVE_SYMBOL)
    if (resolver.missing != nullptr) {
      fail<DeviceError>("the OpenCL loader lacks ", resolver.missing,
                        "; install one for OpenCL 1.2 or newer, or name it in BPLG_OPENCL_LOADER");
    }
    // This loads the drivers. Exit handlers run last to first, so ours then runs before theirs.
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);
    std::atexit([] { process_exiting = true; });
    pthread_atfork(nullptr, nullptr, [] { api_inherited = true; });
  }
};

const char* explanation(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
      return "memory ran out; free some, call bplg::clear_caches(), or work in smaller batches";
    case CL_OUT_OF_RESOURCES:
      return "the device ran out of resources, or a kernel has failed; check each view, or work in smaller "
             "batches";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the kernel has too many threads; give a policy with fewer problems a block, or more passes";
    case CL_INVALID_COMMAND_QUEUE:
      return "that is no command queue; pass one that has not been released";
    case CL_INVALID_MEM_OBJECT:
      return "that is no buffer; pass a cl_mem that has not been released";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available; see what else is using it";
    default:
      return "the driver failed";
  }
}

}  // namespace

const Api& api() {
  if (api_inherited) {
    fail<DeviceError>(
        "OpenCL does not work in the forked child of a process that has used it; "
        "use the CPU there, or start the child afresh");
  }
  const Api& loaded = immortal<LoadedApi>();
  api_loaded = &loaded;
  return loaded;
}

const Api* running_api() { return api_inherited || process_exiting ? nullptr : api_loaded.load(); }

void fail_with(cl_int status, const std::string& action) {
  const std::string message = text("cannot ", action, " (OpenCL error ", status, "): ", explanation(status));
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    throw MemoryError(message);
  if (status == CL_INVALID_WORK_GROUP_SIZE) throw PolicyError(message);  // which the tuner passes over
  throw DeviceError(message);
}

}  // namespace bplg::detail::opencl
