// What the transforms cost on a simulated sm_90: launches, traffic, bank conflicts, instructions and spills.
// These counts stand in for time. A measured time on a GPU overrides one, and the test that guards it.
// Each case prints its figures.
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>

#include "tests/support/counts.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

class TransformCounts : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    if (detail::gpu_info(0).arch != 90) GTEST_SKIP() << "the figures are for sm_90";
  }
};

struct Cost : Counts {
  std::string name;
  double instructions_a_point;
};

Cost cost_of(const Transform& transform, ElementType precision, const Dims& shape) {
  const Array in =
      random_array(transform.input_type(precision), transform.input_shape(shape), 1, Device::cuda());
  const Array out(transform.output_type(precision), transform.output_shape(shape), Device::cuda());
  const Plan plan = transform.plan(in, out);
  const Counts counts = count_launches({in, out}, [&] { plan(in, out); });
  Cost cost{
      counts, detail::text(transform, ' ', name_of(precision), ' ', shape),
      static_cast<double>(counts.thread_instructions) / static_cast<double>(detail::checked_count(shape))};
  std::cout << cost.name << ": " << counts << ", instructions a point "
            << std::lround(cost.instructions_a_point) << std::endl;

  // A kernel that skipped its work would count well.
  Transform on_cpu = transform;
  on_cpu.device = Device::cpu();
  EXPECT_TRUE(is_close(out, on_cpu.result(in.host(), shape), 2 * tolerance(precision))) << cost.name;
  EXPECT_EQ(static_cast<int>(plan.passes().size()), cost.launches) << cost.name;
  return cost;
}

// Enough rows to fill whole blocks.
Dims batch_of(Size length) { return {std::max<Size>(32768 / length, 2), length}; }

// `usual` by default, and every power of two from `least` to `most` in the full run.
std::vector<Size> powers_of_two(Size least, Size most, std::vector<Size> usual) {
  if (!full()) return usual;
  std::vector<Size> all;
  for (Size n = least; n <= most; n *= 2) all.push_back(n);
  return all;
}

void expect_one_clean_launch(const Cost& cost, double traffic) {
  EXPECT_EQ(cost.launches, 1) << cost.name;
  EXPECT_LE(cost.traffic, traffic) << cost.name;
  EXPECT_EQ(cost.local_bytes, 0) << cost.name;
}

TEST_F(TransformCounts, AFloatPowerOfTwoIsOneLeanLaunch) {
  for (const Size n : powers_of_two(8, 16384, {8, 64, 512, 4096, 16384})) {
    const Cost cost = cost_of(Function::fft, float32, batch_of(n));
    expect_one_clean_launch(cost, 1.05);
    EXPECT_LE(cost.conflicts, 1.05) << cost.name;
    EXPECT_LE(cost.instructions_a_point, n <= 4096 ? 90 : 110) << cost.name;
  }
}

TEST_F(TransformCounts, ADoublePowerOfTwoIsOneLaunch) {
  for (const Size n : powers_of_two(8, 8192, {32, 8192})) {
    const Cost cost = cost_of(Function::fft, float64, batch_of(n));
    expect_one_clean_launch(cost, 1.05);
    EXPECT_LE(cost.conflicts, 1.05) << cost.name;
  }
}

TEST_F(TransformCounts, OtherLengthsHaveFewBankConflicts) {
  for (const Size n :
       full() ? std::vector<Size>{12, 60, 100, 243, 360, 1000, 1001, 1536, 3125} : std::vector<Size>{1000}) {
    const Cost cost = cost_of(Function::fft, float32, batch_of(n));
    EXPECT_EQ(cost.launches, 1) << cost.name;
    EXPECT_LE(cost.conflicts, 1.3) << cost.name;
  }
}

