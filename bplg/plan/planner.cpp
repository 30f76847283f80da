#include <bplg/cpu/plan/lower.hpp>
#include <bplg/cpu/plan/tree.hpp>
#include <bplg/gpu/plan/device_copy.hpp>
#include <bplg/gpu/plan/lower.hpp>
#include <bplg/gpu/plan/tree.hpp>
#include <bplg/ir/tree_batch.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/overlap.hpp>
#include <bplg/plan/planner.hpp>
#include <bplg/plan/policies.hpp>
#include <bplg/plan/tree.hpp>
#include <bplg/plan/trial.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail {
namespace {

Operand operand_in(int slot, Size offset, ElementType type, const Dims& shape, Dims strides) {
  for (int axis = 0; axis < shape.size(); ++axis)
    strides[axis] = shape[axis] == 1 ? 0 : strides[axis] * size_of(type);
  return {slot, offset, type, shape, strides};
}

// The name that a tuning file has for a step's values: an element type's, or else that of the first array.
const char* type_name(const Step& step, const Sweep& sweep) {
  for (const ElementFacts& type : element_facts) {
    if (step.input.spelling == type.spelling) return type.name;
  }
  return name_of(sweep.inputs.front().type);
}

bool writes_nothing(const Sweep& sweep) { return is_empty(sweep.outputs.front()); }

bool is_fused(const std::vector<Sweep>& sweeps) {
  return sweeps.size() > 1 || (sweeps.size() == 1 && sweeps.front().chain.steps.size() > 1);
}

void lower(Planner& planner, std::vector<Sweep>& sweeps) {
  for (Sweep& sweep : sweeps) sweep.scratch_offset = planner.scratch_bytes(0);
  const Device device = planner.device();
  try {
    if (sweeps.size() == 1 && has_tree(sweeps[0])) {
      for (auto& task : device.is_cpu() ? cpu::lower_tree(sweeps[0], cpu::chosen_isa())
                                        : gpu::lower_tree(sweeps[0], device.index()))
        planner.add(std::move(task));
      return;
    }
    for (auto& task : device.is_cpu() ? cpu::lower(sweeps) : gpu::lower(sweeps, device.index()))
      planner.add(std::move(task));
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for the plan's tables; use a shorter length");
  }
}

}  // namespace

Device device_for(const Options& options, const InputView* const* views, int count) {
  std::optional<Device> holder;
  for (int i = 0; i < count; ++i) {
    if (views[i]->device().is_cpu()) continue;
    const Device found = views[i]->data() == nullptr ? Device::cpu() : device_of(views[i]->data());
    if (found.is_cuda() && holder && found != *holder) {
      fail("the arrays are on different GPUs, ", holder->name(), " and ", found.name(), "; copy them to one");
    }
    if (found.is_cuda() || !holder) holder = found.is_cuda() ? found : views[i]->device();
  }
  if (holder && options.device && *options.device != *holder) {
    fail("the data is on ", holder->name(), ", but the options ask for ", options.device->name(),
         "; copy it there, or leave the device out");
  }
  return holder.value_or(options.device.value_or(Device::cpu()));
}

Planner::Planner(const Options& options, const std::vector<InputView>& inputs,
                 const std::vector<OutputView>& outputs)
    : policy_(options.policy), program_(std::make_shared<Program>()) {
  std::vector<const InputView*> views;
  for (const InputView& view : inputs) views.push_back(&view);
  for (const OutputView& view : outputs) {
    if (may_overlap_itself(view)) {
      fail("the output's strides ", view.strides(), " let elements of shape ", view.shape(),
           " share memory; give each element a place of its own");
    }
    views.push_back(&view);
  }
  if (views.size() >= max_slots) fail("a call takes at most ", max_slots - 1, " arrays");
  for (const InputView* view : views) check_size_limits(view->shape());

  program_->device = device_for(options, views.data(), static_cast<int>(views.size()));
  if (device().is_cuda()) gpu_info(device().index());
  Trial::offer(*this, program_);
  program_->inputs = static_cast<int>(inputs.size());
  for (const InputView* view : views) {
    const Reach reach = reach_of(view->shape(), view->strides());
    const Size bytes = view->size() == 0 ? 0 : size_of(view->type());
    Argument argument{InputView(nullptr, view->type(), view->shape(), view->strides(), view->device()),
                      reach.lowest * bytes, (reach.highest + 1) * bytes, std::nullopt};
    if (device().is_cuda() && view->device().is_cpu()) argument.copy_strides = copy_strides(*view);
    operands_.push_back(operand_in(static_cast<int>(operands_.size()) + 1, 0, view->type(), view->shape(),
                                   argument.copy_strides.value_or(view->strides())));
    program_->arguments.push_back(std::move(argument));
  }
}

