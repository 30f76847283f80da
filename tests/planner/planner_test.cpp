// A user's algorithms, written with nothing but <bplg/planner.hpp>. They work on integers, so results are
// exact.
#include <bplg/planner.hpp>
#include <bplg/tune.hpp>

#include "operators/rotation.hpp"
#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

using Numbers = std::vector<std::complex<double>>;
constexpr ElementType int32 = ElementType::int32;

Array small_numbers(const Dims& shape, Device device) {
  Numbers values(shape[0] * shape[1]);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 19) - 9;
  return array_of(int32, values, shape, device);
}

// y[k] = Σ (−1)^popcount(j & k) x[j], over each block of elements that lie `step` apart.
Numbers hadamard_by_sums(const Numbers& x, Size block, Size step = 1) {
  Numbers y(x.size());
  for (Size i = 0; i < static_cast<Size>(x.size()); ++i) {
    const Size k = i / step % block;
    for (Size j = 0; j < block; ++j)
      y[i] += (__builtin_parityll(j & k) != 0 ? -1.0 : 1.0) * x[i + (j - k) * step];
  }
  return y;
}

Chain hadamard(int axis, Size length) {
  Chain chain;
  chain.axis = axis;
  chain.steps = {make_step<int>(user::SumAndDifference{}, length)};
  return chain;
}

// For each row of `signs`: multiplies the lines by it, and transforms their blocks.
Plan plan_rotation(const InputView& in, const OutputView& out, const InputView& signs, Size block,
                   const Options& options = {}) {
  Planner planner(options, {in}, {out});
  const Operand all_signs = planner.constant(signs);
  Chain chain;
  chain.axis = resolve_axis(options, in.rank(), "rotation");
  const Size length = out.shape()[chain.axis];
  std::vector<Operand> beside;
  for (int round = 0; round < signs.shape()[0]; ++round) {
    chain.steps.push_back(make_step<int, int>(user::Times{}, length));
    chain.steps.back().beside = {round};
    beside.push_back(broadcast(slice(all_signs, 0, round, 1), out.shape()));
    chain.steps.push_back(make_step<int>(user::SumAndDifference{}, length));
    chain.steps.back().segment = block;
  }
  planner.sweep(chain, {planner.input()}, {planner.output()}, beside);
  return planner.finish();
}

// The 2-D transform, at once or a row sweep and then a column sweep through scratch.
Plan plan_square(const InputView& in, const OutputView& out, const Options& options = {}) {
  Planner planner(options, {in}, {out});
  const auto through = [&](const Operand& rows) {
    return std::vector<Sweep>{{hadamard(1, in.shape()[1]), {planner.input()}, {rows}, {}},
                              {hadamard(0, in.shape()[0]), {rows}, {planner.output()}, {}}};
  };
  planner.choose({"square", "int32", in.shape()[0]}, {"fused", "apart"}, [&](const std::string& method) {
    if (method == "fused" && planner.try_on_chip(through(planner.output()))) return;
    const Operand rows = method == "fused" ? planner.output() : planner.scratch(int32, in.shape());
    for (const Sweep& sweep : through(rows)) planner.sweep_axes({sweep});
  });
  return planner.finish();
}

BPLG_ON_EACH_DEVICE(RunTimePlans);

TEST_P(RunTimePlans, AChainOfAnyNumberOfStepsIsOnePass) {
  constexpr Size n = 48;
  constexpr Size block = 16;
  for (const Size rounds : {1, 3}) {
    std::vector<int> signs(rounds * n);
    for (std::size_t i = 0; i < signs.size(); ++i) signs[i] = i * i % 7 < 3 ? -1 : 1;
    const Array x = small_numbers({5, n}, GetParam());
    const Array y(int32, x.shape(), GetParam());
    Numbers expected = x.values();
    for (Size round = 0; round < rounds; ++round) {
      for (Size i = 0; i < x.size(); ++i) expected[i] *= signs[round * n + i % n];
      expected = hadamard_by_sums(expected, block);
    }
    // Column-major, so that the plan has to pack its copy.
    const Array given(view(signs, {rounds, n}), int32, {}, column_major({rounds, n}));
    const Plan plan = plan_rotation(x, y, given, block);
    given.assign(Array(int32, given.shape()));
    plan(x, y);
    EXPECT_EQ(y.values(), expected) << rounds;
    EXPECT_EQ(plan.passes().size(), 1U);
  }
}

TEST_P(RunTimePlans, AHostOutputKeepsWhatNoSweepWritesAndCanBeRead) {
  Options options;
  options.device = GetParam();
  const Array x = array_of(int32, {5, 3});
  const Array y = array_of(int32, {1, 2, 3, 4, 7, 7});
  Planner planner(options, {x}, {y});
  planner.sweep(hadamard(0, 2), {planner.input()}, {slice(planner.output(), 0, 0, 2)});
  planner.sweep(hadamard(0, 2), {slice(planner.output(), 0, 2, 2)}, {slice(planner.output(), 0, 2, 2)});
  planner.finish()(x, y);
  EXPECT_EQ(y.values(), (Numbers{8, 2, 7, -1, 7, 7}));
}

