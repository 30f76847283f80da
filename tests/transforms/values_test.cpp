// The numbers that come out: known answers, the definitions, and the identities of the transforms.
#include <limits>
#include <numeric>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

using namespace std::complex_literals;
using Values = std::vector<std::complex<double>>;

// In single precision, so the six decimals of a known answer are enough for the contract's tolerance.
void expect_answer(Device device, const Transform& transform, const Values& in, const Values& answer) {
  attempt(detail::text(transform, " at length ", answer.size()), [&] {
    const Array out(transform.output_type(float32), {answer.size()}, device);
    transform(array_of(transform.input_type(float32), in, {}, device), out);
    EXPECT_TRUE(is_close(out, array_of(complex128, answer)));
  });
}

std::vector<Size> all_bins(Size count) {
  std::vector<Size> bins(count);
  std::iota(bins.begin(), bins.end(), 0);
  return bins;
}

TEST_P(Transforms, CosineTypesGiveTheirKnownAnswers) {
  expect_answer(device(), {Function::dct, 1}, {1, 2, 3, 4}, {15, -4, 0, -1});
  expect_answer(device(), {Function::dct, 2}, {1, 2, 3, 4}, {20, -6.308644, 0, -0.448342});
  expect_answer(device(), {Function::dct, 3}, {1, 2, 3, 4}, {11.999626, -9.102943, 2.617662, -1.514345});
  expect_answer(device(), {Function::dct, 4}, {1, 2, 3, 4}, {10.181593, -9.446696, 5.010298, -4.689565});
}

TEST_P(Transforms, OrthonormalSineScalesItsLastTerm) {
  expect_answer(device(), Transform(Function::dst).with(Norm::ortho), {0, 1}, {0.707107, -0.707107});
}

TEST_P(Transforms, HartleyIsRealMinusImaginary) {
  expect_answer(device(), Function::dht, {1, 2, 3, 4}, {10, -4, -2, 0});
}

TEST_P(Transforms, InverseRealFftIgnoresImaginaryPartsAtZeroAndNyquist) {
  expect_answer(device(), Function::irfft, {10, -2.0 + 2i, -2}, {1, 2, 3, 4});
  expect_answer(device(), Function::irfft, {4.0 + 100i, 0, 7i}, {1, 1, 1, 1});
  for_each_case([](const Case& c) {
    if (c.transform.function != Function::irfft) return;
    Values bins = c.input(Device::cpu()).values();
    const Size count = c.input_shape()[1];
    for (Size row = 0; row < c.batch(); ++row) {
      // Parts this large would show even if they only went through the arithmetic and cancelled.
      bins[row * count].imag(1e20);
      if (c.length() % 2 == 0) bins[row * count + count - 1].imag(-1e20);
    }
    const Array in = array_of(complex_type(c.precision), bins, c.input_shape(), device());
    EXPECT_TRUE(is_close(c.result(in), c.expected()));
  });
}

TEST_P(Transforms, LengthOneIsATransformLikeAnyOther) {
  expect_answer(device(), Function::fft, {5.0 - 2i}, {5.0 - 2i});
  expect_answer(device(), Function::irfft, {5}, {5});
  expect_answer(device(), {Function::dct, 2}, {5}, {10});
  if (!thorough()) return;
  for (const Transform& transform : distinct_transforms()) {
    if (transform.is_cosine() && transform.type == 1) continue;
    expect_reference_result(transform, random_array(transform.input_type(float64), {19, 1}, 1, device()),
                            {19, 1});
  }
}

TEST_P(Transforms, MatchTheReference) {
  for_each_case([](const Case& c) { EXPECT_TRUE(is_close(c.result(c.input(device())), c.expected())); });
}

TEST_P(Transforms, MatchDirectSums) {
  for_each_case([](const Case& c) {
    const Size count = c.output_shape()[1];
    std::vector<Size> bins = all_bins(std::min<Size>(count, c.is_long() ? 24 : 128));
    for (Size& bin : bins) bin = bin * (count - 1) / static_cast<Size>(bins.size() - 1);

    const Array in = c.input(device());
    const Values all = row_of(c.result(in), c.batch() - 1).values();
    Values chosen;
    for (const Size bin : bins) chosen.push_back(all[bin]);
    const Values sums = direct_sums(c.transform, row_of(in, c.batch() - 1).values(), c.length(), bins);
    EXPECT_TRUE(is_close(array_of(complex128, chosen), array_of(complex128, sums), tolerance(c.precision)));
  });
}