Size Planner::scratch_bytes(std::size_t bytes) {
  const Size offset = scratch_end_;
  if (bytes == 0) return offset;
  program_->workspace_bytes = std::max<std::size_t>(program_->workspace_bytes, offset + bytes);
  scratch_end_ = static_cast<Size>((offset + bytes + 255) / 256 * 256);
  return offset;
}

Operand Planner::scratch(ElementType type, const Dims& shape, const Dims& like) {
  const Size offset = scratch_bytes(checked_count(shape) * size_of(type));
  return operand_in(workspace_slot, offset, type, shape, dense_strides(shape, like));
}

Operand Planner::constant(ElementType type, const Dims& shape, Bytes contents) {
  const auto slot = static_cast<int>(operands_.size() + program_->constants.size()) + 1;
  if (slot >= max_slots) fail("a plan holds at most ", max_slots - 1, " arrays");
  Constant constant;
  if (device().is_cpu()) {
    constant.host = std::move(contents);
  } else if (!contents.empty()) {
    constant.device = DeviceBuffer(device().index(), contents.size());
    upload(device().index(), constant.device.data(), contents.data(), contents.size(), nullptr);
  }
  program_->constants.push_back(std::move(constant));
  return operand_in(slot, 0, type, shape, row_major_strides(shape));
}

SourcedPolicy Planner::policy_for(const PolicyKey& key) const {
  if (policy_) return {*policy_, "the caller"};
  if (Trial* const trial = Trial::of(*this)) return trial->policy_for(key);
  return look_up(key, device());
}

void Planner::choose_policies(Sweep& sweep) const {
  const bool strided =
      is_strided(has_tree(sweep) ? leading_array(sweep) : sweep.outputs.front(), sweep.chain.axis);
  // The networks of a chain carry its policy; the steps around them follow.
  for (Step& step : sweep.chain.steps) {
    if (step.tree.retries || step.policy_is_given) {
      step.policy = sweep.chain.steps.front().policy;
      validate_policy(step);
      continue;
    }
    step.policy = {{}, "the rule"};
    if (step.kind == Kind::map || step.kind == Kind::route) continue;
    const PolicyKey key{step.name, type_name(step, sweep), step.segment, strided};
    step.policy = policy_for(key);
    if (Trial* const trial = Trial::of(*this)) trial->describe(key, step);
    validate_policy(step);
    if (names_a_stray_method(step.policy)) reject(step, no_methods);
  }
}

void Planner::sweep(Chain chain, std::vector<Operand> inputs, std::vector<Operand> outputs,
                    std::vector<Operand> beside) {
  sweep_axes({Sweep{std::move(chain), std::move(inputs), std::move(outputs), std::move(beside)}});
}

void Planner::sweep_axes(std::vector<Sweep> sweeps) {
  // A sweep that writes nothing may precede one that pads it with zeros.
  sweeps.erase(std::remove_if(sweeps.begin(), sweeps.end(), writes_nothing), sweeps.end());
  const auto add = [&](std::vector<Sweep> group) {
    const auto choose = [&] {
      for (Sweep& sweep : group) choose_policies(sweep);
    };
    const auto add_tasks = [&] { lower(*this, group); };
    lower_with_policies(*this, add_tasks, choose, is_fused(group));
  };
  if (std::none_of(sweeps.begin(), sweeps.end(), has_tree)) return add(std::move(sweeps));
  for (const Sweep& sweep : sweeps) {
    for (Sweep& piece : cut_at_trees(*this, sweep)) add({std::move(piece)});
  }
}

bool Planner::try_on_chip(std::vector<Sweep> sweeps) {
  if (device().is_cpu() || std::any_of(sweeps.begin(), sweeps.end(), writes_nothing)) return false;
  const auto choose = [&] {
    for (Sweep& sweep : sweeps) choose_policies(sweep);
  };
  bool fits = false;
  const auto add_tasks = [&] {
    fits = gpu::is_one_pass(sweeps, device().index());
    if (fits) lower(*this, sweeps);
  };
  lower_with_policies(*this, add_tasks, choose, is_fused(sweeps));
  return fits;
}

void Planner::add(std::unique_ptr<const Task> task) {
  program_->workspace_bytes = std::max(program_->workspace_bytes, task->workspace_bytes());
  program_->tasks.push_back(std::move(task));
}

}  // namespace bplg::detail
