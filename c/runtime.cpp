// Devices, OpenCL's buffers, tuning files and caches.
#include <bplg/interop/opencl.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpus.hpp>
#include <c/convert.hpp>

using namespace bplg;
using namespace bplg::detail;
using namespace bplg::detail::c;

bplg_code bplg_device_count(int kind, int* count) {
  return guarded([&] {
    required(count, "count") = choice<int (*)()>(kind, "kind", {[] { return 1; }, gpu_count, opencl_count})();
  });
}

bplg_code bplg_opencl_array(bplg_array* array, void* buffer, size_t offset, int written) {
  return guarded([&] {
    const InputView layout = view_of(array, "array");
    if (layout.device().queue() == nullptr) fail("an array in an OpenCL buffer needs a queue in its device");
    array->data = opencl_address(static_cast<_cl_mem*>(buffer), offset, layout, written != 0);
  });
}

bplg_code bplg_opencl_workspace(bplg_run* run, void* queue, void* buffer, size_t offset, size_t bytes) {
  return guarded([&] {
    required(run, "run");
    run->workspace =
        opencl_workspace(static_cast<_cl_command_queue*>(queue), static_cast<_cl_mem*>(buffer), offset, bytes)
            .data;
    run->workspace_bytes = bytes;
  });
}

bplg_code bplg_use_config(const char* path) {
  return guarded([&] { use_config(&required(path, "path")); });
}

bplg_code bplg_clear_caches() { return guarded(clear_caches); }
