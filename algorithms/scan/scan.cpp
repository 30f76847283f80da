#include <bplg/algorithms/scan/steps.hpp>

#include <limits>

namespace bplg {
namespace {

using namespace detail;

template <class T>
T identity_of_extreme(bool largest) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) return largest ? -Limits::infinity() : Limits::infinity();
  return largest ? Limits::lowest() : Limits::max();
}

Step scan_step(ElementType type, Size length, const ScanOptions& options) {
  const bool exclusive = options.exclusive;
  if (options.op == Operation::sum)
    return for_summable(type, [&](auto x) { return make_step<decltype(x)>(SumScan{{}, exclusive}, length); });
  if (options.op == Operation::prod) {
    return for_unsigned(type, [&](auto x) {
      using T = decltype(x);
      return make_step<T>(SeededScan<Times, T>{{}, 1, exclusive}, length);
    });
  }
  const bool largest = options.op == Operation::max;
  return for_ordered(type, [&](auto x) {
    using T = decltype(x);
    return make_step<T>(SeededScan<Extreme, T>{{largest}, identity_of_extreme<T>(largest), exclusive},
                        length);
  });
}

// On a CPU, a Merge sums lines of up to 32 two to three times as fast as a Tree, which spends about as long
// on finding a line as on 32 of its elements. It also takes interleaved lines by whole cache lines, and is up
// to twice as fast on those, until its N log N work tells.
bool merges_faster(const Operand& out, int axis) {
  return out.shape[axis] <= (is_strided(out, axis) ? 4096 : 32);
}

void sum_by_merging(Sweep& sweep, Size length) {
  sweep.inputs = {as_parts(sweep.inputs[0])};
  sweep.outputs = {as_parts(sweep.outputs[0])};
  const auto step = [&](auto x) { return make_step<decltype(x)>(Prefix<Plus>{}, next_power_of_two(length)); };
  sweep.chain.steps = {for_type<float, double, std::uint32_t, std::uint64_t>(sweep.outputs[0].type, step)};
}

}  // namespace

Plan plan_scan(const InputView& in, const OutputView& out, const ScanOptions& options) {
  const std::vector<int> axes = check_linewise("scan", in, out, options, Lengths::equal);
  const ElementType type = working_type("scan", options.op, in.type());
  Planner planner(options, {in}, {out});
  if (out.size() == 0) return planner.finish();

  Operand from = as_type(planner.input(), type);
  Operand to = as_type(planner.output(), type);
  const std::vector<int> order = by_stride(axes, to);
  for (const int axis : options.reverse ? axes : std::vector<int>()) {
    from = reversed(from, axis);
    to = reversed(to, axis);
  }
  // A product of floats is a recurrence, which guards against parts that overflow. Adding −0 changes nothing.
  const bool recurs = options.op == Operation::prod && !holds_integers(type);
  std::vector<Operand> others;
  if (recurs) others = {filled(planner, type, to.shape, -0.0), filled(planner, type, to.shape, 1)};
  sweep_linewise(planner, from, to, order, [&](Sweep& sweep) {
    const Size length = to.shape[sweep.chain.axis];
    if (options.op == Operation::sum && !options.exclusive && merges_faster(to, sweep.chain.axis))
      return sum_by_merging(sweep, length);
    sweep.inputs.insert(sweep.inputs.end(), others.begin(), others.end());
    sweep.chain.steps = recurs ? recurrence_steps(type, length, options.exclusive)
                               : std::vector<Step>{scan_step(type, length, options)};
    if (!recurs) sweep.chain.steps[0].name = SumScan::name;
  });
  return planner.finish();
}

void scan(const InputView& in, const OutputView& out, const ScanOptions& options) {
  PlanKey key("scan", options, {&in, &out});
  key << options.op << options.reverse << options.exclusive;
  cached_plan(key, [&] { return plan_scan(in, out, options); })(in, out, options.run);
}

}  // namespace bplg
