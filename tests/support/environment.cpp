// Finds the driver, the cache and the data for the tests. See environment.hpp.
#include "tests/support/environment.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bplg::test {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void assign_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

// Asks the driver itself: the library would remember that there is none, and never load the simulator.
bool real_gpu_present() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (driver == nullptr) return false;
  auto* init = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto* get_count = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  return init != nullptr && get_count != nullptr && init(0) == 0 && get_count(&count) == 0 && count > 0;
}

enum class Gpu { none, real, simulator };

Gpu choose_gpu() {
  if (BPLG_HAS_CUDA == 0) return Gpu::none;
  const std::string chosen = variable("BPLG_CUDA_DRIVER");
  if (!chosen.empty()) return chosen.find("bplg_simulator") != std::string::npos ? Gpu::simulator : Gpu::real;
  if (real_gpu_present()) return Gpu::real;
  const fs::path simulator = build_folder() / "lib" / "libbplg_simulator.so";
  if (!fs::exists(simulator)) return Gpu::none;
  assign_variable("BPLG_CUDA_DRIVER", simulator.string());
  return Gpu::simulator;
}

Gpu chosen_gpu() {
  static const Gpu gpu = choose_gpu();
  return gpu;
}

}  // namespace

void prepare_environment() {
  chosen_gpu();
  if (variable("BPLG_CACHE_DIR").empty()) {
    assign_variable("BPLG_CACHE_DIR", (build_folder() / "kernel_cache").string());
  }
}

bool has_cuda() { return chosen_gpu() != Gpu::none; }

bool has_opencl() { return variable("BPLG_TEST_OPENCL") == "1"; }

std::vector<Device> gpus() {
  std::vector<Device> all;
  if (has_cuda()) all.push_back(Device::cuda());
  if (has_opencl()) all.push_back(Device::opencl());
  return all;
}

std::vector<Device> devices() {
  std::vector<Device> all = gpus();
  all.insert(all.begin(), Device::cpu());
  return all;
}

std::string kind_of(Device device) { return device.name().substr(0, device.name().find(':')); }

bool simulated() { return chosen_gpu() == Gpu::simulator; }

bool full() { return variable("BPLG_TEST_FULL") == "1"; }

fs::path build_folder() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path shared_data(const std::string& name) {
  const std::string chosen = variable("BPLG_TEST_DATA");
  if (!chosen.empty()) return fs::path(chosen) / name;
  if (fs::exists(build_folder() / "data")) return build_folder() / "data" / name;
  return fs::path(BPLG_SOURCE_DIR).parent_path() / "shared" / "data" / name;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)) {
  if (const char* previous = std::getenv(name_.c_str())) previous_ = previous;
  assign_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { assign_variable(name_, previous_); }

TemporaryFolder::TemporaryFolder() {
  std::string pattern = (fs::temp_directory_path() / "bplg-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace bplg::test
