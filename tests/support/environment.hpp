// What a test may ask about the machine it runs on, and scoped changes to it.
// Paths are found from the running program, so bin/ and lib/ may be moved together.
#pragma once

#include <gtest/gtest.h>

#include <bplg/core/device.hpp>

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace bplg {

// GoogleTest finds this by name to print a parameter.
inline void PrintTo(Device device, std::ostream* stream) { *stream << device.name(); }

namespace test {

// Chooses the driver and the kernel cache. The shared main calls it before any test.
void prepare_environment();

// cuda:0 if there is a GPU or the simulator, and opencl:0 if BPLG_TEST_OPENCL is 1. The CPU, then those.
std::vector<Device> gpus();
std::vector<Device> devices();
bool has_cuda();
bool has_opencl();

// "cpu", "cuda" or "opencl", for the name of a test.
std::string kind_of(Device device);
inline std::string device_label(const testing::TestParamInfo<Device>& each) { return kind_of(each.param); }

// Whether cuda:0 is the simulator.
bool simulated();

// Whether to run the long sweeps: BPLG_TEST_FULL=1.
bool full();

// The folder that holds bin/ and lib/.
std::filesystem::path build_folder();

// A file of real data, from BPLG_TEST_DATA, else data/ beside bin/, else ../shared/data beside the checkout.
// It may not exist: see BPLG_SKIP_WITHOUT.
std::filesystem::path shared_data(const std::string& name);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Sets a variable, or with nullopt removes it, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

// A new, empty folder that is removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace test
}  // namespace bplg

#define BPLG_SKIP_WITHOUT(file) \
  if (!std::filesystem::exists(file)) GTEST_SKIP() << (file) << " is absent; BPLG_TEST_DATA names its folder"

#define BPLG_SKIP_WITHOUT_CUDA() \
  if (!bplg::test::has_cuda()) GTEST_SKIP() << "there is neither a GPU nor the simulator"

#define BPLG_SKIP_WITHOUT_OPENCL() \
  if (!bplg::test::has_opencl()) GTEST_SKIP() << "BPLG_TEST_OPENCL=1 runs it, on opencl:0"

#define BPLG_SKIP_WITHOUT_SIMULATOR() \
  if (!bplg::test::simulated()) GTEST_SKIP() << "only the simulator can show this"
