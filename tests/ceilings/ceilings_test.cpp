// Launches, spills and the ceiling of shapes that users have, at their real sizes. The ceiling is a plain
// copy's time over the modelled time. A measured time overrides it, and then corrects the model. Each case
// prints its figures.
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>

#include "tests/ceilings/jobs.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

using detail::text;

struct Guard {
  Job job;
  std::size_t launches;
  double ceiling;
  bool usual = true;              // else only the full run takes it
  bool has_lean_fallback = true;  // else that has arrays in local memory
};

void PrintTo(const Guard& guard, std::ostream* stream) { *stream << guard.job.name; }

Modelled expect_within(const Guard& guard) {
  Modelled modelled = guard.job.model();
  std::cout << "sm_" << detail::gpu_info(0).arch << ' ' << guard.job.name << ": " << modelled << std::endl;
  EXPECT_EQ(modelled.launches.size(), guard.launches) << guard.job.name;
  EXPECT_EQ(guard.has_lean_fallback ? modelled.local_bytes : modelled.launches[0].local_bytes, 0)
      << guard.job.name;
  EXPECT_GE(modelled.ceiling, guard.ceiling) << guard.job.name;
  // No call can beat a copy, but for the luck of the sample.
  EXPECT_LE(modelled.ceiling, 1.02) << guard.job.name;
  return modelled;
}

Job rows(const Transform& transform, Size length, ElementType precision = float32) {
  return transform_job(transform, precision, batch_of(length));
}

Job along(Function function, const Dims& shape, const std::vector<int>& axes) {
  return transform_job(Transform(function).along(axes), float32, shape);
}

std::vector<Guard> transform_guards() {
  const auto scan = [](const InputView& in, const OutputView& out) { return plan_scan(in, out); };
  const auto sort = [](const InputView& in, const OutputView& out) { return plan_sort(in, out); };
  return {{rows(Function::fft, 16), 1, 0.95},
          {rows(Function::fft, 64), 1, 0.95},
          {rows(Function::fft, 256), 1, 0.95, false},
          {rows(Function::fft, 1024), 1, 0.95},
          {rows(Function::fft, 4096), 1, 0.95},
          {rows(Function::fft, 16384), 1, 0.9},
          {rows(Function::fft, 1000), 1, 0.95},
          {rows(Function::fft, 3000), 1, 0.95, false},
          {rows(Function::fft, 1009), 1, 0.62},
          {rows(Function::fft, 1024, float64), 1, 0.95},
          {rows(Function::fft, 1080, float64), 1, 0.95, false},
          {rows(Function::fft, 1 << 15), 2, 0.46},
          {rows(Function::fft, 1 << 16), 2, 0.46, false},
          {rows(Function::fft, 1 << 18), 2, 0.46, false},
          {rows(Function::fft, 1 << 20), 2, 0.46},
          {rows(Function::fft, 1 << 16, float64), 2, 0.46, false},
          {rows(Function::rfft, 1 << 17), 3, 0.31, false},
          {along(Function::fft, {32, 1024, 1024}, {1, 2}), 2, 0.46},
          {along(Function::fft, {256, 256, 256}, {0, 1, 2}), 3, 0.31, false},
          {along(Function::fft, {8192, 64, 64}, {1, 2}), 1, 0.95},
          {along(Function::fft, {512, 2048}, {0}), 1, 0.9},
          {along(Function::fft, {2048, 5000, 3}, {1}), 1, 0.85, false},
          {rows(Function::rfft, 4096), 1, 0.95},
          {rows(Function::irfft, 1024), 1, 0.95, false},
          {rows(Function::dht, 1024), 1, 0.95},
          {rows(Function::dct, 4096), 1, 0.95},
          {rows({Function::dst, 4}, 256), 1, 0.95, false},
          {along(Function::dct, {8, 2048, 2048}, {1, 2}), 2, 0.46},
          {along(Function::dct, {512, 8, 1024, 8}, {1, 3}), 1, 0.76, false},
          {convolution_job(float32, batch_of(4096)), 1, 0.9},
          {convolution_job(float32, batch_of(4000)), 1, 0.89, false},
          {convolution_job(float32, batch_of(3999)), 1, 0.7, false},
          {convolution_job(complex64, batch_of(1024)), 1, 0.95, false},
          {builtin_job("scan", scan, batch_of(4096)), 1, 0.95},
          {builtin_job("scan", scan, {1, 1 << 25}), 3, 0.52},
          {builtin_job("sort", sort, batch_of(64)), 1, 0.95},
          {builtin_job("sort", sort, batch_of(1024)), 1, 0.41, false},
          {builtin_job("sort", sort, batch_of(32768)), 1, 0.24, false},
          {builtin_job("sort", sort, batch_of(65536)), 9, 0.085, false}};
}

