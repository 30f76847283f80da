#include <bplg/ir/batch.hpp>
#include <bplg/plan/device_copy.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/overlap.hpp>
#include <bplg/plan/planner.hpp>
#include <bplg/plan/sweep_checks.hpp>
#include <bplg/plan/tree.hpp>
#include <bplg/plan/volume.hpp>

#include <utility>

namespace bplg::detail {
namespace {

Operand operand_in(std::size_t slot, Size offset, ElementType type, const Dims& shape, Dims strides) {
  for (int axis = 0; axis < shape.size(); ++axis)
    strides[axis] = shape[axis] == 1 ? 0 : strides[axis] * size_of(type);
  return {static_cast<int>(slot), offset, type, shape, strides};
}

// The bytes of its slot that an operand spans: from `lowest` to before `highest`.
Reach bytes_spanned(const Operand& operand) {
  const Reach reach = reach_of(operand.shape, operand.strides);
  return {operand.offset + reach.lowest, operand.offset + reach.highest + size_of(operand.type)};
}

bool writes_nothing(const Sweep& sweep) { return is_empty(sweep.outputs.front()); }

}  // namespace

Planner::Planner(const Options& options, const std::vector<InputView>& inputs,
                 const std::vector<OutputView>& outputs)
    : context_(options.context),
      recipe_(std::make_shared<Recipe>(Recipe{options.policy, {}})),
      requests_(&recipe_->requests) {
  std::vector<const InputView*> views;
  for (const InputView& view : inputs) views.push_back(&view);
  for (const OutputView& view : outputs) {
    if (may_overlap_itself(view)) {
      fail("the output's strides ", view.strides(), " let elements of shape ", view.shape(),
           " share memory, or interleave them irregularly; let each axis step over those of smaller strides");
    }
    views.push_back(&view);
  }
  if (views.size() >= max_slots) fail("a call takes at most ", max_slots - 1, " arrays");
  for (const InputView* view : views) check_size_limits(view->shape());

  signature_.device = device_for(options.device, views);
  signature_.backend = backend_for(device(), context_ != nullptr ? context_->target : "");
  signature_.inputs = static_cast<int>(inputs.size());
  limits_ = signature_.backend->limits();
  for (const InputView* view : views) {
    const Reach reach = reach_of(view->shape(), view->strides());
    const Size bytes = view->size() == 0 ? 0 : size_of(view->type());
    Argument argument{InputView(nullptr, view->type(), view->shape(), view->strides(), view->device()),
                      reach.lowest * bytes, (reach.highest + 1) * bytes, std::nullopt};
    if (signature_.backend->has_own_memory() && is_on_host(*view))
      argument.copy_strides = copy_strides(*view);
    arrays_.push_back(operand_in(arrays_.size() + 1, 0, view->type(), view->shape(),
                                 argument.copy_strides.value_or(view->strides())));
    signature_.arguments.push_back(std::move(argument));
  }
  arrays_.reserve(max_slots);  // so that constants leave references to the arguments valid
}

void Planner::check_open() const {
  if (!recipe_) fail("the planner has finished its plan; use another Planner for another");
}

const Operand& Planner::input(int i) const {
  if (i < 0 || i >= signature_.inputs) fail("there is no input ", i, ": the planner has ", signature_.inputs);
  return arrays_[i];
}

const Operand& Planner::output(int i) const {
  const int outputs = static_cast<int>(signature_.arguments.size()) - signature_.inputs;
  if (i < 0 || i >= outputs) fail("there is no output ", i, ": the planner has ", outputs);
  return arrays_[signature_.inputs + i];
}

void Planner::pass_by_value(int i) {
  check_open();
  if (used_[input(i).slot]) fail("input ", i, " must be passed by value before any sweep reads it");
  if (checked_count(input(i).shape) != 1)
    fail("only one element can be passed by value, but input ", i, " has shape ", input(i).shape);
  arrays_[i].by_value |= std::exchange(signature_.arguments[i].copy_strides, std::nullopt).has_value();
}

Operand Planner::scratch(ElementType type, const Dims& shape, const Dims& like) {
  check_open();
  if (!like.empty() && like.size() != shape.size())
    fail("a scratch array of shape ", shape, " cannot be laid out like the strides ", like,
         "; give one an axis");
  const Size offset = scratch_offset();
  const Size bytes = checked_count(shape) * size_of(type);
  if (bytes > std::numeric_limits<Size>::max() / 2 - offset)
    fail("the scratch arrays take more than 2^62 bytes");
  if (bytes > 0) scratch_end_ = offset + bytes;
  return operand_in(workspace_slot, offset, type, shape,
                    like.empty() ? row_major_strides(shape) : dense_strides(shape, like));
}

Operand Planner::constant(const InputView& values) {
  check_open();
  if (!is_on_host(values) || (values.data() == nullptr && values.size() > 0))
    fail("a constant is copied from host memory, so it cannot be on a GPU or a null pointer");
  if (arrays_.size() + 1 >= max_slots) fail("a plan holds at most ", max_slots - 1, " arrays");
  const Dims strides = copy_strides(values);
  const DeviceCopy copy(values, strides, *signature_.backend, nullptr);
  try {
    signature_.constants.push_back({copy.keep(), copy.bytes()});
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for a constant of shape ", values.shape());
  }
  return arrays_.emplace_back(operand_in(arrays_.size() + 1, 0, values.type(), values.shape(), strides));
}

void Planner::bind_table(Step& step, int i, const Operand& array) {
  check_open();
  if (i < 0 || i >= static_cast<int>(step.tables.size()))
    fail("there is no table ", i, ": ", step.name, " has ", step.tables.size());
  StepTable& table = step.tables[i];
  const int bytes = size_of(array.type);
  if (array.shape.size() != 1 || (array.shape[0] != 1 && array.strides[0] != bytes) ||
      array.shape[0] * bytes != table.bytes || array.offset % bytes != 0 || array.by_value)
    fail("table ", i, " of ", step.name, " needs one dense line of ", table.bytes, " bytes");
  check_memory(array, false);
  used_.set(array.slot);
  if (array.slot > 0 && array.slot <= signature_.inputs) signature_.arguments[array.slot - 1].is_table = true;
  table = {table.offset, table.bytes, nullptr, array.slot, array.offset};
  if (step.bound_object < 0 && !signature_.backend->has_own_memory())
    step.bound_object = scratch(ElementType::uint8, Dims(step.object.size())).offset;
}

// An operand may be any view of memory that the plan has, and no more.
void Planner::check_memory(const Operand& operand, bool written) const {
  if (operand.slot < 0 || operand.slot > static_cast<int>(arrays_.size()))
    fail("an operand is not one of this planner's; start from its input, output, scratch or constant");
  if (is_empty(operand)) return;
  const Operand* const whole = operand.slot == workspace_slot ? nullptr : &arrays_[operand.slot - 1];
  const bool is_output =
      operand.slot > signature_.inputs && operand.slot <= static_cast<int>(signature_.arguments.size());
  if (written && whole != nullptr && !is_output)
    fail("a sweep cannot write to an input or a constant; write to an output or a scratch array");

  const Reach own = bytes_spanned(operand);
  const Reach room = whole == nullptr   ? Reach{0, scratch_end_}
                     : is_empty(*whole) ? Reach{}
                                        : bytes_spanned(*whole);
  if (own.lowest < room.lowest || own.highest > room.highest) {
    fail("an operand of shape ", operand.shape, " spans bytes ", own.lowest, " to ", own.highest,
         ", outside its array's ", room.lowest, " to ", room.highest, "; offsets and strides count bytes");
  }
  const int alignment = facts(operand.type).alignment;
  bool aligned =
      operand.offset % alignment == 0 && (whole == nullptr || facts(whole->type).alignment >= alignment);
  for (int axis = 0; axis < operand.shape.size(); ++axis) {
    if (operand.shape[axis] == 1) continue;
    aligned = aligned && operand.strides[axis] % alignment == 0;
    if (written && operand.strides[axis] == 0) fail("a sweep cannot write to an operand that is broadcast");
  }
  if (!aligned) {
    fail("an operand of ", name_of(operand.type), " must be aligned to ", alignment,
         " bytes, and so must its array; offsets and strides count bytes");
  }
  const bool wide = operand.type == ElementType::float64 || operand.type == ElementType::complex128;
  if (wide && !limits_.double_precision)
    fail<DeviceError>(device().name(), " has no double precision; use single precision, or another device");
}

// It asks of the arguments, which an algorithm may have viewed as another type.
void Planner::check_not_narrow(const Sweep& sweep) const {
  for (const Operand& operand : arrays_of(sweep)) {
    const bool is_argument = operand.slot > 0 && operand.slot <= static_cast<int>(arrays_.size());
    const ElementType type = is_argument ? arrays_[operand.slot - 1].type : operand.type;
    if (holds_narrow_integers(type))
      fail("this function does not take ", name_of(type),
           ", which is for images; convert the array to int32");
  }
}

void Planner::prepare(std::vector<Sweep>& sweeps, bool on_chip) const {
  check_open();
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    Sweep& sweep = sweeps[i];
    for (std::vector<Operand>* read : {&sweep.inputs, &sweep.beside}) {
      for (Operand& operand : *read) {
        const auto same_array = [&](const Operand& whole) {
          return whole.slot == operand.slot && whole.by_value;
        };
        operand.by_value = std::any_of(arrays_.begin(), arrays_.end(), same_array);
      }
    }
    check_not_narrow(sweep);
    check_sweep(sweep);
    if (i > 0 && !has_tree(sweeps[i - 1]) && !has_tree(sweep)) check_succession(sweeps[i - 1], sweep);
    const Chain& chain = sweep.chain;
    const Size needed = std::max<Size>(chain.steps.front().input_length - chain.lead, 0);
    for (Operand& input : sweep.inputs) {
      input.shape[chain.axis] = std::min(input.shape[chain.axis], std::max<Size>(needed - input.lead, 0));
      if (!on_chip || i == 0) check_memory(input, false);
    }
    for (const Operand& operand : sweep.beside) check_memory(operand, false);
    for (const Operand& output : sweep.outputs) {
      if (!on_chip || i + 1 == sweeps.size()) check_memory(output, true);
    }
  }
  check_line_functions(sweeps, limits_);
}

