// Short lines that run as products with a matrix.
#include <bplg/cpu/simd/isa.hpp>

#include "tests/cpu/sets.hpp"
#include "tests/support/dry_run.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

bool multiplies(const Plan& plan) {
  return plan.passes().front().schedule.find("a matrix") != std::string::npos;
}

TEST(CpuMatrix, EachInstructionSetMultipliesLinesOfEveryShortLength) {
  for_each_set(false, [](auto /*isa*/) {
    int products = 0;
    for (const Transform& transform :
         {Transform(Function::rfft), Transform(Function::irfft), Transform(Function::dht),
          Transform(Function::dct, 2), Transform(Function::idst, 4), Transform(Function::ifft)}) {
      for (const ElementType precision : {float32, float64}) {
        for (Size n = 2; n <= 35; ++n) {
          // Whatever number of lines a loop takes together, 11 leaves some over.
          for (const Size lines : {1, 11}) {
            const Dims shape{lines, n};
            const Array x = random_array(transform.input_type(precision), transform.input_shape(shape), n);
            const Array y(transform.output_type(precision), transform.output_shape(shape), {}, {{}, 64});
            const Plan plan = transform.plan(x, y);
            if (!multiplies(plan)) continue;
            ++products;
            plan(x, y);
            EXPECT_TRUE(is_close(y, transform.expected(x, shape))) << transform << ' ' << shape;
            EXPECT_TRUE(y.halo_is_intact()) << transform << ' ' << shape;
          }
        }
      }
    }
    EXPECT_GT(products, 200);
  });
}

// Its roundings all err the same way, so this is the worst input for a running sum.
TEST(CpuMatrix, KeepsTheErrorBoundOnEveryConstantLine) {
  for (const Transform& transform : {Transform(Function::rfft), Transform(Function::dct)}) {
    for (const ElementType precision : {float32, float64}) {
      for (const Size n : {31, 33, 34, 37, 61, 127}) {
        const Dims shape{n};
        const Array y(transform.output_type(precision), transform.output_shape(shape));
        const Plan plan = transform.plan(Array(precision, shape, {}, {{0}}), y);
        for (int seed = 0; seed < 200; ++seed) {
          const Array x = random_array(precision, {1}, seed).alias(precision, shape, {0});
          plan(x, y);
          ASSERT_TRUE(is_close(y, transform.expected(x, shape))) << transform << ' ' << n;
        }
      }
    }
  }
}

TEST(CpuMatrix, ReadsAnyStridesAndPadsWithZeros) {
  const Transform transform = Transform(Function::dct).with(Norm::ortho);
  const Array x = random_array(float64, {3, 5, 6}, 1, {}, {{-1, 50, -7}});
  const Array y(float64, {3, 5, 8}, {}, {{-100, 9, 1}});
  const Plan plan = transform.plan(x, y);
  ASSERT_TRUE(multiplies(plan));
  plan(x, y);
  EXPECT_TRUE(is_close(y, transform.expected(x, y.shape())));
  EXPECT_TRUE(y.halo_is_intact());
}

TEST(CpuMatrix, GivesTheSameBitsInPlaceAndAtAnyThreadCount) {
  const Transform transform(Function::dct);
  const Array x = random_array(float32, {7, 1001, 12}, 1, {}, {{13000, 12, 1}});
  const Array expected = x.host();
  const Plan plan = transform.plan(x, x);
  ASSERT_TRUE(multiplies(plan));
  plan(x, expected);
  EXPECT_TRUE(is_close(expected, transform.expected(x, x.shape())));
  for (const int threads : {1, 2, 5}) {
    const Array y = x.host();
    plan(y, y, bplg::Run{nullptr, {}, threads});
    EXPECT_EQ(y.bytes(), expected.bytes()) << threads;
  }
}

TEST(CpuMatrix, LeavesThreePointsTheirExactDifferences) {
  const Array spectra(complex128, {2, 2});
  rfft(array_of(float64, {1, 2, 3, 7, 8, 9}, {2, 3}), spectra);
  EXPECT_EQ(spectra.values()[1], spectra.values()[3]);
}

TEST(CpuMatrix, KeepsTheEndsOfARealSpectrumReal) {
  const Array spectrum(complex128, {3});
  const Array signal = array_of(float64, {1, 2, 3, 5});
  const Plan forward = plan_rfft(signal, spectrum);
  ASSERT_TRUE(multiplies(forward));
  forward(signal, spectrum);
  EXPECT_EQ(spectrum.values(), (std::vector<std::complex<double>>{11, {-2, 3}, -3}));

  const Array spoilt = array_of(complex128, {{11, NAN}, {-2, 3}, {-3, NAN}});
  const Array back(float64, {4});
  const Plan inverse = plan_irfft(spoilt, back);
  ASSERT_TRUE(multiplies(inverse));
  inverse(spoilt, back);
  EXPECT_EQ(back.values(), signal.values());
}

// The baseline tests run this on a processor that has neither set.
TEST(CpuMatrix, IsPlannedForASetThatTheProcessorMayLack) {
  namespace cpu = detail::cpu;
  if (!cpu::has_wide_sets) GTEST_SKIP() << "this processor's family has one set";
  const cpu::Isa isa = cpu::builds_avx512 ? cpu::Isa::avx512 : cpu::Isa::avx2;
  DryRun dry;
  dry.target = name_of(isa);
  const Array x(float32, {100, 16});
  const Plan plan = dry(Transform(Function::dct)).plan(x, x);
  EXPECT_TRUE(multiplies(plan));
  EXPECT_EQ(plan.passes().front().schedule.rfind(cpu::name_of(isa), 0), 0U);
}

TEST(CpuMatrix, GivesWayToAPolicy) {
  const Array x(float32, {100, 8});
  Transform transform(Function::dct);
  EXPECT_TRUE(multiplies(transform.plan(x, x)));
  transform.policy.emplace().radices = {2, 2};
  const Plan plan = transform.plan(x, x);
  EXPECT_FALSE(multiplies(plan));
  EXPECT_EQ(plan.passes().front().radices, (std::vector<int>{2, 2}));
}

}  // namespace
}  // namespace bplg::test
