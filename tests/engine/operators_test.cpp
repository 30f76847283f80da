// Operators that the engine knows nothing of, against oracles that know nothing of networks.
#include <bplg/planner.hpp>
#include <bplg/runtime/buffer.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <future>

#include "../support/modelled.hpp"
#include "definition.hpp"
#include "operators/classic.hpp"
#include "operators/weighted.hpp"

user::Ternary::Weight user::Ternary::weight(int q, bplg::Node node) const {
  const double angle =
      *direction * 2 * M_PI * q * static_cast<double>(node.index) / static_cast<double>(3 * node.span);
  return {std::cos(angle), std::sin(angle)};
}

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

// Rows of `x` times the matrix of (−1)^popcount(j & k).
Array hadamard_product(const Array& x) {
  const Values in = x.values();
  const Size n = x.shape()[1];
  Values out(in.size());
  for (Size i = 0; i < x.size(); ++i) {
    for (Size j = 0; j < n; ++j)
      out[i] += in[i - i % n + j] * (__builtin_parityll(j & i % n) != 0 ? -1.0 : 1.0);
  }
  return array_of(ElementType::complex128, out, x.shape());
}

template <class T>
void expect_hadamard(const Array& x, double limit) {
  const Array y(x.type(), x.shape(), x.device());
  butterfly(user::Hadamard{}, x.as<T>(), y.as<T>());
  EXPECT_TRUE(is_close(y, hadamard_product(x), limit)) << name_of(x.type());
}

BPLG_ON_EACH_DEVICE(Operators);

TEST_P(Operators, WalshHadamardIsTheProductWithItsMatrixInFloatingPointTypes) {
  const Dims shape(5, 256);
  expect_hadamard<float>(random_array(ElementType::float32, shape, 1, GetParam()), 1e-6);
  expect_hadamard<std::complex<double>>(random_array(ElementType::complex128, shape, 1, GetParam()), 2e-15);
  // One rounding of the result, to 11 and to 8 bits.
  expect_hadamard<Half>(random_array(ElementType::float16, shape, 1, GetParam()), 0x1p-11);
  expect_hadamard<BFloat16>(random_array(ElementType::bfloat16, shape, 1, GetParam()), 0x1p-8);
}

TEST_P(Operators, WalshHadamardIsExactIn64BitIntegers) {
  Values values(3 * 128);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(i * i % 1009) * 1e10 - 5e12 + 1;
  expect_hadamard<long long>(array_of(ElementType::int64, values, {3, 128}, GetParam()), 0);
}

TEST_P(Operators, AScanOfZippedArraysSolvesALinearRecurrence) {
  for (const Dims& shape : {Dims(4, 1), Dims(20, 300), Dims(2, 50000)}) {
    const Size n = shape[1];
    const Array a = random_array(ElementType::float32, {n}, 1, GetParam());  // one row of gains for all
    const Array b = random_array(ElementType::float32, shape, 2, GetParam());
    const Array y(ElementType::float32, shape, GetParam());
    butterfly(user::Recurrence{3}, zip(a.as<float>(), b.as<float>()), y.as<float>());

    const Values gains = a.values();
    Values expected = b.values();
    for (Size i = 0; i < y.size(); ++i) expected[i] += gains[i % n] * (i % n == 0 ? 3 : expected[i - 1]);
    EXPECT_TRUE(is_close(y, array_of(ElementType::float64, expected, shape))) << shape;
  }
}

