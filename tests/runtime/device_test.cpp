// Devices, memory and kernels, on the GPU or the simulator, and with a driver that fails or is not there.
#include <bplg/core/error.hpp>
#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/kernel.hpp>

#include <numeric>
#include <thread>

#include "tests/runtime/operators/probe.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#if BPLG_HAS_CUDA
#include "tests/support/driver.hpp"
#endif

namespace bplg::detail {
namespace {

TEST(NoDriver, ThereIsNoGpuAndAskingForOneSaysWhy) {
  test::in_fresh_process([] {
    const test::ScopedVariable driver("BPLG_CUDA_DRIVER", "/absent/libcuda.so");
    const char* cause = BPLG_HAS_CUDA != 0 ? "BPLG_CUDA_DRIVER" : "built without CUDA";
    EXPECT_EQ(gpu_count(), 0);
    EXPECT_TRUE(test::mentions(why_no_gpu(), {cause}));
    EXPECT_TRUE(test::fails_with<DeviceError>([] { gpu_info(0); }, {cause}));
    EXPECT_TRUE(test::fails_with<DeviceError>([] { const DeviceBuffer buffer(0, 4); }, {cause}));
    EXPECT_EQ(device_of(&cause), Device::cpu());
    clear_caches();
  });
}

#if BPLG_HAS_CUDA

constexpr unsigned lanes = 64;
constexpr std::size_t row_bytes = lanes * sizeof(int);

std::vector<int> counting_from(int first) {
  std::vector<int> values(lanes);
  std::iota(values.begin(), values.end(), first);
  return values;
}

DeviceBuffer uploaded(const std::vector<int>& values, int device = 0, Stream stream = nullptr) {
  DeviceBuffer buffer(device, row_bytes);
  upload(device, buffer.data(), values.data(), row_bytes, stream);
  return buffer;
}

std::vector<int> downloaded(const DeviceBuffer& buffer, int device = 0, Stream stream = nullptr) {
  std::vector<int> values(lanes);
  download(device, values.data(), buffer.data(), row_bytes, stream);
  return values;
}

Kernel adding(int amount, int device = 0) {
  return Kernel::load(device,
                      {headers_for("probe::Arguments"), text("probe::apply<probe::Add<", amount, ">>")}, 0);
}

void launch_on(const Kernel& kernel, const void* in, void* out, Stream stream = nullptr, int device = 0) {
  const ContextScope scope(device);
  const probe::Arguments arguments{static_cast<const int*>(in), static_cast<int*>(out), 0};
  kernel.launch(2, lanes / 2, 0, stream, &arguments);
}

// Uses every part of the runtime.
std::vector<int> add_twice(int amount, int device = 0, Stream stream = nullptr) {
  const Kernel kernel = adding(amount, device);
  const DeviceBuffer data = uploaded(counting_from(0), device, stream);
  const StreamBuffer middle(device, row_bytes, stream);
  launch_on(kernel, data.data(), middle.data(), stream, device);
  launch_on(kernel, middle.data(), data.data(), stream, device);
  return downloaded(data, device, stream);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(BPLG_DRIVER(cuCtxGetCurrent)(&context), CUDA_SUCCESS);
  return context;
}

class Gpu : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_CUDA(); }
};

class SimulatedGpu : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }
};

TEST_F(Gpu, ReportsItsLimits) {
  const GpuInfo& gpu = gpu_info(0);
  EXPECT_EQ(why_no_gpu(), "");
  EXPECT_GE(gpu.arch, 75);
  EXPECT_EQ(gpu.max_threads_per_block, 1024);
  EXPECT_EQ(gpu.registers_per_block, 65536);
  EXPECT_GE(gpu.shared_per_block, 65536U);
  EXPECT_GE(gpu.shared_per_multiprocessor, gpu.shared_per_block);
  EXPECT_EQ(gpu.simulated, test::simulated());
  for (const int index : {-1, gpu_count()}) {
    EXPECT_TRUE(test::fails_with<DeviceError>([&] { gpu_info(index); }, {text("no device cuda:", index)}));
  }
}

TEST_F(Gpu, TellsItsMemoryFromTheHosts) {
  const DeviceBuffer buffer(0, 100);
  const StreamBuffer pooled(0, 100, nullptr);
  EXPECT_EQ(device_of(static_cast<char*>(buffer.data()) + 99), Device::cuda(0));
  EXPECT_EQ(device_of(pooled.data()), Device::cuda(0));
  EXPECT_EQ(device_of(&buffer), Device::cpu());
  EXPECT_EQ(device_of(nullptr), Device::cpu());
}

