// Each fault that the simulator must catch in a kernel. A case's kernel is sound when `bad` is 0 and has the
// one fault when it is 1. It has x, 256 zeros; y, 256 unwritten ints; and s and d, 64 unwritten ints of
// static and of dynamic shared memory.
#include "checks/harness.hpp"

namespace sim::test {
namespace {

struct Case {
  const char* name;
  CUresult result;
  const char* words;
  const char* body;
  unsigned blocks = 1;
  unsigned threads = 64;
};

void PrintTo(const Case& value, std::ostream* stream) { *stream << value.body; }

constexpr CUresult kAddress = CUDA_ERROR_ILLEGAL_ADDRESS;
constexpr CUresult kMisaligned = CUDA_ERROR_MISALIGNED_ADDRESS;
constexpr CUresult kInstruction = CUDA_ERROR_ILLEGAL_INSTRUCTION;
constexpr CUresult kFailed = CUDA_ERROR_LAUNCH_FAILED;

const Case kCases[] = {
    {"UnknownInstruction", kInstruction, "unknown instruction", R"(if (bad) asm volatile("pmevent 1;");)"},
    {"UnknownModifier", kInstruction, "unknown instruction",
     R"(if (bad) asm volatile("add.sat.s32 %0, %1, 1;" : "=r"(y[t]) : "r"(t));)"},
    {"BarrierForAPartOfTheBlock", kInstruction, "unknown instruction",
     "if (bad) __barrier_sync_count(1, 64); else __barrier_sync(0);"},
    {"Trap", kFailed, "trap", "if (bad && t == 5) __trap();"},
    {"FailedAssertion", CUDA_ERROR_ASSERT, "assertion", "assert(!bad);"},
    {"FalseAssumption", kFailed, "false assumption",
     R"(asm volatile("{ .reg .pred assumed; setp.lt.u32 assumed, %0, 64; }" :: "r"(t + bad));)"},
    {"SharedMemoryAssumedToBeGlobal", kAddress, "not device memory",
     R"(int* p = bad ? d : y; asm("" : "+l"(p)); __builtin_assume(__isGlobal(p)); p[t] = t;)"},
    {"EndlessLoop", CUDA_ERROR_LAUNCH_TIMEOUT, "endless loop", "while (((volatile int*)x)[0] < bad) {}"},

    {"GlobalReadPastTheEnd", kAddress, "offset 1024 of the 1024 bytes", "y[t] = x[192 + t + bad];"},
    {"GlobalWriteBeforeTheStart", kAddress, "offset -4 of the 1024 bytes", "y[t - bad] = 1;"},
    {"NullPointer", kAddress, "not device memory", "((int*)(long(y) * (1 - bad)))[t] = 1;"},
    {"StaticSharedOverrun", kAddress, "static shared", "s[t + bad] = t; __syncthreads(); y[t] = s[1];"},
    {"DynamicSharedOverrun", kAddress, "dynamic shared", "d[t + bad] = t;"},
    {"LocalOverrun", kAddress, "local memory",
     "int a[8]; for (int i = 0; i < 8; ++i) a[i] = x[i]; y[t] = a[7 + bad];"},
    {"ConstantOverrun", kAddress, "out of bounds", "y[t] = table[3 + bad];"},

    {"MisalignedGlobalVector", kMisaligned, "8-byte read", "((int2*)y)[t] = ((int2*)(x + bad))[t];"},
    {"MisalignedSharedVector", kMisaligned, "16-byte write",
     "if (t < 8) ((int4*)(d + 2 * bad))[t] = ((int4*)x)[t];"},

    {"UnwrittenGlobal", kFailed, "uninitialised", "x[t] = (bad ? y : x)[64 + t];"},
    {"HalfWrittenGlobalWord", kFailed, "uninitialised",
     "for (int i = bad; i < 2; ++i) ((short*)y)[2 * t + i] = 1; __syncthreads(); x[t] = y[63 - t];"},
    {"UnwrittenShared", kFailed, "uninitialised",
     "if (t >= bad) d[t] = t; __syncthreads(); y[t] = d[63 - t];"},
    {"SharedThatOnlyAnotherBlockWrote", kFailed, "uninitialised",
     "if (!bad || blockIdx.x == 0) d[t] = t; __syncthreads(); y[64 * blockIdx.x + t] = d[63 - t];", 2},
    {"VariableThatOneBranchLeavesUnset", kFailed, "unset register",
     "int a; if (t >= bad) a = x[t]; __syncthreads(); y[t] = a;"},
    {"UnwrittenLocal", kFailed, "uninitialised", "int a[8]; a[x[0]] = t; a[x[1] + 2] = 1; y[t] = a[bad];"},

    {"BarrierBeforeACopyIsAwaited", kFailed, "copy in flight",
     R"(if (t < 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                                 :: "r"(unsigned(__cvta_generic_to_shared(d + 4 * t))), "l"(x + 4 * t));
        if (!bad) asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads(); y[t] = d[t];)"},
    {"ReadBeforeACopyIsAwaited", kFailed, "copy in flight",
     R"(if (t >= 16) return;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :: "r"(unsigned(__cvta_generic_to_shared(d + 4 * t))), "l"(x + 4 * t) : "memory");
        if (!bad) asm volatile("cp.async.wait_all;" ::: "memory");
        y[t] = d[4 * t];)"},

    {"ReadAfterWriteAcrossWarps", kFailed, "race between threads",
     "d[t] = 0; __syncthreads(); d[t] = t; if (!bad) __syncthreads(); if (t >= 32) y[t] = d[t - 32];"},
    {"WriteAfterReadAcrossWarps", kFailed, "race between threads",
     "d[t] = t; __syncthreads(); if (t < 32) y[t] = d[t + 32]; if (!bad) __syncthreads(); d[t] = 0;"},
    {"WriteByTheLastOfManyReaders", kFailed, "several warps read",
     "d[t] = t; __syncthreads(); y[t] = d[0]; if (!bad) __syncthreads(); if (t == 63) d[0] = 1;"},
    {"TwoWritersOfGlobalMemory", kFailed, "race between threads", "y[bad ? t % 32 : t] = t;"},
    {"TwoWritersOfOneByte", kFailed, "race between lanes", "((char*)d)[t >> bad] = t;"},
    {"WideReadOfNarrowWrites", kFailed, "race between lanes",
     "d[t] = t; if (!bad) __syncwarp(); if (t % 2 == 0) ((int2*)y)[t] = ((int2*)d)[t / 2];"},
    {"WarpBarrierBetweenWarps", kFailed, "race between threads",
     "d[t] = t; if (bad) __syncwarp(); else __syncthreads(); if (t >= 32) y[t] = d[t - 32];"},
    {"LanesWithNoWarpBarrier", kFailed, "race between lanes",
     "d[t] = t; if (!bad) __syncwarp(); y[t] = d[t ^ 1];"},
    {"VolatileInPlaceOfAWarpBarrier", kFailed, "race between lanes",
     "volatile int* v = d; v[t] = t; if (!bad) __syncwarp(); y[t] = v[t ^ 1];"},
    {"ShuffleInPlaceOfAWarpBarrier", kFailed, "race between lanes",
     "d[t] = t; int j = __shfl_xor_sync(~0u, t, 1); if (!bad) __syncwarp(); y[t] = d[j];"},
    {"LanesOutsideTheBarriersMask", kFailed, "race between lanes",
     "d[t] = t; __syncwarp(t & 16 ? 0xffff0000 : 0xffff); y[t] = d[t ^ (bad ? 16 : 8)];"},
    {"RaceThroughAGenericPointer", kFailed, "race between lanes",
     "int* p = x[0] ? y : d; p[t] = t; if (!bad) __syncwarp(); x[64 + t] = p[t ^ 1];"},
    {"TwoBlocksWriting", kFailed, "race between blocks", "y[t + (64 - bad) * blockIdx.x] = t;", 2},
    {"OneBlockWritingWhatAnotherRead", kFailed, "another block read",
     "if (blockIdx.x == 0) y[t] = x[t]; __syncthreads(); if (blockIdx.x == 1) x[t + 64 - bad] = 1;", 2},
    {"PlainReadAmongAtomics", kFailed, "race between", "atomicAdd(x, 1); if (t == 63) y[0] = x[1 - bad];"},
    {"CounterClearedByTheFirstBlock", kFailed, "race between blocks",
     "if (bad && blockIdx.x + t == 0) x[0] = 0; __syncthreads(); atomicAdd(x, 1);", 2},

    {"BarrierThatSomeThreadsSkip", kInstruction, "divergent barrier",
     "if (t >= 64 - bad) return; __syncthreads(); y[t] = t;"},
    {"BarrierThatAWholeWarpSkips", kInstruction, "divergent barrier",
     "if (t < 64 - 32 * bad) __syncthreads();"},
    {"TwoDifferentBarriers", kInstruction, "another barrier",
     "if (bad && t < 32) y[t] = __syncthreads_or(t); else __syncthreads();"},
    {"WarpBarrierThatSomeLanesSkip", kInstruction, "divergent warp barrier",
     "if (t >= bad) __syncwarp(); __syncthreads();"},

    {"ShuffleFromALaneOutsideTheMask", kInstruction, "absent lane",
     "if (t < 16) y[t] = __shfl_sync(0xffff, t, 15 + bad);"},
    {"ShuffleFromALaneThatExited", kInstruction, "absent lane",
     "if (t < bad) return; y[t] = __shfl_sync(~0u, t, 0);"},
    {"ShuffleFromALaneThatNeverExisted", kInstruction, "absent lane",
     "y[t] = __shfl_xor_sync(~0u, t, 4 << bad);", 1, 24},
    {"MaskThatLeavesOutItsOwnLane", kInstruction, "absent lane", "y[t] = __ballot_sync(~0u << bad, 1);"},

    {"WriteAfterANonCoherentLoad", kFailed, "non-coherent", "x[t + 64 - 64 * bad] = __ldg(x + t) + 1;"},
    {"NonCoherentLoadAfterAWrite", kFailed, "non-coherent",
     "x[t] = t; __syncthreads(); y[t] = __ldg(x + t + 64 - bad);"},
};

class KernelFault : public Simulator, public testing::WithParamInterface<Case> {};

TEST_P(KernelFault, IsCaughtAndItsSoundTwinPasses) {
  const Case& given = GetParam();
  set("BPLG_SIM_MAX_STEPS", "100000");
  CUfunction kernel = load(std::string("__constant__ int table[4] = {1, 2, 3, 5};"
                                       "KERNEL(int* x, int* y, int bad) {"
                                       "__shared__ int s[64]; extern __shared__ int d[];") +
                           given.body + "}");
  const auto attempt = [&](int bad) {
    return run(kernel, {given.blocks, given.threads, 256}, upload(std::vector<int>(256)), allocate(1024),
               bad);
  };
  EXPECT_EQ(attempt(0), CUDA_SUCCESS);
  EXPECT_TRUE(caught(attempt(1), given.result, given.words));
}

INSTANTIATE_TEST_SUITE_P(Simulator, KernelFault, testing::ValuesIn(kCases),
                         [](const auto& info) { return std::string(info.param.name); });

TEST_F(Simulator, AFaultNamesItsKernelThreadAndInstruction) {
  const CUresult result =
      run(load("KERNEL(int* y) { y[40 * blockIdx.x + t] = 1; }"), {3, 40}, allocate(117 * sizeof(int)));
  EXPECT_TRUE(caught(result, kAddress, "in kernel k, block (2, 0, 0), thread (37, 0, 0)\n  at PTX line "));
  EXPECT_TRUE(caught(result, kAddress, ": st.global"));
}

TEST_F(Simulator, AKernelsFaultSticksUntilAReset) {
  ASSERT_EQ(run(load("KERNEL() { __trap(); }"), {}), kFailed);
  CUdeviceptr pointer = 0;
  EXPECT_TRUE(caught(cuMemAlloc(&pointer, 4), kFailed, "trap"));
  bplg_sim_reset();
  EXPECT_EQ(cuMemAlloc(&pointer, 4), CUDA_SUCCESS);
  EXPECT_STREQ(bplg_sim_last_fault(), "");
}

TEST_F(Simulator, AnIndexPastTheParametersIsCaught) {
  struct Table {
    int values[4];
  };
  CUfunction kernel =
      load("struct T { int a[4]; }; KERNEL(int* y, long i, const __grid_constant__ T p) { *y = p.a[i]; }");
  EXPECT_EQ(run(kernel, {}, allocate(4), 3L, Table{}), CUDA_SUCCESS);
  EXPECT_TRUE(caught(run(kernel, {}, allocate(4), 4L, Table{}), kAddress, "of the parameters"));
}

}  // namespace
}  // namespace sim::test
