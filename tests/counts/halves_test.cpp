// Exchanges in halves, on the chip with the least shared memory. The default run has one case of them, in
// architectures_test.cpp.
#include <bplg/algorithms/butterfly.hpp>

#include "operators/wide_probe.hpp"
#include "tests/counts/cost.hpp"
#include "tests/engine/definition.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

template <class Body>
void on_sm_75(Body body) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs this";
  const ScopedVariable architecture("BPLG_SIM_ARCH", "sm_75");
  in_fresh_process(body);
}

// cost_of checks the result.
void expect_halves(const Transform& transform, const Dims& shape) {
  const Cost cost = cost_of(transform, float64, shape);
  EXPECT_TRUE(cost.in_halves) << cost.name;
  EXPECT_LE(cost.conflicts, 1.3) << cost.name;
  expect_resident(cost);
}

TEST(Halves, KeepSixteenWarpsResidentWithRadicesOfElevenAndThirteen) {
  on_sm_75([] {
    // Three problems a block, with the last block short; blocks that make 18 warps; two passes.
    for (const Size n : {2197, 1573, 4095}) expect_halves(Function::fft, {7, n});
  });
}

TEST(Halves, ServeTheStepsAroundAnFft) {
  on_sm_75([] {
    expect_halves(Function::ifft, {3, 1080});
    expect_halves(Function::rfft, {3, 2160});
    expect_halves(Function::irfft, {3, 2160});
    expect_halves(Function::dct, {3, 2160});
    expect_halves(Function::fft, {3, 1009});
  });
}

TEST(Halves, ServeAStridedAxis) {
  on_sm_75([] { expect_halves(Transform(Function::fft).along({0}), {1080, 7}); });
}

TEST(Halves, WorkInPlaceOnMemoryThatIsAlignedOnlyForItsParts) {
  on_sm_75([] {
    const Transform transform(Function::fft);
    const Array x = random_array(complex128, {3, 1080}, 1);
    const Array aligned = x.to(Device::cuda());
    const Array room(float64, {2 * x.size() + 1}, Device::cuda());
    const Array y = room.alias(complex128, x.shape(), aligned.strides(), 8);
    const Plan plan = transform.plan(y, y);
    ASSERT_TRUE(exchanges_in_halves(plan));
    plan(aligned, y);
    plan(y, y);
    EXPECT_TRUE(is_close(y, transform.expected(transform.expected(x, x.shape()), x.shape()), 4e-15));
  });
}

TEST(Halves, ServeAUsersStateWhateverItHolds) {
  on_sm_75([] {
    // A line within a warp; a long line; a strided one.
    const std::pair<Dims, std::vector<int>> cases[] = {{{37, 64}, {1}}, {{3, 512}, {1}}, {{64, 40}, {0}}};
    for (const auto& [shape, axes] : cases) {
      const Array x(ElementType::uint32, shape, Device::cuda());
      const Plan plan =
          plan_butterfly(user::WideProbe{}, x.as<std::uint32_t>(), x.as<std::uint32_t>(), along(axes));
      EXPECT_TRUE(exchanges_in_halves(plan)) << plan.explain();
      EXPECT_TRUE(follows_definition<std::uint32_t>(user::WideProbe{}, shape, Device::cuda(), along(axes)));
    }
  });
}

TEST(Halves, GiveWayToAPolicyThatNamesAnExchange) {
  on_sm_75([] {
    Transform transform(Function::fft);
    transform.policy.emplace().exchange = Policy::Exchange::shared;
    const Cost cost = cost_of(transform, float64, {3, 1080});
    EXPECT_FALSE(cost.in_halves);
    EXPECT_EQ(cost.shared_width, 16);
  });
}

}  // namespace
}  // namespace bplg::test
