// The model of time, against figures worked out by hand for an H100: 132 multiprocessors at 1.755 GHz, 3.0
// TB/s and 50 MiB of L2, 2 us for a launch and 750 ns of latency.
#include "checks/harness.hpp"
#include "checks/report.hpp"

namespace sim::test {
namespace {

constexpr double kClock = 1.755e9;
constexpr unsigned kMultiprocessors = 132;

using Time = Reported;

constexpr const char* kCopy = R"(KERNEL(const float4* x, float4* y) {
    y[blockIdx.x * 256 + t] = x[blockIdx.x * 256 + t];
  })";

TEST_F(Time, ALargeCopyRunsAtAboutTheRateOfDram) {
  set("BPLG_SIM_SAMPLE", "1");
  constexpr size_t kBytes = size_t{1} << 30;
  const nlohmann::json report =
      report_of(load(kCopy), {kBytes / 4096, 256}, allocate(kBytes), allocate(kBytes));
  EXPECT_EQ(report["dram_bytes"], 2 * kBytes);
  EXPECT_EQ(report["bound"], "dram");
  EXPECT_EQ(report["waves"], 249);  // 262,144 blocks, 8 on each multiprocessor
  EXPECT_DOUBLE_EQ(bplg_sim_copy_seconds(2 * kBytes), 2e-6 + 2 * kBytes / 3e12);
  EXPECT_DOUBLE_EQ(report["seconds"], bplg_sim_copy_seconds(2 * kBytes) + 249 * 750e-9 / 8);
}

TEST_F(Time, ASampleCountsWhatTheWholeGridDoes) {
  CUfunction kernel = load(R"(KERNEL(const float* x, const float* table, float* y) {
      __shared__ float s[64];
      s[t] = x[3 + blockIdx.x * 6 + t % 6 + t / 6 * 8192] * table[t];
      __syncthreads();
      y[blockIdx.x * 64 + t] = s[2 * t % 64];
    })");
  const CUdeviceptr x = upload(std::vector<float>(size_t{11} * 8192));
  const CUdeviceptr table = upload(std::vector<float>(64));
  const CUdeviceptr y = allocate(size_t{1024} * 256);
  const nlohmann::json whole = report_of(kernel, {1024, 64}, x, table, y);
  set("BPLG_SIM_SAMPLE", "1023");
  const nlohmann::json sample = report_of(kernel, {1024, 64}, x, table, y);
  for (const char* name : {"blocks", "warp_instructions", "shared_wavefronts", "global_lines", "dram_bytes"})
    EXPECT_NEAR(sample[name].get<double>() / whole[name].get<double>(), 1, 0.01) << name;
}

TEST_F(Time, OnlyAGridOfMoreBlocksThanAskedIsSampled) {
  CUfunction kernel = load("KERNEL(int* y) { y[blockIdx.x] = 1; }");
  for (const auto& [most, run_blocks] : {std::pair{"100", 100}, {"99", 18}}) {
    set("BPLG_SIM_SAMPLE", most);
    const CUdeviceptr y = upload(std::vector<int>(100));
    ok(run(kernel, {100, 1}, y));
    const std::vector<int> marks = download<int>(y, 100);
    EXPECT_EQ(std::count(marks.begin(), marks.end(), 1), run_blocks);
  }
}

TEST_F(Time, ASectorThatBlocksShareOrFillByPartsMovesOnce) {
  CUfunction kernel =
      load("KERNEL(const float* x, float* y) { y[8 * t + blockIdx.x] = x[8 * t + blockIdx.x]; }");
  const CUdeviceptr x = upload(std::vector<float>(256));
  const nlohmann::json report = report_of(kernel, {8, 32}, x, allocate(1024));
  EXPECT_EQ(report["allocations"][0]["read_bytes"], 8 * 1024);
  EXPECT_EQ(report["dram_bytes"], 2 * 1024);
  EXPECT_EQ(report["global_lines"], 2 * 8 * 8);
}

TEST_F(Time, ASecondReadingMissesOnceTheResidentBlocksOverflowL2) {
  set("BPLG_SIM_SAMPLE", "1");
  CUfunction kernel = load(R"(KERNEL(const volatile float* x, int rows) {
      for (int i = 0; i < 2 * rows; ++i, __syncthreads()) x[(size_t{blockIdx.x} * rows + i % rows) * 1024 + t];
    })");
  // Two blocks a multiprocessor, and 4 KiB a row: 50 MiB is 48.5 rows each.
  constexpr unsigned kBlocks = 1000;
  const CUdeviceptr x = allocate(size_t{kBlocks} * 60 * 4096);
  EXPECT_EQ(report_of(kernel, {kBlocks, 1024}, x, 40)["dram_bytes"], kBlocks * 40 * 4096);
  EXPECT_EQ(report_of(kernel, {kBlocks, 1024}, x, 60)["dram_bytes"], 2 * kBlocks * 60 * 4096);
}

