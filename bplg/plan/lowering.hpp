// From what a Planner has recorded to tasks: each network gets a policy, and the back end does the rest.
//
// An entry of a tuning file serves every call that has its network, but was tuned on a few. So one from
// configs/ falls back to the default heuristic wherever it cannot run, and one that the tuner wrote does so
// where other steps or axes share its kernel. Any other is the user's own word, and an error.
#pragma once

#include <bplg/plan/context.hpp>
#include <bplg/plan/program.hpp>

namespace bplg::detail {

// One call of a Planner's: sweeps to lower together, or a choice among methods.
struct Request {
  struct Method {
    std::string name;
    std::vector<Request> requests;
  };

  std::vector<Sweep> sweeps;
  bool on_chip = false;  // the arrays between the sweeps do not exist
  Size scratch_end = 0;  // of the scratch arrays so far

  std::vector<Method> methods;  // the first is the default
  PolicyKey key;
  std::vector<Policy> candidates;
};

struct Recipe {
  std::optional<Policy> policy;  // the caller's
  std::vector<Request> requests;
};

Plan lower(Signature signature, std::shared_ptr<const Recipe> recipe, PlanningContext& context);

// Whether sweeps would stay on chip, under the policies that they would get.
bool fits_on_chip(const std::vector<Sweep>& sweeps, const Backend& backend, const Recipe& recipe,
                  PlanningContext context);

// The workspace is shared out in multiples of this.
inline constexpr Size scratch_alignment = 256;

}  // namespace bplg::detail
