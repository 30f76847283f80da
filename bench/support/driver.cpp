#include "bench/support/driver.hpp"

#include <bplg/core/error.hpp>

#include <cstdlib>
#include <vector>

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
    for (const char* version : {".13", ".12", ".11"})
      paths.push_back(detail::text(folder, "lib", library, ".so", version));
  }
  return paths;
}

}  // namespace

void* find_function(const std::string& library, const char* name) {
  for (const std::string& path : candidates(library)) {
    void* const handle = detail::open_library(path);
    if (handle == nullptr) continue;
    if (void* const found = dlsym(handle, name)) return found;
    detail::fail<DeviceError>(path, " lacks ", name);
  }
  detail::fail<DeviceError>("cannot load lib", library,
                            "; set CUDA_HOME to the toolkit's folder, or add its own to LD_LIBRARY_PATH");
}

void check_status(const char* function, int status) {
  if (status != 0) detail::fail<DeviceError>(function, " failed with status ", status);
}

}  // namespace bplg::bench
