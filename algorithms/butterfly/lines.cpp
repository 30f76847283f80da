#include <bplg/algorithms/butterfly/lines.hpp>
#include <bplg/algorithms/butterfly/tables.hpp>
#include <bplg/algorithms/rfft/steps.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {
namespace {

std::vector<int> radices_of(const Step& step) {
  std::vector<int> radices;
  for (int radix = 2; radix <= max_radix; ++radix) {
    if ((step.radices >> radix & 1) != 0) radices.push_back(radix);
  }
  return radices;
}

// The least product of radices[first…] that is at least `target`, or `bound` if that is less.
Size least_product(const std::vector<int>& radices, std::size_t first, Size target, Size bound) {
  if (target <= 1) return 1;
  if (first == radices.size()) return bound;
  for (Size power = 1; power < bound && bound > target; power *= radices[first]) {
    const Size most = (bound + power - 1) / power;
    const Size rest = least_product(radices, first + 1, (target + power - 1) / power, most);
    if (rest < most) bound = power * rest;
  }
  return bound;
}

// An offset that gives the port the same elements, and is near enough to the line for no index to overflow.
// One that wraps gets the lap that holds its middle, since nodes past an end are slow.
Size near_offset(const PortAt& port, Size offset, Size nodes, Size length, bool wraps) {
  const Size reach = nodes * port.width;
  if (!wraps) return std::clamp(offset, -reach, length + reach);
  const Size to_middle = port.direction * (reach - port.width) / 2;
  const Size middle = (offset % length + to_middle) % length;
  return (middle < 0 ? middle + length : middle) - to_middle;
}

// An element that no node writes would be garbage, and one that two write would be a race.
void check_writes(const Step& step) {
  std::vector<bool> written(step.output_length);
  std::vector<Size> elements;
  for (Size node = 0; node < step.routing.nodes; ++node) {
    elements.clear();
    for (const PortAt& port : step.routing.to) {
      for (Size i = port.first(node); i < port.first(node) + port.width; ++i) {
        if (i < 0 || i >= step.output_length) continue;
        if (written[i])
          fail("the wiring of ", step.name, " has two nodes write element ", i, "; exactly one must");
        elements.push_back(i);
      }
    }
    for (const Size i : elements) written[i] = true;
  }
  const auto gap = std::find(written.begin(), written.end(), false);
  if (gap != written.end()) {
    fail("the wiring of ", step.name, " has no node write element ", gap - written.begin(), " of ",
         step.output_length, "; exactly one must");
  }
}

// The length of a view along an axis of an array of that rank, with axes matched from the last.
Size length_along(const InputView& view, int axis, int rank) {
  const int own = axis - (rank - view.rank());
  return own < 0 ? 1 : view.shape()[own];
}

Size longest(const std::vector<InputView>& views, int axis, int rank) {
  for (const InputView& view : views) {
    if (length_along(view, axis, rank) != 1) return length_along(view, axis, rank);
  }
  return 1;
}

// The shape that the inputs broadcast to. Along the other axes, arrays that ride along have a say too.
Dims input_shape(const Arrays& arrays, const std::vector<int>& axes) {
  const Dims& wanted = arrays.outputs.front().shape();
  for (const OutputView& out : arrays.outputs) {
    if (out.shape() != wanted) fail("zipped outputs need one shape, but got ", wanted, " and ", out.shape());
  }
  for (const InputView& in : arrays.inputs) {
    if (in.rank() > wanted.size()) {
      fail("an input of shape ", in.shape(), " has more axes than the output, of shape ", wanted,
           "; a reduction keeps its axis, with a length of 1");
    }
  }
  Dims shape = wanted;
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = longest(arrays.inputs, axis, shape.size());
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) continue;
    if (shape[axis] == 1) shape[axis] = longest(arrays.beside, axis, shape.size());
    if (shape[axis] != wanted[axis]) {
      fail("an input of shape ", arrays.inputs.front().shape(), " does not match an output of shape ", wanted,
           ": axis ", axis, " has length ", shape[axis], " in the inputs and ", wanted[axis],
           " in the output");
    }
  }
  return shape;
}

Sweep sweep_along(int axis, const Dims& shape, std::vector<Operand> inputs, std::vector<Operand> outputs,
                  std::vector<Operand> beside, const std::function<void(Line&)>& build) {
  Line line;
  line.chain.axis = axis;
  line.length = line.needed = shape[axis];
  for (Operand& input : inputs) input = broadcast(input, shape);
  const Dims& wanted = outputs.front().shape;
  if (line.length == 0) fail("butterfly needs a length of at least 1, but that of axis ", axis, " is 0");
  build(line);
  for (const Step& step : line.chain.steps) {
    Dims between = shape;
    between[axis] = step.output_length;
    check_size_limits(between);
  }
  if (line.length != wanted[axis]) {
    fail("an input of shape ", shape, " gives lines of ", line.length, " along axis ", axis,
         ", but the output has shape ", wanted);
  }
  for (Operand& input : inputs)
    input.shape[axis] = std::min(line.needed, line.chain.steps.front().input_length);
  for (std::size_t i = 0; i < beside.size(); ++i) {
    Dims there = shape;
    there[axis] = line.beside_lengths[i];
    beside[i] = broadcast(beside[i], there);
  }
  for (std::vector<Operand>* arrays : {&inputs, &outputs, &beside}) {
    for (Operand& array : *arrays) array = line.reversed ? reversed(array, axis) : array;
  }
  return without_pairing({std::move(line.chain), std::move(inputs), std::move(outputs), std::move(beside)});
}

}  // namespace