TEST_P(Operators, ParallelCyclicReductionSolvesATridiagonalSystem) {
  for (const Dims& shape :
       {Dims(3, 1), Dims(10, 77), Dims(1, GetParam().is_cpu() || full() ? 20000 : 1000)}) {
    const Size n = shape[1];
    const Array x = random_array(ElementType::float64, shape, 1);
    Values lower = random_array(ElementType::float64, shape, 2).values();
    Values upper = random_array(ElementType::float64, shape, 3).values();
    const Values solution = x.values();
    Values right(solution.size());
    for (Size i = 0; i < x.size(); ++i) {
      right[i] = 4.0 * solution[i];
      if (i % n > 0) right[i] += lower[i] * solution[i - 1];
      if (i % n < n - 1) right[i] += upper[i] * solution[i + 1];
    }
    const auto placed = [&](const Values& values) {
      return array_of(ElementType::float64, values, shape, GetParam());
    };
    const Array a = placed(lower);
    const Array b = array_of(ElementType::float64, {4}, {}, GetParam());
    const Array c = placed(upper);
    const Array d = placed(right);
    butterfly(user::Reduction{}, zip(a.as<double>(), b.as<double>(), c.as<double>(), d.as<double>()),
              d.as<double>());
    EXPECT_TRUE(is_close(d, x)) << shape;
  }
}

TEST_P(Operators, ARadixOfThreeWithWeightsGivesTheDft) {
  const double forward = -1;
  for (const Size n : {243, 19683}) {
    const Array x = random_array(ElementType::complex128, {2, n}, 1, GetParam());
    const Array y(x.type(), x.shape(), GetParam());
    butterfly(user::Ternary{&forward}, x.as<Complex<double>>(), y.as<Complex<double>>());
    const Values in = x.values();
    const Values out = y.values();
    for (const Size k : {Size{0}, Size{1}, Size{100}, n - 1}) {
      std::complex<long double> sum;
      for (Size j = 0; j < n; ++j)
        sum +=
            std::complex<long double>(in[n + j]) * std::polar(1.0L, -2 * std::acos(-1.0L) * (j * k % n) / n);
      EXPECT_LT(std::abs(out[n + k] - std::complex<double>(sum)), 1e-14 * std::sqrt(n)) << k << " of " << n;
    }
  }
}

TEST_P(Operators, ZipsMayMixTypesOnBothSides) {
  const Array counts = array_of(ElementType::int32, {2, 3}, {2, 1}, GetParam());
  const Array prices = array_of(ElementType::float16, {1.5, -4, 0.25}, {}, GetParam());
  const Array totals(ElementType::float64, {2, 3}, GetParam());
  const Array signs(ElementType::int32, {2, 3}, GetParam(), column_major({2, 3}));
  const auto in = zip(counts.as<int>(), prices.as<Half>());
  const auto out = zip(totals.as<double>(), signs.as<int>());
  plan_butterfly(user::Tally{}, in, out)(in, out);
  EXPECT_EQ(totals.values(), (Values{3, -8, 0.5, 4.5, -12, 0.75}));
  EXPECT_EQ(signs.values(), (Values{2, -2, 2, 3, -3, 3}));
}

std::vector<float> layer_matrices(Size n, std::uint64_t seed) {
  const Array random = random_array(ElementType::float32, {2 * n * __builtin_ctzll(n)}, seed);
  return {random.as<float>().data(), random.as<float>().data() + random.size()};
}

TEST_P(Operators, ALayerReadsAMatrixForEachNodeFromItsTable) {
  // Stage 0 swaps the first pair and doubles the second; stage 1 adds each lower half to the upper.
  const std::vector<float> known{0, 1, 1, 0, 2, 0, 0, 2, 1, 1, 0, 1, 1, 1, 0, 1};
  const Array x = array_of(ElementType::float32, {1, 2, 3, 4}, {}, GetParam());
  butterfly(user::Layer{known, 1}, x.as<float>(), x.as<float>());
  EXPECT_EQ(x.values(), (Values{8, 9, 6, 8}));

  for (const Dims& shape : {Dims(20, 256), Dims(1, 65536)}) {
    const std::vector<float> matrices = layer_matrices(shape[1], 3);
    EXPECT_TRUE(follows_definition<float>(user::Layer{matrices, 1.25F}, shape, GetParam(), {}, {}, 1e-6));
  }
}