void Planner::note_accesses(const Request& request) {
  const auto bytes = [](const Operand& operand) {
    return checked_count(operand.shape) * size_of(operand.type);
  };
  for (const Sweep& sweep : request.sweeps) {
    if (!request.on_chip || &sweep == &request.sweeps.front()) {
      for (const Operand& input : sweep.inputs) used_.set(input.slot);
    }
    for (const Operand& input : sweep.beside) used_.set(input.slot);
    if (request.on_chip && &sweep != &request.sweeps.back()) continue;
    for (const Operand& output : sweep.outputs) {
      if (output.slot != workspace_slot && !used_[output.slot])
        overwritten_[output.slot] = bytes(output) == bytes(arrays_[output.slot - 1]);
      used_.set(output.slot);
    }
  }
}

// A Tree stores part of a long line before it has read the rest. So a call cannot be in place if the two
// arrays are taken in different orders.
void Planner::forbid_crossed_aliasing(const Sweep& sweep) {
  const int axis = sweep.chain.axis;
  for (const Operand& in : sweep.inputs) {
    for (const Operand& out : sweep.outputs) {
      if (in.slot == workspace_slot || in.slot > signature_.inputs || out.slot == workspace_slot) continue;
      const Operand& a = arrays_[in.slot - 1];
      const Operand& b = arrays_[out.slot - 1];
      const bool alike = a.type == b.type && a.shape == b.shape && a.strides == b.strides;
      if (alike && out.shape[axis] > 1 &&
          (in.strides != out.strides || in.offset - in.lead * in.strides[axis] != out.offset))
        signature_.aliasing.identical = false;
    }
  }
}

