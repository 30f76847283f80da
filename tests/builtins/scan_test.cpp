#include <bplg/algorithms/reference/scan.hpp>

#include <cmath>

#include "../support/calls.hpp"
#include "operators/combiners.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

testing::AssertionResult sums(ElementType type, const Dims& shape, Device device,
                              const Options& options = {}) {
  const Array x = random_array(type, shape, 1, device);
  const Array y(type, shape, device, {{}, 64});
  const Array expected(type, shape);
  scan(x, y, options);
  reference::scan(x.host(), expected, options);
  if (!y.halo_is_intact()) return testing::AssertionFailure() << "the halo was written";
  const bool exact = type >= ElementType::int32;
  return (exact ? is_equal(y, expected) : is_close(y, expected))
         << " in " << name_of(type) << " at " << shape;
}

BPLG_ON_EACH_DEVICE(Scan);

TEST_P(Scan, IsInclusiveAndWrapsIntegersAround) {
  const Array x = array_of(ElementType::int32, {1, -3, 2147483647, 3, 5}, {}, GetParam());
  const Array plain(x.type(), x.shape());
  reference::scan(x.host(), plain);
  scan(x, x);
  EXPECT_EQ(x.values(), (Values{1, -2, 2147483645, -2147483648.0, -2147483643}));
  EXPECT_EQ(plain.values(), x.values());
}

TEST_P(Scan, SumsEveryTypeAtAnyLength) {
  EXPECT_TRUE(sums(ElementType::float32, {4, 1000}, GetParam()));
  EXPECT_TRUE(sums(ElementType::complex128, {4, 33}, GetParam()));
  EXPECT_TRUE(sums(ElementType::int64, {1, 70001}, GetParam()));
  if (GetParam().is_cuda() && !full()) return;
  for (const ElementType type : {ElementType::float32, ElementType::float64, ElementType::complex64,
                                 ElementType::uint32, ElementType::uint64}) {
    for (const Size n : {1, 2, 17, 64, 65, 4096, 20000}) EXPECT_TRUE(sums(type, {3, n}, GetParam()));
  }
}

TEST_P(Scan, AlongTwoAxesGivesASummedAreaTable) {
  const Array x = array_of(ElementType::float16, {1, 2, 3, 4, 5, 6}, {2, 3}, GetParam());
  scan(x, x, along({0, 1}));
  EXPECT_EQ(x.values(), (Values{1, 3, 6, 5, 12, 21}));
}

TEST_P(Scan, ANanReachesOnlyWhatFollowsItInItsLine) {
  const Array x = array_of(ElementType::float32, {1, 2, NAN, 4, 5, 6}, {2, 3}, GetParam());
  scan(x, x);
  EXPECT_TRUE(is_equal(x, array_of(x.type(), {1, 3, NAN, 4, 9, 15}, {2, 3})));
}

TEST_P(Scan, KeepsTheOrderOfOperands) {
  const Array x = array_of(ElementType::float32, {-1, 4, -1, -1, 0, -1, 7}, {}, GetParam());
  const Array plain(x.type(), x.shape());
  reference::scan(user::Hold{-1}, x.host().as<float>(), plain.as<float>());
  plan_scan(user::Hold{-1}, x.as<float>(), x.as<float>())(x, x);
  EXPECT_EQ(x.values(), (Values{-1, 4, 4, 4, 0, 0, 7}));
  EXPECT_EQ(plain.values(), x.values());
}

TEST_P(Scan, ComposesTuplesFromZippedArrays) {
  using Word = std::uint32_t;
  for (const Size n : {300, 40000}) {
    std::vector<Word> a(n);
    std::vector<Word> b(n);
    std::vector<Word> expected(n);
    for (Size i = 0; i < n; ++i) {
      a[i] = static_cast<Word>(2 * i * i + 3);  // odd, so that no early term is forgotten
      b[i] = static_cast<Word>(i * 7919);
      expected[i] = (i == 0 ? 0 : a[i] * expected[i - 1]) + b[i];
    }
    Options options;
    options.device = GetParam();
    scan(user::Compose{}, zip(view(a), view(b)), zip(view(a), view(b)), options);
    EXPECT_EQ(b, expected);
  }
}

TEST(BadScan, NamesItsCause) {
  const Array x(ElementType::float32, {12});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(x, Array(x.type(), {13})); }, {"scan", "(12)", "(13)"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(x, Array(ElementType::int32, {12})); }, {"one type"}));
}

TEST(EmptyScan, DoesNothing) {
  const Array x(ElementType::float32, {3, 0});
  EXPECT_TRUE(plan_scan(x, x).passes().empty());
}

}  // namespace
}  // namespace bplg::test