TEST(BadRunTimePlan, IsRefusedBeforeItTouchesMemory) {
  const Array x(int32, {2, 4});
  const Array y(int32, {2, 4});
  const Array z(int32, {2, 4});
  const Array one(int32, {1});
  Planner planner({}, {x}, {y, z});
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { slice(planner.input(), 1, 0, 6); }, {"6 elements", "axis of 4"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { reversed(planner.input(), -1); }, {"axis", "-1"}));
  planner.sweep(hadamard(1, 4), {planner.input()}, {planner.output(0)});
  const Plan plan = planner.finish();
  EXPECT_TRUE(fails_with<ArgumentError>([&] { plan(x, y, z); }, {"writes its last 2"}));

  Planner late({}, {one}, {y});
  late.sweep(hadamard(1, 4), {broadcast(late.input(), y.shape())}, {late.output()});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { late.pass_by_value(0); }, {"before any sweep"}));
}

TEST_P(RunTimePlans, AChainPadsCropsAndSkipsAtItsEnds) {
  const Array x = small_numbers({3, 20}, GetParam());
  const Array y(int32, {3, 9}, GetParam());
  for (const Size lead : {2, 15}) {  // the second leaves no room for the input's last three
    Planner planner({}, {x}, {y});
    Chain chain = hadamard(1, 32);
    chain.lead = lead;
    chain.fill = bytes_of(7);
    chain.skip = 4;
    planner.sweep(chain, {planner.input()}, {planner.output()});
    const InputView* const arrays[] = {&x, &y};
    planner.finish().execute(arrays, 2);

    const Numbers in = x.values();
    Numbers expected;
    for (Size line = 0; line < 3; ++line) {
      Numbers padded(32, 7);
      std::copy_n(&in[line * 20], std::min<Size>(20, 32 - lead), &padded[lead]);
      const Numbers whole = hadamard_by_sums(padded, 32);
      expected.insert(expected.end(), &whole[4], &whole[13]);
    }
    EXPECT_EQ(y.values(), expected) << lead;
  }
}

TEST_P(RunTimePlans, APolicyChoosesAMethodAndPaysForNoOthersScratch) {
  const Array x = small_numbers({8, 16}, GetParam());
  const Numbers expected = hadamard_by_sums(hadamard_by_sums(x.values(), 16), 8, 16);
  Policy policy;
  for (const char* method : {"", "apart"}) {
    policy.method = method;
    const Array y(int32, x.shape(), GetParam());
    const Plan plan = plan_square(x, y, with(policy));
    plan(x, y);
    EXPECT_EQ(y.values(), expected) << method;
    EXPECT_EQ(plan.passes().size(), policy.method.empty() && !GetParam().is_cpu() ? 1U : 2U);
    EXPECT_EQ(plan.workspace_bytes(), policy.method.empty() ? 0 : x.size() * sizeof(int));
  }
  policy.method = "whole";
  EXPECT_TRUE(
      fails_with<PolicyError>([&] { plan_square(x, x, with(policy)); }, {"\"whole\"", "fused or apart"}));
}

TEST_P(RunTimePlans, TheTunerTriesEachMethod) {
  const Array x = small_numbers({8, 16}, GetParam());
  const Array y(int32, x.shape(), GetParam());
  const TemporaryFolder folder;
  std::string progress;
  TuneOptions options;
  options.candidates = 1;
  options.progress = [&](const std::string& line) { progress += line; };
  const auto plan = [&] { return plan_square(x, y); };
  const Tuned tuned = tune(folder / "mine.json", {workload("square", plan, x, y)}, options).at(0);
  EXPECT_EQ(tuned.network, "square int32 8");
  EXPECT_EQ(tuned.wrong, 0);
  EXPECT_TRUE(mentions(progress, {R"({"method": "apart"})", " against "}));
}

TEST(RunTimePlan, IsKeptForTheNextCallWithItsKey) {
  const Array x = small_numbers({8, 16}, {});
  const Array y(int32, x.shape());
  int made = 0;
  for (const int setting : {1, 1, 2, 1}) {
    PlanKey key("square", {}, {&x, &y});
    key << setting;
    cached_plan(key, [&] { return ++made, plan_square(x, y); })(x, y);
  }
  EXPECT_EQ(made, 2);
}

// Spoils a sound sweep of 4 lines of 16.
testing::AssertionResult is_refused(const std::function<void(Planner&, Sweep&)>& spoil,
                                    std::string_view words) {
  const OutputView array(nullptr, int32, {4, 16});
  Planner planner({}, {array}, {array});
  Sweep sweep{hadamard(1, 16), {planner.input()}, {planner.output()}, {}};
  const auto plan = [&] {
    spoil(planner, sweep);
    planner.sweep_axes({sweep});
  };
  return fails_with<ArgumentError>(plan, {words});
}

