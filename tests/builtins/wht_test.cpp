#include <bplg/algorithms/reference/wht.hpp>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

testing::AssertionResult agrees(ElementType type, const Dims& from, const Dims& to, Device device,
                                const WhtOptions& options = {}) {
  const Array x = random_array(type, from, 1, device);
  const Array y(type, to, device, {{}, 64});
  const Array expected(ElementType::complex128, to);
  wht(x, y, options);
  reference::wht(x.host(), expected, options);
  if (!y.halo_is_intact()) return testing::AssertionFailure() << "the halo was written";
  return is_close(y, expected) << " in " << name_of(type) << " at " << to;
}

BPLG_ON_EACH_DEVICE(Wht);

TEST_P(Wht, TakesTheIdentityToHadamardsMatrixTimesTheScale) {
  Values identity(64);
  Values matrix(64);
  for (int i = 0; i < 64; ++i) {
    identity[i] = i / 8 == i % 8 ? 1 : 0;
    matrix[i] = __builtin_parity(i / 8 & i % 8) != 0 ? -0.5 : 0.5;
  }
  const Array x = array_of(ElementType::float32, identity, {8, 8}, GetParam());
  const Array plain(x.type(), x.shape());
  WhtOptions options;
  options.scale = 0.5;
  reference::wht(x.host(), plain, options);
  wht(x, x, options);
  EXPECT_EQ(x.values(), matrix);
  EXPECT_EQ(plain.values(), matrix);
}

TEST_P(Wht, AgreesWithTheReferenceAtEveryLengthAndType) {
  EXPECT_TRUE(agrees(ElementType::float32, {3, 1}, {3, 1}, GetParam()));
  EXPECT_TRUE(agrees(ElementType::float64, {3, 131072}, {3, 131072}, GetParam()));
  EXPECT_TRUE(agrees(ElementType::complex64, {5, 512}, {5, 512}, GetParam()));
  if (!GetParam().is_cpu() && !full()) return;
  for (const ElementType type : {ElementType::float32, ElementType::float64, ElementType::complex128}) {
    for (Size n = 1; n <= 32768; n *= 2) EXPECT_TRUE(agrees(type, {3, n}, {3, n}, GetParam()));
  }
}

// Of order 12, from the squares 1 and 4 modulo 5.
TEST_P(Wht, AtTwelvePointsIsTheMatrixOfPaleysSecondConstruction) {
  const std::string signs =
      "+-++++++++++"
      "--+-+-+-+-+-"
      "+++-++----++"
      "+---+--+-++-"
      "+++++-++----"
      "+-+---+--+-+"
      "++--+++-++--"
      "+--++---+--+"
      "++----+++-++"
      "+--+-++---+-"
      "++++----+++-"
      "+-+--+-++---";
  Values identity(144), matrix(144);
  for (int i = 0; i < 144; ++i) {
    identity[i] = i / 12 == i % 12 ? 1 : 0;
    matrix[i] = signs[i] == '+' ? 1 : -1;
  }
  const Array x = array_of(ElementType::float32, identity, {12, 12}, GetParam());
  wht(x, x);
  EXPECT_EQ(x.values(), matrix);
}

TEST_P(Wht, PaleysMatricesHoldOnlySignsAndAreTheirOwnInverses) {
  for (const Size n : {24, 20, 56}) {
    Values identity(n * n);
    for (Size i = 0; i < n; ++i) identity[i * n + i] = 1;
    const Array x = array_of(ElementType::float32, identity, {n, n}, GetParam());
    wht(x, x);
    for (const std::complex<double>& entry : x.values()) ASSERT_EQ(std::abs(entry), 1) << n;
    wht(x, x);
    for (std::complex<double>& entry : identity) entry *= n;
    EXPECT_EQ(x.values(), identity) << n;
  }
}

TEST_P(Wht, AgreesWithTheReferenceAtTwelveTwentyAndTwentyEightTimesAPowerOfTwo) {
  WhtOptions options;
  options.scale = 0.3;
  EXPECT_TRUE(agrees(ElementType::float32, {3, 14336}, {3, 14336}, GetParam(), options));
  EXPECT_TRUE(agrees(ElementType::float64, {2, 80000}, {2, 81920}, GetParam()));
  EXPECT_TRUE(agrees(ElementType::complex64, {11, 45}, {12, 40}, GetParam(), along({0, 1})));
  if (!GetParam().is_cpu() && !full()) return;
  for (const ElementType type : {ElementType::float32, ElementType::float64}) {
    for (const Size order : {12, 20, 28}) {
      for (Size n = order; n <= 32768; n *= GetParam().is_cpu() ? 2 : 8) {
        EXPECT_TRUE(agrees(type, {1, n}, {1, n}, GetParam()));
        const Dims batch(n < 1000 ? 21 : 3, n);
        EXPECT_TRUE(agrees(type, batch, batch, GetParam()));
      }
    }
  }
}

TEST_P(Wht, PadsAndTruncatesAlongSeveralAxesAndScalesOnce) {
  WhtOptions options = along({0, 2});
  options.scale = 3;
  EXPECT_TRUE(agrees(ElementType::float32, {5, 3, 20}, {8, 3, 16}, GetParam(), options));
}

TEST_P(Wht, SixteenBitFloatsAreComputedInFloatAndRoundedOnce) {
  // Whole numbers whose sums float holds exactly, and which pass float16's greatest before they are scaled.
  for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
    for (const Dims& shape : {Dims(1, 131072), Dims(64, 64)}) {
      Values values(detail::checked_count(shape));
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 101);
      const Array x = array_of(type, values, shape, GetParam());
      const Array expected(type, shape);
      WhtOptions options = along(shape[0] == 1 ? std::vector{1} : std::vector{0, 1});
      options.scale = 1.0 / 256;
      reference::wht(x.host(), expected, options);
      wht(x, x, options);
      EXPECT_TRUE(is_equal(x, expected)) << name_of(type);
    }
  }
}

TEST(BadWht, NamesItsCause) {
  const Array x(ElementType::float32, {36});
  const Array integers(ElementType::int32, {16});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { wht(x, x); }, {"power of two", "got 36", "pad to 40"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { wht(integers, integers); }, {"int32"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { wht(x, Array(ElementType::float64, {16})); }, {"one type"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { wht(x, Array(x.type(), {2, 16})); }, {"(36)", "(2, 16)"}));
}

}  // namespace
}  // namespace bplg::test