TEST_P(Transforms, AnImpulseGivesAColumnOfTheMatrix) {
  for_each_case([](const Case& c) {
    const Size count = c.input_shape()[1];
    Values impulses(c.batch() * count);
    Values columns;
    for (Size row = 0; row < c.batch(); ++row) {
      Values line(count);
      const Size position = row == 0 ? count - 1 : (row - 1) * 7 % count;
      impulses[row * count + position] = line[position] = 1;
      const Values column = direct_sums(c.transform, line, c.length(), all_bins(c.output_shape()[1]));
      columns.insert(columns.end(), column.begin(), column.end());
    }
    const Array in = array_of(c.transform.input_type(c.precision), impulses, c.input_shape(), device());
    EXPECT_TRUE(is_close(c.result(in), array_of(complex128, columns, c.output_shape())));
  });
}

TEST_P(Transforms, AreLinear) {
  const auto combine = [](const Array& a, const Array& b, ElementType type) {
    Values sum = a.values();
    const Values other = b.values();
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = 2.0 * sum[i] - 0.5 * other[i];
    return array_of(type, sum, a.shape(), a.device());
  };
  for_each_case([&](const Case& c) {
    const Array x = c.input(device());
    const Array y = random_array(x.type(), x.shape(), 2, device());
    // Each side is within the contract of the truth.
    EXPECT_TRUE(is_close(c.result(combine(x, y, x.type())), combine(c.result(x), c.result(y), complex128),
                         2 * tolerance(c.precision)));
  });
}

TEST_P(Transforms, AShiftTurnsTheSpectrum) {
  for_each_case([](const Case& c) {
    if (c.transform.function != Function::fft && c.transform.function != Function::rfft) return;
    constexpr Size shift = 5;
    const Array x = c.input(device());
    Values shifted = x.values();
    for (auto row = shifted.begin(); row != shifted.end(); row += c.length()) {
      std::rotate(row, row + c.length() - shift, row + c.length());
    }
    Values turned = c.result(x).values();
    for (std::size_t i = 0; i < turned.size(); ++i) {
      const Size k = static_cast<Size>(i) % c.output_shape()[1];
      const long double angle = -2 * std::acos(-1.0L) * (k * shift % c.length()) / c.length();
      turned[i] = std::polar(1.0L, angle) * std::complex<long double>(turned[i]);
    }
    EXPECT_TRUE(is_close(c.result(array_of(x.type(), shifted, x.shape(), device())),
                         array_of(complex128, turned, c.output_shape()), 2 * tolerance(c.precision)));
  });
}

TEST_P(Transforms, InversesUndoThemAtEveryNorm) {
  for_some_cases([](const Case& c) {
    if (c.transform.function == Function::irfft) return;  // not every input is a real signal's spectrum
    const Array x = c.input(device());
    for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
      const Transform there = c.transform.with(norm);
      const Array back = there.inverse().result(there.result(x, c.shape), c.shape);
      EXPECT_TRUE(is_close(back, x, 2 * tolerance(c.precision))) << there;
    }
  });
}

TEST_P(Transforms, NormsAndOrthogonalizeAreThoseOfTheReference) {
  for_each_case([](const Case& c) {
    const Array x = c.input(device());
    expect_reference_result(c.transform.with(Norm::ortho), x, c.shape);
    if (c.is_long() && !full()) return;
    expect_reference_result(c.transform.with(Norm::forward), x, c.shape);
    if (!c.transform.has_types()) return;
    for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
      Transform transform = c.transform.with(norm);
      transform.orthogonalize = norm != Norm::ortho;
      expect_reference_result(transform, x, c.shape);
      if (device().is_cpu()) expect_reference_result(transform.inverse(), x, c.shape);
    }
  });
}

