// The FFTs of split real and imaginary parts.
#include <bplg/algorithms/reference.hpp>

#include <random>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

struct SplitArray {
  Array re, im;

  // The same values, interleaved on the host.
  Array joined() const {
    std::vector<std::complex<double>> values = re.values();
    const std::vector<std::complex<double>> imaginary = im.values();
    for (std::size_t i = 0; i < values.size(); ++i) values[i].imag(imaginary[i].real());
    return array_of(complex128, values, re.shape());
  }
};

// The two parts have different strides.
SplitArray random_parts(ElementType type, const Dims& shape, int seed, Device device) {
  return {random_array(type, shape, seed, device),
          random_array(type, shape, seed + 1000, device, column_major(shape))};
}

void expect_same_as_interleaved(Function function, ElementType type, const Dims& given, const Dims& shape,
                                const Transform& options, Device device) {
  Transform transform = options;
  transform.function = function;
  transform = transform.fitted_to(shape);
  const SplitArray in = random_parts(type, transform.input_shape(given), 1, device);
  const SplitArray out = random_parts(type, transform.output_shape(shape), 2, device);
  const Array expected = transform.expected(function == Function::rfft ? in.re : in.joined(), shape);
  const FftOptions& common = transform;
  RfftOptions real = common;
  real.lengths = transform.lengths;
  if (function == Function::rfft) {
    rfft_split(in.re, out.re, out.im, real);
  } else if (function == Function::irfft) {
    irfft_split(in.re, in.im, out.re, common);
  } else {
    (function == Function::fft ? fft_split : ifft_split)(in.re, in.im, out.re, out.im, common);
  }
  EXPECT_TRUE(is_close(function == Function::irfft ? out.re : out.joined(), expected, tolerance(type)));
}

constexpr Function fourier_functions[] = {Function::fft, Function::ifft, Function::rfft, Function::irfft};

TEST_P(Transforms, SplitPartsGiveWhatInterleavedOnesDo) {
  std::mt19937 random(24);
  const auto pick = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int trial = 0; trial < (device().is_cpu() ? 200 : full() ? 16 : 2); ++trial) {
    const Dims shape{pick(1, 5), pick(1, 16), pick(1, 40)};
    const Dims given = trial % 5 == 4 ? Dims{pick(1, 6), pick(1, 18), pick(2, 44)} : shape;
    std::vector<int> axes{0, 1, 2};
    std::shuffle(axes.begin(), axes.end(), random);
    if (given == shape) axes.resize(pick(1, 3));
    const Transform options = Transform(Function::fft).along(axes).with(static_cast<Norm>(pick(0, 2)));
    attempt(detail::text("trial ", trial), [&] {
      expect_same_as_interleaved(fourier_functions[3 * trial % 4], pick(0, 1) == 0 ? float32 : float64, given,
                                 shape, options, device());
    });
  }
}

TEST_P(Transforms, LongSplitLinesAreRightInPlaceToo) {
  if (!thorough()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  for (const Size n : {1009, 1 << 17}) {
    for (const Function function : fourier_functions)
      expect_same_as_interleaved(function, float32, {2, n}, {2, n}, Function::fft, device());

    // Exchanging the parts on both sides gives the inverse.
    const SplitArray z{random_array(float32, {2, n}, 1, device()),
                       random_array(float32, {2, n}, 2, device())};
    const SplitArray original{z.re.host(), z.im.host()};
    const Plan plan = plan_fft_split(z.re, z.im, z.re, z.im, Norm::ortho);
    const auto parts = [](const Array& a, const Array& b) { return zip(a.as<float>(), b.as<float>()); };
    plan(parts(z.re, z.im), parts(z.im, z.re));
    plan(parts(z.re, z.im), parts(z.im, z.re));
    EXPECT_TRUE(is_close(z.joined(), original.joined(), tolerance(float32))) << n;

    const Array real_bins = z.re.alias(float32, {2, n / 2 + 1}, {n, 1});
    const Array imaginary_bins(float32, real_bins.shape(), device());
    rfft_split(z.re, real_bins, imaginary_bins);
    irfft_split(real_bins, imaginary_bins, z.re);
    EXPECT_TRUE(is_close(z.re, original.re)) << n;
  }
}

TEST(SplitParts, OfSixteenBitsAreRoundedOnce) {
  const SplitArray in = random_parts(ElementType::float16, {12, 20}, 1, {});
  const SplitArray out = random_parts(ElementType::float16, {12, 20}, 2, {});
  const SplitArray wide = random_parts(float32, {12, 20}, 3, {});
  Options both;
  both.axes = {0, 1};
  fft_split(in.re, in.im, out.re, out.im, both);
  fft_split(in.re, in.im, wide.re, wide.im, both);
  EXPECT_EQ(out.re.values(), Array(wide.re, ElementType::float16).values());
  EXPECT_EQ(out.im.values(), Array(wide.im, ElementType::float16).values());
}

TEST(SplitParts, HaveReferencesThatAgreeWithTheInterleavedOnes) {
  const SplitArray z = random_parts(float64, {3, 7}, 1, {});
  const SplitArray out = random_parts(float64, {3, 7}, 2, {});
  const Array reals(float64, {3, 12});
  reference::fft_split(z.re, z.im, out.re, out.im);
  EXPECT_TRUE(is_close(out.joined(), Transform(Function::fft).expected(z.joined(), {3, 7})));
  reference::ifft_split(z.re, z.im, out.re, out.im);
  EXPECT_TRUE(is_close(out.joined(), Transform(Function::ifft).expected(z.joined(), {3, 7})));
  reference::irfft_split(z.re, z.im, reals);
  EXPECT_TRUE(is_close(reals, Transform(Function::irfft).expected(z.joined(), {3, 12})));
  reference::rfft_split(reals, out.re, out.im);
  EXPECT_TRUE(is_close(out.joined(), Transform(Function::rfft).expected(reals, {3, 12})));
}

TEST(SplitParts, ThatDoNotMatchAreRefused) {
  const Array x(float32, {8});
  const Array y(float32, {8});
  const auto refuses = [&](const Array& im, const Array& out_im, std::string_view words) {
    return fails_with<ArgumentError>([&] { fft_split(x, im, y, out_im); }, {words});
  };
  EXPECT_TRUE(refuses(Array(float32, {7}), Array(float32, {8}), "parts of one type and shape"));
  EXPECT_TRUE(refuses(x, Array(float64, {8}), "parts of one type and shape"));
  EXPECT_TRUE(refuses(x, y, "overlaps"));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { rfft_split(x, y, y); }, {"rfft_split", "of shape (5)"}));
}

}  // namespace
}  // namespace bplg::test
