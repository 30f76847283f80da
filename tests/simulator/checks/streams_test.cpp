// The driver's rules on streams, stream-ordered memory and graphs.
#include <functional>
#include <thread>

#include "checks/harness.hpp"

namespace sim::test {
namespace {

constexpr CUresult kFailed = CUDA_ERROR_LAUNCH_FAILED;
constexpr CUresult kUnsupported = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;

class Streams : public Simulator {
 protected:
  void SetUp() override {
    Simulator::SetUp();
    kernel = load("KERNEL(int* to, int* from) { *to = *from + 1; }");
    x = upload(std::vector<int>(4));
    a = make_stream();
    b = make_stream();
  }

  void increment(CUstream stream, CUdeviceptr to, CUdeviceptr from) {
    ok(launch(kernel, {1, 1, 0, stream}, to, from));
  }

  static void make_wait(CUstream waiter, CUstream awaited) {
    CUevent event = nullptr;
    ok(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
    ok(cuEventRecord(event, awaited));
    ok(cuStreamWaitEvent(waiter, event, 0));
    ok(cuEventDestroy(event));
  }

  // Ends a's capture, and launches its graph.
  CUresult replay(int times) {
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    if (const CUresult ended = cuStreamEndCapture(a, &graph); ended != CUDA_SUCCESS) return ended;
    ok(cuGraphInstantiate(&executable, graph, 0));
    ok(cuGraphDestroy(graph));
    for (int i = 0; i < times; ++i) ok(cuGraphLaunch(executable, a));
    ok(cuGraphExecDestroy(executable));
    return cuStreamSynchronize(a);
  }

  CUfunction kernel = nullptr;
  CUdeviceptr x = 0;
  CUstream a = nullptr;
  CUstream b = nullptr;
};

TEST_F(Streams, WorkRunsOnlyWhenSomethingWaitsForIt) {
  int result = -1;
  increment(a, x, x);
  ok(cuMemcpyDtoHAsync(&result, x, 4, a));
  ok(cuStreamSynchronize(b));
  EXPECT_EQ(cuStreamQuery(a), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(result, -1);
  EXPECT_EQ(cuStreamQuery(a), CUDA_SUCCESS);
  EXPECT_EQ(result, 1);
}

TEST_F(Streams, UnorderedStreamsMayShareReadsAndWriteNeighbouringBytes) {
  increment(a, x + 4, x);
  increment(b, x + 8, x);
  ok(cuCtxSynchronize());
  EXPECT_EQ(download<int>(x, 4), (std::vector<int>{0, 1, 1, 0}));
}

TEST_F(Streams, UnorderedStreamsThatShareAWriteAreCaughtInWhateverOrderTheyRun) {
  for (const bool writer_first : {true, false}) {
    increment(a, x, x + 4);
    increment(b, x + 8, x);
    ok(cuStreamSynchronize(writer_first ? a : b));
    EXPECT_TRUE(caught(cuCtxSynchronize(), kFailed, "unordered streams"));
    bplg_sim_reset();
  }
}

TEST_F(Streams, AnEventOrAWaitOrdersTwoStreams) {
  increment(a, x, x);
  make_wait(b, a);
  increment(b, x, x);
  ok(cuStreamSynchronize(b));
  increment(a, x, x);
  ok(cuStreamSynchronize(a));
  EXPECT_EQ(download<int>(x, 1)[0], 3);
}

TEST_F(Streams, TheLegacyStreamOrdersBlockingStreamsOnly) {
  increment(make_stream(CU_STREAM_DEFAULT), x, x);
  increment(nullptr, x, x);
  increment(CU_STREAM_PER_THREAD, x, x);
  EXPECT_EQ(download<int>(x, 1)[0], 3);
  increment(a, x, x);
  increment(nullptr, x, x);
  EXPECT_TRUE(caught(cuCtxSynchronize(), kFailed, "unordered streams"));
}

TEST_F(Streams, APageableUploadHasNotLandedWhenItsCallReturns) {
  int value = 5;
  ok(cuMemcpyHtoD(x, &value, 4));
  value = 99;
  increment(make_stream(CU_STREAM_DEFAULT), x + 4, x);
  EXPECT_EQ(download<int>(x + 4, 1)[0], 6);
  ok(cuMemcpyHtoD(x, &value, 4));
  increment(a, x + 4, x);
  EXPECT_TRUE(caught(cuStreamSynchronize(a), kFailed, "a pageable upload"));
}

TEST_F(Streams, FreeingMemoryThatQueuedWorkUsesIsCaught) {
  const CUdeviceptr waited_for = allocate(4);
  increment(a, waited_for, x);
  ok(cuStreamSynchronize(a));
  increment(a, x, x);
  EXPECT_EQ(cuMemFree(waited_for), CUDA_SUCCESS);
  EXPECT_TRUE(caught(cuMemFree(x), CUDA_ERROR_ILLEGAL_ADDRESS, "freed while in use"));
}

TEST_F(Streams, UnloadingAModuleThatQueuedWorkUsesIsCaught) {
  CUmodule busy = module;
  increment(a, x, x);
  ok(launch(load("KERNEL() {}"), {1, 1, 0, b}));
  ok(cuStreamSynchronize(b));
  EXPECT_EQ(cuModuleUnload(module), CUDA_SUCCESS);
  EXPECT_TRUE(caught(cuModuleUnload(busy), CUDA_ERROR_ILLEGAL_ADDRESS, "freed while in use"));
}

TEST_F(Streams, AStreamOrderedFreeMustFollowEveryUse) {
  for (const bool ordered : {true, false}) {
    CUdeviceptr scratch = 0;
    ok(cuMemAllocAsync(&scratch, 4, a));
    make_wait(b, a);
    increment(b, scratch, x);
    if (ordered) make_wait(a, b);
    ok(cuMemFreeAsync(scratch, a));
    const CUresult result = cuCtxSynchronize();
    EXPECT_TRUE(ordered ? caught(result, CUDA_SUCCESS, "")
                        : caught(result, kFailed, "a stream-ordered free"));
    EXPECT_EQ(bplg_sim_live_allocations(), 1);
  }
}

TEST_F(Streams, StreamOrderedMemoryDoesNotExistForAnUnorderedStream) {
  CUdeviceptr scratch = 0;
  ok(cuMemAllocAsync(&scratch, 4, a));
  increment(b, scratch, x);
  EXPECT_TRUE(caught(cuStreamSynchronize(b), CUDA_ERROR_ILLEGAL_ADDRESS,
                     "a stream-ordered allocation has yet to run"));
}

TEST_F(Streams, AGraphRunsOnlyWhenLaunchedWithItsOwnWorkspace) {
  const long launches = bplg_sim_launch_count();
  const long handles = bplg_sim_live_handles();
  CUdeviceptr scratch = 0;
  ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_GLOBAL));
  ok(cuMemAllocAsync(&scratch, 4, a));
  increment(a, scratch, x);
  increment(a, x, scratch);
  ok(cuMemFreeAsync(scratch, a));
  ok(replay(3));
  EXPECT_EQ(download<int>(x, 1)[0], 6);
  EXPECT_EQ(bplg_sim_launch_count() - launches, 6);
  EXPECT_EQ(bplg_sim_live_allocations(), 1);
  EXPECT_EQ(bplg_sim_live_handles(), handles);
}

TEST_F(Streams, AGraphsBranchesMustJoinAndMustNotRace) {
  const auto fork = [&](CUdeviceptr other_target, bool joins) {
    ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_GLOBAL));
    make_wait(b, a);
    increment(a, x, x);
    increment(b, other_target, x + 8);
    if (joins) make_wait(a, b);
    return replay(2);
  };
  EXPECT_EQ(fork(x + 4, true), CUDA_SUCCESS);
  EXPECT_EQ(fork(x + 4, false), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
  EXPECT_TRUE(caught(fork(x, true), kFailed, "unordered streams"));
}

TEST_F(Streams, WaitsAndPlainAllocationsInvalidateACapture) {
  CUdeviceptr pointer = 0;
  void* pinned = nullptr;
  int value = 0;
  const std::function<CUresult()> calls[] = {
      [&] { return cuStreamSynchronize(a); },     [&] { return cuStreamQuery(a); },
      [&] { return cuStreamSynchronize(b); },     [&] { return cuCtxSynchronize(); },
      [&] { return cuMemcpyDtoH(&value, x, 4); }, [&] { return cuMemAlloc(&pointer, 4); },
      [&] { return cuMemAllocHost(&pinned, 4); }, [&] { return cuMemFree(x); }};
  for (const auto& call : calls) {
    ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_GLOBAL));
    EXPECT_TRUE(caught(call(), kUnsupported, "during capture"));
    EXPECT_EQ(replay(1), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    EXPECT_EQ(call(), CUDA_SUCCESS);
  }
}

