#include <bplg/algorithms/reference/sort.hpp>

#include <cmath>
#include <limits>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

testing::AssertionResult sorts(ElementType type, const Dims& shape, Device device,
                               const Options& options = {}) {
  const Array x = random_array(type, shape, 1, device);
  const Array y(type, shape, device, {{}, 64});
  const Array expected(type, shape);
  sort(x, y, options);
  reference::sort(x.host(), expected, options);
  if (!y.halo_is_intact()) return testing::AssertionFailure() << "the halo was written";
  return is_equal(y, expected) << " in " << name_of(type);
}

template <class T>
std::vector<T> sorted(std::vector<T> values, Device device) {
  Options options;
  options.device = device;
  sort(view(values), view(values), options);
  return values;
}

template <class T>
void expect_special_values_in_order(Device device) {
  using Limits = std::numeric_limits<T>;
  const T nan = Limits::quiet_NaN();
  const T inf = Limits::infinity();
  const T tiny = Limits::denorm_min();
  const std::vector<T> y =
      sorted<T>({nan, 1, -inf, 0, -nan, inf, T{-0.0}, -tiny, tiny, Limits::lowest(), -2}, device);
  EXPECT_EQ(std::vector<T>(y.begin(), y.begin() + 9),
            (std::vector<T>{-inf, Limits::lowest(), -2, -tiny, 0, 0, tiny, 1, inf}));
  EXPECT_TRUE(std::signbit(y[4]) && !std::signbit(y[5]));
  EXPECT_TRUE(std::isnan(y[9]) && std::isnan(y[10]) && std::signbit(y[9]) != std::signbit(y[10]));
}

template <class T>
void expect_extremes_in_order(Device device) {
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T most = std::numeric_limits<T>::max();
  EXPECT_EQ(sorted<T>({most, 5, least, most - 1, most, 5, 9, 8, 7, 6, least + 1}, device),
            (std::vector<T>{least, least + 1, 5, 5, 6, 7, 8, 9, most - 1, most, most}));
}

BPLG_ON_EACH_DEVICE(Sort);

TEST_P(Sort, PutsNansLastWhateverTheirSign) {
  expect_special_values_in_order<float>(GetParam());
  expect_special_values_in_order<double>(GetParam());
  for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
    const Array x = array_of(type, {-NAN, 3, INFINITY, NAN, -0.5, -INFINITY}, {}, GetParam());
    const Array expected = array_of(type, {-INFINITY, -0.5, 3, INFINITY, NAN, NAN});
    const Array plain(type, x.shape());
    reference::sort(x.host(), plain);
    sort(x, x);
    EXPECT_TRUE(is_equal(x, expected));
    EXPECT_TRUE(is_equal(plain, expected));
  }
}

TEST_P(Sort, KeepsTheExtremesOfIntegersApartFromItsPadding) {
  expect_extremes_in_order<std::int32_t>(GetParam());
  expect_extremes_in_order<std::uint32_t>(GetParam());
  expect_extremes_in_order<std::int64_t>(GetParam());
  expect_extremes_in_order<std::uint64_t>(GetParam());
}

TEST_P(Sort, AgreesWithTheReferenceAtAnyLength) {
  EXPECT_TRUE(sorts(ElementType::float32, {5, 1000}, GetParam()));
  EXPECT_TRUE(sorts(ElementType::float64, {40, 7}, GetParam(), along({0})));
  if (GetParam().is_cuda() && !full()) return;
  for (const ElementType type : {ElementType::float16, ElementType::float32, ElementType::int64}) {
    for (const Size n : {1, 2, 3, 17, 64, 65, 512, 4096, 10000})
      EXPECT_TRUE(sorts(type, {n < 1000 ? 21 : 2, n}, GetParam()));
  }
}

TEST_P(Sort, TakesALineLongerThanABlock) {
  if (GetParam().is_cuda() && !full())
    GTEST_SKIP() << "its kernels are slow to compile; set BPLG_TEST_FULL=1";
  EXPECT_TRUE(sorts(ElementType::float32, {1, 40000}, GetParam()));
}

TEST(SortOnTheCpu, AgreesUnderEveryInstructionSet) {
  for_each_isa([] {
    EXPECT_TRUE(sorts(ElementType::float32, {20, 100}, Device::cpu()));
    EXPECT_TRUE(sorts(ElementType::uint64, {1, 3000}, Device::cpu()));
  });
}

TEST(BadSort, NamesItsCause) {
  const Array x(ElementType::float32, {4, 4});
  const Array z(ElementType::complex64, {4});
  Policy policy;
  policy.radices = {2, 2};
  EXPECT_TRUE(fails_with<ArgumentError>([&] { sort(z, z); }, {"sort", "complex64"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { sort(x, x, along({0, 1})); }, {"one axis"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { sort(x, Array(x.type(), {4, 5})); }, {"(4, 4)", "(4, 5)"}));
  EXPECT_TRUE(fails_with<PolicyError>([&] { sort(x, x, with(policy)); }, {"sort", "radices"}));
}

}  // namespace
}  // namespace bplg::test
