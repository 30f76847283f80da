// How an algorithm writes a plan: it names its arguments, asks for scratch arrays, and lists sweeps. The
// planner checks and records them, and finish() has the device's back end lower them.
// docs/reference/planner.md has an example.
#pragma once

#include <bplg/ir/operands.hpp>
#include <bplg/plan/lowering.hpp>

#include <bitset>

namespace bplg::detail {

/// Builds a plan at run time. You name the arguments, ask for scratch arrays and list sweeps. Each call
/// throws `ArgumentError` if types, lengths or shapes do not fit.
class Planner {
 public:
  /// Takes the layouts of the call's views, its device and its policy.
  Planner(const Options& options, const std::vector<InputView>& inputs,
          const std::vector<OutputView>& outputs);

  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  /// The plan's device, and its limits.
  Device device() const { return signature_.device; }
  const DeviceLimits& limits() const { return limits_; }
  /// The operand for one of the call's arguments.
  const Operand& input(int i = 0) const;
  const Operand& output(int i = 0) const;

  /// Says when a run may be in place. By default that takes identical views.
  void set_aliasing(Aliasing rule) { signature_.aliasing = rule; }

  /// Says that input i is a single element, which only Trees read. If it is in host memory, a launch then
  /// takes it as a kernel argument, and waits for no copy.
  void pass_by_value(int i);

  /// An array in the workspace, for the rest of the plan. It is row-major. Or pass another array's strides
  /// as `like`, and its axes have the same order in memory as that array's.
  Operand scratch(ElementType type, const Dims& shape, const Dims& like = {});

  /// The plan's own copy of a host array.
  Operand constant(const InputView& values);

  /// Makes the step read its table i from `array`, one dense line of that table's size, so that it may change
  /// from run to run. Tables count in the order of the operator's members. One that is a view must be bound.
  void bind_table(Step& step, int i, const Operand& array);

  /// Sends every line through the chain. Sweeps run in the order given. Empty outputs make it do nothing.
  ///
  /// A chain may instead be all `Window`, `Gather` and `Serial` steps, which have axes of their own. Its
  /// arrays may hold any real types.
  void sweep(Chain chain, std::vector<Operand> inputs, std::vector<Operand> outputs,
             std::vector<Operand> beside = {});

  /// Sweeps along different axes. Each reads the one array that the one before wrote, which nothing else may
  /// read. A GPU may then fuse them into one kernel.
  void sweep_axes(std::vector<Sweep> sweeps);

  /// The same, but only if they do fuse, so that the arrays between them need not exist. Otherwise it plans
  /// nothing and returns false.
  bool try_on_chip(std::vector<Sweep> sweeps);

  /// Offers several methods, of which Policy::method picks one. The first is the default. plan(method) is
  /// called now for each, and its scratch arrays last until it returns. The policy is looked up by `key`, and
  /// applies to the method's networks too. The tuner tries `candidates`, or else each method.
  void choose(const PolicyKey& key, const std::vector<std::string>& methods,
              const std::function<void(const std::string&)>& plan, std::vector<Policy> candidates = {});

  /// Compiles the plan. Throws PolicyError for a policy that cannot run.
  Plan finish();

 private:
  // Records a request at the present end of the scratch arrays.
  void add(Request request);
  Size scratch_offset() const { return round_up(scratch_end_, scratch_alignment); }

  void add_volume(const Sweep& sweep);

  void check_open() const;
  void check_not_narrow(const Sweep& sweep) const;
  void check_memory(const Operand& operand, bool written) const;
  void prepare(std::vector<Sweep>& sweeps, bool on_chip) const;
  void note_accesses(const Request& request);
  void forbid_crossed_aliasing(const Sweep& sweep);

  Signature signature_;
  DeviceLimits limits_;
  PlanningContext* context_;
  std::shared_ptr<Recipe> recipe_;  // null once the plan is finished
  std::vector<Request>* requests_;  // the recipe's, or those of a method
  std::vector<Operand> arrays_;     // the whole of each slot from 1: the arguments, then the constants
  Size scratch_end_ = 0;
  // By slot: those that some sweep has used, and those that the first to do so wrote whole without reading.
  std::bitset<max_slots> used_, overwritten_;
};

}  // namespace bplg::detail