Job contiguous(Size length, ElementType type = float32) { return solve_job(type, batch_of(length), 1); }
Job interleaved(Size length, Size systems, ElementType type = float32) {
  return solve_job(type, {length, systems}, 0);
}

std::vector<Guard> solver_guards() {
  return {{contiguous(16), 2, 0.9, false},
          {contiguous(64), 2, 0.9},
          {contiguous(513), 2, 0.9},
          {contiguous(4096), 2, 0.9, false},
          {contiguous(512, float64), 2, 0.9},
          {contiguous(1000, complex64), 2, 0.9, false},
          {interleaved(129, 262145), 2, 0.9},
          {interleaved(300, 65537), 2, 0.9, false},
          // The model prefers two narrow blocks, at 0.94, but an H100 is faster with one wide one.
          {interleaved(513, 65537), 2, 0.89},
          {interleaved(513, 32769, float64), 2, 0.89, false},
          {interleaved(433, 32769, float64), 2, 0.9},  // three blocks would starve L1
          {solve_job(float32, {256, 256, 256}, 1, 1), 2, 0.85},
          {solve_job(float64, {256, 256, 256}, 0, 2), 2, 0.85, false},
          {solve_job(float32, {8192, 1024, 3}, 1), 2, 0.9},
          {interleaved(4096, 8193), 2, 0.38}};
}

// 512 rows of floats, interleaved and contiguous.
std::vector<Guard> family_guards() {
  using Method = TridiagonalMethod;
  std::vector<Guard> all;
  for (const int axis : {0, 1}) {
    const Dims shape = axis == 0 ? Dims{512, 65536} : Dims{65536, 512};
    const auto classic = [&](Method method) { return solve_job(float32, shape, axis, 0, method); };
    all.insert(all.end(), {{classic(Method::cr), 1, 0.8},
                           {classic(Method::wang_mou), 1, 0.6, axis == 0},
                           {classic(Method::ladner_fischer), 1, 0.6, axis == 1},
                           {classic(Method::pcr), 1, 0.3, axis == 1},
                           {one_matrix_job(shape, axis, false), 3, axis == 0 ? 0.78 : 0.83, axis == 0},
                           {one_matrix_job(shape, axis, true), 2, axis == 0 ? 0.8 : 0.85, axis == 1},
                           {pentadiagonal_job(shape, axis), 2, 0.8, axis == 1, false}});
  }
  return all;
}

class OnAnH100 : public testing::TestWithParam<Guard> {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    if (detail::gpu_info(0).arch != 90) GTEST_SKIP() << "the figures are for sm_90";
    if (!GetParam().usual && !full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  }
};

using ATransform = OnAnH100;
using ASolve = OnAnH100;
using AnotherSolver = OnAnH100;

TEST_P(ATransform, KeepsItsCeiling) { expect_within(GetParam()); }

TEST_P(AnotherSolver, KeepsItsCeiling) { expect_within(GetParam()); }

TEST_P(ASolve, KeepsItsCeilingAndItsIdleFallbackCostsUnderThreePercent) {
  const Modelled modelled = expect_within(GetParam());
  const ModelledLaunch& fallback = modelled.launches.back();
  EXPECT_LE(fallback.blocks, 8 * detail::gpu_info(0).multiprocessors);
  EXPECT_LT(fallback.seconds, 0.03 * modelled.seconds);
}

INSTANTIATE_TEST_SUITE_P(, ATransform, testing::ValuesIn(transform_guards()));
INSTANTIATE_TEST_SUITE_P(, AnotherSolver, testing::ValuesIn(family_guards()));
INSTANTIATE_TEST_SUITE_P(, ASolve, testing::ValuesIn(solver_guards()));

