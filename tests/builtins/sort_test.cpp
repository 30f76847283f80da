#include <bplg/algorithms/reference/sort.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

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
  if (!GetParam().is_cpu() && !full()) return;
  for (const ElementType type : {ElementType::float16, ElementType::float32, ElementType::int64}) {
    for (const Size n : {1, 2, 3, 17, 64, 65, 512, 4096, 10000})
      EXPECT_TRUE(sorts(type, {n < 1000 ? 21 : 2, n}, GetParam()));
  }
}

TEST_P(Sort, TakesALineLongerThanABlock) {
  if (!GetParam().is_cpu() && !full())
    GTEST_SKIP() << "its kernels are slow to compile; set BPLG_TEST_FULL=1";
  EXPECT_TRUE(sorts(ElementType::float32, {1, 40000}, GetParam()));
}

TEST(SortOnTheCpu, AgreesUnderEveryInstructionSet) {
  for_each_isa([] {
    EXPECT_TRUE(sorts(ElementType::float32, {20, 100}, Device::cpu()));
    EXPECT_TRUE(sorts(ElementType::uint64, {1, 3000}, Device::cpu()));
  });
}

// Any bits at all, or a few values that include the extremes. Both runs of a merge then hold many ties, and
// some elements tie with the padding.
template <class T, class Bits>
void expect_sorted_permutations(std::mt19937_64& random) {
  const auto bits_of = [](const std::vector<T>& values) {
    std::vector<Bits> bits(values.size());
    std::memcpy(bits.data(), values.data(), values.size() * sizeof(T));
    std::sort(bits.begin(), bits.end());
    return bits;
  };
  const auto before = [](T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
  };
  constexpr Bits top = ~(~Bits{0} >> 1);
  const Bits minus_infinity = detail::bit_cast<Bits>(std::numeric_limits<T>::infinity()) | top;
  const Bits few[] = {0, 1, top, top - 1, ~Bits{0}, minus_infinity, minus_infinity + 1};
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<T> x(trial < 12 ? (64 << trial / 3) + trial % 3 - 1 : 1 + random() % 5000);
    const auto kind = random() % 4;
    for (T& value : x)
      value = detail::bit_cast<T>(kind == 0 ? few[random() % 7] : static_cast<Bits>(random()));
    if (kind == 1) std::sort(x.begin(), x.end(), before);
    if (kind == 2) std::sort(x.rbegin(), x.rend(), before);
    const std::vector<T> y = sorted(x, Device::cpu());
    ASSERT_TRUE(std::is_sorted(y.begin(), y.end(), before) && bits_of(y) == bits_of(x))
        << name_of(element_type_of<T>) << ", trial " << trial;
  }
}

TEST(SortOnTheCpu, GivesTheSameBitsInOrderForRandomLinesOfEveryType) {
  std::mt19937_64 random(19);
  for_each_isa([&] {
    expect_sorted_permutations<float, std::uint32_t>(random);
    expect_sorted_permutations<double, std::uint64_t>(random);
    expect_sorted_permutations<std::int32_t, std::uint32_t>(random);
    expect_sorted_permutations<std::uint32_t, std::uint32_t>(random);
    expect_sorted_permutations<std::int64_t, std::uint64_t>(random);
    expect_sorted_permutations<std::uint64_t, std::uint64_t>(random);
  });
}

TEST(SortOnTheCpu, MergesColumnsAndLinesThatNeedTheWorkspaceOnSeveralThreads) {
  Options options = along({1});
  options.run.threads = 3;
  EXPECT_TRUE(sorts(ElementType::float32, {3, 300, 37}, Device::cpu(), options));
  EXPECT_TRUE(sorts(ElementType::bfloat16, {2, 513, 20}, Device::cpu(), options));
  EXPECT_TRUE(sorts(ElementType::float64, {5, 140001}, Device::cpu(), options));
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