TEST_F(Time, EachUnitBoundsAKernelThatUsesLittleElse) {
  set("BPLG_SIM_SAMPLE", "1");
  struct Case {
    std::string type, step, bound;
    double clocks;  // of a multiprocessor, for one warp's step
  };
  const Case cases[] = {{"float", "a = a * a + a", "issue", 0.25},
                        {"double", "a = a * a + a", "fp64", 0.5},
                        {"float", "s[t % 32 * 4 + t / 32 * 128] = a", "l1", 4}};
  for (const auto& [type, step, bound, clocks] : cases) {
    CUfunction kernel = load("using T = " + type + R"(; KERNEL(T* y, T a) {
        __shared__ volatile T s[1024];
        _Pragma("unroll") for (int i = 0; i < 500; ++i) )" +
                             step + R"(;
        if (a == 1) *y = a;
      })");
    const nlohmann::json report = report_of(kernel, {800 * kMultiprocessors, 256}, allocate(8), 0.0);
    EXPECT_EQ(report["bound"], bound);
    EXPECT_NEAR(report["seconds"].get<double>() / (800 * 8 * 500 * clocks / kClock), 1, 0.05) << bound;
  }
}

TEST_F(Time, AGridThatFillsPartOfTheMachineIsAsSlowAsItsBusiestMultiprocessor) {
  set("BPLG_SIM_SAMPLE", "1");
  CUfunction kernel = load(R"(KERNEL(float* y, float a) {
      _Pragma("unroll 100") for (int i = 0; i < 20000; ++i) a = a * a + a;
      if (a == 1) *y = a;
    })");
  const auto launch_of = [&](unsigned blocks) { return report_of(kernel, {blocks, 256}, allocate(4), 0.0F); };
  const nlohmann::json few = launch_of(22);
  EXPECT_DOUBLE_EQ(few["share"], 22.0 / kMultiprocessors);
  EXPECT_EQ(few["seconds"], launch_of(kMultiprocessors)["seconds"]);
  EXPECT_NEAR(launch_of(kMultiprocessors + 1)["seconds"].get<double>() / few["seconds"].get<double>(), 1.9,
              0.1);
}

TEST_F(Time, LoadsThatWaitForOneAnotherEachCostTheLatency) {
  const CUdeviceptr x = upload(std::vector<float>(size_t{32} * 64));
  const auto summing = [&](const std::string& pragma) {
    CUfunction kernel = load("KERNEL(float* x) { float a = 0; _Pragma(\"" + pragma +
                             "\") for (int i = 0; i < 64; ++i) a += x[32 * i + t]; x[t] = a; }");
    return report_of(kernel, {1, 32}, x);
  };
  EXPECT_EQ(summing("unroll")["load_rounds"], 1);
  const nlohmann::json serial = summing("unroll 1");
  EXPECT_EQ(serial["bound"], "latency");
  EXPECT_DOUBLE_EQ(serial["seconds"], 2e-6 + 64 * 750e-9);
}

TEST_F(Time, LoadsBehindABranchWaitForThoseWhoseResultsWereStoredBeforeIt) {
  const CUdeviceptr x = upload(std::vector<float>(size_t{32} * 8));
  CUfunction kernel = load(R"(KERNEL(const float* x, float* y, int count, int stores) {
      _Pragma("unroll") for (int i = 0; i < 8; ++i) {
        if (i >= count) break;
        const float a = *(const volatile float*)(x + 32 * i + t);
        if (stores) y[32 * i + t] = a;
      }
    })");
  EXPECT_EQ(report_of(kernel, {1, 32}, x, allocate(1024), 8, 0)["load_rounds"], 1);
  EXPECT_EQ(report_of(kernel, {1, 32}, x, allocate(1024), 8, 1)["load_rounds"], 8);
}

// As an H200 shows: 32-byte rows take 1.5 times as long when shared memory leaves L1 28 KiB rather than 92.
TEST_F(Time, NarrowLoadsWaitForTheLinesOfL1ThatSharedMemoryLeaves) {
  set("BPLG_SIM_SAMPLE", "1");
  constexpr unsigned kBlocks = 100 * kMultiprocessors;
  const CUdeviceptr x = allocate(size_t{kBlocks} * 32 * 1024);
  CUfunction kernel = load(R"(KERNEL(const volatile float* x) {
      _Pragma("unroll") for (int i = 0; i < 64; ++i) x[(size_t(16 * i + t / 8) * gridDim.x + blockIdx.x) * 8 + t % 8];
    })");
  const nlohmann::json cramped = report_of(kernel, {kBlocks, 128, 40 << 10}, x);
  EXPECT_EQ(cramped["dram_lines"], kBlocks * 1024);
  EXPECT_EQ(cramped["bound"], "latency");
  EXPECT_DOUBLE_EQ(cramped["seconds"], 2e-6 + 100 * 1024 / 224.0 * 750e-9);
  EXPECT_EQ(report_of(kernel, {kBlocks, 128, 8 << 10}, x)["bound"], "dram");
}

TEST_F(Time, TheTotalsAddUpTheLaunches) {
  const double before = bplg_sim_modelled_seconds(false);
  const double saturated = bplg_sim_modelled_seconds(true);
  const CUdeviceptr x = upload(std::vector<float>(4096));
  const nlohmann::json report = report_of(load(kCopy), {4, 256}, x, allocate(16384));
  EXPECT_EQ(report["bound"], "launch");
  EXPECT_NEAR(bplg_sim_modelled_seconds(false) - before, report["seconds"], 1e-12);
  EXPECT_NEAR((bplg_sim_modelled_seconds(true) - saturated) / (32768 / 3e12), 1.03, 0.01);
}

}  // namespace
}  // namespace sim::test
