// The built-in transforms on lines so short that they run as straight-line kernels.
#include <bplg/cpu/simd/isa.hpp>

#include "tests/cpu/sets.hpp"
#include "tests/support/dry_run.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

namespace cpu = detail::cpu;

bool is_straight(const Plan& plan) {
  return plan.passes().front().schedule.find("a straight-line kernel") != std::string::npos;
}

// SSE2 has no such kernels.
bool has_kernels(cpu::Isa isa = cpu::chosen_isa()) {
  return isa != cpu::Isa::baseline || !cpu::has_wide_sets;
}

std::vector<Transform> transforms() {
  std::vector<Transform> all{Function::fft, Function::ifft, Function::rfft, Function::irfft, Function::dht};
  for (const int type : {2, 3, 4}) {
    all.emplace_back(Function::dct, type);
    all.push_back(Transform(Function::dst, type).with(Norm::ortho));
  }
  return all;
}

TEST(CpuShortLines, EachInstructionSetTransformsThemInAnyNumber) {
  for_each_set(false, [](auto isa) {
    for (const Transform& transform : transforms()) {
      for (const ElementType precision : {float32, float64}) {
        for (const Size n : {3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 20, 24, 32, 64, 128, 256, 512}) {
          // Whatever the lanes, 19 leaves some over.
          for (const Size lines : {Size{1}, Size{n <= 64 ? 19 : 2}}) {
            const Dims shape{lines, n};
            const Array x = random_array(transform.input_type(precision), transform.input_shape(shape), n);
            const Array y(transform.output_type(precision), transform.output_shape(shape), {}, {{}, 64});
            const Plan plan = transform.plan(x, y);
            const bool is_real = transform.function > Function::ifft;
            if (n <= 32 && (is_real || (n & (n - 1)) == 0) && isa != cpu::Isa::baseline) {
              EXPECT_TRUE(is_straight(plan)) << transform << ' ' << shape;
            }
            plan(x, y);
            EXPECT_TRUE(is_close(y, transform.expected(x, shape))) << transform << ' ' << shape;
            EXPECT_TRUE(y.halo_is_intact()) << transform << ' ' << shape;
          }
        }
      }
    }
  });
}

TEST(CpuShortLines, AConstantLineHasExactZerosInEveryOtherBin) {
  for_each_set(false, [](auto /*isa*/) {
    for (const Transform& transform :
         {Transform(Function::rfft), Transform(Function::dht), Transform(Function::dct)}) {
      for (const ElementType precision : {float32, float64}) {
        for (const Size n : {4, 6, 8, 12, 16, 32, 64}) {
          const Dims shape{19, n};
          const Array x = random_array(precision, {19}, n).alias(precision, shape, {1, 0}).host();
          const Array y = transform.result(x, shape);
          const std::vector<std::complex<double>> bins = y.values();
          for (std::size_t i = 0; i < bins.size(); ++i)
            ASSERT_EQ(bins[i] == 0.0, i % y.shape()[1] != 0) << transform << ' ' << n << ", bin " << i;
        }
      }
    }
  });
}

// The kernels then prefetch, at last past the arrays' ends.
TEST(CpuShortLines, BatchesThatOutgrowTheCachesGiveTheSameBitsAsTheirParts) {
  for (const Size n : {8, 128}) {
    const Size lines = (5 << 20) / (8 * n);
    const Array x = random_array(float64, {16, n}, n);
    const Array all = Array(x.alias(float64, {lines / 16, 16, n}, {0, n, 1}), float64);
    const Array y(float64, x.shape());
    dct(x, y);
    dct(all, all);
    EXPECT_EQ(all.alias(float64, x.shape(), x.strides(), (lines - 16) * n * 8).values(), y.values());
  }
}

TEST(CpuShortLines, GiveTheSameBitsInPlaceAndAtAnyThreadCount) {
  const Transform transform(Function::dct);
  const Array x = random_array(float32, {7, 1001, 16}, 1, {}, {{17000, 16, 1}});
  const Array expected = x.host();
  const Plan plan = transform.plan(x, x);
  EXPECT_EQ(is_straight(plan), has_kernels());
  plan(x, expected);
  EXPECT_TRUE(is_close(expected, transform.expected(x, x.shape())));
  for (const int threads : {1, 2, 5}) {
    const Array y = x.host();
    plan(y, y, bplg::Run{nullptr, {}, threads});
    EXPECT_EQ(y.bytes(), expected.bytes()) << threads;
  }
}

TEST(CpuShortLines, MayLieAnywhereButTakeTheStepsIfTheyAreStridedOrPadded) {
  const Transform transform = Transform(Function::dct).with(Norm::ortho);
  const Array y(float64, {3, 9, 8}, {}, {{-100, 9, 1}});
  for (const auto& [length, stride] : {std::pair<Size, Size>{8, 1}, {6, 1}, {8, -2}}) {
    const Array x = random_array(float64, {3, 9, length}, 1, {}, {{20, -70, stride}});
    const Plan plan = transform.plan(x, y);
    EXPECT_EQ(is_straight(plan), has_kernels() && length == 8 && stride == 1);
    plan(x, y);
    EXPECT_TRUE(is_close(y, transform.expected(x, y.shape())));
    EXPECT_TRUE(y.halo_is_intact());
  }
}

// SciPy's tests count on the exact zeros that follow along a second axis.
TEST(CpuShortLines, ThreePointsThatDifferByAConstantHaveEqualBins) {
  const Array spectra(complex128, {2, 2});
  rfft(array_of(float64, {1, 2, 3, 7, 8, 9}, {2, 3}), spectra);
  EXPECT_EQ(spectra.values()[1], spectra.values()[3]);
}

TEST(CpuShortLines, TheEndsOfARealSpectrumAreReal) {
  const Array spectrum(complex128, {3});
  const Array signal = array_of(float64, {1, 2, 3, 5});
  rfft(signal, spectrum);
  EXPECT_EQ(spectrum.values(), (std::vector<std::complex<double>>{11, {-2, 3}, -3}));

  const Array back(float64, {4});
  irfft(array_of(complex128, {{11, NAN}, {-2, 3}, {-3, NAN}}), back);
  EXPECT_EQ(back.values(), signal.values());
}

// The baseline tests run this on a processor that has neither set.
TEST(CpuShortLines, ArePlannedForASetThatTheProcessorMayLack) {
  if (!cpu::has_wide_sets) GTEST_SKIP() << "this processor's family has one set";
  const cpu::Isa isa = cpu::builds_avx512 ? cpu::Isa::avx512 : cpu::Isa::avx2;
  DryRun dry;
  dry.target = name_of(isa);
  const Array x(float64, {100, 16});
  const Plan plan = dry(Transform(Function::dct)).plan(x, x);
  EXPECT_TRUE(is_straight(plan));
  EXPECT_EQ(plan.passes().front().schedule.rfind(cpu::name_of(isa), 0), 0U);
}

TEST(CpuShortLines, GiveWayToAPolicy) {
  const Array x(float32, {100, 8});
  Transform transform(Function::dct);
  EXPECT_EQ(is_straight(transform.plan(x, x)), has_kernels());
  transform.policy.emplace().radices = {2, 2};
  const Plan plan = transform.plan(x, x);
  EXPECT_FALSE(is_straight(plan));
  EXPECT_EQ(plan.passes().front().radices, (std::vector<int>{2, 2}));
}

}  // namespace
}  // namespace bplg::test