TEST_P(Operators, ADirectCallNoticesChangedMembersAndChangedTables) {
  std::vector<float> matrices = layer_matrices(256, 3);
  user::Layer layer{matrices, 1};
  const auto agrees = [&] { return follows_definition<float>(layer, {20, 256}, GetParam(), {}, {}, 1e-6); };
  EXPECT_TRUE(agrees());
  layer.gain = -1.5F;
  EXPECT_TRUE(agrees());
  matrices.back() = 100;
  EXPECT_TRUE(agrees());
}

TEST_P(Operators, ADirectCallNoticesWhatWeightsAreComputedFrom) {
  double direction = -1;
  const auto agrees = [&] {
    return follows_definition<Complex<double>>(user::Ternary{&direction}, {2, 243}, GetParam(), {}, {},
                                               2e-15);
  };
  EXPECT_TRUE(agrees());
  direction = 0.5;
  EXPECT_TRUE(agrees());
}

TEST_P(Operators, APlanKeepsItsOwnCopyOfATable) {
  const Array x = random_array(ElementType::float32, {20, 256}, 1, GetParam());
  const Array expected(x.type(), x.shape());
  std::vector<float> matrices = layer_matrices(256, 3);
  reference::butterfly(user::Layer{matrices, 1}, x.host().as<float>(), expected.as<float>());
  const Plan plan = plan_butterfly(user::Layer{matrices, 1}, x.as<float>(), x.as<float>());
  std::fill(matrices.begin(), matrices.end(), 0.0F);
  plan(x, x);
  EXPECT_TRUE(is_close(x, expected));
}

TEST_P(Operators, ATableOfTheLinesLengthServesThePaddingToo) {
  const std::vector<float> factors(70, 3);
  const Array x = array_of(ElementType::float32, Values(70, 1), {70}, GetParam());
  const Array y(x.type(), x.shape(), x.device());
  const Array by_reference(x.type(), x.shape());
  Values expected;
  for (int i = 1; i <= 70; ++i) expected.emplace_back(3 * i);
  butterfly(user::WeightedSum{factors}, x.as<float>(), y.as<float>());
  reference::butterfly(user::WeightedSum{factors}, x.host().as<float>(), by_reference.as<float>());
  EXPECT_EQ(y.values(), expected);
  EXPECT_EQ(by_reference.values(), expected);
}

TEST_P(Operators, ATableThatIsAViewMayChangeInEachCallOfOnePlan) {
  const Array x = random_array(ElementType::float32, {20, 256}, 1, GetParam());
  const Array y(x.type(), x.shape(), x.device());
  const Array expected(x.type(), x.shape());
  const Dims entries(layer_matrices(256, 3).size());
  const View<float> unknown(nullptr, entries, GetParam());
  const Plan plan = plan_butterfly(user::Layer{unknown, 1}, x.as<float>(), y.as<float>());
  std::size_t bytes = 0;
  for (const int seed : {2, 3}) {
    const Array matrices = random_array(ElementType::float32, entries, seed, GetParam());
    const Array on_host = matrices.host();
    reference::butterfly(user::Layer{on_host.as<float>(), 1}, x.host().as<float>(), expected.as<float>());
    plan(x, matrices, y);
    EXPECT_TRUE(is_close(y, expected));
    y.assign(x.host());
    butterfly(user::Layer{matrices.as<float>(), 1}, y.as<float>(), y.as<float>());
    EXPECT_TRUE(is_close(y, expected));
    EXPECT_TRUE(bytes == 0 || bytes == cache_bytes()) << "a second plan was made";
    bytes = cache_bytes();
  }
}

TEST(Tables, WithEntriesForEachNodeAreNotGatheredFromInABatch) {
  const std::vector<float> matrices = layer_matrices(1024, 3);
  const auto schedule_for = [&](Size lines) {
    const View<float> x(nullptr, {lines, 1024});
    return plan_butterfly(user::Layer{matrices, 1}, x, x).explain();
  };
  EXPECT_THAT(schedule_for(64), testing::HasSubstr("across lines"));
  EXPECT_THAT(schedule_for(1), testing::HasSubstr("along a line"));
}

