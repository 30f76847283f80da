// The plan of `cr`, `pcr` and `wang_mou`: a sweep, two more and a closure if the systems are periodic, and a
// pass that checks x and stores it.
#include <bplg/algorithms/tridiagonal/closing.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {
namespace {

void add_pass(Planner& planner, Step step, const Sweep& sweep) {
  step.takes_policy = false;  // the caller's is meant for the butterflies
  try_in_turn(planner, {std::move(step)}, sweep);
}

// A butterfly reads every input at all n rows, from the device. An input that cannot be read so is first
// copied, though not along the axes on which it repeats.
Operand whole_lines(Planner& planner, const Sweep& systems, int position) {
  const int axis = systems.chain.axis;
  const Size n = rows_of(systems);
  Operand input = systems.inputs[position];
  const Dims& given = planner.input(position).shape;
  const bool has_ends = input.shape[axis] == n || given.empty() ||
                        given[given.size() == 1 ? 0 : axis] != n - 1 || n == 2;  // one element repeats
  if (has_ends) {
    input.offset -= input.lead * input.strides[axis];
    input.shape[axis] = input.by_value ? 1 : n;
    input.lead = 0;
    if (!input.by_value) return input;
  }

  for (int other = 0; other < input.shape.size(); ++other) {
    if (other != axis && input.strides[other] == 0) input.shape[other] = 1;
  }
  Dims shape = input.shape;
  shape[axis] = has_ends ? 1 : n;
  Sweep copy{{}, {input}, {planner.scratch(input.type, shape, systems.outputs[0].strides)}, {}};
  copy.chain.axis = axis;
  const auto step = [&](auto value, auto /*the same*/) {
    return make_step<decltype(value)>(Copy{}, shape[axis]);
  };
  add_pass(planner, with_types(input.type, input.type, step), copy);
  return broadcast(copy.outputs[0], systems.outputs[0].shape);
}

// With real coefficients, the two parts of a complex right-hand side are two systems, along a new last axis.
Operand by_parts(Operand operand, ElementType real) {
  operand.shape.push_back(2);
  operand.strides.push_back(operand.type == real ? 0 : size_of(real));
  operand.type = real;
  return operand;
}

}  // namespace

void plan_reduction(Planner& planner, TridiagonalMethod method, const Sweep& systems, bool periodic) {
  // The check needs the right-hand side, which the output may overwrite.
  const Operand x =
      planner.scratch(systems.outputs[0].type, systems.outputs[0].shape, systems.outputs[0].strides);
  const ElementType type = systems.inputs[diagonal_at].type;
  const auto solve = [&](Source source, std::vector<Operand> inputs, Operand output) {
    if (output.type != type) {
      for (Operand& input : inputs) input = by_parts(input, type);
      output = by_parts(output, type);
    }
    Chain chain;
    chain.axis = systems.chain.axis;
    chain.steps =
        method == TridiagonalMethod::wang_mou
            ? wang_mou_steps(type, rows_of(systems), source)
            : cyclic_reduction_steps(type, rows_of(systems), source, method == TridiagonalMethod::pcr);
    planner.sweep(std::move(chain), std::move(inputs), {output});
  };

  std::vector<Operand> inputs;
  for (int position = 0; position <= rhs_at; ++position)
    inputs.push_back(whole_lines(planner, systems, position));

  Sweep closure{systems.chain, {x}, {x}, {}};

  if (periodic) {
    std::vector<Operand> without_rhs = inputs;
    without_rhs[rhs_at] = inputs[diagonal_at];  // any array of the type: a corner's sweep ignores it
    for (const Source corner : {Source::lower_corner, Source::upper_corner}) {
      closure.inputs.push_back(planner.scratch(type, x.shape, x.strides));
      solve(corner, without_rhs, closure.inputs.back());
    }
  }
  solve(Source::rhs, inputs, x);
  if (periodic) {
    const auto step = [&](auto c, auto y) {
      return make_step<Tuple<decltype(y), decltype(c), decltype(c)>>(Closure{}, rows_of(systems));
    };
    add_pass(planner, with_types(type, x.type, step), closure);
  }
  Sweep audit = systems;
  audit.inputs.push_back(x);
  add_pass(planner, audit_step(systems), audit);
}

}  // namespace bplg::detail::tridiagonal
