// What steers the lowering of a plan, and what it reports. The tuner lowers one plan under many contexts.
#pragma once

#include <bplg/plan/plan.hpp>

#include <map>

namespace bplg::detail {

// "name type length", with ", strided" if it is: one text for each key, and fit to be shown.
std::string label_of(const PolicyKey& key);

// A network that took a policy, or a choice among methods. The pointers last as long as the plan.
struct Tunable {
  PolicyKey key;
  const Step* step = nullptr;
  const std::vector<Policy>* candidates = nullptr;  // of a choice
};

struct PlanningContext {
  using Policies = std::map<std::string, Policy>;  // by label

  // In place of the tuning files. A network that has none here takes the default heuristic.
  std::optional<Policies> policies;
  // No kernel is compiled. The plan meets the device's limits and describes its passes, less their registers,
  // in a millisecond instead of a second, but cannot run.
  bool dry_run = false;
  // For a dry run: an instruction set in place of the processor's own.
  std::string target;
  // If set, a run on a device calls this with a function that launches its kernels, after it has copied host
  // arrays there, outputs included, and before it copies any back.
  std::function<void(const std::function<void()>&)> around_launches;

  // Filled in by the lowering:
  std::vector<Tunable> networks;  // in the order of PassInfo::network
  std::string kernels;            // of a dry run: their names, a line each
};

// The same plan, lowered again from what its Planner recorded. The two share their constants.
Plan replan(const Plan& plan, PlanningContext& context);

}  // namespace bplg::detail