TEST_F(Streams, ARelaxedThreadMayAllocateDuringACapture) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_GLOBAL));
  ok(cuThreadExchangeStreamCaptureMode(&mode));
  allocate(4);
  ok(cuThreadExchangeStreamCaptureMode(&mode));
  EXPECT_EQ(replay(1), CUDA_SUCCESS);
}

TEST_F(Streams, UnloadingAnyModuleInvalidatesEvenARelaxedCapture) {
  ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_RELAXED));
  load("KERNEL() {}");
  EXPECT_TRUE(caught(cuModuleUnload(module), kUnsupported, "during capture"));
  EXPECT_EQ(replay(1), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  EXPECT_EQ(cuModuleUnload(module), CUDA_SUCCESS);
}

TEST_F(Streams, APointerQueryKnowsAGraphsMemoryOnlyOnceTheCaptureHasEnded) {
  const auto query = [](CUdeviceptr pointer) {
    unsigned type = 0;
    return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
  };
  CUdeviceptr scratch = 0;
  ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_GLOBAL));
  ok(cuMemAllocAsync(&scratch, 4, a));
  EXPECT_EQ(query(scratch), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(query(x), CUDA_SUCCESS);
  ok(replay(1));
  EXPECT_EQ(query(scratch), CUDA_SUCCESS);
}

TEST_F(Streams, OnlyAGlobalCaptureBindsOtherThreads) {
  for (const CUstreamCaptureMode mode :
       {CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_GLOBAL}) {
    ok(cuStreamBeginCapture(a, mode));
    std::thread([&] {
      CUdeviceptr pointer = 0;
      ok(cuCtxSetCurrent(context));
      EXPECT_EQ(cuMemAlloc(&pointer, 4), mode == CU_STREAM_CAPTURE_MODE_GLOBAL ? kUnsupported : CUDA_SUCCESS);
    }).join();
    replay(0);
  }
}

TEST_F(Streams, TheLegacyStreamIsBarredWhileABlockingStreamCaptures) {
  a = make_stream(CU_STREAM_DEFAULT);
  ok(cuStreamBeginCapture(a, CU_STREAM_CAPTURE_MODE_RELAXED));
  EXPECT_EQ(cuMemsetD8(x, 0, 4), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_EQ(replay(1), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

}  // namespace
}  // namespace sim::test
