// Every network against its definition, exactly, with operators that hash their values and positions.
#include <bplg/runtime/config.hpp>

#include <limits>
#include <random>

#include "definition.hpp"
#include "operators/probes.hpp"

namespace bplg::test {
namespace {

using Word = std::uint32_t;

template <class Check>
void for_each_butterfly(const Check& check) {
  const auto traced = [&](const char* name, const auto& op) {
    SCOPED_TRACE(name);
    check(op);
  };
  traced("Merge<Halves>", user::Probe<Merge<Halves>>{});
  traced("Merge<Interleaved>", user::Probe<Merge<Interleaved>>{});
  traced("Split<Halves>", user::Probe<Split<Halves>>{});
  traced("Split<Interleaved>", user::Probe<Split<Interleaved>>{});
}

template <class Check>
void for_each_stencil(const Check& check) {
  const auto traced = [&](const char* name, const auto& op) {
    SCOPED_TRACE(name);
    check(op);
  };
  traced("Everywhere", user::StencilProbe<Everywhere>{{}, 5});
  traced("Thinning", user::StencilProbe<Thinning>{{}, 6});
  traced("Filling", user::StencilProbe<Filling>{{}, 7});
}

// A new shape costs a GPU a compilation, so by default it takes the few that reach different kernels.
std::vector<Dims> shapes(Device device, std::vector<Dims> few) {
  if (!device.is_cpu() && !full()) return few;
  for (const Size n : {1, 2, 3, 4, 7, 8, 16, 17, 32, 64, 65, 128, 256, 512, 1000, 2048, 4096, 8192}) {
    for (const Size rows : {1, 3, 37}) {
      if (device.is_cpu() || rows == 3) few.emplace_back(rows, n);
    }
  }
  if (full()) few.insert(few.end(), {{2, 1 << 18}, {1, 1 << 21}, {70000, 8}});
  return few;
}

BPLG_ON_EACH_DEVICE(Networks);

TEST_P(Networks, MergeAndSplitFollowTheirDefinitionsAtShortLongAndPaddedLengths) {
  for_each_butterfly([&](const auto& op) {
    for (const Dims& shape : shapes(GetParam(), {{70, 13}, {3, 1024}, {2, 100000}}))
      EXPECT_TRUE(follows_definition<Word>(op, shape, GetParam()));
  });
}

TEST_P(Networks, MergeAndSplitRunAlongAMiddleAxis) {
  for_each_butterfly([&](const auto& op) {
    EXPECT_TRUE(follows_definition<Word>(op, {3, 128, 19}, GetParam(), along({1})));
    if (GetParam().is_cpu() || full()) {
      EXPECT_TRUE(follows_definition<Word>(op, {2, 30000, 5}, GetParam(), along({1})));
    }
  });
}

TEST_P(Networks, AnOperatorSeesTheSamePositionsUnderEveryPolicy) {
  std::vector<Policy> policies(2);
  policies[0].radices = {2, 8, 4, 4};
  policies[1].passes = {8, 32};
  if (GetParam().is_cpu() || full()) {
    policies.resize(8);
    policies[2].radices = std::vector<int>(8, 2);
    policies[3].radices = {16, 16};
    policies[3].exchange = Policy::Exchange::shuffle;
    policies[4].passes = GetParam().is_cpu() ? std::vector<Size>{32, 8} : std::vector<Size>{4, 8, 8};
    policies[5].lanes = Policy::Lanes::batch;
    policies[5].problems_per_block = 3;
    policies[6].lanes = Policy::Lanes::line;
    policies[6].items_per_thread = 4;
    policies[7].shared_layout = Policy::SharedLayout::dense;
  }
  for_each_butterfly([&](const auto& op) {
    for (const Policy& policy : policies)
      EXPECT_TRUE(follows_definition<Word>(op, {21, 256}, GetParam(), with(policy)))
          << detail::to_json(policy);
  });
}

TEST_P(Networks, StencilsFollowTheirDefinitions) {
  for_each_stencil([&](const auto& op) {
    for (const Dims& shape : shapes(GetParam(), {{9, 100}}))
      EXPECT_TRUE(follows_definition<Word>(op, shape, GetParam()));
    EXPECT_TRUE(follows_definition<Word>(op, {2, 32, 19}, GetParam(), along({1})));
  });
}

// On a GPU each stage is then a kernel of its own.
TEST_P(Networks, StencilsTakeALineLongerThanABlock) {
  const auto check = [&](const auto& op) {
    EXPECT_TRUE(follows_definition<Word>(op, {1, 70000}, GetParam()));
  };
  if (GetParam().is_cpu() || full()) return for_each_stencil(check);
  check(user::StencilProbe<Thinning>{{}, 6});
}

TEST_P(Networks, AMirrorPairsEachElementWithItsOppositeAndReadsItsWeights) {
  for (const Dims& shape : shapes(GetParam(), {{9, 100}, {5, 33}, {2, 70000}}))
    EXPECT_TRUE(follows_definition<Word>(user::MirrorProbe{}, shape, GetParam()));
  EXPECT_TRUE(follows_definition<Word>(user::MirrorProbe{}, {2, 32, 19}, GetParam(), along({1})));
}

TEST_P(Networks, AMapSeesEachIndexAndReadsItsTable) {
  for (const Dims& shape : shapes(GetParam(), {{9, 100}, {2, 70001}})) {
    std::vector<Word> salt(shape[1]);
    for (Size i = 0; i < shape[1]; ++i) salt[i] = static_cast<Word>(i * i);
    EXPECT_TRUE(follows_definition<Word>(user::MapProbe{salt}, shape, GetParam()));
  }
}

TEST_P(Networks, SeveralAxesAreTakenInTheOrderGiven) {
  const user::Probe<Merge<Halves>> op;
  EXPECT_TRUE(follows_definition<Word>(op, {6, 3, 20}, GetParam(), along({0, 2})));
  EXPECT_TRUE(follows_definition<Word>(op, {6, 3, 20}, GetParam(), along({-1, 0})));
}

TEST_P(Networks, StridesMayBeNegativeOrLeaveGaps) {
  const user::Probe<Split<Interleaved>> op;
  EXPECT_TRUE(follows_definition<Word>(op, {5, 64}, GetParam(), {}, {{-200, -3}, 4}));
  EXPECT_TRUE(follows_definition<Word>(op, {3, 4, 64}, GetParam(), {}, column_major({3, 4, 64})));
}

TEST_P(Networks, RunInPlace) {
  const auto check = [&](const auto& op) {
    for (const Dims& shape : {Dims(2, 100000), Dims(9, 100)}) {
      const Array x = random_array(ElementType::uint32, shape, 2, GetParam());
      const Array expected = x.host();
      reference::butterfly(op, expected.as<Word>(), expected.as<Word>());
      butterfly(op, x.as<Word>(), x.as<Word>());
      EXPECT_TRUE(is_equal(x, expected));
    }
  };
  check(user::Probe<Merge<Interleaved>>{});
  check(user::MirrorProbe{});
  if (GetParam().is_cpu() || full()) {
    for_each_butterfly(check);
    for_each_stencil(check);
  }
}

TEST_P(Networks, ARouteWritesWhereItsWiringSays) {
  const Array x = array_of(ElementType::uint32, {9, 4, 7, 1, 5}, {}, GetParam());
  const Array y(ElementType::uint32, {6}, GetParam());
  butterfly(user::Haar{}, x.as<Word>(), y.as<Word>());
  EXPECT_TRUE(is_equal(y, array_of(ElementType::uint32, {13, 8, 5, 5, 6, 5})));
  for (const Dims& shape : {Dims(9, 100), Dims(2, 70000)})
    EXPECT_TRUE(follows_definition<Word>(user::Haar{}, shape, GetParam()));
}

TEST_P(Networks, ARouteWrapsRoundEitherEndAnyNumberOfTimes) {
  const Array x = array_of(ElementType::uint32, {1, 2, 3, 4, 5}, {}, GetParam());
  const Array y(x.type(), x.shape(), GetParam());
  const Array expected = array_of(x.type(), {554, 421, 343, 215, 132});
  for (const Size laps : {Size{0}, Size{-3}, Size{1} << 60}) {
    const user::Ring ring{-2 + 5 * laps, -1 - 5 * laps};
    butterfly(ring, x.as<Word>(), y.as<Word>());
    EXPECT_TRUE(is_equal(y, expected));
    const Array plain(x.type(), x.shape());
    reference::butterfly(ring, x.host().as<Word>(), plain.as<Word>());
    EXPECT_TRUE(is_equal(plain, expected));
  }

  std::mt19937 random(1);
  for (const Dims& shape : shapes(GetParam(), {{40, 1}, {9, 100}, {2, 70000}})) {
    const auto offset = [&] { return static_cast<Size>(random() % (8 * shape[1])) - 4 * shape[1]; };
    const user::Ring ring{offset(), offset()};
    EXPECT_TRUE(follows_definition<Word>(ring, shape, GetParam())) << ring.up << ", " << ring.down;
  }
}

TEST_P(Networks, ARouteThatWrapsReadsItsInputBeforeItIsOverwritten) {
  for (const Dims& shape : {Dims(3, 600), Dims(2, 70000)}) {
    const Array x = random_array(ElementType::uint32, shape, 1, GetParam());
    const Array expected(x.type(), shape);
    reference::butterfly(user::SwapOddPairs{}, x.host().as<Word>(), expected.as<Word>());
    butterfly(user::SwapOddPairs{}, x.as<Word>(), x.as<Word>());
    EXPECT_TRUE(is_equal(x, expected)) << shape;
  }
}

TEST_P(Networks, ASliceFarPastAnEndIsZeros) {
  const Array x = random_array(ElementType::uint32, {4}, 1, GetParam());
  for (const Size first :
       {Size{1} << 32, std::numeric_limits<Size>::min(), std::numeric_limits<Size>::max()}) {
    const Array y(x.type(), {3}, GetParam());
    butterfly(pipeline().slice(first, 3), x.as<Word>(), y.as<Word>());
    EXPECT_TRUE(is_equal(y, array_of(x.type(), {0, 0, 0}))) << first;
  }
}

TEST_P(Networks, AnOperatorMayDivideIntegersByItsData) {
  // Such short lines leave lanes of a CPU's packs spare.
  for (const Size rows : {3, 5, 37}) {
    const Array x =
        array_of(ElementType::uint32, std::vector<std::complex<double>>(rows * 3, 45), {rows, 3}, GetParam());
    const Array y = array_of(x.type(), std::vector<std::complex<double>>(rows * 3, 7), x.shape(), GetParam());
    butterfly(user::Quotient{}, zip(x.as<Word>(), y.as<Word>()), x.as<Word>());
    EXPECT_EQ(x.values(), std::vector<std::complex<double>>(rows * 3, 6));
  }
}

TEST_P(Networks, ComplexDivisionHoldsWhereTheDivisorsSquareIsOutOfRange) {
  using C = std::complex<float>;
  std::vector<std::complex<double>> divisors = random_array(ElementType::complex64, {201}, 1).values();
  for (int i = 0; i < 201; ++i) divisors[i] *= std::ldexp(1.0, i - 100);
  const Array b = array_of(ElementType::complex64, divisors, {}, GetParam());
  const Array quotient(b.type(), b.shape(), GetParam());
  const auto expect_quotients_of = [&](const Array& a) {
    const auto dividends = a.values();
    const auto results = quotient.values();
    for (int i = 0; i < 201; ++i)
      EXPECT_LT(std::abs(results[i] * divisors[i] / dividends[i] - 1.0), 1e-6) << i;
  };
  const Array a = random_array(b.type(), b.shape(), 2, GetParam());
  butterfly(user::Quotient{}, zip(a.as<C>(), b.as<C>()), quotient.as<C>());
  expect_quotients_of(a);
  const Array reals = random_array(ElementType::float32, b.shape(), 3, GetParam());
  butterfly(user::Quotient{}, zip(reals.as<float>(), b.as<C>()), quotient.as<C>());
  expect_quotients_of(reals);
}

TEST_P(Networks, ATuningFileReachesAnOperatorByItsName) {
  const TemporaryFolder folder;
  const std::string target = GetParam().is_cpu()    ? detail::cpu::isa_name()
                             : GetParam().is_cuda() ? "sm_75"
                                                    : "opencl";
  write_file(folder / "tuned.json", R"({"version": 1, "entries": [{"target": ")" + target + R"(",
    "operator": "probe", "type": "uint32", "length": 256, "policy": {"radices": [2, 8, 4, 4]}}]})");
  const Array x(ElementType::uint32, {21, 256}, GetParam());
  use_config(folder / "tuned.json");
  const Plan plan = plan_butterfly(user::Probe<Merge<Halves>>{}, x.as<Word>(), x.as<Word>());
  use_config("");
  ASSERT_EQ(plan.passes().size(), 1U);
  EXPECT_EQ(plan.passes()[0].radices, (std::vector<int>{2, 8, 4, 4}));
  EXPECT_TRUE(mentions(plan.passes()[0].source, {"tuned.json"}));
}

TEST(NetworksOnTheCpu, EveryInstructionSetAndThreadCountGivesTheDefinition) {
  for_each_isa([] {
    const auto check = [](const auto& op) {
      Options options;
      for (const Dims& shape : {Dims(300, 100), Dims(3, 1024), Dims(1, 40000)}) {
        ++options.run.threads;
        EXPECT_TRUE(follows_definition<Word>(op, shape, Device::cpu(), options));
      }
    };
    for_each_butterfly(check);
    for_each_stencil(check);
    check(user::MirrorProbe{});
  });
}

TEST(Routes, AWiringThatLeavesAGapOrWritesTwiceIsRefused) {
  std::vector<Word> x(8);
  std::vector<Word> y(8);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { butterfly(user::Haar{1}, view(x), view(y)); },
                                        {"Haar", "no node write element 4"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { butterfly(user::Haar{-1}, view(x), view(y)); },
                                        {"Haar", "two nodes write element 3"}));
}

}  // namespace
}  // namespace bplg::test