TEST(Tables, ThatAreViewsMayDifferBetweenThreadsThatRunOnePlan) {
  const std::vector<float> x(4096, 1);
  const View<float> unknown(nullptr, {4096});
  const Plan plan = plan_butterfly(user::Window{unknown}, view(x), unknown);
  const auto always_sees = [&](float entry) {
    const std::vector<float> taper(x.size(), entry);
    std::vector<float> y(x.size());
    for (int run = 0; run < 2000; ++run) {
      plan(view(x), view(taper), view(y));
      if (y != taper) return false;
    }
    return true;
  };
  auto other = std::async(std::launch::async, always_sees, 2);
  EXPECT_TRUE(always_sees(3));
  EXPECT_TRUE(other.get());
}

TEST_P(Operators, AViewOfTheLinesLengthServesThePaddingToo) {
  const Array factors = array_of(ElementType::float32, Values(70, 3), {70}, GetParam());
  const Array x = array_of(ElementType::float32, Values(70, 1), {70}, GetParam());
  Values expected;
  for (int i = 1; i <= 70; ++i) expected.emplace_back(3 * i);
  butterfly(user::WeightedSum{factors.as<float>()}, x.as<float>(), x.as<float>());
  EXPECT_EQ(x.values(), expected);
}

TEST_P(Operators, AViewThatCannotBeATableIsRefused) {
  const Array x = random_array(ElementType::float32, {64}, 1, GetParam());
  const Values before = x.values();
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] { butterfly(user::Window{x.as<float>()}, x.as<float>(), x.as<float>()); }, {"overlaps input 2"}));
  EXPECT_EQ(x.values(), before);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { Table<float>(x.alias(x.type(), {32}, {2}).as<float>()); },
                                        {"one contiguous line"}));
  Planner planner({}, {x}, {x});
  Chain chain;
  chain.steps = {make_step<float>(user::Window{x.as<float>()}, 64)};
  EXPECT_TRUE(fails_with<ArgumentError>([&] { planner.sweep(chain, {planner.input()}, {planner.output()}); },
                                        {"bind_table"}));
}

static_assert(!std::is_constructible_v<Table<float>, std::vector<float>>, "a temporary would dangle");

TEST_P(Operators, ATableThatWasNeverSetIsRefused) {
  const Array x = random_array(ElementType::float32, {64}, 1, GetParam());
  EXPECT_TRUE(fails_with<ArgumentError>([&] { butterfly(user::WeightedSum{}, x.as<float>(), x.as<float>()); },
                                        {"a table of WeightedSum", "never set"}));
}

TEST_P(Operators, ExponentialsLogarithmsSinesAndCosinesAgreeWithTheCLibrary) {
  const auto check = [](auto zero) {
    using T = decltype(zero);
    const Array x = random_array(element_type_of<T>, {37}, 1, GetParam());
    Values expected = x.values();
    for (auto& v : expected)
      v = std::exp(v) + 2.0 * std::log(v + 2.0) + 3.0 * std::sin(v) + 4.0 * std::cos(v);
    butterfly(user::Transcendental{}, x.template as<T>(), x.template as<T>());
    EXPECT_TRUE(is_close(x, array_of(ElementType::float64, expected, x.shape())));
  };
  check(0.0F);
  if (GetParam().is_cpu() || full()) check(0.0);
}

TEST(OperatorsOnTheSimulator, RadixTwoAloneMakesOneKernelAsFastAsACopy) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const detail::DeviceBuffer memory(0, std::size_t{256} << 20);
  const auto x = view(static_cast<float*>(memory.data()), {16384, 4096}, Device::cuda());
  const Plan plan = plan_butterfly(user::Hadamard{}, x, x);
  const Modelled modelled = model({x, x}, [&] { plan(x, x); });
  EXPECT_EQ(modelled.launches.size(), 1U) << modelled;
  EXPECT_GE(modelled.ceiling, 0.9) << modelled;
}

