#include <bplg/tune/search.hpp>

#include <bplg/plan/program.hpp>
#include <bplg/tune/outputs.hpp>
#include <bplg/tune/space.hpp>

#include <algorithm>
#include <set>

namespace bplg::detail::tuner {
namespace {

// A candidate is not run if the model puts it this far behind the leader. It knows caches less well than
// shared memory.
constexpr double margin_with_shared_memory = 1.15;
constexpr double margin_with_caches = 1.35;

// The candidates that a knob gets in a round.
int turns_of(Knob knob) { return knob == Knob::method ? 16 : knob == Knob::radices ? 3 : 1; }

// A workload, with the default heuristic's plan and results. Those are made only once a candidate has to meet
// them.
class Subject {
 public:
  Subject(const Setting& setting, const Tunable& network, const Planned& planned)
      : setting_(setting), network_(network), workload_(planned.workload), bound_(planned.bound) {}

  const Workload& workload() const { return workload_; }

  // Null if the policy cannot run.
  const DryRun* dry_run(const Policy& policy) {
    const auto [place, fresh] = dry_runs_.try_emplace(to_json(policy));
    try {
      if (fresh) place->second = tuner::dry_run(bound_.plan, with(policy), setting_.options.model_for);
    } catch (const Error&) {
      if (place->first == "{}") throw;
    }
    return place->second ? &*place->second : nullptr;
  }

  double estimate_of(const Policy& policy) {
    const int bytes =
        network_.step != nullptr ? network_.step->state.bytes : size_of(workload_.outputs.front().type());
    double cost = 0;
    for (const PassInfo& pass : dry_run(policy)->passes) cost += setting_.backend->pass_cost(pass, bytes);
    return cost;
  }

  Candidate& baseline() {
    if (baseline_) return *baseline_;
    baseline_ = plan({});
    expected_ = results_of(*baseline_);
    if (!expected_->are_telling()) {
      fail("the outputs of ", workload_.name,
           " are all zero or not finite, so they can show no mistake; fill its inputs with typical data");
    }
    if (workload_.check && !workload_.check(expected_->views()))
      fail<Error>("the default heuristic's own result for ", workload_.name,
                  " fails its check, so nothing can be tuned");
    return *baseline_;
  }

  Candidate plan(const Policy& policy) {
    Run run = setting_.options.run;
    if (workload_.threads != 0) run.threads = workload_.threads;
    Candidate candidate(bound_, with(policy), run);
    candidate.estimate = estimate_of(policy);
    return candidate;
  }

  // What is wrong with its results, or nothing.
  std::string mistake_of(const Candidate& candidate) {
    baseline();
    const std::unique_ptr<Outputs> results = results_of(candidate);
    std::string mistake = results->differences(*expected_, workload_.tolerance);
    if (mistake.empty() && workload_.check && !workload_.check(results->views())) return "it fails the check";
    return mistake;
  }

 private:
  PlanningContext::Policies with(const Policy& policy) const {
    PlanningContext::Policies policies = setting_.settled;
    policies[label_of(network_.key)] = policy;
    return policies;
  }

  std::unique_ptr<Outputs> results_of(const Candidate& candidate) const {
    spoil(workload_.outputs, *setting_.backend, setting_.options.run.stream);
    candidate.seconds();
    return std::make_unique<Outputs>(workload_.outputs, *setting_.backend, setting_.options.run.stream);
  }

  const Setting& setting_;
  const Tunable& network_;
  const Workload& workload_;
  const BoundPlan& bound_;
  std::map<std::string, std::optional<DryRun>> dry_runs_;
  std::optional<Candidate> baseline_;
  std::unique_ptr<Outputs> expected_;
};

class Search {
 public:
  Search(const Setting& setting, const Tunable& network, const std::vector<const Planned*>& workloads,
         Moment deadline)
      : setting_(setting), network_(network), deadline_(deadline) {
    subjects_.reserve(workloads.size());
    for (const Planned* workload : workloads) subjects_.emplace_back(setting, network, *workload);
  }

