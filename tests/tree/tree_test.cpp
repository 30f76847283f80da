// The Tree network, through a pipeline that is built at run time.
#define BPLG_EMULATE_SOME_AVX512
#include <bplg/planner.hpp>

#include <numeric>

#include "operators/line_operators.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

template <>
inline constexpr bool bplg::detail::cpu::emulates_avx512<tree_test::Recurrence> = true;

namespace bplg::test {
namespace {

using tree_test::Centre;
using tree_test::Recurrence;

Plan plan_of(std::vector<Step> steps, const std::vector<InputView>& inputs,
             const std::vector<OutputView>& outputs, int axis, const Options& options, bool serial) {
  Planner planner(options, inputs, outputs);
  Sweep sweep;
  sweep.chain.axis = axis;
  for (int k = 0; k < static_cast<int>(inputs.size()); ++k) sweep.inputs.push_back(planner.input(k));
  for (int k = 0; k < static_cast<int>(outputs.size()); ++k) sweep.outputs.push_back(planner.output(k));
  for (Step& step : steps) {
    step.tree.serial = serial;
    step.tree.retries = &step != &steps.front();
  }
  sweep.chain.steps = std::move(steps);
  planner.sweep_axes({sweep});
  return planner.finish();
}

// Exact, since unsigned arithmetic is.
Plan expect_recurrence(Device device, const Dims& shape, int axis, const Options& options = {},
                       bool serial = false) {
  std::vector<std::complex<double>> slopes = random_array(ElementType::uint32, shape, 1).values();
  for (auto& slope : slopes)
    slope = static_cast<unsigned>(slope.real()) | 1U;  // so that nothing is forgotten
  const Array a = array_of(ElementType::uint32, slopes, shape, device);
  const Array b = random_array(ElementType::uint32, shape, 2, device);
  const Array y(ElementType::uint32, shape, device, {{}, 32});
  Plan plan = plan_of({make_step<Tuple<unsigned, unsigned>>(Recurrence{7}, shape[axis])}, {a, b}, {y}, axis,
                      options, serial);
  plan(a, b, y, bplg::Run{nullptr, {}, 2});

  const auto offsets = b.values();
  auto expected = offsets;
  const Size step = a.strides()[axis];
  for (Size i = 0; i < a.size(); ++i) {
    const auto before = [&](const auto& values) { return static_cast<unsigned>(values[i - step].real()); };
    expected[i] = i / step % shape[axis] == 0 ? 7U : before(slopes) * before(expected) + before(offsets);
  }
  EXPECT_TRUE(y.values() == expected) << shape << " along " << axis << '\n' << plan.explain();
  EXPECT_TRUE(y.halo_is_intact());
  return plan;
}

class TreeNetwork : public testing::TestWithParam<Device> {};

TEST_P(TreeNetwork, ScansInOrderAtAnyLengthAlongAnyAxis) {
  for (const Size n : {1, 2, 17, 1025, 8193, 300'001})
    expect_recurrence(GetParam(), {n > 9000 ? 1 : 3, n}, 1);
  expect_recurrence(GetParam(), {3, 65, 19}, 1);
  expect_recurrence(GetParam(), {20'000, 3}, 0);
}

TEST_P(TreeNetwork, MayGiveEachLineToOneThreadOrLane) {
  expect_recurrence(GetParam(), {100, 70}, 0, {}, true);
}

// Lines of growing size are kept by the first operator, kept by the second, and refused.
// kind_of(line) is 0, 1 or 2 for those.
template <class KindOf>
Plan expect_retries(Device device, Size lines, Size n, KindOf kind_of, const Options& options = {},
                    bool serial = false) {
  auto values = random_array(ElementType::float64, {lines, n}, 3).values();
  for (Size line = 0; line < lines; ++line) values[line * n + n - 1] = std::pow(100.0, kind_of(line));
  const Array x = array_of(ElementType::float64, values, {lines, n}, device);
  const Array codes(ElementType::int32, {lines, 1}, device);
  Plan plan =
      plan_of({make_step<double>(Centre{1, 2, 1, false}, n), make_step<double>(Centre{0.01, 2, 2, true}, n)},
              {x}, {x, codes}, 1, options, serial);
  plan(x, zip(x.as<double>(), codes.as<int>()));

  const auto results = x.values();
  const auto given = codes.values();
  for (Size line = 0; line < lines; ++line) {
    const auto kind = static_cast<int>(kind_of(line));
    EXPECT_EQ(given[line].real(), kind == 2 ? Centre::refused : kind + 1);
    const auto first = values.begin() + line * n;
    const double mean =
        std::accumulate(first, first + n, std::complex<double>()).real() / static_cast<double>(n);
    Size wrong = 0;
    for (Size i = line * n; i < (line + 1) * n; ++i) {
      const double expected = kind == 2 ? -1 : (values[i].real() - mean) * (kind == 0 ? 1 : 0.01);
      wrong += std::abs(results[i].real() - expected) < 1e-13 ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0) << "line " << line << " of length " << n;
  }
  return plan;
}

TEST_P(TreeNetwork, RetriesOnlyThePendingLinesWithTheirInputsIntact) {
  for (const auto& [n, serial] : {std::pair{100, false}, {100, true}, {9001, false}, {150'001, false}})
    expect_retries(
        GetParam(), n > 1000 ? 3 : 11, n, [](Size line) { return line % 3; }, {}, serial);
}

// A block then has several groups of lines: none of them pending, one, or all.
TEST_P(TreeNetwork, RetriesMoreLinesThanItsGridHasBlocks) {
  Options options;
  Policy& policy = options.policy.emplace();
  policy.items_per_thread = 2;
  policy.problems_per_block = 32;
  // Whole lines, so many that a block looks at them in several rounds; and lines of several tiles.
  for (const auto& [lines, n] : {std::pair<Size, Size>{600'001, 2}, {34'001, 33}}) {
    const auto kind_of = [lines = lines](Size line) -> Size {
      if (line == lines - 1 || line % 5003 == 0) return 1;
      return line / 32 % 264 == 7 ? line % 3 : 0;
    };
    const std::vector<PassInfo> passes = expect_retries(GetParam(), lines, n, kind_of, options).passes();
    if (simulated() && GetParam().is_cuda()) {
      EXPECT_LT(passes.at(1).blocks, passes.at(0).blocks);
    }
  }
}

TEST_P(TreeNetwork, HonoursItsPolicyOrSaysWhyNot) {
  Options options;
  Policy& policy = options.policy.emplace();
  policy.items_per_thread = 4;
  policy.problems_per_block = 2;
  policy.lanes = Policy::Lanes::line;
  const PassInfo pass = expect_recurrence(GetParam(), {33, 100}, 1, options).passes().at(0);
  EXPECT_EQ(pass.source, "the caller");
  if (!GetParam().is_cpu()) {
    EXPECT_EQ(pass.items_per_thread, 4);
    EXPECT_EQ(pass.problems_per_block, 2);
  } else {
    EXPECT_TRUE(mentions(pass.schedule, {"along the line"}));
  }
  const auto plan = [&] { expect_recurrence(GetParam(), {33, 100}, 1, options); };
  policy.items_per_thread = 3;
  EXPECT_TRUE(fails_with<PolicyError>(plan, {"Recurrence", "items_per_thread must be"}));
  policy.radices = {10, 10};
  EXPECT_TRUE(fails_with<PolicyError>(plan, {"radices"}));
}

TEST_P(TreeNetwork, RefusesToWorkInPlaceOnLinesThatItTakesInOppositeOrders) {
  const Array x(ElementType::float64, {100}, GetParam());
  Planner planner({}, {x}, {x});
  Chain chain;
  chain.steps = {make_step<double>(Centre{1, 2, 0, true}, 100)};
  planner.sweep(chain, {reversed(planner.input(), 0)}, {planner.output()});
  const Plan plan = planner.finish();
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan(x, x); }, {"overlaps", "separate memory"}));
}

INSTANTIATE_TEST_SUITE_P(Devices, TreeNetwork, testing::ValuesIn(devices()), device_label);

TEST(TreeNetworkOnTheCpu, RunsOnEachInstructionSet) {
  using detail::cpu::Isa;
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512, Isa::avx512_emulated}) {
    if (!detail::cpu::is_supported(isa)) continue;
    const ScopedVariable chosen("BPLG_ISA", detail::cpu::name_of(isa));
    EXPECT_TRUE(mentions(expect_recurrence({}, {37, 131}, 1).explain(), {detail::cpu::name_of(isa)}));
    expect_recurrence({}, {131, 37}, 0);
    expect_recurrence({}, {1, 1003}, 1);
  }
}

}  // namespace
}  // namespace bplg::test
