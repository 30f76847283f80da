// The report of each launch, against counts worked out from the access patterns.
#include <cuda_occupancy.h>

#include "checks/report.hpp"

namespace sim::test {
namespace {

using Counts = Reported;

TEST_F(Counts, SectorsAreSummedOverRequestsForEachAllocation) {
  CUfunction kernel =
      load("KERNEL(float* x, float* y, int first, int stride) { y[t] = x[first + t * stride]; }");
  const CUdeviceptr x = upload(std::vector<float>(1024));
  const CUdeviceptr y = allocate(256);
  // The first element, the stride, the sectors that each of the two warps reads, and those of both.
  const int patterns[][4] = {{0, 1, 4, 8},    {1, 1, 5, 9}, {0, 2, 8, 16}, {0, 8, 32, 64},
                             {0, 16, 32, 64}, {0, 0, 1, 1}, {63, -1, 4, 8}};
  for (const auto& [first, stride, sectors, distinct] : patterns) {
    const nlohmann::json expected = {
        {{"address", x},
         {"size", 4096},
         {"read_bytes", 64 * sectors},
         {"written_bytes", 0},
         {"dram_bytes", 32 * distinct}},
        {{"address", y}, {"size", 256}, {"read_bytes", 0}, {"written_bytes", 256}, {"dram_bytes", 256}}};
    EXPECT_EQ(report_of(kernel, {1, 64}, x, y, first, stride)["allocations"], expected)
        << first << " by " << stride;
  }
}

TEST_F(Counts, WavefrontsFollowTheBusiestBankOfEachPhase) {
  struct Pattern {
    std::string type;
    unsigned threads;
    int stride, wavefronts, ideal;
  };
  const Pattern patterns[] = {{"char", 32, 1, 1, 1},   {"short", 32, 4, 2, 1},   {"float", 32, 1, 1, 1},
                              {"float", 32, 2, 2, 1},  {"float", 32, 32, 32, 1}, {"float", 32, 33, 1, 1},
                              {"float2", 32, 1, 2, 2}, {"float2", 32, 2, 4, 2},  {"float2", 16, 16, 16, 1},
                              {"float4", 32, 1, 4, 4}, {"float4", 32, 4, 16, 4}, {"float4", 9, 2, 3, 2}};
  const CUdeviceptr x = upload(std::vector<float>(128));
  for (const auto& [type, threads, stride, wavefronts, ideal] : patterns) {
    CUfunction kernel = load("using T = " + type +
                             "; KERNEL(T* x, int stride) { extern __shared__ T d[]; d[t * stride] = x[t]; }");
    const nlohmann::json report = report_of(kernel, {1, threads, 8192}, x, stride);
    EXPECT_EQ(report["shared_wavefronts"], wavefronts) << type << " by " << stride;
    EXPECT_EQ(report["shared_wavefronts_ideal"], ideal) << type << " by " << stride;
  }
}

TEST_F(Counts, LanesThatReadOneWordShareAWavefront) {
  CUfunction kernel =
      load("KERNEL(int* y) { __shared__ int s[64]; s[2 * t] = t; __syncwarp(); y[t] = s[t % 2 * 32]; }");
  // The write has a two-way conflict, and so has the read: two words of one bank, sixteen lanes each.
  EXPECT_EQ(report_of(kernel, {1, 32}, allocate(128))["shared_wavefronts"], 4);
}

TEST_F(Counts, DivergedLanesMeetAgainWhereverTheirPathsAreLaidOut) {
  CUfunction kernel = load(R"(KERNEL(int* y) {
      asm volatile("{ .reg .pred p; .reg .b32 n; mov.b32 n, %1; bra test; done: st.b32 [%0], n; exit;"
                   "test: setp.eq.s32 p, n, 0; @p bra done; sub.s32 n, n, 1; bra test; }" :: "l"(y + t), "r"(t));
    })");
  EXPECT_EQ(report_of(kernel, {1, 32}, allocate(128))["allocations"][0]["written_bytes"], 128);
}

TEST_F(Counts, InstructionsAreCountedOnceForEachWarpHoweverFewLanesReachThem) {
  // A turn is four instructions: the cvt is one, though the simulator takes two steps over it.
  CUfunction kernel = load(R"(KERNEL(int turns) {
      asm volatile("{ .reg .pred p; .reg .b32 n, f; mov.b32 n, %0;"
                   "again: cvt.rn.f32.s32 f, n; sub.s32 n, n, 1; setp.gt.s32 p, n, 0; @p bra again; }"
                   :: "r"(turns * t));
    })");
  const auto instructions = [&](int turns) {
    return report_of(kernel, {2, 5}, turns)["warp_instructions"].get<int>();
  };
  EXPECT_EQ(instructions(2) - instructions(1), 2 * 4 * 4);
  EXPECT_EQ(report_of(load("KERNEL() {}"), {3, 40})["warp_instructions"], 6);
}

