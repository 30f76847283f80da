// Policies from tuning files, and what happens when one cannot run.
//
// An entry serves every call that has its network, but was tuned on a few. So one from configs/ gives way to
// the rule wherever it cannot run, and one that the tuner wrote gives way where other steps or axes share its
// kernel. Any other is the user's own word, and an error.
#pragma once

#include <bplg/plan/planner.hpp>

#include <functional>

namespace bplg::detail {

// What the entries of a tuning file name a device by.
struct TargetNames {
  std::string target, device;
};
TargetNames target_names(Device device);

// An entry's policy, else an empty one for the rule.
SourcedPolicy look_up(const PolicyKey& key, Device device);

// A caller's method may be meant for the function that runs a network. An entry's for the network is a
// mistake.
inline bool names_a_stray_method(const SourcedPolicy& chosen) {
  return !chosen.policy.method.empty() && chosen.source != "the caller";
}
inline constexpr const char* no_methods = "it has no methods to choose from; leave \"method\" out";

// `lower` takes policies from the planner and adds tasks, or throws having added none. It runs again if an
// entry gives way. Networks that are `fused` with others must have had their policies validated, by `choose`.
void lower_with_policies(const Planner& planner, const std::function<void()>& lower,
                         const std::function<void()>& choose = {}, bool fused = false);

}  // namespace bplg::detail
