#include <bplg/ir/batch.hpp>
#include <bplg/plan/make_volume_step.hpp>
#include <bplg/plan/volume.hpp>

namespace bplg::detail {
namespace {

bool has_axis(const Step& step, int axis) {
  return std::count(step.volume->axes.begin(), step.volume->axes.end(), axis) != 0;
}

void check_side(const Step& step, const std::vector<Operand>& arrays, const ValueType& value,
                const char* verb) {
  if (arrays.size() != value.arrays.size() || arrays.size() > most_volume_arrays) {
    fail(step.name, verb, value.spelling, ", but the sweep has ", arrays.size(),
         " arrays there; it needs one for each number, and at most ", most_volume_arrays);
  }
  for (const Operand& array : arrays) {
    if (holds_complex(array.type)) fail(step.name, " takes real arrays, but one holds ", name_of(array.type));
    if (array.shape != arrays.front().shape || array.strides.size() != array.shape.size())
      fail("zipped operands need one shape, but got ", arrays.front().shape, " and ", array.shape);
    if (array.lead != 0 || array.by_value)
      fail(step.name, " is no Tree, so it takes no operand that has a lead or is passed by value");
    for (const Size length : array.shape) {
      if (length > longest_volume_axis)
        fail(step.name, " takes axes of up to 2^29 elements, but got the shape ", array.shape,
             "; divide the array");
    }
  }
}

void check_serial(const Step& step, const Sweep& sweep) {
  const Volume& volume = *step.volume;
  const SerialShape& shape = volume.shape;
  const Operand &in = sweep.inputs.front(), &out = sweep.outputs.front();
  if (std::min({shape.part, shape.before, shape.after, shape.states}) < 0 ||
      std::max({shape.part, shape.before, shape.after}) > longest_volume_axis ||
      (shape.reduces && shape.part == 0))
    fail("the SerialShape of ", step.name, " needs numbers from 0 to 2^29, and a part if it reduces");
  for (const int axis : volume.axes) {
    const Size length = shape.reduces ? divide_up(in.shape[axis], shape.part) : in.shape[axis];
    if ((shape.part != 0 || volume.skew != 0) && out.shape[axis] != length)
      fail(step.name, " gives ", length, " elements along axis ", axis, ", but the output has shape ",
           out.shape);
  }
  if (!shape.updates) return;
  bool is_one = shape.part + shape.before + shape.after == 0 && step.input == step.output &&
                sweep.chain.steps.size() == 1;
  for (std::size_t i = 0; is_one && i < sweep.inputs.size(); ++i) {
    const Operand &a = sweep.inputs[i], &b = sweep.outputs[i];
    is_one = a.slot == b.slot && a.offset == b.offset && a.shape == b.shape && a.strides == b.strides &&
             a.type == b.type && a.type == step.input.arrays[i];
  }
  if (!is_one)
    fail(step.name, " updates whole lines, so its input and output must be one array of ",
         step.input.spelling);
}

void check_step(const Step& step, const Sweep& sweep, const DeviceLimits& limits) {
  if (!step.volume)
    fail(step.name, " is a step on lines, so it cannot follow one with axes of its own; sweep it apart");
  const Dims &from = sweep.inputs.front().shape, &to = sweep.outputs.front().shape;
  const std::vector<int>& axes = step.volume->axes;
  for (const int axis : axes) {
    if (axis < 0 || axis >= to.size() || std::count(axes.begin(), axes.end(), axis) != 1)
      fail("the axes of ", step.name, " must differ and be from 0 to under ", to.size(), ", but one is ",
           axis);
    if (from[axis] == 0 && checked_count(to) != 0)
      fail(step.name, " has nothing to read along axis ", axis, " of the shape ", from);
  }
  const std::size_t modes = step.volume->borders.modes.size();
  if (modes > 1 && modes != axes.size())
    fail(step.name, " needs one border mode, or one for each of its ", axes.size(), " axes, but got ", modes);
  for (const Border border : step.volume->borders.modes) {
    if (border < Border::reflect || border > Border::wrap)
      fail("a border mode must be reflect, constant, nearest, mirror or wrap, but is ",
           static_cast<int>(border));
  }
  for (const ValueType* value : {&step.input, &step.output}) {
    if (!limits.double_precision && std::any_of(value->arrays.begin(), value->arrays.end(), is_double))
      fail<DeviceError>(step.name,
                        " computes in double precision, which the device lacks; use another device");
  }
  if (step.kind == Kind::serial) check_serial(step, sweep);
}

// Whether a back end may run the two steps of a sweep as one pass.
bool are_across_and_along(const Sweep& sweep) {
  const Step &across = sweep.chain.steps[0], &along = sweep.chain.steps[1];
  const auto is_simple = [](const Step& step) {
    return step.kind == Kind::window && step.volume->axes.size() == 1 && step.input.arrays.size() == 1;
  };
  if (!is_simple(across) || !is_simple(along) || across.volume->axes == along.volume->axes) return false;
  const WindowLayout layout(sweep);
  return layout.x.own == 0 && std::abs(layout.x.strides[1]) < std::abs(layout.y.strides[1]);
}

}  // namespace

Volume window_over(const std::vector<int>& axes, const Footprint& footprint, const Dims& before,
                   const Borders& borders) {
  const Dims& box = footprint.shape;
  if (axes.empty() || axes.size() > max_volume_rank)
    fail("a window takes 1 to 3 axes, but got ", axes.size());
  if (box.size() != static_cast<int>(axes.size()))
    fail("a window of shape ", box, " needs one extent for each of its ", axes.size(), " axes");
  const Size count = checked_count(box);
  if (count > longest_volume_axis) fail("a window of shape ", box, " has more than 2^29 elements");
  if (!footprint.mask.empty() && static_cast<Size>(footprint.mask.size()) != count)
    fail("a footprint of shape ", box, " needs a mask of ", count, " elements, but has ",
         footprint.mask.size());
  Volume volume;
  volume.axes = axes;
  volume.borders = borders;
  volume.extent = volume.before = box;
  for (Size tap = 0; tap < count; ++tap) {
    if (footprint.mask.empty() || footprint.mask[tap]) volume.taps.push_back(tap);
  }
  if (volume.taps.empty()) fail("the footprint of shape ", box, " is empty; it needs at least one element");
  for (int i = 0; i < box.size(); ++i) {
    volume.before[i] = before.size() == box.size() ? before[i] : box[i] / 2;
    if (volume.before[i] < 0 || volume.before[i] >= box[i] ||
        (!before.empty() && before.size() != box.size()))
      fail("the centre ", before, " lies outside a window of shape ", box);
  }
  return volume;
}

Step with_volume(Step step, Volume volume, std::size_t rank) {
  if (volume.axes.size() != rank) fail(step.name, " takes ", rank, " axes, but got ", volume.axes.size());
  step.takes_policy = false;
  step.volume = std::make_shared<const Volume>(std::move(volume));
  return step;
}

void check_volume(const Sweep& sweep, const DeviceLimits& limits) {
  const std::vector<Step>& steps = sweep.chain.steps;
  check_side(steps.front(), sweep.inputs, steps.front().input, " takes ");
  check_side(steps.back(), sweep.outputs, steps.back().output, " gives ");
  const Dims &from = sweep.inputs.front().shape, &to = sweep.outputs.front().shape;
  const auto mismatch = [&] { fail("an input of shape ", from, " does not match an output of shape ", to); };
  if (from.size() != to.size()) mismatch();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_step(steps[i], sweep, limits);
    if (i > 0 && !(steps[i].input == steps[i - 1].output))
      fail(steps[i].name, " takes ", steps[i].input.spelling, ", but is given ",
           steps[i - 1].output.spelling);
  }
  for (int axis = 0; axis < to.size(); ++axis) {
    const auto owns = [&](const Step& step) { return has_axis(step, axis); };
    if (from[axis] != to[axis] && std::none_of(steps.begin(), steps.end(), owns)) mismatch();
  }
  if (!sweep.beside.empty())
    fail(steps.front().name, " has axes of its own, so it takes no arrays beside it");
}