  Finding run(const Policy& in_force, const std::vector<Policy>& seeds) {
    plans_seen_.insert(main().dry_run({})->identity);
    // Whatever the time, since a winner replaces it.
    if (is_new(in_force)) contest(in_force);
    for (const Policy& seed : seeds) {
      if (is_new(seed) && has_time()) contest(seed);
    }
    for (int before = -1; before != fresh_candidates_;) {
      before = fresh_candidates_;
      for (const Knob knob : knobs) turn(knob);
    }
    finding_.tuned.complete = !cut_short_;

    // A leader may owe its place to noise. The one before it then has its chance.
    while (!leaders_.empty() && !confirm(leaders_.back())) leaders_.pop_back();
    if (leaders_.empty() && to_json(in_force) != "{}") {
      finding_.figures = objection(in_force, 0, true);
      finding_.displaces_now = !finding_.figures.empty();
    }
    return finding_;
  }

 private:
  Subject& main() { return subjects_.front(); }
  Policy leader() const { return leaders_.empty() ? Policy{} : leaders_.back(); }

  bool has_time() {
    cut_short_ = cut_short_ || std::chrono::steady_clock::now() >= deadline_ || setting_.is_stopped();
    return !cut_short_;
  }

  bool may_go_on() { return fresh_candidates_ < setting_.options.candidates && has_time(); }

  bool is_new(const Policy& policy) {
    const DryRun* const dry = main().dry_run(policy);
    return dry != nullptr && plans_seen_.count(dry->identity) == 0;
  }

  void turn(Knob knob) {
    const bool shares = setting_.backend->limits().shared_bytes > 0;
    const double most =
        main().estimate_of(leader()) * (shares ? margin_with_shared_memory : margin_with_caches);
    const std::vector<PassInfo> passes = main().dry_run(leader())->passes_of(network_.key);
    // The model counts stages and resident warps. It sees nothing of what a method computes, of a pass
    // that has neither, or of a straight-line kernel.
    const auto is_opaque = [](const PassInfo& pass) {
      return pass.threads == 0 && (pass.radices.empty() || pass.vector_bytes == 0);
    };
    const bool blind = knob == Knob::method || std::any_of(passes.begin(), passes.end(), is_opaque);
    std::multimap<double, Policy> hopeful;
    for (const Policy& policy : neighbours(network_, leader(), passes, knob, *setting_.backend)) {
      if (!may_go_on() || !is_new(policy)) continue;
      const double cost = main().estimate_of(policy);
      if (cost <= most || blind) hopeful.emplace(cost, policy);
    }
    int turns = turns_of(knob);
    for (const auto& [cost, policy] : hopeful) {
      if (turns == 0 || !is_new(policy) || !may_go_on()) continue;
      --turns;
      ++fresh_candidates_;
      contest(policy);
    }
  }

  // A checked plan, or none and the reason.
  std::optional<Candidate> enter(Subject& subject, const Policy& policy, std::string& reason) {
    reason = "it cannot run";
    if (subject.dry_run(policy) == nullptr) return std::nullopt;
    subject.baseline();
    try {
      Candidate candidate = subject.plan(policy);
      const std::string mistake = subject.mistake_of(candidate);
      if (mistake.empty()) return candidate;
      ++finding_.tuned.wrong;
      reason = "WRONG: " + mistake;
    } catch (const DeviceError&) {
      throw;  // after a fault on a GPU, nothing more can run
    } catch (const Error& error) {
      const std::string_view message = error.what();
      reason = message.substr(0, message.find('\n'));
    }
    return std::nullopt;
  }

