// The plans of `auto` and `qr`: each method takes the systems that the one before it has left pending.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/tuning.hpp>

namespace bplg::detail::tridiagonal {
namespace {

// Only the two-sided elimination is sure to be accurate, but it takes no corners and is sequential.
void add_safe_methods(std::vector<Step>& steps, const Sweep& systems, bool periodic, bool rotates) {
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

void plan_qr(Planner& planner, const Sweep& systems, bool periodic) {
  std::vector<Step> steps;
  add_safe_methods(steps, systems, periodic, true);
  try_in_turn(planner, std::move(steps), systems);
}

void plan_automatic(Planner& planner, const Sweep& systems, bool periodic) {
  const Operand& x = systems.outputs[0];
  const PolicyKey key = policy_key(x.type, rows_of(systems), is_strided(x, systems.chain.axis));
  const auto plan = [&](const std::string& method) {
    std::vector<Step> steps;
    if (method == "hybrid" || method == "thomas") {
      steps.push_back(first_try_step(systems));
      steps.back().name = "checked " + method;
      steps.back().tree.serial = method == "thomas";
    }
    // A CPU's lanes take a system each, but the threads of a warp would wait for one another.
    add_safe_methods(steps, systems, periodic, method == "qr" || planner.limits().warp_size > 1);
    try_in_turn(planner, std::move(steps), systems);
  };
  planner.choose(key, {std::begin(first_methods), std::end(first_methods)}, plan,
                 candidate_policies(key, planner.limits()));
}

}  // namespace bplg::detail::tridiagonal
