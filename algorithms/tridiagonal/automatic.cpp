// The plans of `auto` and `qr`: each method takes the systems that the one before it has left pending.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/tuning.hpp>
#include <bplg/gpu/plan/tree_shape.hpp>

namespace bplg::detail::tridiagonal {
namespace {

// The policy is made for the first method. A later one keeps more notes a row, and follows it as far as they
// stay in registers.
SourcedPolicy fallback_policy(SourcedPolicy chosen, const TreeStep& first, const TreeStep& later) {
  Policy& policy = chosen.policy;
  if (first.serial) policy.problems_per_block = 0;
  if (policy.items_per_thread > 2 &&
      policy.items_per_thread * later.kept_bytes() > gpu::most_kept_bytes(later))
    policy.items_per_thread = 0;
  return chosen;
}

// Only the two-sided elimination is sure to be accurate, but it takes no corners and is sequential.
void add_safe_methods(std::vector<TreeStep>& steps, const TreeSweep& systems, bool periodic, bool rotates) {
  if (periodic || rotates) steps.push_back(refinement_step(systems, periodic));
  if (!periodic) steps.push_back(two_sided_step(systems));
}

}  // namespace

PolicyKey policy_key(ElementType type, Size rows, bool strided) {
  return {"solve_tridiagonal", name_of(type), rows, strided};
}

std::vector<Policy> candidate_policies(const PolicyKey& key, const DeviceLimits& limits) {
  std::vector<Policy> all(1);
  const auto add = [&](const char* method) -> Policy& {
    all.emplace_back().method = method;
    return all.back();
  };
  if (limits.threads_per_block == 1) {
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

void plan_qr(Planner& planner, const TreeSweep& systems, bool periodic) {
  std::vector<TreeStep> steps;
  add_safe_methods(steps, systems, periodic, true);
  add_trees(planner, std::move(steps), systems);
}

void plan_automatic(Planner& planner, const TreeSweep& systems, bool periodic) {
  const PolicyKey key = policy_key(systems.output.type, systems.length(), batch_of(systems).interleaved);
  const auto plan = [&](const std::string& method) {
    std::vector<TreeStep> steps;
    if (method == "hybrid" || method == "thomas") {
      steps.push_back(first_try_step(systems));
      steps.back().name = "checked " + method;
      steps.back().serial = method == "thomas";
    }
    // A CPU's lanes take a system each, but the threads of a warp would wait for one another.
    add_safe_methods(steps, systems, periodic, method == "qr" || planner.limits().warp_size > 1);
    add_trees(planner, std::move(steps), systems, fallback_policy);
  };
  planner.choose(key, {std::begin(first_methods), std::end(first_methods)}, plan,
                 candidate_policies(key, planner.limits()));
}

}  // namespace bplg::detail::tridiagonal