TEST_F(TransformCounts, LongerPowersOfTwoTakeTwoCoalescedPasses) {
  for (const Size n : powers_of_two(32768, Size{1} << 22, {Size{1} << 18})) {
    const Cost cost = cost_of(Function::fft, float32, {n});
    EXPECT_EQ(cost.launches, 2) << cost.name;
    EXPECT_LE(cost.worst_launch_traffic, 1.1) << cost.name;
  }
}

TEST_F(TransformCounts, TheLongestTakeAtMostThreePasses) {
  for (const int power : full() ? std::vector{22, 23, 26, 30} : std::vector{22, 30}) {
    const OutputView data(nullptr, complex64, {Size{1} << power}, Device::cuda());
    const std::vector<PassInfo> passes = plan_fft(data, data).passes();
    std::cout << "fft float32 2^" << power << ": passes " << passes.size() << '\n';
    EXPECT_LE(passes.size(), power <= 22 ? 2U : 3U) << "2^" << power;
    for (const PassInfo& pass : passes) EXPECT_EQ(pass.local_bytes, 0U) << "2^" << power;
  }
}

TEST_F(TransformCounts, RealTransformsAreOneLaunch) {
  const std::pair<Transform, std::vector<Size>> cases[] = {
      {Function::rfft, {16, 1024}},      {Function::irfft, {256}},     {Function::dht, {4096}},
      {{Function::dct, 2}, {16, 16384}}, {{Function::dct, 3}, {1024}}, {{Function::dct, 4}, {128}},
      {{Function::dst, 2}, {512}},       {{Function::dst, 3}, {32}},   {{Function::dst, 4}, {2048}}};
  for (const auto& [transform, usual] : cases) {
    for (const Size n : powers_of_two(16, 16384, usual)) {
      expect_one_clean_launch(cost_of(transform, float32, batch_of(n)), transform.is_fourier() ? 1.3 : 1.1);
    }
    if (full())
      expect_one_clean_launch(cost_of(transform, float64, batch_of(16384)),
                              transform.is_fourier() ? 1.3 : 1.1);
  }
}

TEST_F(TransformCounts, APrimeUnder2048IsOneLaunch) {
  for (const Size n : full() ? std::vector<Size>{17, 31, 127, 257, 1009, 2039} : std::vector<Size>{2039}) {
    EXPECT_EQ(cost_of(Function::fft, float32, {8, n}).launches, 1) << n;
    if (!full()) continue;
    EXPECT_EQ(cost_of(Function::fft, float64, {8, n}).launches, 1) << n;
  }
}

void expect_a_launch_an_axis(const Transform& transform, const Dims& shape) {
  const Cost cost = cost_of(transform, float32, shape);
  EXPECT_LE(cost.launches, static_cast<int>(transform.axes.size())) << cost.name;
  EXPECT_LE(cost.worst_launch_traffic, 1.1) << cost.name;
}

TEST_F(TransformCounts, ASquareTakesACoalescedLaunchAnAxis) {
  expect_a_launch_an_axis(Transform(Function::fft).along({0, 1}), {1024, 1024});
  expect_a_launch_an_axis(Transform(Function::dct).along({0, 1}), {1024, 1024});
}

TEST_F(TransformCounts, AVolumeTakesACoalescedLaunchAnAxis) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs this";
  expect_a_launch_an_axis(Transform(Function::fft).along({0, 1, 2}), {128, 128, 128});
  expect_a_launch_an_axis(Transform(Function::fft).along({0, 1}), {512, 512, 16});
}

TEST_F(TransformCounts, AxesThatFitOneBlockShareALaunch) {
  EXPECT_EQ(cost_of(Transform(Function::dct).along({1, 3}), float32, {8, 8, 16, 8}).launches, 1);
  EXPECT_EQ(cost_of(Transform(Function::fft).along({1, 2}), float32, {4, 64, 64}).launches, 1);
  EXPECT_EQ(cost_of(Transform(Function::fft).along({1, 2, 3}), float32, {4, 16, 16, 16}).launches, 1);
}

}  // namespace
}  // namespace bplg::test
