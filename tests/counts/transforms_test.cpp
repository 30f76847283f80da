// What the transforms cost on a simulated sm_90: launches, traffic, bank conflicts, instructions, spills,
// resident warps and the width of accesses. These counts stand in for time. A measured time on a GPU
// overrides one, and the test that guards it. Each case prints its figures.
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>

#include "tests/counts/cost.hpp"
#include "tests/support/environment.hpp"

namespace bplg::test {
namespace {

class TransformCounts : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    if (detail::gpu_info(0).arch != 90) GTEST_SKIP() << "the figures are for sm_90";
  }
};

// `usual` by default, and every power of two from `least` to `most` in the full run.
std::vector<Size> powers_of_two(Size least, Size most, std::vector<Size> usual) {
  if (!full()) return usual;
  std::vector<Size> all;
  for (Size n = least; n <= most; n *= 2) all.push_back(n);
  return all;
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
  for (const Size n : full() ? std::vector<Size>{12, 30, 60, 96, 100, 243, 360, 1000, 1001, 1536, 3125}
                             : std::vector<Size>{1000}) {
    const Cost cost = cost_of(Function::fft, float32, batch_of(n));
    EXPECT_EQ(cost.launches, 1) << cost.name;
    EXPECT_LE(cost.conflicts, 1.3) << cost.name;
    expect_resident(cost);
  }
}

// What a tuning file says of these lengths may differ.
Transform by_rule() {
  Transform transform(Function::fft);
  transform.policy = Policy{};
  return transform;
}

TEST_F(TransformCounts, TheRuleMovesSixteenBytesAtATimeUnlessRadix32SavesAnExchange) {
  std::vector<Size> lengths = powers_of_two(32, 8192, {64, 4096});
  lengths.push_back(1000);
  for (const Size n : lengths) {
    const Cost cost = cost_of(by_rule(), float32, batch_of(n));
    EXPECT_EQ(cost.exchanged, n <= 1024 && n != 1000 ? 1 : 2) << cost.name;
    if (n == 512 || n == 1024) continue;
    EXPECT_EQ(cost.global_width, 16) << cost.name;
    EXPECT_GT(cost.shared_width, n == 32 ? 0 : 10) << cost.name;
  }
  if (!full()) return;
  EXPECT_EQ(cost_of(by_rule().along({0}), float32, {256, 64}).global_width, 16);
}

TEST_F(TransformCounts, ALineWithinAWarpNeedsNoBarrierOfTheBlock) {
  for (const Size n : full() ? std::vector<Size>{64, 256, 512, 1024} : std::vector<Size>{64})
    EXPECT_EQ(cost_of(by_rule(), float32, batch_of(n)).barriers, 0) << n;
}

TEST_F(TransformCounts, OnePlanMovesAsMuchAtATimeAsEachPointerAllows) {
  const Dims shape = batch_of(64);
  const Array x = random_array(complex64, shape, 1);
  const Array expected = by_rule().expected(x, shape);
  const Array aligned = x.to(Device::cuda());
  const Plan plan = by_rule().plan(aligned, aligned);
  const Array room(float32, {2 * x.size() + 4}, Device::cuda());
  for (const int alignment : {16, 8, 4}) {
    const Array out = room.alias(complex64, shape, aligned.strides(), alignment);
    EXPECT_EQ(count_launches({aligned, out}, [&] { plan(aligned, out); }).global_width, alignment);
    EXPECT_TRUE(is_close(out, expected)) << alignment;
  }
}

TEST_F(TransformCounts, LongerPowersOfTwoTakeTwoCoalescedPasses) {
  for (const Size n : powers_of_two(32768, Size{1} << 22, {Size{1} << 18})) {
    const Cost cost = cost_of(Function::fft, float32, {n});
    EXPECT_EQ(cost.launches, 2) << cost.name;
    EXPECT_LE(cost.worst_launch_traffic, 1.1) << cost.name;
    expect_resident(cost);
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
      const Cost cost = cost_of(transform, float32, batch_of(n));
      expect_one_clean_launch(cost, transform.is_fourier() ? 1.3 : 1.1);
      EXPECT_LE(cost.conflicts, 1.3) << cost.name;
    }
    if (full())
      expect_one_clean_launch(cost_of(transform, float64, batch_of(16384)),
                              transform.is_fourier() ? 1.3 : 1.1);
  }
}

TEST_F(TransformCounts, APrimeUnder2048IsOneLaunch) {
  for (const Size n : full() ? std::vector<Size>{17, 31, 127, 257, 1009, 2039} : std::vector<Size>{2039}) {
    for (const ElementType precision : full() ? std::vector{float32, float64} : std::vector{float32}) {
      const Cost cost = cost_of(Function::fft, precision, {8, n});
      EXPECT_EQ(cost.launches, 1) << cost.name;
      expect_resident(cost);
    }
  }
}

void expect_a_launch_an_axis(const Transform& transform, const Dims& shape) {
  const Cost cost = cost_of(transform, float32, shape);
  EXPECT_LE(cost.launches, static_cast<int>(transform.axes.size())) << cost.name;
  EXPECT_LE(cost.worst_launch_traffic, 1.1) << cost.name;
  expect_resident(cost);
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

TEST_F(TransformCounts, AnInverseRealFftThatStaysOnChipNeedsNoWorkspace) {
  const Transform transform = Transform(Function::irfft).along({1, 2});
  const Dims shape{4, 16, 16};
  EXPECT_EQ(cost_of(transform, float32, shape).launches, 1);
  const InputView in(nullptr, complex64, transform.input_shape(shape), Device::cuda());
  EXPECT_EQ(transform.plan(in, OutputView(nullptr, float32, shape, Device::cuda())).workspace_bytes(), 0U);
}

}  // namespace
}  // namespace bplg::test
