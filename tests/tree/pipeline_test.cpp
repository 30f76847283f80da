// A Tree as a step like any other: through `butterfly`, in pipelines, and against its reference.
#include <bplg/algorithms/reference/butterfly.hpp>

#include "operators/line_operators.hpp"
#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

using namespace tree_test;
using Values = std::vector<std::complex<double>>;
constexpr ElementType float32 = ElementType::float32;
constexpr ElementType float64 = ElementType::float64;

struct Case {
  Dims shape;
  int axis;
};

// Whole lines and tiled ones, contiguous and interleaved.
const Case cases[] = {{{3, 5, 37}, 2}, {{3, 37, 21}, 1}, {{2, 40'001}, 1}};

// Runs it on doubles of that shape, and returns the plan.
template <class Steps>
Plan expect_as_defined(const Steps& steps, Device device, const Dims& shape, int axis, Size length) {
  Dims result = shape;
  result[axis] = length;
  const Array x = random_array(float64, shape, 1, device);
  const Array y(float64, result, device, {{}, 64});
  const Array expected(float64, result);
  Plan plan = plan_butterfly(steps, x.as<double>(), y.as<double>(), along({axis}));
  plan(x, y);
  reference::butterfly(steps, x.host().as<double>(), expected.as<double>(), along({axis}));
  EXPECT_TRUE(is_close(y, expected)) << plan.explain();
  EXPECT_TRUE(y.halo_is_intact());
  return plan;
}

BPLG_ON_EACH_DEVICE(TreeStep);

TEST_P(TreeStep, ReadsTablesKnowsWhereItIsAndFillsOutputsOfSeveralTypes) {
  for (const auto& [shape, axis] : cases) {
    std::vector<float> w(shape[axis]);
    for (std::size_t i = 0; i < w.size(); ++i) w[i] = static_cast<float>(i % 7);
    const Array x = random_array(ElementType::float16, shape, 1, GetParam());
    const auto outputs = [&shape = shape](Device device) {
      return std::array{Array(float32, shape, device), Array(ElementType::int32, shape, device),
                        Array(float64, shape, device)};
    };
    const auto zipped = [](const std::array<Array, 3>& y) {
      return zip(y[0].as<float>(), y[1].as<int>(), y[2].as<double>());
    };
    const auto y = outputs(GetParam());
    const auto expected = outputs(Device::cpu());
    butterfly(Located{w}, x.as<Half>(), zipped(y), along({axis}));
    reference::butterfly(Located{w}, x.host().as<Half>(), zipped(expected), along({axis}));
    EXPECT_TRUE(is_close(y[0], expected[0])) << shape;
    EXPECT_TRUE(is_equal(y[1], expected[1]));
    EXPECT_TRUE(is_equal(y[2], expected[2]));
  }
}

TEST_P(TreeStep, ReducesALineToOneValueInEachOutput) {
  for (const auto& [shape, axis] : {cases[0], cases[1], cases[2], Case{{1, 300'001}, 1}, Case{{9, 1}, 1}}) {
    Dims lines = shape;
    lines[axis] = 1;
    const Array x = random_array(float32, shape, 2, GetParam());
    const Array best(float32, lines, GetParam(), {{}, 64});
    const Array index(ElementType::int32, lines, GetParam());
    const Array plain_best(float32, lines);
    const Array plain_index(ElementType::int32, lines);
    butterfly(ArgMax{}, x.as<float>(), zip(best.as<float>(), index.as<int>()), along({axis}));
    reference::butterfly(ArgMax{}, x.host().as<float>(), zip(plain_best.as<float>(), plain_index.as<int>()),
                         along({axis}));
    EXPECT_TRUE(is_equal(best, plain_best));
    EXPECT_TRUE(is_equal(index, plain_index));
    EXPECT_TRUE(best.halo_is_intact());
  }
}

TEST_P(TreeStep, MayBeSequential) {
  for (const auto& [shape, axis] : cases)
    expect_as_defined(Reservoir{}, GetParam(), shape, axis, shape[axis]);
}

TEST_P(TreeStep, MayHaveACircuit) {
  for (const auto& [shape, axis] : cases) {
    // Whole numbers, which sum exactly in any order.
    const Array x(random_array(ElementType::int32, shape, 1), float64, GetParam());
    const Array y(float64, shape, GetParam());
    const Array expected(float64, shape);
    butterfly(SklanskySum{}, x.as<double>(), y.as<double>(), along({axis}));
    reference::butterfly(SklanskySum{}, x.host().as<double>(), expected.as<double>(), along({axis}));
    EXPECT_TRUE(is_equal(y, expected)) << shape;
  }
}

// The hint must change nothing, whether or not it is true.
TEST_P(TreeStep, MayShareInputsAndJudgeALineByItsSummary) {
  const Dims shape{45, 70};
  for (int variant = 0; variant < (GetParam().is_cpu() ? 4 : 2); ++variant) {
    const int axis = variant % 2;
    Dims strides{70, 1};
    if (variant < 2) strides[1 - axis] = 0;
    const Array decay = random_array(float64, shape, 1, GetParam()).alias(float64, shape, strides);
    Values values = random_array(float64, shape, 2).values();
    values.back() = 1e9;
    const Array x = array_of(float64, values, shape, GetParam());
    const Array expected(float64, shape);
    reference::butterfly(SharedDecay{}, zip(decay.host().as<double>(), x.host().as<double>()),
                         expected.as<double>(), along({axis}));
    butterfly(SharedDecay{}, zip(decay.as<double>(), x.as<double>()), x.as<double>(), along({axis}));
    EXPECT_TRUE(is_close(x, expected)) << variant;
    EXPECT_EQ(x.values().back().real(), 0) << "the last line is blanked";
  }
}

TEST_P(TreeStep, RunsTheMapsAtEitherEndInItsOwnPass) {
  const Array x = array_of(float32, {1, 2, 3, 4, 5, 6}, {2, 3}, GetParam());
  const Array along_line = array_of(float32, {1, 10, 100}, {}, GetParam());
  const Array for_line = array_of(float32, {1, -1}, {2, 1}, GetParam());
  const auto steps = pipeline()
                         .map(Multiply{}, along_line.as<float>())
                         .map(AddIndex{})
                         .scan()
                         .map(Multiply{}, for_line.as<float>());
  EXPECT_EQ(plan_butterfly(steps, x.as<float>(), x.as<float>()).passes().size(), 1);
  butterfly(steps, x.as<float>(), x.as<float>());
  EXPECT_EQ(x.values(), (Values{1, 22, 324, -4, -55, -657}));
}

TEST_P(TreeStep, ChainsWithOtherNetworks) {
  const Centre centre{1, 1e9, 0, true};
  expect_as_defined(pipeline().resize(64).then(centre).dct().then(Reservoir{}).resize(9), GetParam(), {5, 50},
                    1, 9);
  expect_as_defined(pipeline().resize(40).then(centre).map(AddIndex{}), GetParam(), {50, 5}, 0, 40);
}

TEST_P(TreeStep, HandsPendingLinesToTheNextOperatorWhichNeedNotJudge) {
  const Centre centre{1, 0.999, 0, false};
  expect_as_defined(pipeline().try_each(centre, Reservoir{}), GetParam(), {64, 30}, 1, 30);
  const auto three = pipeline().try_each(centre, Centre{0.9, 0.999, 0, false}, Centre{0.9, 1.1, 0, true});
  expect_as_defined(three, GetParam(), {30, 64}, 0, 30);
}

TEST_P(TreeStep, BlanksALineThatNoOperatorFollowsToRetry) {
  const Array x = array_of(float64, {1, 2, 3, 10, 20, 30}, {2, 3}, GetParam());
  const Array y(float64, x.shape(), GetParam());
  const Array plain(float64, x.shape());
  butterfly(Centre{1, 5, 0, false}, x.as<double>(), y.as<double>());
  reference::butterfly(Centre{1, 5, 0, false}, x.host().as<double>(), plain.as<double>());
  EXPECT_EQ(y.values(), (Values{-1, 0, 1, -1, -1, -1}));
  EXPECT_TRUE(is_close(y, plain));
}

TEST_P(TreeStep, TakesSeveralAxesInTurn) {
  const Array x = array_of(float64, {1, 2, 6, 3, 6, 6}, {2, 3}, GetParam());
  butterfly(Centre{1, 9, 0, true}, x.as<double>(), x.as<double>(), along({1, 0}));
  EXPECT_TRUE(is_close(x, array_of(float64, {0, -1, 1, 0, 1, -1}, {2, 3})));
}

TEST(BadTreeStep, NamesItsCause) {
  const Array x(float64, {4, 8});
  const auto run = [&](const auto& steps) {
    return [&x, steps] { butterfly(steps, x.as<double>(), x.as<double>()); };
  };
  EXPECT_TRUE(
      fails_with<ArgumentError>(run(pipeline().try_each(Reservoir{}, Reservoir{})), {"gives no verdicts"}));
  EXPECT_TRUE(
      fails_with<ArgumentError>(run(detail::Reduction<detail::Plus>{}), {"gives lines of 1", "(4, 8)"}));
}

}  // namespace
}  // namespace bplg::test