TEST_F(Gpu, RunsAKernelAndLeavesNoContextCurrent) {
  EXPECT_EQ(add_twice(3), counting_from(6));
  EXPECT_EQ(current_context(), nullptr);
  EXPECT_GT(adding(3).registers(), 0);
  EXPECT_EQ(adding(3).local_bytes(), 0U);
}

TEST_F(Gpu, AKernelMayUseAllSharedMemoryAndNoMore) {
  const KernelSource source{headers_for("probe::Arguments"), "probe::reverse<probe::Add<0>>"};
  const std::size_t most = gpu_info(0).shared_per_block;
  Kernel::load(0, source, row_bytes);
  const DeviceBuffer data = uploaded(counting_from(0));
  auto* values = static_cast<int*>(data.data());
  const probe::Arguments arguments{values, values, static_cast<int>(most / sizeof(int)) - 1};
  const ContextScope scope(0);
  Kernel::load(0, source, most).launch(1, lanes, most, nullptr, &arguments);
  const std::vector<int> forwards = counting_from(0);
  EXPECT_EQ(downloaded(data), std::vector<int>(forwards.rbegin(), forwards.rend()));
  EXPECT_TRUE(test::fails_with<PolicyError>([&] { Kernel::load(0, source, most + 1); }, {"shared memory"}));
}

TEST_F(Gpu, RunningOutOfMemoryIsAnErrorThatPasses) {
  const std::size_t too_much = 4 * gpu_info(0).memory_bytes;
  EXPECT_TRUE(test::fails_with<MemoryError>([&] { const DeviceBuffer buffer(0, too_much); },
                                            {std::to_string(too_much), "cuda:0", "clear_caches"}));
  EXPECT_TRUE(
      test::fails_with<MemoryError>([&] { const StreamBuffer buffer(0, too_much, nullptr); }, {"cuda:0"}));
  EXPECT_EQ(add_twice(1), counting_from(2));
}

TEST_F(Gpu, AnInputAndAKernelMayBeDestroyedWhileQueuedEvenAfterTheirStream) {
  const DeviceBuffer out(0, row_bytes);
  {
    const Kernel kernel = adding(1);
    const DeviceBuffer in = uploaded(counting_from(0));
    const test::OwnStream stream;
    launch_on(kernel, in.data(), out.data(), stream);
  }
  clear_caches();
  EXPECT_EQ(downloaded(out), counting_from(1));
}

TEST_F(Gpu, AReleaseWaitsForLaunchesWhoseScopeEndedEarly) {
  const Kernel kernel = adding(1);
  const DeviceBuffer out(0, row_bytes);
  {
    const DeviceBuffer in = uploaded(counting_from(0));
    const test::OwnStream stream;
    const LaunchScope never_finished(0, stream);
    launch_on(kernel, in.data(), out.data(), stream);
  }
  EXPECT_EQ(downloaded(out), counting_from(1));
}

TEST_F(Gpu, WorkWithAStreamBufferIsCapturedAndReplayed) {
  const Kernel kernel = adding(1);
  const DeviceBuffer data = uploaded(counting_from(0));
  const test::OwnStream stream;
  EXPECT_FALSE(is_capturing(0, stream));
  test::capture_and_replay(stream, 3, [&] {
    EXPECT_TRUE(is_capturing(0, stream));
    const StreamBuffer middle(0, row_bytes, stream);
    launch_on(kernel, data.data(), middle.data(), stream);
    launch_on(kernel, middle.data(), data.data(), stream);
  });
  EXPECT_EQ(downloaded(data), counting_from(6));
}

TEST_F(Gpu, LoadingFreeingAndRefusedCopiesLeaveACaptureIntact) {
  const Kernel kernel = adding(1);
  const DeviceBuffer data = uploaded(counting_from(0));
  const test::OwnStream captured;
  const test::OwnStream other;
  const auto unrelated_work = [&] { EXPECT_EQ(add_twice(2, 0, other), counting_from(4)); };
  clear_caches();  // so that its kernel is loaded during the capture
  test::capture_and_replay(captured, 1, [&] {
    launch_on(kernel, data.data(), data.data(), captured);
    unrelated_work();
    std::thread(unrelated_work).join();
    EXPECT_TRUE(test::fails_with<DeviceError>([&] { downloaded(data, 0, captured); }, {"capture"}));
  });
  EXPECT_EQ(downloaded(data), counting_from(1));
}

