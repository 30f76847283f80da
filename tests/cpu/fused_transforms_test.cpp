// The built-in transforms, and pipelines, where the steps round an FFT run inside its stages.
#include "tests/cpu/sets.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

bool fuses(detail::cpu::Isa isa) { return isa != detail::cpu::Isa::baseline; }

TEST(CpuFusedTransforms, AgreeWithTheReferenceInEachInstructionSet) {
  Transform of_reals(Function::fft);
  of_reals.real_input = true;
  std::vector<Transform> all{of_reals, Function::rfft, Function::irfft, Function::dht};
  for (const int type : {2, 3, 4}) {
    all.push_back(Transform(Function::dct, type).with(Norm::ortho));
    all.emplace_back(Function::dst, type);
  }
  for_each_set(false, [&](auto isa) {
    for (const Transform& transform : all) {
      for (const ElementType precision : {float32, float64}) {
        for (const Size n : {1000, 1080, 1280, 2048}) {
          const Dims shape{2, n};
          const Array x = random_array(transform.input_type(precision), transform.input_shape(shape), n);
          const Array y(transform.output_type(precision), transform.output_shape(shape), {}, {{}, 64});
          const Plan plan = transform.plan(x, y);
          if (n == 2048 && fuses(isa)) {
            EXPECT_TRUE(mentions(plan.explain(), {"fused"})) << transform;
          }
          plan(x, y);
          EXPECT_TRUE(is_close(y, transform.expected(x, shape))) << transform << ' ' << n;
          EXPECT_TRUE(y.halo_is_intact()) << transform << ' ' << n;
        }
      }
    }
  });
}

TEST(CpuFusedTransforms, OneLineHasTheSameBitsInPlaceAndAtAnyThreadCount) {
  for (const Size n : {65536, 48000}) {
    const Array x = random_array(float64, {n}, 1);
    const Array expected(float64, {n});
    const Plan plan = plan_dct(x, expected);
    plan(x, expected);
    for (const int threads : {2, 5}) {
      const Array y = x.host();
      plan(y, y, bplg::Run{nullptr, {}, threads});
      EXPECT_EQ(y.values(), expected.values()) << n << ", " << threads;
    }
  }
}

struct Modulated {
  using Network = Map;

  template <class V, class At>
  BPLG_FN Complex<V> operator()(const V& x, const V& depth, const At& at) const {
    return {x, depth * convert<float>(at.index + at.problem)};
  }
};

struct Gain {
  using Network = Map;

  template <class V>
  BPLG_FN Complex<V> operator()(const Complex<V>& x, const Complex<V>& gain) const {
    return x * gain;
  }
};

TEST(CpuFusedTransforms, APipelineRunsItsMapsInsideTheFftEvenIfAnExtraArrayIsTheOutput) {
  for (const Size n : {1024, 1152}) {
    const Dims shape{3, n};
    const Array x = random_array(float32, shape, 1);
    const Array depths = random_array(float32, {n}, 2);
    const Array gains = random_array(complex64, shape, 3);
    std::vector<std::complex<double>> values = x.values();
    for (Size i = 0; i < x.size(); ++i) {
      const Size place = i % n + i / n;
      values[i].imag(depths.as<float>().data()[i % n] * static_cast<float>(place));
    }
    values = Transform(Function::fft).expected(array_of(complex128, values, shape), shape).values();
    const std::vector<std::complex<double>> factors = gains.values();
    for (Size i = 0; i < x.size(); ++i) values[i] *= factors[i];

    for_each_set(false, [&](auto isa) {
      const Array y = gains.host();
      const auto out = y.as<std::complex<float>>();
      const Plan plan = plan_butterfly(pipeline().map(Modulated{}, depths.as<float>()).fft().map(Gain{}, out),
                                       x.as<float>(), out);
      if (n == 1024 && fuses(isa)) {
        EXPECT_TRUE(mentions(plan.explain(), {"Modulated fused", "Gain fused"}));
      }
      plan(zip(x.as<float>(), depths.as<float>(), out), out);
      EXPECT_TRUE(is_close(y, array_of(complex128, values, shape))) << n;
    });
  }
}

}  // namespace
}  // namespace bplg::test
