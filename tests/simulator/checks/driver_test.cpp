// The driver's rules on devices, contexts, modules, limits and memory, and the controls that tests use.
#include <thread>

#include "checks/harness.hpp"

namespace sim::test {
namespace {

constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;
constexpr const char* kStore = "KERNEL(int* y) { y[t] = 7; }";

int attribute(CUfunction_attribute which, CUfunction kernel) {
  int value = 0;
  ok(cuFuncGetAttribute(&value, which, kernel));
  return value;
}

TEST_F(Simulator, EachArchitectureAllowsItsOwnSharedMemoryAndNoMore) {
  const std::pair<const char*, int> limits[] = {{"sm_75", 64},  {"sm_80", 163},  {"sm_86", 99}, {"sm_89", 99},
                                                {"sm_90", 227}, {"sm_100", 227}, {"sm_120", 99}};
  for (const auto& [architecture, kib] : limits) {
    set("BPLG_SIM_ARCH", architecture);
    CUfunction kernel =
        load("KERNEL(int* y) { __shared__ int s[256]; s[t] = t; __syncthreads(); y[t] = s[1 - t]; }");
    const int most = kib * 1024 - 1024;
    EXPECT_EQ(attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel), 1024) << architecture;
    EXPECT_EQ(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most + 1),
              kInvalid);
    ok(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
    EXPECT_EQ(run(kernel, {1, 2, static_cast<unsigned>(most)}, allocate(8)), CUDA_SUCCESS) << architecture;
  }
}

TEST_F(Simulator, MoreThan48KbOfSharedMemoryNeedsAnOptIn) {
  CUfunction kernel = load(kStore);
  EXPECT_EQ(run(kernel, {1, 1, 49152}, allocate(4)), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(kernel, {1, 1, 49153}, allocate(4)), kInvalid, "opted in"));
}

TEST_F(Simulator, GridsAndBlocksPastTheLimitsAreRefused) {
  CUfunction kernel = load("KERNEL() {}");
  const auto attempt = [&](unsigned grid_y, unsigned block_x, unsigned block_z) {
    return cuLaunchKernel(kernel, 1, grid_y, 1, block_x, 1, block_z, 0, nullptr, nullptr, nullptr);
  };
  EXPECT_EQ(attempt(65535, 16, 64), CUDA_SUCCESS);
  EXPECT_TRUE(caught(attempt(65536, 1, 1), kInvalid, "grid axis 1"));
  EXPECT_TRUE(caught(attempt(0, 1, 1), kInvalid, "grid axis 1"));
  EXPECT_TRUE(caught(attempt(1, 1, 65), kInvalid, "block axis 2"));
  EXPECT_TRUE(caught(attempt(1, 17, 64), kInvalid, "1088 threads"));
}

TEST_F(Simulator, ASmallDeviceStatesItsLimitsAndRefusesMore) {
  set("BPLG_SIM_BLOCK_THREADS", "256");
  set("BPLG_SIM_BLOCK_SHARED", "32768");
  int threads = 0;
  int bytes = 0;
  ok(cuDeviceGetAttribute(&threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0));
  ok(cuDeviceGetAttribute(&bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 0));
  EXPECT_EQ(threads, 256);
  EXPECT_EQ(bytes, 32768);

  CUfunction kernel = load(R"(extern "C" __global__ void __launch_bounds__(512) k() {})");
  EXPECT_EQ(run(kernel, {1, 256, 32768}), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(kernel, {1, 257}), kInvalid, "the bound is 256"));
  EXPECT_TRUE(caught(run(kernel, {1, 1, 32769}), kInvalid, "32769 bytes"));
  EXPECT_TRUE(caught(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 32769),
                     kInvalid, "the device has 32768"));
  EXPECT_THROW(load("KERNEL(int* y) { __shared__ int s[8193]; s[t] = t; __syncthreads(); y[t] = s[y[0]]; }"),
               std::runtime_error);
}

