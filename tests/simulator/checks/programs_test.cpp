// Ordinary CUDA C++, as NVRTC compiles it for old and new chips, against the same sums on the host.
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "checks/harness.hpp"

namespace sim::test {
namespace {

constexpr int kThreads = 64;

class Program : public Simulator, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    Simulator::SetUp();
    set("BPLG_SIM_ARCH", GetParam());
  }

  // The kernel takes y, which starts as zeros; thread t must leave expected(t) in y[t].
  void expect(const std::string& source, const std::function<long(int)>& expected) {
    const CUdeviceptr y = upload(std::vector<long>(kThreads));
    ok(run(load(source, {"--device-int128"}), {1, kThreads}, y));
    std::vector<long> wanted;
    for (int t = 0; t < kThreads; ++t) wanted.push_back(expected(t));
    EXPECT_EQ(download<long>(y, kThreads), wanted);
  }
};

TEST_P(Program, LanesLeaveNestedLoopsAtDifferentTimes) {
  expect(R"(KERNEL(long* y) {
              for (int start = 1; start <= t; ++start)
                for (long n = start; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) y[t] += n % 7;
            })",
         [](int t) {
           long sum = 0;
           for (int start = 1; start <= t; ++start) {
             for (long n = start; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) sum += n % 7;
           }
           return sum;
         });
}

TEST_P(Program, AJumpTableSendsEachLaneItsOwnWay) {
  expect(R"(KERNEL(long* y) {
              asm("{ ways: .branchtargets a, b, c; brx.idx %1, ways;"
                  "a: mov.b64 %0, 10; bra done; b: mov.b64 %0, 20; bra done; c: mov.b64 %0, 30; done: }"
                  : "=l"(y[t]) : "r"(t % 3));
            })",
         [](int t) { return 10 + 10 * (t % 3); });
}

TEST_P(Program, CallsPassStructsAndPointersToEverySpace) {
  expect(R"(struct Pair { double a; signed char b; };
            __device__ __noinline__ long peek(const long* p) { return *p; }
            __device__ __noinline__ Pair add(Pair x, const long* p) {
              if (x.b % 2) return {x.a, -1};
              return {x.a + peek(p), x.b};
            }
            KERNEL(long* y) {
              __shared__ long s[64];
              long own[2] = {100, 200};
              s[t] = 300;
              const Pair z = add(add({1.0, (signed char)t}, own + t / 32), t % 4 ? s + t : y + t);
              y[t] = long(z.a) + z.b;
            })",
         [](int t) { return t % 2 != 0 ? 0 : 1 + (t < 32 ? 100 : 200) + (t % 4 != 0 ? 300 : 0) + t; });
}

TEST_P(Program, ModuleVariablesStartWithTheirInitialisers) {
  expect(R"(__constant__ short small[4] = {-1, 2};
            __device__ long large[3] = {10, 20, 30};
            __device__ long* tail = large + 1;
            KERNEL(long* y) { y[t] = small[t % 4] + tail[t % 2]; })",
         [](int t) {
           return std::vector<long>{19, 32, 20, 30}[t % 4];
         });
}

TEST_P(Program, ShufflesStayInTheirSegments) {
  expect(R"(KERNEL(long* y) {
              y[t] = __shfl_up_sync(~0u, t, 3, 8) + 100 * __shfl_down_sync(~0u, t, 5, 16) +
                     10000 * __shfl_xor_sync(~0u, long(t), 9) + 1000000 * __shfl_sync(~0u, t, 6, 4);
            })",
         [](int t) {
           return (t % 8 < 3 ? t : t - 3) + 100 * (t % 16 > 10 ? t : t + 5) + 10000 * (t ^ 9) +
                  1000000 * (t / 4 * 4 + 2);
         });
}

TEST_P(Program, VotesCountOnlyTheLanesOfTheirMask) {
  expect(R"(KERNEL(long* y) {
              const unsigned half = t & 16 ? 0xffff0000 : 0xffff;
              y[t] = 4L * __ballot_sync(half, t % 4 == 0) + 2 * __any_sync(half, t == 17) + __all_sync(half, t > 0);
            })",
         [](int t) {
           return 4 * ((t & 16) != 0 ? 0x11110000L : 0x1111L) + (t / 16 == 1 ? 2 : 0) + (t >= 16 ? 1 : 0);
         });
}

TEST_P(Program, WarpReductionsAndMatchesSeeEveryLane) {
  expect(R"(KERNEL(long* y) {
              y[t] = __popc(__match_any_sync(~0u, int(t % 32 < 5)));
            #if __CUDA_ARCH__ >= 800
              y[t] += __reduce_add_sync(~0u, t % 32) + __reduce_min_sync(~0u, -(t % 32)) - (496 - 31);
            #endif
            })",
         [](int t) { return t % 32 < 5 ? 5 : 27; });
}

