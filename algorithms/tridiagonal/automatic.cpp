// The plan of `auto`: the checked method that its policy names, then safer ones for the systems left pending.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/tuning.hpp>
#include <bplg/plan/gpu/tree_shape.hpp>
#include <bplg/plan/trial.hpp>

#include <algorithm>

namespace bplg::detail::tridiagonal {
namespace {

// The policy is made for the first method. A later one keeps more notes a row, and follows it as far as they
// stay in registers.
SourcedPolicy fallback_policy(SourcedPolicy chosen, const TreeStep& first, const TreeStep& later) {
  Policy& policy = chosen.policy;
  if (first.serial) policy.problems_per_block = 0;
  if (policy.items_per_thread > 2 && policy.items_per_thread * later.note_bytes > gpu::most_note_bytes)
    policy.items_per_thread = 0;
  return chosen;
}

// For so few rows a CPU spends more on starting a try than on its arithmetic, so the first should not fail.
const char* method_by_rule(Device device, const TreeSweep& systems) {
  constexpr Size few_rows = 256;
  return device.is_cpu() && checked_count(systems.output.shape) <= few_rows ? "pivoting" : "hybrid";
}

}  // namespace

PolicyKey policy_key(ElementType type, Size rows, bool strided) {
  return {"solve_tridiagonal", name_of(type), rows, strided};
}

std::vector<Policy> candidate_policies(const PolicyKey& key, Device device) {
  std::vector<Policy> all(1);
  const auto add = [&](const char* method) -> Policy& {
    all.emplace_back().method = method;
    return all.back();
  };
  if (device.is_cpu()) {
    add("hybrid").lanes = Policy::Lanes::batch;
    add("hybrid").lanes = Policy::Lanes::line;
    add("thomas");
    return all;
  }
  for (const int items : {0, 16, 8, 4}) {
    for (const int problems : {0, 1, 2, 4, 8, 16, 32}) {
      const Size threads = problems * divide_up(key.length, Size{items == 0 ? 16 : items});
      const bool suits = key.strided ? problems >= 4 && threads <= 1024 : threads >= 32 && threads <= 512;
      if (items >= 2 * key.length || (problems == 0 ? items == 0 : !suits)) continue;
      Policy& policy = add("hybrid");
      policy.items_per_thread = items;
      policy.problems_per_block = problems;
    }
  }
  // A thread to a system reads whole sectors only where the systems are interleaved.
  if (key.strided) {
    for (const int problems : {32, 64, 128}) add("thomas").problems_per_block = problems;
  }
  return all;
}

void plan_automatic(Planner& planner, const TreeSweep& systems) {
  const PolicyKey key = policy_key(systems.output.type, systems.length(), batch_of(systems).interleaved);
  if (Trial* const trial = Trial::of(planner)) trial->list(key, candidate_policies(key, planner.device()));
  const SourcedPolicy chosen = planner.policy_for(key);
  const std::string& named = chosen.policy.method;
  const std::string method =
      named.empty() || named == "automatic" ? method_by_rule(planner.device(), systems) : named;
  if (std::find(std::begin(first_methods), std::end(first_methods), method) == std::end(first_methods)) {
    const bool unchecked = method == "cr" || method == "pcr" || method == "wang_mou";
    fail<PolicyError>("the policy from ", chosen.source, " cannot run ", key.name, " at length ", key.length,
                      ": the method \"", method, "\" ",
                      unchecked ? "keeps no pivots for auto to check" : "is unknown",
                      "; use hybrid, thomas, pivoting or qr");
  }

  std::vector<TreeStep> steps;
  if (method == "hybrid" || method == "thomas") {
    steps.push_back(checked_elimination_step(systems));
    steps.back().name = "checked " + method;
    steps.back().serial = method == "thomas";
  }
  // It is twice as fast as `qr`. But on a GPU it would be one launch more, whatever the data.
  if (method == "pivoting" || (method != "qr" && planner.device().is_cpu())) {
    steps.push_back(checked_pivoting_step(systems));
    steps.back().name = "checked pivoting";
  }
  steps.push_back(givens_step(systems));
  for (TreeStep& step : steps)
    step.policy = &step == &steps.front() ? chosen : fallback_policy(chosen, steps.front(), step);
  add_trees(planner, std::move(steps), systems);
}

}  // namespace bplg::detail::tridiagonal
