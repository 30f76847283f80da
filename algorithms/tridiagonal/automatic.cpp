// The plan of `auto`: the checked method that its policy names, then `qr` for the systems left pending.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/tuning.hpp>
#include <bplg/plan/trial.hpp>

#include <algorithm>

namespace bplg::detail::tridiagonal {
namespace {

// A run of `qr` keeps five values a row where elimination keeps three, and a longer one spills.
int most_fallback_items(const TreeStep& stable) { return std::max(192 / stable.note_bytes, 2); }

// The policy is made for the first method. The fallback follows it as far as that suits it.
SourcedPolicy fallback_policy(SourcedPolicy chosen, const TreeStep& first, const TreeStep& stable) {
  Policy& policy = chosen.policy;
  if (first.serial) policy.problems_per_block = 0;
  if (policy.items_per_thread > most_fallback_items(stable)) policy.items_per_thread = 0;
  return chosen;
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
  const std::string method = named.empty() || named == "automatic" ? first_methods[0] : named;
  if (std::find(std::begin(first_methods), std::end(first_methods), method) == std::end(first_methods)) {
    const bool unchecked = method == "cr" || method == "pcr" || method == "wang_mou";
    fail<PolicyError>("the policy from ", chosen.source, " cannot run ", key.name, " at length ", key.length,
                      ": the method \"", method, "\" ",
                      unchecked ? "keeps no pivots for auto to check" : "is unknown",
                      "; use hybrid, thomas or qr");
  }

  TreeStep stable = givens_step(systems);
  if (method == "qr") {
    stable.policy = chosen;
    return add_trees(planner, {stable}, systems);
  }
  TreeStep first = checked_elimination_step(systems);
  first.serial = method == "thomas";
  first.name = "checked " + method;
  first.policy = chosen;
  stable.policy = fallback_policy(chosen, first, stable);
  add_trees(planner, {first, stable}, systems);
}

}  // namespace bplg::detail::tridiagonal