// A filter for each line has to come from DRAM, so the model sees every wait for it.
TEST(ARealConvolution, WaitsOnceForItsSignalAndOnceForItsFilter) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const ModelledLaunch launch = filter_bank_job(batch_of(4096)).model().launches.back();
  EXPECT_EQ(launch.load_rounds, 2 * launch.blocks);
}

TEST(OnAnH100AtEveryLength, SolvesOfAnOddBatchOrInAHaloKeepFourFifthsOfACopysSpeed) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full() || detail::gpu_info(0).arch != 90) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it, for sm_90";
  for (const ElementType type : {float32, float64}) {
    // The worst are just past a length at which a system takes another warp.
    for (const Size length : {129, 137, 145, 205, 217, 257, 273, 289, 361, 433, 505, 513}) {
      expect_within({interleaved(length, 65537, type), 2, 0.8});
      expect_within({solve_job(type, {length, 65536}, 0, 1), 2, 0.8});
    }
  }
}

// The ceilings of guards_of.
struct Chip {
  const char* name;
  std::vector<double> ceilings;
};

void PrintTo(const Chip& chip, std::ostream* stream) { *stream << chip.name; }

// Each has a process, since a process sees one architecture.
class OnAnotherChip : public testing::TestWithParam<Chip> {
 protected:
  template <class Body>
  static void on_chip(Body body) {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    const ScopedVariable architecture("BPLG_SIM_ARCH", GetParam().name);
    in_fresh_process([&] {
      ASSERT_EQ(text("sm_", detail::gpu_info(0).arch), GetParam().name);
      body();
    });
  }
};

std::vector<Guard> guards_of(const Chip& chip) {
  const auto ceiling = [&](std::size_t i) { return chip.ceilings.at(i); };
  return {{rows(Function::dct, 1024), 1, ceiling(0)},
          {rows(Function::fft, 4096), 1, ceiling(1), false},
          {rows(Function::fft, 1080), 1, ceiling(2), false},
          {rows(Function::fft, 2048, float64), 1, ceiling(3), false},
          {contiguous(512), 2, ceiling(4), false},
          {interleaved(513, 65537), 2, ceiling(5), false}};
}

TEST_P(OnAnotherChip, CommonShapesKeepTheirCeilings) {
  on_chip([] {
    for (const Guard& guard : guards_of(GetParam())) {
      if (guard.usual || full()) expect_within(guard);
    }
  });
}

// A sampled launch leaves no results, and each chip has kernels of its own. NVRTC 13.0 compiles the first of
// these wrongly for sm_100 unless it is given an option.
TEST_P(OnAnotherChip, TransformsAreRight) {
  on_chip([] {
    std::vector<std::tuple<Transform, ElementType, Size>> cases{{Function::dct, float32, 1024}};
    for (const Size length : {8, 4096, 16384, 1080}) cases.emplace_back(Function::fft, float32, length);
    for (const Size length : {2048, 1573, 3000}) cases.emplace_back(Function::fft, float64, length);
    cases.insert(cases.end(), {{Function::rfft, float32, 1024}, {Function::dht, float64, 256}});
    for (std::size_t i = 0; i < (full() ? cases.size() : 1); ++i) {
      const auto& [transform, precision, length] = cases[i];
      const Dims shape{11, length};
      const Array in = random_array(transform.input_type(precision), shape, 1, Device::cuda());
      EXPECT_TRUE(is_close(transform.result(in, shape), transform.expected(in, shape))) << transform << shape;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, OnAnotherChip,
                         testing::Values(Chip{"sm_75", {0.95, 0.89, 0.95, 0.33, 0.95, 0.9}},
                                         Chip{"sm_80", {0.95, 0.95, 0.95, 0.95, 0.94, 0.93}},
                                         Chip{"sm_86", {0.95, 0.95, 0.95, 0.34, 0.95, 0.95}},
                                         Chip{"sm_89", {0.95, 0.95, 0.95, 0.54, 0.95, 0.95}},
                                         Chip{"sm_100", {0.88, 0.94, 0.95, 0.94, 0.69, 0.53}},
                                         Chip{"sm_120", {0.95, 0.94, 0.95, 0.38, 0.94, 0.94}}),
                         [](const auto& chip) { return chip.param.name; });

}  // namespace
}  // namespace bplg::test