void Planner::add(Request request) {
  note_accesses(request);
  if (!request.sweeps.empty() && is_tree(request.sweeps.front()))
    forbid_crossed_aliasing(request.sweeps.front());
  for (Sweep& sweep : request.sweeps) sweep.scratch_offset = scratch_offset();
  request.scratch_end = scratch_end_;
  requests_->push_back(std::move(request));
}

void Planner::sweep(Chain chain, std::vector<Operand> inputs, std::vector<Operand> outputs,
                    std::vector<Operand> beside) {
  sweep_axes({Sweep{std::move(chain), std::move(inputs), std::move(outputs), std::move(beside)}});
}

void Planner::add_volume(const Sweep& sweep) {
  check_open();
  check_volume(sweep, limits_);
  for (const Operand& input : sweep.inputs) check_memory(input, false);
  for (const Operand& output : sweep.outputs) check_memory(output, true);
  if (writes_nothing(sweep)) return;
  // An output is stored while other elements of the input are still to be read.
  const auto is_input = [&](const Operand& array) {
    return array.slot > 0 && array.slot <= signature_.inputs;
  };
  const auto is_scratch = [](const Operand& array) { return array.slot == workspace_slot; };
  if (sweep.chain.steps.front().kind != Kind::map &&
      std::any_of(sweep.inputs.begin(), sweep.inputs.end(), is_input) &&
      !std::all_of(sweep.outputs.begin(), sweep.outputs.end(), is_scratch)) {
    signature_.aliasing = {false};
  }
  for (Sweep& pass : cut_volume(*this, sweep, *signature_.backend)) {
    Request request;
    request.sweeps = {std::move(pass)};
    add(std::move(request));
  }
}

