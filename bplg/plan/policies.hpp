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

// `choose` takes policies from the planner and validates them; `lower` adds tasks, or throws having added
// none. Both run again if an entry gives way. `fused`: the networks are not alone in what is lowered.
void lower_with_policies(const Planner& planner, bool fused, const std::function<void()>& choose,
                         const std::function<void()>& lower);

}  // namespace bplg::detail