TEST_F(Gpu, SixteenThreadsLoadRunAndClearAtOnce) {
  std::vector<std::thread> threads;
  for (int t = 0; t < 16; ++t) {
    threads.emplace_back([t] {
      const test::OwnStream stream;
      for (int i = 0; i < 8; ++i) {
        const int amount = (t + i) % 3 + 1;
        EXPECT_EQ(add_twice(amount, 0, stream), counting_from(2 * amount));
        if (i % 4 == t % 4) clear_caches();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Gpu, AForkedChildIsRefusedAndMayDropWhatItInherited) {
  DeviceBuffer data = uploaded(counting_from(0));
  adding(1);
  EXPECT_TRUE(test::child_succeeded(test::start_child([&] {
    data = {};
    clear_caches();
    return device_of(&data).is_cpu() && test::fails_with<DeviceError>([] { adding(1); }, {"forked"});
  })));
  EXPECT_EQ(downloaded(data), counting_from(0));
}

TEST_F(Gpu, ObjectsThatOutliveMainExitCleanly) {
  test::in_fresh_process([] {
    struct Holder {
      Kernel kernel;
      DeviceBuffer data;
      StreamBuffer scratch;
    };
    static Holder older_than_the_driver;
    older_than_the_driver = {adding(1), uploaded(counting_from(0)), StreamBuffer(0, row_bytes, nullptr)};
    static const Holder younger{adding(2), uploaded(counting_from(0)), StreamBuffer(0, row_bytes, nullptr)};
    launch_on(younger.kernel, younger.data.data(), older_than_the_driver.data.data());
    clear_caches();
  });
}

TEST_F(SimulatedGpu, UnusedKernelsPastTheLimitAreUnloadedByARunThatIsNotCaptured) {
  const Kernel kernel = adding(1);
  const DeviceBuffer data = uploaded(counting_from(0));
  const test::OwnStream stream;
  const auto run = [&] { launch_on(kernel, data.data(), data.data(), stream); };
  const auto modules = BPLG_DRIVER(bplg_sim_live_modules);
  clear_caches();
  const long before = modules();
  adding(2);
  run();
  EXPECT_EQ(modules(), before + 1);

  const std::size_t limit = cache_limit();
  set_cache_limit(100);
  test::capture_and_replay(stream, 1, run);
  EXPECT_EQ(modules(), before + 1);
  run();
  EXPECT_EQ(modules(), before);
  set_cache_limit(limit);
}

TEST_F(SimulatedGpu, AKernelIsLoadedOnceAndUnloadedByClearingTheCachesAfterItsLastUser) {
  clear_caches();
  const long before = BPLG_DRIVER(bplg_sim_live_modules)();
  adding(1);
  Kernel kernel = adding(1);
  clear_caches();
  kernel = {};
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_modules)(), before + 1);
  clear_caches();
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_modules)(), before);
}

TEST_F(SimulatedGpu, ShortLivedStreamsLeaveFewEventsBehind) {
  const Kernel kernel = adding(1);
  const DeviceBuffer data = uploaded(counting_from(0));
  const long before = BPLG_DRIVER(bplg_sim_live_handles)();
  for (int i = 0; i < 200; ++i) {
    const test::OwnStream stream;
    launch_on(kernel, data.data(), data.data(), stream);
    synchronize(0, stream);
  }
  EXPECT_LE(BPLG_DRIVER(bplg_sim_live_handles)(), before + 40);
  EXPECT_EQ(downloaded(data), counting_from(200));
}

// Fails the nth driver call of a first use. Returns whether there was such a call.
bool survives_failure_of_call(long nth, CUresult result) {
  BPLG_DRIVER(bplg_sim_fail_call)(nth, result);
  try {
    EXPECT_EQ(add_twice(1), counting_from(2));
  } catch (const Error& error) {
    EXPECT_EQ(dynamic_cast<const MemoryError*>(&error) != nullptr, result == CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_TRUE(test::mentions(error.what(), {"cannot", "CUDA_ERROR"}));
  }
  const bool reached = BPLG_DRIVER(bplg_sim_call_count)() >= nth;
  BPLG_DRIVER(bplg_sim_reset)();

  EXPECT_EQ(add_twice(1), counting_from(2));
  EXPECT_EQ(current_context(), nullptr);
  synchronize(0, nullptr);
  clear_caches();
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_allocations)(), 0);
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_modules)(), 0);
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_handles)(), 1);  // the pool
  EXPECT_EQ(BPLG_DRIVER(bplg_sim_context_retains)(), 1);
  return reached;
}

