// What is missing or too small on a machine gets an error that names it, and the fix.
#include <bplg/algorithms/all.hpp>
#include <bplg/plan/devices.hpp>

#include <gmock/gmock.h>

#include "tests/opencl/application.hpp"
#include "tests/opencl/operators/awkward.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

namespace fs = std::filesystem;

Options on_opencl(int index = 0) {
  Options options;
  options.device = Device::opencl(index);
  return options;
}

void transform() {
  std::vector<float> x{1, 2, 3, 4};
  wht(view(x), view(x), on_opencl());
  EXPECT_THAT(x, testing::ElementsAre(10, -2, -4, 0));
}

TEST(OpenclErrors, NoPlatformAndNoLoader) {
  const TemporaryFolder empty;
  const ScopedVariable vendors("OCL_ICD_VENDORS", empty.path().string());
  const ScopedVariable files("OCL_ICD_FILENAMES", std::nullopt);
  in_fresh_process([] {
    {
      const ScopedVariable loader("BPLG_OPENCL_LOADER", "no-such-loader.so");
      EXPECT_TRUE(
          fails_with<DeviceError>(transform, {"BPLG_OPENCL_LOADER", "no-such-loader.so", "unset it"}));
    }
    {
      const ScopedVariable loader("BPLG_OPENCL_LOADER", "libm.so.6");
      EXPECT_TRUE(fails_with<DeviceError>(transform, {"lacks clGetPlatformIDs", "OpenCL 1.2"}));
    }
    EXPECT_EQ(opencl_count(), 0);
    EXPECT_TRUE(fails_with<DeviceError>(transform, {why_no_opencl(), "no OpenCL platform", "install"}));
  });
}

// With empty caches.
class OpenclMachine : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_OPENCL();
    clear_caches();
  }

  void add_program(const std::string& name, const std::string& script) const {
    write_file(folder / name, "#!/bin/sh\n" + script);
    fs::permissions(folder / name, fs::perms::owner_all);
  }

  TemporaryFolder folder;
  ScopedVariable cache{"BPLG_CACHE_DIR", (folder / "cache").string()};
  ScopedVariable compiler{"BPLG_CLANG", std::nullopt};
};

TEST_F(OpenclMachine, NoCompilerOrAnOldOne) {
  const ScopedVariable path("PATH", folder.path().string());
  EXPECT_TRUE(fails_with<DeviceError>(transform, {"cannot find Clang", "clang-19", "bplg[opencl]"}));
  add_program("clang", "echo Debian clang version 14.0.6");
  EXPECT_TRUE(fails_with<DeviceError>(transform, {"Clang 14.0.6", "too old", "Clang 19"}));
  add_program("clang", "echo gcc 12");
  EXPECT_TRUE(fails_with<DeviceError>(transform, {"is not Clang", "gcc 12"}));
  add_program("clang", "echo clang version 19.1.0");
  EXPECT_THAT(transform, testing::ThrowsMessage<CompileError>(testing::HasSubstr("without a result")));
  const ScopedVariable named("BPLG_CLANG", "absent");
  EXPECT_TRUE(fails_with<DeviceError>(transform, {"BPLG_CLANG names absent"}));
}

TEST_F(OpenclMachine, AKernelOnDiskNeedsNoCompilerAndLeavesNoFiles) {
  fs::create_directory(folder / "temporary");
  {
    const ScopedVariable temporary("TMPDIR", (folder / "temporary").string());
    transform();
  }
  EXPECT_TRUE(fs::is_empty(folder / "temporary"));
  clear_caches();
  const std::string usual = std::getenv("PATH");
  const ScopedVariable path("PATH", usual + "-absent");
  const ScopedVariable unwritable("TMPDIR", (folder / "absent").string());
  transform();
  clear_caches();
  clear_disk_cache();
  EXPECT_TRUE(fails_with<DeviceError>(transform, {"set TMPDIR"}));
}

TEST_F(OpenclMachine, AnAbsentDeviceAndABufferPastTheLimit) {
  const float* const nowhere = nullptr;
  const Size largest = static_cast<Size>(detail::opencl::facts_of(0).largest_buffer);
  EXPECT_TRUE(fails_with<MemoryError>([&] { detail::backend_for(Device::opencl())->allocate(largest + 1); },
                                      {"holds at most " + std::to_string(largest), "smaller batches"}));
  std::vector<float> x(4);
  EXPECT_TRUE(fails_with<DeviceError>([&] { plan_wht(view(nowhere, {4}), view(x), on_opencl(99)); },
                                      {"no opencl:99", "bplg info"}));
  EXPECT_TRUE(fails_with<DeviceError>([] { opencl_name(-1); }, {"no opencl:-1"}));
}

TEST_F(OpenclMachine, AWeakDeviceRefusesAnOperatorThatComputesInDouble) {
  const ScopedVariable loader("BPLG_OPENCL_LOADER",
                              (build_folder() / "lib" / "libbplg_weak_opencl.so").string());
  in_fresh_process([] {
    std::vector<float> x(4);
    EXPECT_TRUE(
        fails_with<DeviceError>([&] { butterfly(awkward::InDouble{0.1}, view(x), view(x), on_opencl()); },
                                {"no double precision", "an operator", "float"}));
    transform();
  });
}

TEST_F(OpenclMachine, ShufflesAreRefused) {
  std::vector<std::complex<float>> x(64);
  Options options = on_opencl();
  options.policy.emplace().exchange = Policy::Exchange::shuffle;
  EXPECT_TRUE(
      fails_with<PolicyError>([&] { fft(view(x), view(x), options); }, {"no shuffles", "shared memory"}));
}

TEST_F(OpenclMachine, AForkedChildIsToldAndKeepsTheCpu) {
  if (!may_fork_while_threads_allocate()) GTEST_SKIP() << "the driver has threads";
  transform();
  EXPECT_TRUE(child_succeeded(start_child([] {
    std::vector<float> x{1, 1};
    const bool told = fails_with<DeviceError>(transform, {"forked child"});
    clear_caches();
    wht(view(x), view(x));
    return told && x[0] == 2;
  })));
}

}  // namespace
}  // namespace bplg::test