void Planner::sweep_axes(std::vector<Sweep> sweeps) {
  for (const Sweep& sweep : sweeps) check_tables(sweep.chain);
  if (std::any_of(sweeps.begin(), sweeps.end(), is_volume)) {
    for (const Sweep& sweep : sweeps) is_volume(sweep) ? add_volume(sweep) : sweep_axes({sweep});
    return;
  }
  prepare(sweeps, false);
  // A sweep that writes nothing may precede one that pads it with zeros.
  sweeps.erase(std::remove_if(sweeps.begin(), sweeps.end(), writes_nothing), sweeps.end());
  const auto add_together = [&](std::vector<Sweep> together) {
    Request request;
    request.sweeps = std::move(together);
    if (!request.sweeps.empty()) add(std::move(request));
  };
  if (std::none_of(sweeps.begin(), sweeps.end(), has_tree)) return add_together(std::move(sweeps));
  for (const Sweep& sweep : sweeps) {
    for (Sweep& piece : cut_at_trees(*this, sweep)) add_together({std::move(piece)});
  }
}

bool Planner::try_on_chip(std::vector<Sweep> sweeps) {
  if (std::any_of(sweeps.begin(), sweeps.end(), is_volume)) return false;
  for (const Sweep& sweep : sweeps) check_tables(sweep.chain);
  prepare(sweeps, true);
  if (sweeps.empty() || std::any_of(sweeps.begin(), sweeps.end(), writes_nothing) ||
      std::any_of(sweeps.begin(), sweeps.end(), has_tree) ||
      !fits_on_chip(sweeps, *signature_.backend, *recipe_,
                    context_ != nullptr ? *context_ : PlanningContext{})) {
    return false;
  }
  Request request;
  request.sweeps = std::move(sweeps);
  request.on_chip = true;
  add(std::move(request));
  return true;
}

void Planner::choose(const PolicyKey& key, const std::vector<std::string>& methods,
                     const std::function<void(const std::string&)>& plan, std::vector<Policy> candidates) {
  check_open();
  if (methods.empty() || !plan) fail(key.name, " needs at least one method, and a function that plans each");
  if (requests_ != &recipe_->requests)
    fail("a method cannot choose among methods; list them all in one choice");
  Request choice;
  choice.key = key;
  choice.candidates = std::move(candidates);
  if (choice.candidates.empty()) {
    for (const std::string& name : methods) choice.candidates.emplace_back().method = name;
  }
  const auto restore = [this, scratch_end = scratch_end_] {
    requests_ = &recipe_->requests;
    scratch_end_ = scratch_end;
  };
  // An output is overwritten only if every method does so.
  const std::bitset<max_slots> used_before = used_;
  const std::bitset<max_slots> overwritten_before = overwritten_;
  std::bitset<max_slots> used_by_any;
  std::bitset<max_slots> overwritten_by_all = ~used_by_any;
  for (const std::string& name : methods) {
    used_ = used_before;
    overwritten_ = overwritten_before;
    requests_ = &choice.methods.emplace_back(Request::Method{name, {}}).requests;
    try {
      plan(name);
    } catch (...) {
      restore();
      throw;
    }
    restore();
    used_by_any |= used_;
    overwritten_by_all &= overwritten_;
  }
  used_ = used_by_any;
  overwritten_ = overwritten_by_all;
  add(std::move(choice));
}

Plan Planner::finish() {
  check_open();
  if (requests_ != &recipe_->requests) fail("a method cannot finish the plan; call finish after choose");
  for (std::size_t i = 0; i < signature_.arguments.size(); ++i)
    signature_.arguments[i].uploaded = !overwritten_[i + 1];
  PlanningContext usual;
  return lower(signature_, std::exchange(recipe_, nullptr), context_ != nullptr ? *context_ : usual);
}

}  // namespace bplg::detail
