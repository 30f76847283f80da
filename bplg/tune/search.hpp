// The search for one network's policy. It starts from the default heuristic and from what tuning files say,
// and then turns one knob at a time, in rounds, so that it has a fair answer whenever it is stopped.
#pragma once

#include <bplg/tune/judge.hpp>

#include <chrono>

namespace bplg::detail::tuner {

using Moment = std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;

// What all searches of one call of `tune` share.
struct Setting {
  const TuneOptions& options;
  std::shared_ptr<const Backend> backend;
  Judge judge;
  PlanningContext::Policies settled;  // of the networks that have been searched

  void say(const std::string& line) const {
    if (options.progress) options.progress(line);
  }
  bool is_stopped() const { return options.stop && options.stop(); }
};

struct Planned {
  const Workload& workload;
  BoundPlan bound;
};

// A plan that has not been compiled.
struct DryRun {
  std::vector<Tunable> networks;
  std::vector<PassInfo> passes;
  std::string identity;  // equal for policies that come to the same plan

  std::vector<PassInfo> passes_of(const PolicyKey& network) const;
};

// Throws what planning throws. `target` is as in PlanningContext.
DryRun dry_run(const Plan& plan, const PlanningContext::Policies& policies, const std::string& target = {});

struct Finding {
  Tuned tuned;
  std::string figures;         // of the winner against the default heuristic
  bool displaces_now = false;  // nothing beat the default, and the policy in force is worse than it
};

// The first workload decides, and the others, which have the same network, must not suffer. `in_force` is the
// policy that a plan would take today, and `seeds` are others to try before any new one.
Finding search(const Setting& setting, const Tunable& network, const std::vector<const Planned*>& workloads,
               const Policy& in_force, const std::vector<Policy>& seeds, Moment deadline);

}  // namespace bplg::detail::tuner