TEST_F(Simulator, ABlockPastItsLaunchBoundsIsRefused) {
  CUfunction kernel = load(R"(extern "C" __global__ void __launch_bounds__(96) k() {})");
  EXPECT_EQ(run(kernel, {1, 96}), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(kernel, {1, 97}), kInvalid, "the bound is 96"));
}

TEST_F(Simulator, ABlockThatNeedsTooManyRegistersIsRefused) {
  CUfunction kernel = load(R"(KERNEL(volatile float* x) {
      float held[150];
      _Pragma("unroll") for (int i = 0; i < 150; ++i) held[i] = x[150 * t + i];
      _Pragma("unroll") for (int i = 0; i < 150; ++i) x[150 * t + i] = held[149 - i];
    })",
                           {"-maxrregcount=96"});
  // A warp takes 96 x 32 registers, so five fit in each quarter of the file.
  ASSERT_EQ(attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, kernel), 96);
  EXPECT_EQ(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel), 640);
  EXPECT_GT(attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel), 0) << "the rest are spilled";
  const CUdeviceptr x = upload(std::vector<float>(size_t{150} * 641));
  EXPECT_EQ(run(kernel, {1, 640}, x), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(kernel, {1, 641}, x), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "96 registers"));
}

TEST_F(Simulator, OnlyCubinsForThisChipThatHoldPtxAreLoaded) {
  const auto attempt = [&](const std::vector<std::string>& options) {
    return cuModuleLoadData(&module, compile(kStore, options).data());
  };
  set("BPLG_SIM_ARCH", "sm_86");
  EXPECT_EQ(attempt({"-arch=sm_80", "-lineinfo"}), CUDA_SUCCESS);
  EXPECT_TRUE(caught(attempt({"-arch=sm_89", "-lineinfo"}), CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_89"));
  EXPECT_TRUE(caught(attempt({"-arch=sm_75", "-lineinfo"}), CUDA_ERROR_NO_BINARY_FOR_GPU, "sm_75"));
  EXPECT_TRUE(caught(attempt({"-arch=sm_86"}), CUDA_ERROR_INVALID_IMAGE, "-lineinfo"));
  EXPECT_TRUE(caught(cuModuleLoadData(&module, ".version 8.0"), CUDA_ERROR_INVALID_IMAGE, "cubins only"));
}

TEST_F(Simulator, CallsNeedAContextOnTheirOwnThread) {
  CUfunction kernel = load(kStore);
  CUdeviceptr y = allocate(4);
  std::thread([&] {
    EXPECT_TRUE(caught(cuMemAlloc(&y, 4), CUDA_ERROR_INVALID_CONTEXT, "no current context"));
    EXPECT_EQ(launch(kernel, {}, y), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(cuMemsetD8(y, 0, 4), CUDA_ERROR_INVALID_CONTEXT);
    ok(cuCtxPushCurrent(context));
    EXPECT_EQ(run(kernel, {}, y), CUDA_SUCCESS);
    ok(cuCtxPopCurrent(nullptr));
    EXPECT_EQ(cuMemFree(y), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
}

TEST_F(Simulator, ManyThreadsLaunchAtOnce) {
  CUfunction kernel = load("KERNEL(int* y) { ++y[t]; }");
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&] {
      ok(cuCtxSetCurrent(context));
      const CUdeviceptr y = upload(std::vector<int>(2));
      CUstream stream = make_stream();
      for (int turn = 0; turn < 50; ++turn) ok(launch(kernel, {1, 2, 0, stream}, y));
      ok(cuStreamSynchronize(stream));
      EXPECT_EQ(download<int>(y, 2), std::vector<int>(2, 50));
      ok(cuMemFree(y));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Simulator, EachDeviceKeepsItsMemoryAndModulesToItself) {
  set("BPLG_SIM_DEVICES", "2");
  CUfunction first_kernel = load(kStore);
  const CUdeviceptr first_memory = allocate(4);
  CUcontext second = nullptr;
  ok(cuDevicePrimaryCtxRetain(&second, 1));
  ok(cuCtxSetCurrent(second));
  const CUdeviceptr second_memory = allocate(4);
  int ordinal = -1;
  ok(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, second_memory + 1));
  EXPECT_EQ(ordinal, 1);
  EXPECT_TRUE(caught(run(first_kernel, {}, second_memory), CUDA_ERROR_INVALID_HANDLE, "wrong device"));
  EXPECT_EQ(run(load(kStore), {}, second_memory), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(load(kStore), {}, first_memory), CUDA_ERROR_ILLEGAL_ADDRESS, "wrong device"));
  ok(cuCtxSetCurrent(context));
  EXPECT_EQ(run(first_kernel, {}, first_memory), CUDA_SUCCESS);
  ok(cuDevicePrimaryCtxRelease(1));
}

TEST_F(Simulator, TheHostCannotReadADevicePointer) {
  const CUdeviceptr x = upload(std::vector<int>{1});
  EXPECT_DEATH(static_cast<void>(*reinterpret_cast<volatile int*>(x) == 1), "");
}

TEST_F(Simulator, AKernelReachesPinnedHostMemoryButNotPageable) {
  CUfunction kernel = load(kStore);
  void* pinned = nullptr;
  ok(cuMemAllocHost(&pinned, 4));
  ok(run(kernel, {}, pinned));
  EXPECT_EQ(*static_cast<int*>(pinned), 7);
  int pageable = 0;
  unsigned type = 0;
  EXPECT_EQ(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                  reinterpret_cast<CUdeviceptr>(&pageable)),
            kInvalid);
  EXPECT_TRUE(caught(run(kernel, {}, &pageable), CUDA_ERROR_ILLEGAL_ADDRESS, "not device memory"));
}

TEST_F(Simulator, FreedMemoryCanBeNeitherUsedNorFreedAgain) {
  const CUdeviceptr y = allocate(4);
  ok(cuMemFree(y));
  allocate(4);
  EXPECT_TRUE(caught(cuMemFree(y), kInvalid, "invalid free"));
  EXPECT_TRUE(caught(run(load(kStore), {}, y), CUDA_ERROR_ILLEGAL_ADDRESS, "freed"));
}

TEST_F(Simulator, CopiesPastTheEndAreRefused) {
  char bytes[9] = {};
  const CUdeviceptr x = allocate(8);
  EXPECT_TRUE(caught(cuMemcpyHtoD(x, bytes, 9), kInvalid, "out of bounds"));
  EXPECT_TRUE(caught(cuMemcpyDtoH(bytes, x + 1, 8), kInvalid, "out of bounds"));
  EXPECT_TRUE(caught(cuMemcpyDtoD(x, x + 2, 4), kInvalid, "overlap"));
}

TEST_F(Simulator, UnwrittenBytesStaySoThroughACopyAndDownloadAsOnes) {
  const CUdeviceptr x = allocate(12);
  const CUdeviceptr y = upload(std::vector<int>(3));
  ok(cuMemsetD32(x + 4, 5, 1));
  ok(cuMemcpyDtoD(y, x, 8));
  EXPECT_EQ(download<int>(y, 3), (std::vector<int>{-1, 5, 0}));
  EXPECT_TRUE(
      caught(run(load("KERNEL(int* y) { ++*y; }"), {}, y), CUDA_ERROR_LAUNCH_FAILED, "uninitialised"));
}

TEST_F(Simulator, A2dCopyLeavesTheGapsBetweenRows) {
  const std::vector<int> rows = {1, 2, 3, 4};
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = rows.data();
  copy.srcPitch = copy.WidthInBytes = 8;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = upload(std::vector<int>(6));
  copy.dstXInBytes = 4;
  copy.dstPitch = 12;
  copy.Height = 2;
  ok(cuMemcpy2D(&copy));
  EXPECT_EQ(download<int>(copy.dstDevice, 6), (std::vector<int>{0, 1, 2, 0, 3, 4}));
}

TEST_F(Simulator, RowsMayLieFurtherApartThanTheHostHasMemory) {
  constexpr long kStride = (1L << 33) + 1;
  const CUdeviceptr x = allocate(8 * (kStride + 1));
  ok(cuMemsetD8(x, 0, 8 * (kStride + 1)));
  ok(run(load("KERNEL(long* x, long stride) { x[t * stride] += t + 1; }"), {1, 2}, x, kStride));
  EXPECT_EQ(download<long>(x + 8 * kStride - 8, 2), (std::vector<long>{0, 2}));
}

TEST_F(Simulator, MemoryRunsOutAtItsSetSizeAndComesBack) {
  set("BPLG_SIM_MEMORY", "1000");
  const CUdeviceptr x = allocate(600);
  CUdeviceptr y = 0;
  EXPECT_EQ(cuMemAlloc(&y, 401), CUDA_ERROR_OUT_OF_MEMORY);
  ok(cuMemFree(x));
  EXPECT_EQ(cuMemAlloc(&y, 1000), CUDA_SUCCESS);
}

TEST_F(Simulator, TheDriverSaysWhatItIsAndTakesTheVersionItIsGiven) {
  set("BPLG_SIM_DRIVER_VERSION", "11080");
  int version = 0;
  char name[64] = {};
  ok(cuDriverGetVersion(&version));
  ok(cuDeviceGetName(name, sizeof name, 0));
  EXPECT_EQ(version, 11080);
  EXPECT_STREQ(name, "bplg simulator (sm_90)");
}

TEST_F(Simulator, AnInjectedFailureHitsOneCallAndLeaksNothing) {
  const long calls = bplg_sim_call_count();
  CUdeviceptr x = 0;
  bplg_sim_fail_call(2, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemAlloc(&x, 4), CUDA_SUCCESS);
  EXPECT_TRUE(caught(cuMemAlloc(&x, 4), CUDA_ERROR_OUT_OF_MEMORY, "injected failure of cuMemAlloc"));
  EXPECT_EQ(bplg_sim_live_allocations(), 1);
  bplg_sim_fail_call(1, CUDA_ERROR_UNKNOWN);
  EXPECT_EQ(cuMemFree(x), CUDA_ERROR_UNKNOWN);
  EXPECT_EQ(bplg_sim_live_allocations(), 0);
  EXPECT_EQ(bplg_sim_call_count() - calls, 3);
}

TEST_F(Simulator, TheLastReleaseOfAContextDestroysWhatItHeld) {
  load(kStore);
  CUdeviceptr x = allocate(4);
  EXPECT_EQ(bplg_sim_live_modules(), 1);
  EXPECT_EQ(bplg_sim_context_retains(), 1);
  ok(cuDevicePrimaryCtxRelease(0));
  EXPECT_EQ(bplg_sim_live_modules() + bplg_sim_live_allocations() + bplg_sim_context_retains(), 0);
  EXPECT_EQ(cuMemAlloc(&x, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  ok(cuDevicePrimaryCtxRetain(&context, 0));
}

TEST_F(Simulator, AResetContextIsDestroyedUntilItIsRetainedAgain) {
  CUdeviceptr x = allocate(4);
  unsigned long long before = 0;
  unsigned long long after = 0;
  unsigned flags = 0;
  int active = 1;
  ok(cuCtxGetId(context, &before));
  ok(cuDevicePrimaryCtxReset(0));
  ok(cuDevicePrimaryCtxGetState(0, &flags, &active));
  EXPECT_EQ(active, 0);
  EXPECT_EQ(bplg_sim_live_allocations(), 0);
  EXPECT_EQ(cuMemAlloc(&x, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_EQ(cuCtxGetId(context, &after), CUDA_ERROR_CONTEXT_IS_DESTROYED);

  ok(cuDevicePrimaryCtxRetain(&context, 0));
  EXPECT_EQ(cuMemAlloc(&x, 4), CUDA_SUCCESS);
  ok(cuCtxGetId(context, &after));
  EXPECT_NE(after, before);
  EXPECT_EQ(bplg_sim_context_retains(), 2) << "a reset releases nothing";
  ok(cuDevicePrimaryCtxRelease(0));
}

}  // namespace
}  // namespace sim::test
