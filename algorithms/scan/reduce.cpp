#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/scan/product.hpp>
#include <bplg/algorithms/scan/steps.hpp>

namespace bplg {
namespace {

using namespace detail;

Step reduction_step(ElementType type, Size length, Operation op) {
  const auto step_of = [length](auto reduction) {
    return [=](auto x) { return make_step<decltype(x)>(reduction, length); };
  };
  if (op == Operation::sum) return for_summable(type, step_of(SumReduction{}));
  if (op != Operation::prod) return for_ordered(type, step_of(Reduction<Extreme>{{op == Operation::max}}));
  return holds_integers(type) ? for_unsigned(type, step_of(Reduction<Times>{}))
                              : for_floats(type, step_of(ProductReduction{}));
}

}  // namespace

Plan plan_reduce(const InputView& in, const OutputView& out, const ReduceOptions& options) {
  const int axis = resolve_axis(options, in.rank(), "reduce");
  if (in.type() != out.type())
    fail("reduce needs an input and an output of one type, but got ", name_of(in.type()), " and ",
         name_of(out.type()));
  const ElementType type = working_type("reduce", options.op, in.type());
  Planner planner(options, {in}, {out});
  const Operand to = as_type(one_a_line("reduce's output", planner.output(), in.shape(), axis), type);
  Operand from = as_type(planner.input(), type);
  if (from.shape[axis] == 0) {
    if (options.op == Operation::min || options.op == Operation::max)
      fail("reduce cannot take the ", name_of(options.op), " of no elements, but axis ", axis,
           " has length 0");
    from = filled(planner, type, to.shape, options.op == Operation::sum ? 0 : 1);
  }
  Chain chain;
  chain.axis = axis;
  chain.steps = {reduction_step(type, from.shape[axis], options.op)};
  chain.steps[0].name = "reduce";
  planner.sweep(std::move(chain), {from}, {to});
  return planner.finish();
}

void reduce(const InputView& in, const OutputView& out, const ReduceOptions& options) {
  PlanKey key("reduce", options, {&in, &out});
  key << options.op;
  cached_plan(key, [&] { return plan_reduce(in, out, options); })(in, out, options.run);
}

}  // namespace bplg
