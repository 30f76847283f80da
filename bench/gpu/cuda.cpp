#include "bench/gpu/cuda.hpp"

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <cstdlib>

namespace bplg::bench {
namespace {

std::string variable_or(const char* name, const char* fallback) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::vector<std::string> candidates(const std::string& library) {
  if (library == "cuda") return {variable_or("BPLG_CUDA_DRIVER", "libcuda.so.1")};
  std::vector<std::string> paths;
  for (const std::string& folder : {variable_or("CUDA_HOME", "/usr/local/cuda") + "/lib64/", std::string()}) {
    for (const char* version : {"", ".13", ".12", ".11"})
      paths.push_back(detail::text(folder, "lib", library, ".so", version));
  }
  return paths;
}

CUevent new_event() {
  CUevent event = nullptr;
  BPLG_CALL("cuda", cuEventCreate, &event, CU_EVENT_DEFAULT);
  return event;
}

// cuda.h 13 renames this to a version that drivers before 12.8 lack.
CUresult elapsed_milliseconds(float* result, CUevent start, CUevent stop) {
  static void* const found = find_function("cuda", "cuEventElapsedTime");
  return reinterpret_cast<decltype(&::cuEventElapsedTime)>(found)(result, start, stop);
}

}  // namespace

void* find_function(const std::string& library, const char* name) {
  for (const std::string& path : candidates(library)) {
    void* const handle = detail::open_library(path);
    if (handle == nullptr) continue;
    if (void* const found = dlsym(handle, name)) return found;
    detail::fail<DeviceError>(path, " lacks ", name);
  }
  detail::fail<DeviceError>("cannot load lib", library, "; set CUDA_HOME to the toolkit's folder");
}

void check_status(const char* function, int status) {
  if (status != 0) detail::fail<DeviceError>(function, " failed with status ", status);
}

bool simulated() { return detail::gpu_info(0).simulated; }

void add_copy(Name name, Size bytes) {
  name.library = "copy";
  add(name, [bytes] {
    constexpr Size row = 16;
    const Data from(ElementType::int32, {(bytes / 8 + row - 1) / row, row}, Device::cuda());
    const Data to(from.type(), from.shape(), from.device());
    from.fill_random();
    to.poison();
    const auto address = [](const Data& data) { return reinterpret_cast<CUdeviceptr>(data.data()); };
    const Size last = from.shape()[0] - 1;
    return Trial{
        [=] { BPLG_CALL("cuda", cuMemcpyDtoDAsync, address(to), address(from), from.bytes(), nullptr); },
        [=] { return compare(to.slice_on_host(last), from.slice_on_host(last)).relative_error; }, 0,
        2 * from.bytes()};
  });
}

double gpu_clock(const std::function<void()>& run) {
  constexpr int runs = 4;
  static const CUevent start = new_event();
  static const CUevent stop = new_event();
  run();
  BPLG_CALL("cuda", cuEventRecord, start, nullptr);
  for (int i = 0; i < runs; ++i) run();
  BPLG_CALL("cuda", cuEventRecord, stop, nullptr);
  BPLG_CALL("cuda", cuEventSynchronize, stop);
  float milliseconds = 0;
  check_status("cuEventElapsedTime", elapsed_milliseconds(&milliseconds, start, stop));
  return milliseconds * 1e-3 / runs;
}

}  // namespace bplg::bench
