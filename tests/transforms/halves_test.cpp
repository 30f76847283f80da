// Transforms that read or write 16-bit floats.
#include <numeric>
#include <random>

#include "tests/support/halves.hpp"
#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

// A real type, and the complex one with such parts.
struct Storage {
  ElementType real, complex;

  ElementType like(ElementType single) const { return single == complex64 ? complex : real; }
};
constexpr Storage half{float16, complex32}, brain{bfloat16, bcomplex32}, single{float32, complex64};

Transform over_all(const Transform& transform, const Dims& shape) {
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  return transform.along(axes);
}

// `given` is the signal's shape before it is padded or truncated to `shape`.
void expect_one_rounding(const Transform& transform, Storage from, Storage to, const Dims& given,
                         const Dims& shape, Device device, bool by_columns = false) {
  const auto layout = [&](const Dims& of) {
    return Layout{by_columns ? column_major(of).strides : Dims(), 64};
  };
  const Dims in_shape = transform.input_shape(given), out_shape = transform.output_shape(shape);
  const Array in =
      random_array(from.like(transform.input_type(float32)), in_shape, 1, device, layout(in_shape));
  const Array out(to.like(transform.output_type(float32)), out_shape, device, layout(out_shape));
  attempt(detail::text(transform, ", ", name_of(in.type()), ' ', in_shape, " to ", name_of(out.type()), ' ',
                       out_shape, by_columns ? " by columns" : ""),
          [&] {
            transform.fitted_to(shape)(in, out);
            EXPECT_TRUE(is_rounded_once(out, transform.expected(in, shape)));
            EXPECT_TRUE(out.halo_is_intact());
          });
}

TEST_P(Transforms, SixteenBitFloatsAreRoundedOnceOnEveryPath) {
  bool other = false;
  for_some_cases([&](const Case& c) {
    const Storage storage = (other = !other) ? half : brain;
    expect_one_rounding(c.transform.with(Norm::ortho), storage, storage, c.shape, c.shape, device());
  });
}

TEST_P(Transforms, SixteenBitFloatsMixWithSinglePrecisionAndWithEachOther) {
  const Dims shape(5, 64);
  expect_one_rounding(Function::rfft, half, single, shape, shape, device());
  expect_one_rounding(Function::irfft, single, brain, shape, shape, device());
  expect_one_rounding(Function::fft, brain, half, shape, shape, device());
}

// The first shape fits a GPU's block, and the second does not.
TEST_P(Transforms, SixteenBitFloatsAreRoundedOnceOverSeveralAxes) {
  for (const Transform& transform : distinct_transforms()) {
    if (!thorough() && transform.has_types() && !(transform.is_cosine() && transform.type == 2)) continue;
    for (const Dims& shape : {Dims(6, 8), Dims(256, 160)})
      expect_one_rounding(over_all(transform, shape).with(Norm::ortho), half, half, shape, shape, device());
  }
}

// The output has room for the values between the passes, but not the precision.
TEST_P(Transforms, LongColumnsOfSixteenBitFloatsAreRoundedOnce) {
  Transform of_reals = Transform(Function::fft).with(Norm::ortho);
  of_reals.real_input = true;
  expect_one_rounding(of_reals, half, half, {2, 61440}, {2, 61440}, device(), true);
}

TEST_P(Transforms, SumsBeyondFloat16DoNotOverflowBetweenAxes) {
  // Bin 0 of each of the two rows that are not zero is 2^17, until the norm of the columns brings it back.
  constexpr Size n = 256;
  std::vector<std::complex<double>> values(n * n);
  std::fill_n(values.begin(), 2 * n, 8192);
  const Array x = array_of(float16, values, {n, n}, device());
  for (const Transform& each :
       {Transform(Function::dct), Transform(Function::dht), Transform(Function::rfft)}) {
    const Transform transform = each.along({0, 1}).with(Norm::ortho);
    const Array out(half.like(transform.output_type(float32)), transform.output_shape(x.shape()), device());
    transform(x, out);
    EXPECT_TRUE(is_rounded_once(out, transform.expected(x, x.shape()))) << transform;
  }
}

TEST_P(Transforms, SixteenBitFloatsRunInPlace) {
  for (const Dims& shape : {Dims(6, 8), Dims(256, 160)}) {
    const Transform fft = over_all(Function::fft, shape).with(Norm::ortho);
    const Array z = random_array(complex32, shape, 1, device());
    const Array spectrum = fft.expected(z, shape);
    fft(z, z);
    EXPECT_TRUE(is_rounded_once(z, spectrum));

    const Transform rfft = over_all(Function::rfft, shape).with(Norm::ortho);
    const Array bins = random_array(complex32, rfft.output_shape(shape), 2, device());
    const Array reals = bins.alias(float16, shape, {shape[1] + 2, 1});
    const Array expected = rfft.expected(reals, shape);
    rfft(reals, bins);
    EXPECT_TRUE(is_rounded_once(bins, expected));
  }
}

TEST_P(Transforms, RandomProblemsInSixteenBitsAreRoundedOnce) {
  std::mt19937 random(16);
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  constexpr Storage storages[] = {half, brain, single};
  for (int trial = 0; trial < (device().is_cpu() ? 400 : full() ? 40 : 3); ++trial) {
    Transform transform = distinct_transforms()[below(distinct_transforms().size())];
    transform = (below(2) == 0 ? transform : transform.inverse()).with(static_cast<Norm>(below(3)));
    transform.separable = below(2) == 0;
    Dims given, shape;
    for (int axis = 0, rank = 1 + below(3); axis < rank; ++axis) {
      const bool transformed = below(2) == 0 || (transform.axes.empty() && axis + 1 == rank);
      if (transformed) transform.axes.push_back(axis);
      shape.push_back(2 + below(rank == 3 ? 12 : 70));
      given.push_back(transformed && below(3) == 0 ? 2 + below(40) : shape[axis]);
    }
    const Storage from = storages[below(3)], to = storages[below(3)];
    expect_one_rounding(transform, from, to, given, shape, device(), below(2) == 0);
  }
}

TEST(Halves, DoNotMixWithDoublePrecision) {
  const Array narrow(complex32, {8}), wide(complex128, {8});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { fft(narrow, wide); }, {"complex32", "single precision"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { fft(wide, narrow); }, {"complex32", "single precision"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { dct(narrow, narrow); }, {"input of float16", "complex32"}));
}

}  // namespace
}  // namespace bplg::test