TEST(DirectCalls, WithEqualTablesShareOnePlan) {
  std::vector<float> x(64, 1);
  const std::vector<float> first(64, 2);
  const std::vector<float> second(64, 2);
  clear_caches();
  butterfly(user::Window{first}, view(x), view(x));
  const std::size_t bytes = cache_bytes();
  EXPECT_GT(bytes, 0U);
  butterfly(user::Window{second}, view(x), view(x));
  EXPECT_EQ(cache_bytes(), bytes);
  EXPECT_EQ(x, std::vector<float>(64, 4));
}

TEST(DirectCalls, OnHostDataMayAskForTheGpu) {
  BPLG_SKIP_WITHOUT_CUDA();
  Options options;
  options.device = Device::cuda();
  EXPECT_TRUE(follows_definition<float>(user::Hadamard{}, {5, 256}, Device::cpu(), options, {}, 1e-6));
}

TEST(DirectCalls, DoNothingToAnEmptyBatch) {
  float* const none = nullptr;
  EXPECT_TRUE(plan_butterfly(user::Hadamard{}, view(none, {0, 8}), view(none, {0, 8})).passes().empty());
  EXPECT_NO_THROW(butterfly(user::Hadamard{}, view(none, {0, 8}), view(none, {0, 8})));
}

TEST(BadCalls, NameTheirCause) {
  std::vector<float> x(64);
  std::vector<float> y(64, 7);
  const auto refused = [&](const Dims& from, const Dims& to, std::initializer_list<std::string_view> words) {
    return fails_with<ArgumentError>([&] { butterfly(user::Hadamard{}, view(x, from), view(y, to)); }, words);
  };
  EXPECT_TRUE(refused({12}, {12}, {"Hadamard cannot take length 12", "radices (2)", "16", "identity"}));
  EXPECT_TRUE(refused({2, 8}, {2, 16}, {"lines of 8", "(2, 16)"}));
  EXPECT_TRUE(refused({2, 8}, {4, 8}, {"(2, 8)", "(4, 8)", "axis 0"}));
  EXPECT_TRUE(refused({2, 8}, {8}, {"(2, 8)", "more axes than the output"}));
  EXPECT_TRUE(refused({2, 0}, {2, 0}, {"at least 1", "axis 1"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] { butterfly(user::Recurrence{}, zip(view(x, {8}), view(x, {5})), view(y, {8})); }, {"(5)", "(8)"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        butterfly(user::Recurrence{}, zip(view(x, {8, 8}), view(x, {8, 8})), view(y, {8, 8}), along({0, 1}));
      },
      {"several axes"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] { butterfly(user::Hadamard{}, view(y.data(), {8}), view(y.data() + 1, {8})); }, {"overlaps"}));
  Policy policy;
  policy.radices = {3, 4};
  EXPECT_TRUE(fails_with<PolicyError>([&] { butterfly(user::Hadamard{}, view(x), view(y), with(policy)); },
                                      {"Hadamard", "12"}));
  EXPECT_EQ(y, std::vector<float>(64, 7));

  const double forward = -1;
  std::vector<Complex<double>> z(28);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { butterfly(user::Ternary{&forward}, view(z), view(z)); },
                                        {"radices (3)", "length 81"}));
}

TEST(TheReference, TakesEigenObjectsAndComputesInWiderPrecision) {
  Eigen::Matrix<float, 2, 2> x;
  x << 1, 0x1p-30F, 3, 4;
  Eigen::Matrix2d y;
  reference::butterfly(user::Hadamard{}, 2 * x, y);
  EXPECT_EQ(y, (Eigen::Matrix2d() << 2 + 0x1p-29, 2 - 0x1p-29, 14, -2).finished());
}

TEST(TheReference, RefusesAReadOutsideATable) {
  const std::vector<float> taper(3);
  std::vector<float> x(4);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { reference::butterfly(user::Window{taper}, view(x), view(x)); },
                                        {"entry 3", "table of 3"}));
}

}  // namespace
}  // namespace bplg::test