TEST_F(SimulatedGpu, EachDriverCallMayFailWithoutALeakOrLastingHarm) {
  test::in_fresh_process([] {
    // Each trial is a child of this process, which never starts the driver, so the start-up calls fail too.
    constexpr long more_than_all_calls = 160;
    for (long nth = 1; nth <= more_than_all_calls; ++nth) {
      for (const CUresult result : {CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_LAUNCH_FAILED}) {
        const pid_t child = test::start_child([&] {
          const bool reached = survives_failure_of_call(nth, result);
          test::print_failures();
          return !HasFailure() && !(reached && nth == more_than_all_calls);
        });
        ASSERT_TRUE(test::child_succeeded(child)) << "call " << nth << ", result " << result;
      }
    }
  });
}

TEST_F(SimulatedGpu, AFailedKernelIsReportedByTheNextWaitAndItsMemoryIsFreedOnceTheContextIsBack) {
  test::in_fresh_process([] {
    {
      const DeviceBuffer too_short(0, sizeof(int));
      launch_on(adding(1), too_short.data(), too_short.data());
      EXPECT_TRUE(test::fails_with<DeviceError>([] { synchronize(0, nullptr); }, {"a kernel has failed"}));
    }
    BPLG_DRIVER(bplg_sim_reset)();
    clear_caches();
    EXPECT_EQ(BPLG_DRIVER(bplg_sim_live_allocations)(), 0);
  });
}

TEST_F(SimulatedGpu, WorkGoesToItsOwnDeviceAndTheCallersContextStaysCurrent) {
  test::in_fresh_process([] {
    const test::ScopedVariable two("BPLG_SIM_DEVICES", "2");
    EXPECT_EQ(gpu_count(), 2);
    const ContextScope callers(0);
    CUcontext before = current_context();
    EXPECT_EQ(add_twice(1, 1), counting_from(2));
    EXPECT_EQ(add_twice(1, 0), counting_from(2));
    EXPECT_EQ(device_of(DeviceBuffer(1, 4).data()), Device::cuda(1));
    clear_caches();
    EXPECT_EQ(current_context(), before);
  });
}

TEST_F(SimulatedGpu, AskingAboutAPointerDoesNotStartTheDriver) {
  test::in_fresh_process([] {
    int count = 0;
    EXPECT_EQ(device_of(&count), Device::cpu());
    EXPECT_EQ(BPLG_DRIVER(cuDeviceGetCount)(&count), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(device_of(&count), Device::cpu());

    // The application starts it, and allocates without the library.
    CUcontext context = nullptr;
    void* memory = nullptr;
    BPLG_DRIVER(cuInit)(0);
    BPLG_DRIVER(cuDevicePrimaryCtxRetain)(&context, 0);
    BPLG_DRIVER(cuCtxSetCurrent)(context);
    BPLG_DRIVER(cuMemAllocManaged)(reinterpret_cast<CUdeviceptr*>(&memory), 4, CU_MEM_ATTACH_GLOBAL);
    EXPECT_EQ(device_of(memory), Device::cuda(0));
    BPLG_DRIVER(cuMemHostAlloc)(&memory, 4, 0);
    EXPECT_EQ(device_of(memory), Device::cpu());
  });
}

TEST_F(SimulatedGpu, AnUnfitDriverIsNamed) {
  test::in_fresh_process([] {
    {
      const test::ScopedVariable foreign("BPLG_CUDA_DRIVER", "libm.so.6");
      EXPECT_TRUE(test::mentions(why_no_gpu(), {"libm.so.6 lacks cuInit"}));
    }
    {
      const test::ScopedVariable none("BPLG_SIM_DEVICES", "0");
      EXPECT_TRUE(test::mentions(why_no_gpu(), {"CUDA_VISIBLE_DEVICES"}));
    }
    const test::ScopedVariable old("BPLG_SIM_DRIVER_VERSION", "11080");
    EXPECT_TRUE(test::mentions(why_no_gpu(), {"11.8", "525"}));
  });
}

#endif

}  // namespace
}  // namespace bplg::detail