#define BPLG_EXPECT_REFUSED(statement, words) \
  EXPECT_TRUE(                                \
      is_refused([]([[maybe_unused]] Planner& planner, [[maybe_unused]] Sweep& s) { statement; }, words))

Step product(Size length, std::vector<int> beside) {
  Step step = make_step<int, int>(user::Times{}, length);
  step.beside = std::move(beside);
  return step;
}

TEST(RunTimePlan, RefusesStepsThatDoNotFit) {
  BPLG_EXPECT_REFUSED(s.chain.steps.clear(), "at least one step");
  BPLG_EXPECT_REFUSED(s.chain.steps.emplace_back(), "must come from make_step");
  BPLG_EXPECT_REFUSED(s.chain = hadamard(1, 0), "needs a length from 1");
  BPLG_EXPECT_REFUSED(s.chain = hadamard(1, 24), "not a product of its radices");
  BPLG_EXPECT_REFUSED(s.chain = hadamard(1, 8), "gives 8 elements");
  BPLG_EXPECT_REFUSED(s.chain.axis = -1, "counts from 0");
  BPLG_EXPECT_REFUSED(s.chain.steps[0].segment = 32, "must divide its length");
  BPLG_EXPECT_REFUSED(s.chain.steps[0].output_length = 32, "only a Map or a Route");
  BPLG_EXPECT_REFUSED(s.chain.steps.push_back(hadamard(1, 32).steps[0]), "after it takes 32 of int");
  BPLG_EXPECT_REFUSED(s.chain.lead = -1, "lead");
  BPLG_EXPECT_REFUSED(s.chain.skip = 1, "from element 1 on");
  BPLG_EXPECT_REFUSED(s.chain.fill = bytes_of(1.0), "has 8 bytes");
  BPLG_EXPECT_REFUSED(s.chain.steps.push_back(product(16, {})), "made for 1 arrays beside it");
  BPLG_EXPECT_REFUSED(s.chain.steps.push_back(product(16, {0})), "the sweep has 0");
  BPLG_EXPECT_REFUSED(s.chain.steps.push_back(product(16, {0}));
                      s.beside = {slice(s.inputs[0], 1, 0, 8)}, "needs lines of 16");
}

TEST(RunTimePlan, RefusesOperandsThatDoNotFit) {
  BPLG_EXPECT_REFUSED(s.inputs[0].type = ElementType::float32,
                      "takes int, but the sweep's operands there hold float32");
  BPLG_EXPECT_REFUSED(s.outputs.push_back(s.outputs[0]), "hold int32, int32");
  BPLG_EXPECT_REFUSED(s.inputs[0] = slice(s.inputs[0], 0, 0, 1), "broadcast them");
  BPLG_EXPECT_REFUSED(s.inputs[0].offset += 4, "outside its array's 0 to 256");
  BPLG_EXPECT_REFUSED(s.inputs[0] = slice(s.inputs[0], 2, 0, 1), "axis must be from 0 to under its rank");
  BPLG_EXPECT_REFUSED(s.inputs[0].strides[1] = 1, "count bytes");
  BPLG_EXPECT_REFUSED(s.inputs[0].slot = 3, "not one of this planner's");
  BPLG_EXPECT_REFUSED(s.outputs = s.inputs, "cannot write to an input");
  BPLG_EXPECT_REFUSED(s.outputs[0].strides[0] = 0, "broadcast");
  BPLG_EXPECT_REFUSED((s.outputs[0] = planner.scratch(int32, {3, 16})).shape[0] = 4, "outside its array");
  BPLG_EXPECT_REFUSED(planner.sweep_axes({s, s}), "the one before wrote");
}

TEST(RunTimePlan, RefusesCallsOutOfPlace) {
  BPLG_EXPECT_REFUSED(planner.input(1), "no input 1");
  BPLG_EXPECT_REFUSED(planner.output(-1), "no output -1");
  BPLG_EXPECT_REFUSED(planner.scratch(int32, {4, 16}, {1}), "laid out like");
  BPLG_EXPECT_REFUSED(planner.constant({nullptr, int32, {4}}), "null pointer");
  BPLG_EXPECT_REFUSED(planner.choose({}, {}, [](const auto&) {}), "at least one method");
  BPLG_EXPECT_REFUSED(planner.choose({}, {"a"}, [&](const auto&) { planner.finish(); }), "call finish after");
  BPLG_EXPECT_REFUSED(planner.finish(), "has finished");
  BPLG_EXPECT_REFUSED(planner.finish().layout(2), "no array 2");
}

}  // namespace
}  // namespace bplg::test
