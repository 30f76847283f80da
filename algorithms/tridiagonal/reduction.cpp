// The plan of `cr`, `pcr` and `wang_mou`: a sweep, two more and a closure if the systems are periodic, and a
// pass that checks x and stores it.
#include <bplg/algorithms/tridiagonal/closing.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {
namespace {

void add_pass(Planner& planner, TreeStep step, const TreeSweep& sweep) {
  step.policy = {{}, default_source};  // the caller's is meant for the butterflies
  add_trees(planner, {std::move(step)}, sweep);
}

TreeStep copy_step(ElementType type) {
  return with_types(type, type,
                    [](auto value, auto /*the same*/) { return make_tree<decltype(value)>(Copy{}); });
}

// A sweep reads every input at all n rows, from the device. An input that cannot be read so is first copied,
// though not along the axes on which it repeats.
Operand whole_lines(Planner& planner, const TreeSweep& systems, int position) {
  const int axis = systems.axis;
  const Size n = systems.length();
  TreeInput input = systems.inputs[position];
  const Dims& given = planner.input(position).shape;
  const bool has_ends = input.lead + input.trail == 0 || given.empty() ||
                        given[given.size() == 1 ? 0 : axis] != n - 1 || n == 2;  // one element repeats
  if (has_ends && !(input.by_value && planner.device().is_cuda()))
    return slice(input.array, axis, -input.lead, n);

  if (has_ends) input = {slice(input.array, axis, 0, 1), 0, 0, true};
  for (int other = 0; other < input.array.shape.size(); ++other) {
    if (other != axis && input.array.strides[other] == 0) input.array.shape[other] = 1;
  }
  Dims shape = input.array.shape;
  shape[axis] = has_ends ? 1 : n;
  TreeSweep copy;
  copy.axis = axis;
  copy.inputs = {input};
  copy.output = planner.scratch(input.array.type, shape, systems.output.strides);
  add_pass(planner, copy_step(input.array.type), copy);
  return broadcast(copy.output, systems.output.shape);
}

// With real coefficients, the two parts of a complex right-hand side are two systems, along a new last axis.
Operand by_parts(Operand operand, ElementType real) {
  operand.shape.push_back(2);
  operand.strides.push_back(operand.type == real ? 0 : size_of(real));
  operand.type = real;
  return operand;
}

}  // namespace

void plan_reduction(Planner& planner, TridiagonalMethod method, const TreeSweep& systems, bool periodic) {
  // The check needs the right-hand side, which the output may overwrite.
  const Operand x = planner.scratch(systems.output.type, systems.output.shape, systems.output.strides);
  const ElementType type = systems.inputs[diagonal_at].array.type;
  const auto solve = [&](Source source, std::vector<Operand> inputs, Operand output) {
    if (output.type != type) {
      for (Operand& input : inputs) input = by_parts(input, type);
      output = by_parts(output, type);
    }
    Chain chain;
    chain.axis = systems.axis;
    chain.steps =
        method == TridiagonalMethod::wang_mou
            ? wang_mou_steps(type, systems.length(), source)
            : cyclic_reduction_steps(type, systems.length(), source, method == TridiagonalMethod::pcr);
    planner.sweep(std::move(chain), std::move(inputs), {output});
  };

  std::vector<Operand> inputs;
  for (int position = 0; position <= rhs_at; ++position)
    inputs.push_back(whole_lines(planner, systems, position));

  TreeSweep closure;
  closure.axis = systems.axis;
  closure.inputs = {{x}};
  closure.output = x;

  if (periodic) {
    std::vector<Operand> without_rhs = inputs;
    without_rhs[rhs_at] = inputs[diagonal_at];  // any array of the type: a corner's sweep ignores it
    for (const Source corner : {Source::lower_corner, Source::upper_corner}) {
      closure.inputs.push_back({planner.scratch(type, x.shape, x.strides)});
      solve(corner, without_rhs, closure.inputs.back().array);
    }
  }
  solve(Source::rhs, inputs, x);
  if (periodic) {
    const auto step = [](auto c, auto y) {
      return make_tree<decltype(y), decltype(c), decltype(c)>(Closure{});
    };
    add_pass(planner, with_types(type, x.type, step), closure);
  }
  TreeSweep audit = systems;
  audit.inputs.push_back({x});
  add_pass(planner, audit_step(systems), audit);
}

}  // namespace bplg::detail::tridiagonal
