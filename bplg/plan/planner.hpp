// How an algorithm writes a plan: it names its arguments, asks for scratch arrays, and lists sweeps.
// The planner picks the device and the policies, and has a back end lower each sweep to tasks.
#pragma once

#include <bplg/ir/operands.hpp>
#include <bplg/plan/plan.hpp>
#include <bplg/plan/program.hpp>

#include <utility>

namespace bplg::detail {

// Where a call on these arrays runs.
Device device_for(const Options& options, const InputView* const* views, int count);

class Planner {
 public:
  Planner(const Options& options, const std::vector<InputView>& inputs,
          const std::vector<OutputView>& outputs);

  Device device() const { return program_->device; }
  const Operand& input(int i = 0) const { return operands_[i]; }
  const Operand& output(int i = 0) const { return operands_[program_->inputs + i]; }

  void set_aliasing(Aliasing rule) { program_->aliasing = rule; }

  // Input i is one element, which only Trees read. If it is host memory, a launch then takes it as an
  // argument, and waits for no copy.
  void pass_by_value(int i) {
    operands_[i].by_value = std::exchange(program_->arguments[i].copy_strides, {}).has_value();
  }

  // An array in the workspace, for the rest of the plan. Its axes lie in the order of the strides `like`.
  Operand scratch(ElementType type, const Dims& shape, const Dims& like);
  // Raw workspace for a task of the algorithm's own; the offset is a multiple of 256.
  Size scratch_bytes(std::size_t bytes);

  // A row-major array that the plan copies and owns.
  Operand constant(ElementType type, const Dims& shape, Bytes contents);

  // Sends every line through the chain. Nothing happens if the outputs are empty.
  void sweep(Chain chain, std::vector<Operand> inputs, std::vector<Operand> outputs,
             std::vector<Operand> beside = {});

  // Sweeps along different axes, each reading the one array that the one before wrote, and nothing else
  // reading those arrays between. A back end may then keep them on chip.
  void sweep_axes(std::vector<Sweep> sweeps);

  // The same, but only if the arrays between the sweeps can stay on chip, so that they need not exist.
  // Otherwise it plans nothing and returns false.
  bool try_on_chip(std::vector<Sweep> sweeps);

  void add(std::unique_ptr<const Task> task);

  // The caller's policy, else a tuning file's, else an empty one for the rule.
  SourcedPolicy policy_for(const PolicyKey& key) const;

  Plan finish() { return Plan(std::move(program_)); }

 private:
  void choose_policies(Sweep& sweep) const;

  std::optional<Policy> policy_;
  std::shared_ptr<Program> program_;
  std::vector<Operand> operands_;
  Size scratch_end_ = 0;
};

}  // namespace bplg::detail