  // Why the policy is worse than the default heuristic for a workload, from the `first` on, or nothing.
  std::string objection(const Policy& policy, std::size_t first, bool thorough) {
    for (std::size_t i = first; i < subjects_.size(); ++i) {
      Subject& subject = subjects_[i];
      const DryRun* const dry = subject.dry_run(policy);
      if (dry != nullptr && dry->identity == subject.dry_run({})->identity) continue;
      std::string reason;
      if (std::optional<Candidate> candidate = enter(subject, policy, reason)) {
        const Verdict verdict =
            setting_.judge.compare(subject.workload(), *candidate, subject.baseline(), thorough);
        if (!verdict.loses) continue;
        reason = verdict.figures;
      }
      return text("on ", subject.workload().name, ", ", reason);
    }
    return "";
  }

  void contest(const Policy& policy) {
    plans_seen_.insert(main().dry_run(policy)->identity);
    ++finding_.tuned.candidates;
    std::string outcome;
    if (std::optional<Candidate> candidate = enter(main(), policy, outcome)) {
      const Verdict verdict = setting_.judge.compare(main().workload(), *candidate,
                                                     leading_ ? *leading_ : main().baseline(), false);
      outcome = verdict.figures;
      if (verdict.wins) {
        const std::string against = objection(policy, 1, false);
        outcome += against.empty() ? "; leads" : "; but " + against;
        if (against.empty()) {
          leaders_.push_back(policy);
          leading_ = std::move(candidate);
        }
      }
    }
    setting_.say(text("  ", to_json(policy), ": ", outcome));
  }

  // On new plans, since where its tables happen to lie can favour one.
  bool confirm(const Policy& policy) {
    Candidate candidate = main().plan(policy);
    Candidate baseline = setting_.judge.measures() ? main().plan({}) : main().baseline();
    const Verdict verdict = setting_.judge.compare(main().workload(), candidate, baseline, true);
    std::string against = verdict.wins ? "" : verdict.figures;
    if (verdict.wins && setting_.judge.measures()) against = objection(policy, 1, true);
    setting_.say(text("  ", to_json(policy), against.empty() ? " is confirmed: " : " is not confirmed: ",
                      against.empty() ? verdict.figures : against));
    if (!against.empty()) return false;
    finding_.tuned.policy = policy;
    finding_.tuned.speedup = 1 / verdict.ratio;
    finding_.figures = verdict.figures;
    return true;
  }

  const Setting& setting_;
  const Tunable& network_;
  Moment deadline_;
  std::vector<Subject> subjects_;
  std::set<std::string> plans_seen_;
  std::vector<Policy> leaders_;  // each beat the one before, and the first the default
  std::optional<Candidate> leading_;
  int fresh_candidates_ = 0;
  bool cut_short_ = false;
  Finding finding_;
};

}  // namespace

std::vector<PassInfo> DryRun::passes_of(const PolicyKey& network) const {
  std::vector<PassInfo> own;
  for (const PassInfo& pass : passes) {
    if (pass.network >= 0 && networks[pass.network].key == network) own.push_back(pass);
  }
  return own;
}

DryRun dry_run(const Plan& plan, const PlanningContext::Policies& policies, const std::string& target) {
  PlanningContext context;
  context.policies = policies;
  context.dry_run = true;
  context.target = target;
  const Plan made = replan(plan, context);
  DryRun run{context.networks, made.passes(),
             text(context.kernels, made.workspace_bytes(), ' ', program_of(made).table_bytes())};
  for (const PassInfo& pass : run.passes) {
    run.identity += text('\n', pass.steps, ' ', pass.schedule, ' ', pass.blocks, ' ', pass.threads, ' ',
                         pass.shared_bytes);
    for (const int radix : pass.radices) run.identity += text(' ', radix);
  }
  return run;
}

Finding search(const Setting& setting, const Tunable& network, const std::vector<const Planned*>& workloads,
               const Policy& in_force, const std::vector<Policy>& seeds, Moment deadline) {
  return Search(setting, network, workloads, deadline).run(in_force, seeds);
}

}  // namespace bplg::detail::tuner
