// Real plans on a driver that fails, has two devices, or does not suit NVRTC.
#if BPLG_HAS_CUDA

#include <bplg/runtime/jit/compiler.hpp>

#include <regex>

#include "tests/faults/jobs.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/driver.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

constexpr Device gpu = Device::cuda();

class Driver : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }
};

CUcontext top_context() {
  CUcontext context = nullptr;
  BPLG_DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

// Allocations, modules, other handles and retained contexts, once the library has given back all it can.
std::array<long, 4> still_held() {
  detail::synchronize(0, nullptr);
  clear_caches();
  return {BPLG_DRIVER(bplg_sim_live_allocations)(), BPLG_DRIVER(bplg_sim_live_modules)(),
          BPLG_DRIVER(bplg_sim_live_handles)(), BPLG_DRIVER(bplg_sim_context_retains)()};
}

// Runs the job with its nth driver call failing. False if it makes fewer calls than that.
bool fail_one_call(const Job& job, Device data, long nth, CUresult result) {
  BPLG_DRIVER(bplg_sim_fail_call)(nth, result);
  bool reported = false;
  try {
    const Planned planned = job.plan(data, by_way_of(gpu));
    EXPECT_TRUE(planned.is_right());
  } catch (const Error& error) {
    reported = true;
    EXPECT_EQ(dynamic_cast<const MemoryError*>(&error) != nullptr, result == CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_TRUE(mentions(error.what(), {"cannot ", "(CUDA_ERROR_", "); "}));
  }
  const std::string fault = BPLG_DRIVER(bplg_sim_last_fault)();
  BPLG_DRIVER(bplg_sim_reset)();
  if (fault.empty()) return false;

  // Only the calls that destructors make, to wait for memory and give it back, may fail without a word.
  static const std::regex tidying(
      "injected failure of "
      "cu(Ctx.*Current|CtxGetId|DevicePrimaryCtxGetState|ThreadExchange|Event(Query|Synchronize|Destroy)|"
      "MemFree|ModuleUnload).*");
  EXPECT_TRUE(mentions(fault, {"injected"}));
  EXPECT_TRUE(reported || std::regex_match(fault, tidying)) << fault;
  return true;
}

void fail_each_call(const Job& job, Device data) {
  constexpr CUresult results[] = {CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_LAUNCH_FAILED,
                                  CUDA_ERROR_CONTEXT_IS_DESTROYED};
  ASSERT_TRUE(job.is_right(Device::cpu(), by_way_of(gpu)));
  const auto before = still_held();
  // By default each call meets one of the results, and in the full run all.
  for (int round = 0; round < (full() ? 3 : 1); ++round) {
    long nth = 1;
    for (; fail_one_call(job, data, nth, results[(nth + round) % 3]); ++nth) {
      EXPECT_TRUE(job.is_right(data, by_way_of(gpu)));
      EXPECT_EQ(top_context(), nullptr);
      EXPECT_EQ(still_held(), before);
      ASSERT_FALSE(testing::Test::HasFailure()) << job.name << " on " << data.name() << ", call " << nth;
    }
    EXPECT_GT(nth, 30) << "the failures did not reach the driver";
    EXPECT_EQ(still_held(), before);
  }
}

TEST_F(Driver, EachCallOfAnFftMayFail) {
  fail_each_call(fft_job, Device::cpu());
  if (full()) fail_each_call(fft_job, gpu);
}

TEST_F(Driver, EachCallOfASolveMayFail) {
  fail_each_call(solver_job, gpu);
  if (full()) fail_each_call(solver_job, Device::cpu());
}

TEST_F(Driver, EachCallOfAUsersOperatorMayFail) {
  fail_each_call(operator_job, gpu);
  fail_each_call(operator_job, Device::cpu());
}

TEST_F(Driver, APlanStillRunsAfterAnyCallOfARunHasFailed) {
  for (const Job& job : all_jobs()) {
    const Planned planned = job.plan(Device::cpu(), by_way_of(gpu));
    int errors = 0;
    for (long nth = 1;; ++nth) {
      BPLG_DRIVER(bplg_sim_fail_call)(nth, CUDA_ERROR_OUT_OF_MEMORY);
      errors += fails_with<MemoryError>([&] { EXPECT_TRUE(planned.is_right()); }, {}) ? 1 : 0;
      const bool reached = *BPLG_DRIVER(bplg_sim_last_fault)() != '\0';
      BPLG_DRIVER(bplg_sim_reset)();
      ASSERT_TRUE(planned.is_right()) << job.name << ", call " << nth;
      if (!reached) break;
    }
    EXPECT_GT(errors, 10) << job.name;
  }
}

TEST_F(Driver, AContextLostToABadViewFailsEveryGpuCallAndSparesTheCpu) {
  in_fresh_process([] {
    {
      const Planned planned = operator_job.plan(gpu, {});
      const Array one(ElementType::float32, {1}, gpu);
      planned.plan(planned.in, one.alias(one.type(), planned.in.shape(), {1}), {});
      for (const Job& job : all_jobs()) {
        EXPECT_TRUE(fails_with<DeviceError>([&] { job.is_right(Device::cpu(), by_way_of(gpu)); },
                                            {"a kernel has failed", "restart"}));
        EXPECT_TRUE(job.is_right(Device::cpu()));
      }
    }
    EXPECT_NO_THROW(clear_caches());
    BPLG_DRIVER(bplg_sim_reset)();
    for (const Job& job : all_jobs()) EXPECT_TRUE(job.is_right(gpu));
    EXPECT_EQ(still_held(), (std::array<long, 4>{0, 0, 1, 1}));  // the pool and the context
  });
}

TEST(AnyDriver, TheDeviceMayBeResetOnceThePlansAndCachesAreGone) {
  BPLG_SKIP_WITHOUT_CUDA();
  in_fresh_process([] {
    for (const bool application_retains : {false, true, false}) {
      for (const Job& job : all_jobs()) EXPECT_TRUE(job.is_right(gpu));
      {
        // The graph's plan is kept for good, and with it a kernel that the reset destroys.
        const Planned planned = fft_job.plan(gpu, {});
        const OwnStream stream;
        capture_and_replay(stream, 1, [&] { planned.plan(planned.in, planned.in, {stream}); });
      }
      clear_caches();
      EXPECT_EQ(BPLG_DRIVER(cuDevicePrimaryCtxReset)(0), CUDA_SUCCESS);
      CUcontext context = nullptr;
      if (application_retains) BPLG_DRIVER(cuDevicePrimaryCtxRetain)(&context, 0);
    }
    if (simulated()) {
      EXPECT_STREQ(BPLG_DRIVER(bplg_sim_last_fault)(), "");
    }
  });
}

TEST_F(Driver, APlanFromBeforeAResetIsRefusedAndGivesNothingBack) {
  in_fresh_process([] {
    {
      const Planned old = operator_job.plan(gpu, {});
      EXPECT_TRUE(old.is_right());
      EXPECT_TRUE(fft_job.is_right(gpu));  // which leaves its plan in the cache
      EXPECT_EQ(BPLG_DRIVER(cuDevicePrimaryCtxReset)(0), CUDA_SUCCESS);
      const Planned fresh = operator_job.plan(gpu, {});
      EXPECT_TRUE(fresh.is_right());
      EXPECT_TRUE(fails_with<DeviceError>([&] { old.plan(fresh.in, fresh.in, {}); }, {"reset", "again"}));
    }
    clear_caches();
    EXPECT_TRUE(fft_job.is_right(gpu));
    EXPECT_STREQ(BPLG_DRIVER(bplg_sim_last_fault)(), "");
  });
}

TEST_F(Driver, ACachedPlanRefusesDataOnAnotherDeviceThanTheOptionsName) {
  in_fresh_process([] {
    const ScopedVariable two("BPLG_SIM_DEVICES", "2");
    const Planned planned = fft_job.plan(gpu, by_way_of(gpu));
    EXPECT_TRUE(planned.is_right());
    const Array elsewhere = planned.in.to(Device::cuda(1));
    EXPECT_TRUE(
        fails_with<ArgumentError>([&] { planned.plan(elsewhere, elsewhere, {}); }, {"cuda:0", "cuda:1"}));
  });
}

TEST_F(Driver, WorkGoesToTheDeviceThatHoldsTheDataAndTheCallersContextStays) {
  in_fresh_process([] {
    const ScopedVariable two("BPLG_SIM_DEVICES", "2");
    for (const int own : {0, 1}) {
      const detail::ContextScope callers(own);
      CUcontext before = top_context();
      // The simulator faults a kernel that touches another device's memory.
      for (const Device holder : {Device::cuda(1), Device::cuda(0)}) {
        for (const Job& job : all_jobs()) {
          const Planned planned = job.plan(holder, {});
          EXPECT_EQ(planned.device, holder);
          EXPECT_TRUE(planned.is_right());
          EXPECT_TRUE(job.is_right(Device::cpu(), by_way_of(holder)));
          const Array elsewhere = planned.in.to(Device::cuda(1 - holder.index()));
          EXPECT_TRUE(fails_with<ArgumentError>([&] { planned.plan(planned.in, elsewhere, {}); },
                                                {"cuda:0", "cuda:1"}));
          EXPECT_EQ(top_context(), before);
        }
      }
      clear_caches();
      EXPECT_EQ(top_context(), before);
    }
  });
}

// The message that each job gets. Nothing may be left behind, and the CPU must still work.
void expect_refusal(std::initializer_list<std::string_view> words) {
  for (const Job& job : all_jobs()) {
    EXPECT_TRUE(fails_with<DeviceError>([&] { job.is_right(gpu); }, words)) << job.name;
    EXPECT_TRUE(job.is_right(Device::cpu()));
  }
  EXPECT_EQ(still_held()[0], 0);
}

TEST_F(Driver, AMissingNvrtcIsAnErrorThatPasses) {
  in_fresh_process([] {
    {
      const ScopedVariable absent("BPLG_NVRTC", "/absent/libnvrtc.so");
      expect_refusal({"/absent/libnvrtc.so", "BPLG_NVRTC"});
    }
    for (const Job& job : all_jobs()) EXPECT_TRUE(job.is_right(gpu));
  });
}

// The NVRTC that the library finds: its version, 1208 for 12.8, and its file.
std::pair<int, std::string> nvrtc_in_use() {
  const std::string description = detail::describe_compiler();
  std::smatch parts;
  if (!std::regex_match(description, parts, std::regex(R"(NVRTC (\d+)\.(\d+) \((.*)\))")))
    throw std::runtime_error(description);
  return {100 * std::stoi(parts[1]) + std::stoi(parts[2]), parts[3]};
}

TEST_F(Driver, OneOlderThanNvrtcIsNamed) {
  const auto nvrtc = nvrtc_in_use();
  if (nvrtc.first < 1300) GTEST_SKIP() << "every driver that bplg takes can follow NVRTC 12";
  in_fresh_process([&] {
    const ScopedVariable chosen("BPLG_NVRTC", nvrtc.second);
    const ScopedVariable old("BPLG_SIM_DRIVER_VERSION", "12040");
    expect_refusal({"CUDA 12.4", "update the driver", "NVRTC 12"});
  });
}

TEST_F(Driver, AGpuNewerThanNvrtcIsNamed) {
  if (nvrtc_in_use().first >= 1208) GTEST_SKIP() << "this NVRTC knows every simulated GPU; see BPLG_NVRTC";
  in_fresh_process([] {
    const ScopedVariable newest("BPLG_SIM_ARCH", "sm_120");
    expect_refusal({"sm_120", "install a CUDA Toolkit"});
  });
}

}  // namespace
}  // namespace bplg::test

#endif
