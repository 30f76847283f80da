#include <bplg/ir/batch.hpp>
#include <bplg/network/node.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/sweep_checks.hpp>

namespace bplg::detail {
namespace {

// Past any length that padding makes of one within the limits, and far from overflow.
constexpr Size farthest_index = longest_axis << 6;

// Of the radices whose bits are set, none above `most`.
bool is_product(Size length, unsigned long long radices, int most = max_radix) {
  for (int radix = most; radix > 1 && length > 1; --radix) {
    if ((radices >> radix & 1) != 0 && length % radix == 0 && is_product(length / radix, radices, radix))
      return true;
  }
  return length == 1;
}

void check_route(const Step& step) {
  const Routing& routing = step.routing;
  if (routing.to.empty())
    fail(step.name, " is a Route, so it needs its offsets; make its step with make_route");
  Size written = 0;
  for (const PortAt& port : routing.to) written += port.width;
  if (routing.nodes > farthest_index || routing.nodes < divide_up(step.output_length, written)) {
    fail("the ", routing.nodes, " nodes of ", step.name, " cannot write each of its ", step.output_length,
         " elements once");
  }
  for (const std::vector<PortAt>* ports : {&routing.from, &routing.to}) {
    for (const PortAt& port : *ports) {
      if (port.offset < -farthest_index || port.offset > farthest_index)
        fail("the offset ", port.offset, " of a port of ", step.name, " is too far from the line");
    }
  }
}

void check_step(const Step& step) {
  if (step.volume)
    fail(step.name, " has axes of its own, so it cannot follow a step on lines; sweep it apart");
  if (step.type == nullptr) fail("a step must come from make_step, make_map or make_route");
  for (const Size length : {step.input_length, step.output_length}) {
    if (length < 1 || length > farthest_index)
      fail(step.name, " needs a length from 1 to 2^40, but has ", length);
  }
  if (step.kind == Kind::route) check_route(step);
  if (step.kind != Kind::route && step.kind != Kind::map &&
      step.output_length != (step.tree.reduces ? 1 : step.input_length))
    fail(step.name, " cannot change the length of a line; only a Map or a Route can");
  if (step.tree.retries && step.kind != Kind::tree) fail(step.name, " is no Tree, so it cannot retry");
  if (!step.is_butterfly()) return;
  if (step.segment < 1 || step.input_length % step.segment != 0)
    fail("the segment of ", step.name, " is ", step.segment, ", but must divide its length, ",
         step.input_length);
  if (step.interleaved && step.segment != step.input_length)
    fail(step.name, " is Interleaved, but only Halves can run on segments of a line");
  if (!is_product(step.segment, step.radices))
    fail(step.name, " cannot take length ", step.segment, ", which is not a product of its radices");
}

bool holds(const Operand& operand, ElementType value) { return value == computed_type(operand.type); }

// The operands at one end of a chain, which hold a member each of the step's value.
void check_end(const std::vector<Operand>& operands, int axis, const Step& step, const char* verb,
               const ValueType& value) {
  if (!std::equal(operands.begin(), operands.end(), value.arrays.begin(), value.arrays.end(), holds)) {
    std::string types;
    for (const Operand& operand : operands) types += text(types.empty() ? "" : ", ", name_of(operand.type));
    fail(step.name, verb, value.spelling, ", but the sweep's operands there hold ", types);
  }
  if (step.kind == Kind::tree) return;  // each of its inputs may have a length of its own
  for (const Operand& operand : operands) {
    if (operand.lead != 0 || operand.by_value)
      fail(step.name, " is no Tree, so it takes no operand that has a lead or is passed by value");
    if (operand.shape[axis] != operands.front().shape[axis])
      fail("zipped operands need one shape, but got ", operands.front().shape, " and ", operand.shape);
  }
}

void check_beside(const Step& step, const Sweep& sweep) {
  if (step.beside.size() != step.beside_types.size()) {
    fail(step.name, " was made for ", step.beside_types.size(), " arrays beside it, but Step::beside lists ",
         step.beside.size());
  }
  for (std::size_t i = 0; i < step.beside.size(); ++i) {
    const int index = step.beside[i];
    if (index < 0 || index >= static_cast<int>(sweep.beside.size()))
      fail(step.name, " asks for array ", index, " beside it, but the sweep has ", sweep.beside.size());
    const Operand& operand = sweep.beside[index];
    check_end({operand}, sweep.chain.axis, step, " takes beside it ", step.beside_types[i]);
    const Size length =
        step.tree.reduces ? step.input_length : std::min(step.input_length, step.output_length);
    if (operand.shape[sweep.chain.axis] < length)
      fail("an array beside ", step.name, " has shape ", operand.shape, ", but needs lines of ", length);
  }
}

// Trees that judge may have one more output.
std::vector<Operand> without_codes(const Sweep& sweep) {
  const Step& last = sweep.chain.steps.back();
  std::vector<Operand> outputs = sweep.outputs;
  if ((last.tree.judges || last.tree.retries) && outputs.size() == last.output.arrays.size() + 1) {
    if (outputs.back().type != ElementType::int32 || outputs.back().shape[sweep.chain.axis] != 1)
      fail("the codes of ", last.name, " must be int32, with a length of 1 on the sweep's axis");
    outputs.pop_back();
  }
  return outputs;
}

void check_shapes(const Sweep& sweep) {
  const int axis = sweep.chain.axis;
  const Dims& shape = sweep.outputs.front().shape;
  if (axis < 0 || axis >= shape.size())
    fail("a chain's axis counts from 0, and must be under the rank ", shape.size(), ", but is ", axis);
  for (const Operand& operand : arrays_of(sweep)) {
    checked_count(operand.shape);
    if (operand.strides.size() != operand.shape.size())
      fail("an operand of shape ", operand.shape, " needs a stride for each axis, but has ", operand.strides);
    Dims batch = operand.shape;
    if (batch.size() == shape.size()) batch[axis] = shape[axis];
    if (batch != shape) {
      fail("the operands of a sweep may differ only along its axis ", axis, ", but have shapes ",
           operand.shape, " and ", shape, "; broadcast them");
    }
  }
}

}  // namespace

void check_sweep(const Sweep& sweep) {
  const Chain& chain = sweep.chain;
  if (chain.steps.empty() || sweep.inputs.empty() || sweep.outputs.empty())
    fail("a sweep needs at least one step, one input and one output");
  check_shapes(sweep);
  if (checked_count(sweep.outputs.front().shape) == 0) return;

  const Step* before = nullptr;
  for (const Step& step : chain.steps) {
    check_step(step);
    check_beside(step, sweep);
    if (before != nullptr && !step.tree.retries &&
        (!(before->output == step.input) || before->output_length != step.input_length)) {
      fail(before->name, " gives ", before->output_length, " of ", before->output.spelling, ", but ",
           step.name, " after it takes ", step.input_length, " of ", step.input.spelling);
    }
    before = &step;
  }

  const Step& first = chain.steps.front();
  const Step& last = chain.steps.back();
  check_end(sweep.inputs, chain.axis, first, " takes ", first.input);
  check_end(without_codes(sweep), chain.axis, last, " gives ", last.output);
  if (chain.lead < 0 || chain.lead > first.input_length)
    fail("a chain's lead must be from 0 to its first step's length, ", first.input_length, ", but is ",
         chain.lead);
  const Size stored = sweep.outputs.front().shape[chain.axis];
  if (chain.skip < 0 || chain.skip > last.output_length - stored) {
    fail(last.name, " gives ", last.output_length, " elements, so the output cannot take ", stored,
         " from element ", chain.skip, " on");
  }
  if (!chain.fill.empty() && static_cast<int>(chain.fill.size()) != first.input.bytes)
    fail("a chain's fill must be bytes_of a ", first.input.spelling, ", but has ", chain.fill.size(),
         " bytes");
}

void check_tables(const Chain& chain) {
  for (const Step& step : chain.steps) {
    for (const StepTable& table : step.tables) {
      if (!table.contents && table.slot < 0)
        fail("a table of ", step.name, " is a view, so it needs an array from Planner::bind_table");
    }
  }
}

void check_line_functions(const std::vector<Sweep>& sweeps, const DeviceLimits& limits) {
  for (const Sweep& sweep : sweeps) {
    for (const Step& step : sweep.chain.steps) {
      if (step.kind != Kind::line) continue;
      if (limits.threads_per_block > 1)
        fail<DeviceError>(step.name, " is a function of whole lines, which only a CPU can run");
      if (sweeps.size() > 1 || sweep.chain.steps.size() > 1 || !sweep.beside.empty())
        fail(step.name,
             " is a function of whole lines, so it needs a sweep of its own, with nothing beside it");
      const int axis = sweep.chain.axis;
      if (sweep.chain.lead != 0 || sweep.inputs.front().shape[axis] < step.input_length ||
          sweep.outputs.front().shape[axis] != step.output_length)
        fail(step.name, " is a function of whole lines of ", step.input_length,
             ", so it cannot pad or crop them");
    }
  }
}

void check_succession(const Sweep& before, const Sweep& next) {
  const Operand& written = before.outputs.front();
  const Operand& read = next.inputs.front();
  if (before.outputs.size() != 1 || next.inputs.size() != 1 || read.slot != written.slot ||
      read.offset != written.offset || read.shape.size() != written.shape.size()) {
    fail(
        "each of several sweeps must read the one operand that the one before wrote; else list them one by "
        "one");
  }
  if (next.chain.axis == before.chain.axis)
    fail("two sweeps in a row lie along axis ", next.chain.axis,
         "; join their chains, or list them one by one");
}

}  // namespace bplg::detail