TEST_F(Counts, AnInstructionTakesTheIssueSlotsOfItsMachineCode) {
  const auto counts_with = [&](const std::string& statement) {
    return report_of(
        load(R"(KERNEL() { asm volatile("{ .reg .b32 r; .reg .b64 d; mov.b32 r, 1; mov.b64 d, 1;)" +
             statement + "}\"); }"),
        {1, 32});
  };
  const int others = counts_with("")["issue_slots"];
  const std::tuple<const char*, int, int> cases[] = {
      {"mov.b32 r, 2;", 0, 0},
      {"add.s32 r, r, r;", 1, 0},
      {"add.s64 d, d, d;", 2, 0},
      {"add.f64 d, d, d;", 1, 1},
      {"rem.u32 r, r, r;", 20, 0},
      {"div.rn.f64 d, d, d;", 16, 8},
      {".reg .pred assumed; setp.lt.u32 assumed, r, 2;", 0, 0}};
  for (const auto& [statement, slots, doubles] : cases) {
    const nlohmann::json report = counts_with(statement);
    EXPECT_EQ(report["issue_slots"], others + slots) << statement;
    EXPECT_EQ(report["fp64_instructions"], doubles) << statement;
  }
}

TEST_F(Counts, AReportDescribesTheLaunchAndItsResources) {
  CUfunction kernel = load(R"(KERNEL(int* y) {
      __shared__ int s[64];
      int own[32];
      _Pragma("nounroll") for (int i = 0; i < 32; ++i) own[i ^ t % 32] = i;
      s[t] = own[blockIdx.x];
      __syncthreads();
      y[64 * blockIdx.x + t] = __shfl_xor_sync(~0u, s[63 - t], 1);
    })");
  int registers = 0;
  ok(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
  const nlohmann::json report = report_of(kernel, {3, 64, 1000}, allocate(768));
  EXPECT_GE(registers, 8);
  const nlohmann::json expected = {
      {"kernel", "k"},          {"blocks", 3},        {"threads", 64},       {"shuffles", 6},
      {"registers", registers}, {"local_bytes", 128}, {"shared_bytes", 1256}};
  for (const auto& field : expected.items()) EXPECT_EQ(report[field.key()], field.value()) << field.key();
}

// The oracle is the toolkit's own calculator, which knows each architecture's units and its limit on blocks.
TEST_F(Counts, ResidentWarpsAreThoseOfTheToolkitsOccupancyCalculator) {
  const auto limit = [](CUdevice_attribute attribute) {
    int value = 0;
    ok(cuDeviceGetAttribute(&value, attribute, 0));
    return value;
  };
  for (const int architecture : {75, 80, 86, 89, 90, 100, 120}) {
    set("BPLG_SIM_ARCH", "sm_" + std::to_string(architecture));
    cudaOccDeviceProp chip;
    chip.computeMajor = architecture / 10;
    chip.computeMinor = architecture % 10;
    chip.maxThreadsPerBlock = 1024;
    chip.maxThreadsPerMultiprocessor = limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    chip.regsPerBlock = chip.regsPerMultiprocessor = 65536;
    chip.warpSize = 32;
    chip.numSms = 1;
    chip.sharedMemPerBlock = 49152;
    chip.sharedMemPerMultiprocessor = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    chip.sharedMemPerBlockOptin = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    chip.reservedSharedMemPerBlock = limit(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);

    // It holds 48 values at once, so that registers are a limit too.
    CUfunction kernel = load(R"(KERNEL(volatile int* y, int go) {
        if (!go) return;
        int x[48];
        _Pragma("unroll") for (int i = 0; i < 48; ++i) x[i] = y[i];
        _Pragma("unroll") for (int i = 0; i < 48; ++i) y[i] = x[47 - i];
      })");
    for (const Shape shape : {Shape{1, 32}, Shape{1, 160}, Shape{1, 128, 20000}, Shape{1, 64, 32768}}) {
      const nlohmann::json report = report_of(kernel, shape, CUdeviceptr{0}, 0);
      cudaOccFuncAttributes needs;
      needs.maxThreadsPerBlock = 1024;
      needs.numRegs = report["registers"];
      const cudaOccDeviceState state;
      cudaOccResult result{};
      ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &chip, &needs, &state,
                                                        static_cast<int>(shape.threads), shape.shared_bytes),
                CUDA_OCC_SUCCESS);
      EXPECT_EQ(report["resident_warps"], result.activeBlocksPerMultiprocessor * shape.threads / 32)
          << "sm_" << architecture << ", " << shape.threads << " threads";
    }
  }
}

}  // namespace
}  // namespace sim::test
