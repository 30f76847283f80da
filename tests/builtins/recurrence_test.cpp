#include <bplg/algorithms/reference/scan.hpp>

#include <cmath>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;
constexpr ElementType float32 = ElementType::float32;

BPLG_ON_EACH_DEVICE(Recurrence);

TEST_P(Recurrence, BroadcastsItsGainsAndStartsEachLineFromItsOwnValue) {
  const Array b = array_of(float32, {1, 2, 3, 4, 5, 6}, {2, 3}, GetParam());
  const Array initial = array_of(float32, {10, 20}, {}, GetParam());
  const Array h(float32, b.shape(), GetParam());
  const float gain = 2;
  recurrence(view(&gain, Dims()), b, h);
  EXPECT_EQ(h.values(), (Values{1, 4, 11, 4, 13, 32}));

  const Array a = array_of(float32, {1, -1, 2}, {}, GetParam());
  RecurrenceOptions options;
  options.reverse = true;
  plan_recurrence(a, b, initial, h, options)(zip(a.as<float>(), b.as<float>(), initial.as<float>()), h);
  EXPECT_EQ(h.values(), (Values{-20, -21, 23, -37, -41, 46}));
}

TEST_P(Recurrence, AgreesWithItsReferenceInPlace) {
  int turn = 0;
  for (const ElementType type :
       {float32, ElementType::float64, ElementType::complex64, ElementType::complex128}) {
    for (const Size n : {1, 100, 5000, 150'001}) {
      if (++turn % 3 != 1 && !GetParam().is_cpu() && !full()) continue;
      const int axis = turn / 2 % 2;
      const Size lines = n > 1000 ? 2 : 19;
      const Dims shape = axis == 0 ? Dims{n, lines} : Dims{lines, n};
      const Array a = random_array(type, shape, 1, GetParam());
      const Array b = random_array(type, shape, 2, GetParam(), {{}, 64});
      const Array initial = random_array(type, {lines}, 3, GetParam());
      const Array expected(type, shape);
      RecurrenceOptions options = along({axis});
      options.reverse = turn % 2 == 0;
      reference::recurrence(a.host(), b.host(), initial.host(), expected, options);
      recurrence(a, b, initial, b, options);
      EXPECT_TRUE(is_close(b, expected)) << name_of(type) << " at " << shape;
      EXPECT_TRUE(b.halo_is_intact());
    }
  }
}

// Powers of two make every order of operations exact, unless a product of gains leaves the range.
TEST_P(Recurrence, GivesTheLoopsResultsWhereProductsOfGainsOverflowOrUnderflow) {
  for (const Size n : {200, 70'000}) {
    Values gains(4 * n, 1);
    std::fill_n(gains.begin(), n, 2);  // on a state of 0
    for (Size i = 1; i < n; i += 50) {
      gains[n + i] = gains[n + i + 1] = gains[2 * n + i + 2] = gains[2 * n + i + 3] = 0x1p-100;
      gains[2 * n + i] = gains[2 * n + i + 1] = gains[n + i + 2] = gains[n + i + 3] = 0x1p100;
    }
    const Array a = array_of(float32, gains, {4, n}, GetParam());
    const Array zeros = array_of(float32, {0}, {}, GetParam());
    const Array initial = array_of(float32, {0, 0x1p100, 0x1p-100, 5}, {}, GetParam());
    const Array expected(float32, a.shape());
    reference::recurrence(a.host(), zeros.host(), initial.host(), expected);
    recurrence(a, zeros, initial, a);
    EXPECT_TRUE(is_equal(a, expected));
  }
}

TEST_P(Recurrence, StaysOnAFixedPointThatItsGainsRepel) {
  const float gain = 2;
  const float one = 1;
  for (const Size n : {40, 100, 1000}) {
    const Array h = array_of(float32, Values(n, -1), {}, GetParam());
    recurrence(view(&gain, Dims()), h, view(&one, Dims()), h);
    EXPECT_EQ(h.values(), Values(n, 1));
  }
}

TEST_P(Recurrence, LetsANanReachOnlyWhatFollowsIt) {
  const Array b = array_of(ElementType::bfloat16, {1, 1, NAN, 1, 1, 1, 1, 1}, {2, 4}, GetParam());
  const float gain = 1;
  recurrence(view(&gain, Dims()), b, b);
  EXPECT_TRUE(is_equal(b, array_of(b.type(), {1, 2, NAN, NAN, 1, 2, 3, 4}, {2, 4})));
}

// One thread carries from chunk to chunk as it goes, and several read the line twice.
TEST(RecurrenceOnThreads, GivesTheBitsOfOneThreadInPlaceOrNot) {
  for (const Dims& shape : {Dims{300'007, 1}, Dims{70'001, 9}}) {
    const Array a = random_array(float32, shape, 1);
    const Array b = random_array(float32, shape, 2);
    const Array one(float32, shape);
    const Array several(float32, shape);
    const Plan plan = plan_recurrence(a, b, one, along({0}));
    plan(a, b, one, bplg::Run{nullptr, {}, 1});
    plan(a, b, several, bplg::Run{nullptr, {}, 3});
    plan(a, b, b, bplg::Run{nullptr, {}, 3});
    EXPECT_EQ(several.bytes(), one.bytes());
    EXPECT_EQ(b.bytes(), one.bytes());
  }
}

TEST(BadRecurrence, NamesItsCause) {
  const Array h(float32, {3, 12});
  const Array whole(ElementType::int32, {3, 12});
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { recurrence(Array(float32, {3}), h, h); }, {"(3)", "broadcast"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { recurrence(whole, h, h); }, {"a is int32", "float32"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { recurrence(whole, whole, whole); }, {"floating-point"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { recurrence(h, h, Array(float32, {12}), h); },
                                        {"initial", "(3) or (3, 1)"}));
}

}  // namespace
}  // namespace bplg::test