TEST_P(Program, BlockBarriersReducePredicates) {
  expect(R"(KERNEL(long* y) {
              y[t] = 4 * __syncthreads_count(t % 3 == 0) + 2 * __syncthreads_or(t == 40) + __syncthreads_and(t);
            })",
         [](int) { return 4 * 22 + 2; });
}

TEST_P(Program, AtomicsLoseNoUpdate) {
  expect(R"(KERNEL(long* y) {
              __shared__ int most, once;
              __shared__ unsigned wrapped;
              __shared__ float sum;
              if (t == 0) most = -99, once = 0, wrapped = 0, sum = 0;
              __syncthreads();
              atomicMax(&most, t - 70), atomicCAS(&once, 0, 5), atomicInc(&wrapped, 9), atomicAdd(&sum, 0.5f);
              atomicAdd((unsigned long long*)y + 4, t);
              __syncthreads();
              if (t < 4) y[t] = t == 0 ? most : t == 1 ? once : t == 2 ? long(wrapped) : long(sum);
            })",
         [](int t) {
           return t < 5 ? std::vector<long>{-7, 5, 4, 32, 2016}[t] : 0;
         });
}

TEST_P(Program, WideProductsMatchTheHosts) {
  expect(
      "KERNEL(long* y) { y[t] = (unsigned __int128)(~0ul - t) * (~0ul / 3) % (0xffffffff00000001 - t); }",
      [](int t) {
        return static_cast<long>(static_cast<__uint128_t>(~0UL - t) * (~0UL / 3) % (0xffffffff00000001 - t));
      });
}

TEST_P(Program, NvidiasMathLibraryKeepsItsAccuracy) {
  CUfunction kernel = load(R"(
      template <class T> __device__ void fill(double* y, T a) {
        y[0] = sin(a * 100000), y[1] = exp(a), y[2] = log(a), y[3] = pow(a, T(2.5)), y[4] = atan2(a, T(3));
        y[5] = hypot(a, T(2)), y[6] = fmod(a * 64, T(3)), y[7] = 1 / sqrt(a);
      }
      KERNEL(double* y) { fill(y + 16 * t, (t + 1) / 8.0f), fill(y + 16 * t + 8, (t + 1) / 8.0); })");
  const CUdeviceptr y = allocate(sizeof(double) * 16 * kThreads);
  ok(run(kernel, {1, kThreads}, y));
  const auto results = download<double>(y, size_t{16} * kThreads);
  for (int t = 0; t < kThreads; ++t) {
    const double a = (t + 1) / 8.0;
    const double exact[] = {std::sin(a * 100000), std::exp(a),      std::log(a),          std::pow(a, 2.5),
                            std::atan2(a, 3),     std::hypot(a, 2), std::fmod(a * 64, 3), 1 / std::sqrt(a)};
    for (int i = 0; i < 16; ++i) {
      EXPECT_NEAR(results[16 * t + i], exact[i % 8], std::fabs(exact[i % 8]) * (i < 8 ? 5e-7 : 1e-15))
          << i << " of " << a;
    }
  }
}

TEST_P(Program, ALargeParameterIsIndexedAtRunTime) {
  struct Parameters {
    signed char sign;
    short table[3000];
    CUdeviceptr y;
  } parameters{-1, {}, allocate(sizeof(int) * kThreads)};
  std::vector<int> expected;
  for (int t = 0; t < kThreads; ++t) {
    parameters.table[47 * t] = static_cast<short>(t);
    expected.push_back(-t);
  }
  CUfunction kernel = load(R"(struct P { signed char sign; short table[3000]; int* y; };
                              __device__ __noinline__ int entry(const P& p) { return p.table[47 * t]; }
                              KERNEL(const __grid_constant__ P p) { p.y[t] = p.sign * entry(p); })");
  ok(run(kernel, {1, kThreads}, parameters));
  EXPECT_EQ(download<int>(parameters.y, kThreads), expected);
}

TEST_P(Program, GridsAndBlocksHaveThreeAxes) {
  CUfunction kernel = load(R"(KERNEL(int* y) {
      const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      const int i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + t;
      y[i] = i;
    })");
  std::vector<int> expected(size_t{2} * 3 * 4 * 5 * 3 * 7);
  std::iota(expected.begin(), expected.end(), 0);
  CUdeviceptr y = allocate(4 * expected.size());
  size_t size = sizeof y;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &y, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  ok(cuLaunchKernel(kernel, 2, 3, 4, 5, 3, 7, 0, nullptr, nullptr, extra));
  EXPECT_EQ(download<int>(y, expected.size()), expected);
}

// sm_100 and later have a newer compiler behind them, which writes other PTX.
INSTANTIATE_TEST_SUITE_P(Simulator, Program, testing::Values("sm_75", "sm_90", "sm_120"),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
}  // namespace sim::test