std::vector<Sweep> cut_volume(Planner& planner, const Sweep& sweep, const Backend& backend) {
  const std::vector<Step>& steps = sweep.chain.steps;
  const Operand& out = sweep.outputs.front();
  std::vector<Sweep> passes;
  for (auto first = steps.begin(); first != steps.end();) {
    const std::vector<Operand>& inputs = passes.empty() ? sweep.inputs : passes.back().outputs;
    // Until it is chosen, a pass writes arrays that do not exist.
    const auto pass_until = [&](auto end) {
      Sweep pass{{}, inputs, sweep.outputs, {}};
      pass.chain.steps.assign(first, end);
      if (end == steps.end()) return pass;
      Dims shape = inputs.front().shape;
      for (const Step& step : pass.chain.steps) {
        for (const int axis : step.volume->axes) shape[axis] = out.shape[axis];
      }
      pass.outputs.clear();
      for (const ElementType type : end[-1].output.arrays)
        pass.outputs.push_back({workspace_slot, 0, type, shape, dense_strides(shape, out.strides)});
      return pass;
    };
    Sweep pass = pass_until(std::min(first + 1, steps.end() - 1) + 1);
    if (pass.chain.steps.size() == 2 && !(are_across_and_along(pass) && backend.fits_on_chip({pass})))
      pass = pass_until(first + 1);
    first += static_cast<std::ptrdiff_t>(pass.chain.steps.size());
    if (first != steps.end()) {
      for (Operand& array : pass.outputs) array = planner.scratch(array.type, array.shape, out.strides);
    }
    passes.push_back(std::move(pass));
  }
  return passes;
}

}  // namespace bplg::detail
