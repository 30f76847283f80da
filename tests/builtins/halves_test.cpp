// The built-ins other than the transforms, on 16-bit floats and their complex numbers.
#include "../support/halves.hpp"

#include <bplg/algorithms/reference.hpp>

#include <random>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;
constexpr ElementType float32 = ElementType::float32;
constexpr ElementType complex64 = ElementType::complex64;
constexpr ElementType complex128 = ElementType::complex128;

void expect_one_rounding(const Array& a, const Array& b, ElementType type, const ConvolveOptions& options) {
  SCOPED_TRACE(detail::text(name_of(a.type()), a.shape(), " with ", name_of(b.type()), b.shape()));
  const Dims shape = convolved_shape(a.shape(), b.shape(), options);
  const Array out(type, shape, a.device(), {{}, 64}), again(type, shape, a.device());
  const Array exact(complex128, shape);
  reference::convolve(a.host(), b.host(), exact, options);
  convolve(a, b, out, options);
  plan_convolve_with(a, b, again, options)(a, again);
  EXPECT_TRUE(is_rounded_once(out, exact));
  EXPECT_TRUE(is_rounded_once(again, exact));
  EXPECT_TRUE(out.halo_is_intact());
}

BPLG_ON_EACH_DEVICE(SixteenBits);

TEST_P(SixteenBits, AConvolutionDoesNotOverflowWhereItsSpectrumWould) {
  // Bin 0 of the image is 262,144.
  const Dims shape(512, 512);
  const Array ones = array_of(float16, Values(shape[0] * shape[1], 1), shape, GetParam());
  const Array half_an_impulse = array_of(float16, {0.5, 0, 0, 0}, {2, 2}, GetParam());
  ConvolveOptions options = along({0, 1});
  options.mode = ConvolveMode::circular;
  convolve(ones, half_an_impulse, ones, options);
  EXPECT_TRUE(ones.values() == Values(ones.size(), 0.5));
}

TEST_P(SixteenBits, AConvolutionIsRoundedOnce) {
  const auto noise = [&](ElementType type, const Dims& shape) {
    return random_array(type, shape, shape.size(), GetParam());
  };
  expect_one_rounding(noise(float16, {3, 100}), noise(float32, {9}), float16, ConvolveMode::same);
  expect_one_rounding(noise(bfloat16, {3, 50}), noise(complex32, {1}), bcomplex32, {});
  if (!GetParam().is_cpu() && !full()) return;
  expect_one_rounding(noise(float16, {2, 20000}), noise(float16, {33}), float16, {});  // in blocks
  expect_one_rounding(noise(complex32, {3, 50}), noise(bcomplex32, {7}), complex64, {});
}

TEST(SixteenBitsOnTheCpu, RandomConvolutionsAreRoundedOnce) {
  std::mt19937 random(16);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  constexpr ElementType types[] = {float16, bfloat16, float32, complex32, bcomplex32, complex64};
  for (int trial = 0; trial < 100; ++trial) {
    const int a = below(6), b = below(6);
    ConvolveOptions options = along({0, 1});
    options.mode = static_cast<ConvolveMode>(below(4));
    expect_one_rounding(random_array(types[a], {9 + below(30), 9 + below(30)}, trial),
                        random_array(types[b], {1 + below(6), 1 + below(6)}, trial),
                        types[std::max(a, b) / 3 * 3 + below(3)], options);
  }
}

// The margin leaves each number aligned only to its parts.
TEST_P(SixteenBits, ComplexNumbersGoThroughWhtAndTheScans) {
  const auto expect_in = [&](ElementType type, const Dims& shape, int axis) {
    SCOPED_TRACE(detail::text(name_of(type), shape));
    const Array x = random_array(type, shape, 1, GetParam(), {{}, 2});
    const Array y(type, shape, GetParam(), {{}, 2});
    const Array wide(x.host(), complex128), exact(complex128, shape);
    const Options options = along({axis});
    wht(x, y, options);
    reference::wht(wide, exact, options);
    EXPECT_TRUE(is_rounded_once(y, exact));
    scan(x, y, options);
    reference::scan(wide, exact, options);
    EXPECT_TRUE(is_rounded_once(y, exact));
    recurrence(x, x, y, options);
    reference::recurrence(wide, wide, exact, options);
    EXPECT_TRUE(is_rounded_once(y, exact));

    const Array sums(type, {shape[1 - axis]}, GetParam()), exact_sums(complex128, sums.shape());
    reduce(x, sums, options);
    reference::reduce(wide, exact_sums, options);
    EXPECT_TRUE(is_rounded_once(sums, exact_sums));
    EXPECT_TRUE(y.halo_is_intact());
  };
  expect_in(complex32, {3, 256}, 1);
  if (!GetParam().is_cpu() && !full()) return;
  expect_in(bcomplex32, {64, 100}, 0);
  expect_in(complex32, {100, 8}, 1);
  expect_in(bcomplex32, {1, 65536}, 1);
}

TEST(BadSixteenBits, NamesItsCause) {
  const Array x(float16, {4}), z(complex32, {4}), one(complex32, {1});
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { convolve(x, one, x); }, {"complex64, complex32 or bcomplex32"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { convolve(x, Array(complex128, {1}), z); }, {"one precision"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { sort(z, z); }, {"sort", "complex32"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { solve_tridiagonal({1, 4, 1}, z, z); }, {"complex32"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { solve_poisson(z, z, Options{}); }, {"complex32"}));
}

}  // namespace
}  // namespace bplg::test
