#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/scan/affine.hpp>
#include <bplg/algorithms/scan/steps.hpp>

namespace bplg {
namespace {

using namespace detail;

// The inputs are a, b and, if it is given, the initial value.
Plan plan_of(const std::vector<InputView>& inputs, const OutputView& h, const RecurrenceOptions& options) {
  constexpr const char* names[] = {"a", "b", "initial"};
  const int axis = resolve_axis(options, h.rank(), "recurrence");
  if (holds_integers(h.type()))
    fail("recurrence takes floating-point or complex numbers, but h is ", name_of(h.type()));
  Planner planner(options, inputs, {h});
  Sweep sweep{{}, {}, {planner.output()}, {}};
  sweep.chain.axis = axis;
  for (int i = 0; i < static_cast<int>(inputs.size()); ++i) {
    if (computed_type(inputs[i].type()) != computed_type(h.type())) {
      fail(names[i], " is ", name_of(inputs[i].type()), ", but recurrence needs it to have the type of h, ",
           name_of(h.type()));
    }
    if (inputs[i].rank() == 0) planner.pass_by_value(i);
    const bool per_line = i == 2 && inputs[i].rank() > 0;
    sweep.inputs.push_back(
        broadcast(per_line ? one_a_line(names[i], planner.input(i), h.shape(), axis, true) : planner.input(i),
                  h.shape()));
  }
  if (h.size() == 0) return planner.finish();
  if (inputs.size() == 2) sweep.inputs.push_back(filled(planner, h.type(), h.shape(), 0));
  if (options.reverse) {
    for (Operand& input : sweep.inputs) input = reversed(input, axis);
    sweep.outputs = {reversed(planner.output(), axis)};
  }
  sweep.chain.steps = recurrence_steps(h.type(), h.shape()[axis], false);
  planner.sweep_axes({std::move(sweep)});
  return planner.finish();
}

void run_cached(const std::vector<const InputView*>& views, const RecurrenceOptions& options,
                const std::function<Plan()>& make) {
  PlanKey key("recurrence", options, views);
  key << options.reverse;
  cached_plan(key, make).execute(views.data(), static_cast<int>(views.size()), options.run);
}

}  // namespace

std::vector<Step> detail::recurrence_steps(ElementType type, Size length, bool exclusive) {
  std::vector<Step> steps = for_floats(type, [&](auto x) {
    using In = Tuple<decltype(x), decltype(x), decltype(x)>;
    return std::vector<Step>{make_step<In>(Recurrence{{exclusive}}, length),
                             make_step<In>(RecurrenceInOrder{{exclusive}}, length)};
  });
  steps.back().tree.retries = true;
  return steps;
}

Plan plan_recurrence(const InputView& a, const InputView& b, const OutputView& h,
                     const RecurrenceOptions& options) {
  return plan_of({a, b}, h, options);
}

Plan plan_recurrence(const InputView& a, const InputView& b, const InputView& initial, const OutputView& h,
                     const RecurrenceOptions& options) {
  return plan_of({a, b, initial}, h, options);
}

void recurrence(const InputView& a, const InputView& b, const OutputView& h,
                const RecurrenceOptions& options) {
  run_cached({&a, &b, &h}, options, [&] { return plan_recurrence(a, b, h, options); });
}

void recurrence(const InputView& a, const InputView& b, const InputView& initial, const OutputView& h,
                const RecurrenceOptions& options) {
  run_cached({&a, &b, &initial, &h}, options, [&] { return plan_recurrence(a, b, initial, h, options); });
}

}  // namespace bplg