std::vector<InputView> Arrays::all_read() const {
  std::vector<InputView> views = inputs;
  views.insert(views.end(), beside.begin(), beside.end());
  views.insert(views.end(), tables.begin(), tables.end());
  return views;
}

std::vector<const InputView*> Arrays::all() const {
  std::vector<const InputView*> views;
  views.reserve(inputs.size() + beside.size() + tables.size() + outputs.size());
  for (const std::vector<InputView>* read : {&inputs, &beside, &tables}) {
    for (const InputView& view : *read) views.push_back(&view);
  }
  for (const InputView& view : outputs) views.push_back(&view);
  return views;
}

Size next_network_length(const Step& step, Size length) {
  check_length_limit(length);
  return least_product(radices_of(step), 0, length, length * max_radix);
}

void check_network_length(const Step& step, Size length) {
  const Size next = next_network_length(step, length);
  if (next == length) return;
  std::string list;
  for (const int radix : radices_of(step)) list += text(list.empty() ? "" : ", ", radix);
  fail(step.name, " cannot take length ", length, ", which is not a product of its radices (", list,
       "); use length ", next, ", or give it an identity to pad with");
}

void wire(Step& step, std::vector<PortAt> from, std::vector<PortAt> to, const Wiring& wiring) {
  if (wiring.length < 1 || wiring.nodes < 1) {
    fail(step.name, " needs an output length and a number of nodes of at least 1, but has ", wiring.length,
         " and ", wiring.nodes);
  }
  for (const Size length : {step.input_length, wiring.length, wiring.nodes}) check_length_limit(length);
  for (std::size_t i = 0; i < from.size(); ++i)
    from[i].offset = near_offset(from[i], wiring.from[i], wiring.nodes, step.input_length, wiring.wraps);
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i].offset = near_offset(to[i], wiring.to[i], wiring.nodes, wiring.length, false);
  step.output_length = wiring.length;
  step.routing = {wiring.nodes, std::move(from), std::move(to), wiring.wraps ? Edge::wrap : Edge::zero};
  check_writes(step);
}

Plan plan_lines(const Arrays& arrays, const Options& options, bool keeps_types,
                const std::function<void(Line&)>& build) {
  const std::vector<int> axes = resolve_axes(options, arrays.outputs.front().rank());
  const Dims shape = input_shape(arrays, axes);
  if (axes.size() > 1 &&
      (!keeps_types || !arrays.beside.empty() || shape != arrays.outputs.front().shape())) {
    fail("over several axes, butterfly needs outputs of the inputs' types and shape, and no array riding ",
         "along; call it once for each axis");
  }

  Planner planner(options, arrays.all_read(), arrays.outputs);
  const std::size_t first_table = arrays.inputs.size() + arrays.beside.size();
  std::vector<Operand> inputs;
  std::vector<Operand> beside;
  std::vector<Operand> outputs;
  for (std::size_t i = 0; i < first_table; ++i)
    (i < arrays.inputs.size() ? inputs : beside).push_back(planner.input(static_cast<int>(i)));
  for (std::size_t i = 0; i < arrays.outputs.size(); ++i)
    outputs.push_back(planner.output(static_cast<int>(i)));

  std::vector<Sweep> sweeps;
  for (const int axis : axes) {
    sweeps.push_back(sweep_along(axis, shape, inputs, outputs, beside, build));
    bind_tables(planner, sweeps.back().chain, first_table);
    inputs = outputs;
  }
  if (outputs.size() == 1) {
    planner.sweep_axes(std::move(sweeps));
  } else {
    for (Sweep& sweep : sweeps) planner.sweep_axes({std::move(sweep)});
  }
  return planner.finish();
}

void run_lines(const Arrays& arrays, const Options& options, const std::function<bool(PlanKey&)>& describe,
               const std::function<Plan()>& make) {
  const std::vector<const InputView*> views = arrays.all();
  PlanKey key("butterfly", options, views);
  key << arrays.inputs.size();
  const bool cached = describe(key);
  const Plan plan = cached ? cached_plan(key, make) : make();
  if (!cached) keep_if_captured(plan);  // cached_plan keeps its own
  plan.execute(views.data(), static_cast<int>(views.size()), options.run);
}

}  // namespace bplg::detail