TEST_P(Transforms, OrthonormalOnesKeepTheEnergy) {
  const auto magnitude = [](const Array& array) {
    long double sum = 0;
    for (const auto value : array.values()) sum += std::norm(std::complex<long double>(value));
    return std::sqrt(sum);
  };
  for_each_case([&](const Case& c) {
    if (c.input_shape() != c.output_shape()) return;
    const Array x = c.input(device());
    const long double gain = magnitude(c.transform.with(Norm::ortho).result(x, c.shape)) / magnitude(x);
    EXPECT_NEAR(static_cast<double>(gain - 1), 0, tolerance(c.precision));
  });
}

TEST_P(Transforms, PadWithZerosOrTruncateToTheLength) {
  for_some_cases([](const Case& c) {
    const ElementType type = c.transform.input_type(c.precision);
    const Size count = c.input_shape()[1];
    // An odd count splits a pair of the reals that travel as one complex number.
    expect_reference_result(c.transform, random_array(type, {c.batch(), (count / 2) | 1}, 3, device()),
                            c.shape);
    if (c.is_long() && !full()) return;
    expect_reference_result(c.transform, random_array(type, {c.batch(), count + 6}, 4, device()), c.shape);
    if (device().is_cpu())
      expect_reference_result(c.transform, random_array(type, {c.batch(), 1}, 5), c.shape);
  });
}

TEST_P(Transforms, AnInputOfLengthZeroIsPaddedToZeros) {
  for (const Transform& transform : distinct_transforms()) {
    if (!thorough() && transform.function != Function::ifft) continue;
    expect_reference_result(transform, Array(transform.input_type(float32), {3, 0}, device()), {3, 8});
  }
}

TEST_P(Transforms, DataWithALargeMeanKeepsTheTolerance) {
  for_each_case([](const Case& c) {
    if (c.is_long() && !full()) return;
    Values values = c.input(Device::cpu()).values();
    for (auto& value : values) value += 1000;
    expect_reference_result(c.transform,
                            array_of(c.transform.input_type(c.precision), values, c.input_shape(), device()),
                            c.shape);
  });
}

// A factor of 1 / N before the sums would leave small values few digits.
TEST_P(Transforms, KeepTheToleranceNearBothEndsOfTheRange) {
  for_each_case([](const Case& c) {
    const bool single = c.precision == float32;
    const double root = std::sqrt(static_cast<double>(c.length()));
    const double least = single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    const double most = single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const Transform transform = c.transform.with(
        c.transform.function == Function::ifft || c.transform.function == Function::irfft ? Norm::backward
                                                                                          : Norm::forward);
    const Array x = c.input(Device::cpu());
    const Array expected = transform.expected(x, c.shape);
    // Noise gives sums of about √N times its size, and so results of about 1 / √N times it.
    for (const double size : {4 * least * root, most / (64 * root)}) {
      const double factor = std::ldexp(1.0, std::ilogb(size));
      Values values = x.values();
      for (auto& value : values) value *= factor;
      values = transform.result(array_of(x.type(), values, x.shape(), device()), c.shape).values();
      for (auto& value : values) value /= factor;
      EXPECT_TRUE(is_close(array_of(complex128, values, c.output_shape()), expected, tolerance(c.precision)))
          << factor;
    }
  });
}

TEST(NextFastLength, IsTheLeastLengthWithFactorsUpToSeven) {
  const auto is_smooth = [](Size n) {
    for (const Size prime : {2, 3, 5, 7}) {
      while (n % prime == 0) n /= prime;
    }
    return n == 1;
  };
  for (Size target = 1; target <= 3000; ++target) {
    Size length = target;
    while (!is_smooth(length)) ++length;
    ASSERT_EQ(next_fast_len(target), length);
    while (!is_smooth(length) || (length > 1 && length % 2 != 0)) ++length;
    ASSERT_EQ(next_fast_len(target, true), length);
  }
  EXPECT_EQ(next_fast_len(Size{1} << 57), Size{1} << 57);
  EXPECT_TRUE(fails_with<ArgumentError>([] { next_fast_len(-1); }, {"-1"}));
}

}  // namespace
}  // namespace bplg::test
