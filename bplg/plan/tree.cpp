#include <bplg/plan/tree.hpp>

namespace bplg::detail {
namespace {

void check_arrays(const TreeStep& step, const TreeSweep& sweep) {
  bool matches = step.inputs.size() == sweep.inputs.size() && step.output == sweep.output.type;
  for (std::size_t k = 0; matches && k < step.inputs.size(); ++k)
    matches = step.inputs[k] == sweep.inputs[k].array.type;
  if (!matches) fail("the arrays given to ", step.name, " are not of the types that it was made for");
  if (step.judges && !sweep.codes) fail(step.name, " gives verdicts, so it needs an array for their codes");
  if (!step.judges && (sweep.retries || sweep.provisional))
    fail(step.name, " gives no verdicts, so it cannot share its lines with another operator");
  if (step.sequential && sweep.provisional) fail(step.name, " is sequential, so no operator can follow it");
}

void check_policy(const TreeStep& step, Size length) {
  const Policy& policy = step.policy.policy;
  if (!policy.radices.empty() || !policy.passes.empty())
    reject(step, length, "only Merge and Split have radices and passes");
  const auto is_power_of_two = [](int n) { return n > 0 && (n & (n - 1)) == 0; };
  const int items = policy.items_per_thread;
  if (items != 0 && (!is_power_of_two(items) || items < 2 || items > 32))
    reject(step, length, "items_per_thread must be 2, 4, 8, 16 or 32");
  const int problems = policy.problems_per_block;
  if (problems != 0 && (!is_power_of_two(problems) || problems > 1024))
    reject(step, length, "problems_per_block must be a power of two up to 1024");
}

}  // namespace

void add_trees(Planner& planner, std::vector<TreeStep> steps, TreeSweep sweep,
               SourcedPolicy (*for_retry)(SourcedPolicy, const TreeStep&, const TreeStep&)) {
  if (is_empty(sweep.output)) return;
  const bool interleaved = batch_of(sweep).interleaved;
  sweep.scratch_offset = planner.scratch_offset();
  Request request;
  request.trees = [=](const Backend& backend, const auto& policy_for, std::string* dry_run) {
    std::vector<TreeStep> chosen = steps;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      TreeStep& step = chosen[i];
      check_arrays(step, part_of(sweep, i, i + 1, steps.size()));
      if (step.policy.source.empty())
        step.policy = policy_for({step.name, name_of(step.output), sweep.length(), interleaved});
      if (i > 0 && for_retry != nullptr) step.policy = for_retry(step.policy, chosen.front(), step);
      check_policy(step, sweep.length());
    }
    return backend.lower_trees(chosen, sweep, dry_run);
  };
  planner.add(std::move(request));
}

}  // namespace bplg::detail
