#include <bplg/tune/search.hpp>

#include <bplg/tune/model.hpp>
#include <bplg/tune/outputs.hpp>
#include <bplg/tune/space.hpp>

#include <algorithm>
#include <set>

namespace bplg::detail::tuner {
namespace {

// A candidate is not run if the model puts it this far behind the leader. It knows a CPU less well.
constexpr double gpu_margin = 1.15;
constexpr double cpu_margin = 1.35;

// The candidates that a knob gets in a round.
int turns_of(Knob knob) { return knob == Knob::method ? 16 : knob == Knob::radices ? 3 : 1; }

// A workload, with the rule's plan and results. Those are made only once a candidate has to meet them.
class Subject {
 public:
  Subject(const Setting& setting, const Tunable& network, const Workload& workload)
      : setting_(setting), network_(network), workload_(workload) {}

  const Workload& workload() const { return workload_; }

  // Null if the policy cannot run.
  const Sketch* sketch(const Policy& policy) {
    const auto [place, fresh] = sketches_.try_emplace(to_json(policy));
    try {
      if (fresh) place->second = sketch_of(workload_, with(policy), setting_.modelled_isa);
    } catch (const Error&) {
      if (place->first == "{}") throw;
    }
    return place->second ? &*place->second : nullptr;
  }

  double estimate_of(const Policy& policy) {
    const int bytes = network_.step ? network_.step->state.bytes : size_of(workload_.outputs.front().type());
    return estimate(sketch(policy)->passes, bytes, setting_.device);
  }

  Entrant& rule() {
    if (rule_) return *rule_;
    rule_ = plan({});
    expected_ = results_of(*rule_);
    if (!expected_->are_telling()) {
      fail("the outputs of ", workload_.name,
           " are all zero or not finite, so they can show no mistake; fill its inputs with typical data");
    }
    if (workload_.check && !workload_.check(expected_->views()))
      fail<Error>("the rule's own result for ", workload_.name, " fails its check, so nothing can be tuned");
    return *rule_;
  }

  Entrant plan(const Policy& policy) {
    const double cost = estimate_of(policy);
    const Trial::Policies policies = with(policy);
    const Trial trial(policies, false);
    return {plan_of(workload_), cost, std::nullopt};
  }

  // What is wrong with its results, or nothing.
  std::string mistake_of(const Entrant& entrant) {
    rule();
    const std::unique_ptr<Outputs> results = results_of(entrant);
    std::string mistake = results->differences(*expected_, workload_.tolerance);
    if (mistake.empty() && workload_.check && !workload_.check(results->views())) return "it fails the check";
    return mistake;
  }

 private:
  Trial::Policies with(const Policy& policy) const {
    Trial::Policies policies = setting_.settled;
    policies[label_of(network_.key)] = policy;
    return policies;
  }

  std::unique_ptr<Outputs> results_of(const Entrant& entrant) const {
    spoil(workload_.outputs, setting_.options.run.stream);
    run_plan(entrant.plan, setting_.device, setting_.options.run);
    return std::make_unique<Outputs>(workload_.outputs, setting_.options.run.stream);
  }

  const Setting& setting_;
  const Tunable& network_;
  const Workload& workload_;
  std::map<std::string, std::optional<Sketch>> sketches_;
  std::optional<Entrant> rule_;
  std::unique_ptr<Outputs> expected_;
};

class Search {
 public:
  Search(const Setting& setting, const Tunable& network, const std::vector<const Workload*>& workloads,
         Moment deadline)
      : setting_(setting), network_(network), deadline_(deadline) {
    subjects_.reserve(workloads.size());
    for (const Workload* workload : workloads) subjects_.emplace_back(setting, network, *workload);
  }

  Finding run(const Policy& in_force, const std::vector<Policy>& seeds) {
    plans_seen_.insert(main().sketch({})->identity);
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
    const Sketch* const sketch = main().sketch(policy);
    return sketch != nullptr && plans_seen_.count(sketch->identity) == 0;
  }

  void turn(Knob knob) {
    const bool on_gpu = setting_.device.is_cuda();
    const double most = main().estimate_of(leader()) * (on_gpu ? gpu_margin : cpu_margin);
    const std::vector<PassInfo>& passes = main().sketch(leader())->passes;
    // The model counts stages. It sees nothing of what a method computes, or a pass that has none.
    const auto has_no_stages = [&](const PassInfo& pass) {
      return !on_gpu && pass.radices.empty() && pass.source == Trial::source_of(network_.key);
    };
    const bool blind = knob == Knob::method || std::any_of(passes.begin(), passes.end(), has_no_stages);
    std::multimap<double, Policy> hopeful;
    for (const Policy& policy : neighbours(network_, leader(), passes, knob, on_gpu)) {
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
  std::optional<Entrant> enter(Subject& subject, const Policy& policy, std::string& reason) {
    reason = "it cannot run";
    if (subject.sketch(policy) == nullptr) return std::nullopt;
    subject.rule();
    try {
      Entrant entrant = subject.plan(policy);
      const std::string mistake = subject.mistake_of(entrant);
      if (mistake.empty()) return entrant;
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

  // Why the policy is worse than the rule for a workload, from the `first` on, or nothing.
  std::string objection(const Policy& policy, std::size_t first, bool thorough) {
    for (std::size_t i = first; i < subjects_.size(); ++i) {
      Subject& subject = subjects_[i];
      const Sketch* const sketch = subject.sketch(policy);
      if (sketch != nullptr && sketch->identity == subject.sketch({})->identity) continue;
      std::string reason;
      if (std::optional<Entrant> entrant = enter(subject, policy, reason)) {
        const Verdict verdict =
            setting_.judge->compare(subject.workload(), *entrant, subject.rule(), thorough);
        if (!verdict.loses) continue;
        reason = verdict.figures;
      }
      return text("on ", subject.workload().name, ", ", reason);
    }
    return "";
  }

  void contest(const Policy& policy) {
    plans_seen_.insert(main().sketch(policy)->identity);
    ++finding_.tuned.candidates;
    std::string outcome;
    if (std::optional<Entrant> entrant = enter(main(), policy, outcome)) {
      const Verdict verdict =
          setting_.judge->compare(main().workload(), *entrant, leading_ ? *leading_ : main().rule(), false);
      outcome = verdict.figures;
      if (verdict.wins) {
        const std::string against = objection(policy, 1, false);
        outcome += against.empty() ? "; leads" : "; but " + against;
        if (against.empty()) {
          leaders_.push_back(policy);
          leading_ = std::move(entrant);
        }
      }
    }
    setting_.say(text("  ", to_json(policy), ": ", outcome));
  }

  // On new plans, since where its tables happen to lie can favour one.
  bool confirm(const Policy& policy) {
    Entrant entrant = main().plan(policy);
    Entrant rule = setting_.judge->measures() ? main().plan({}) : main().rule();
    const Verdict verdict = setting_.judge->compare(main().workload(), entrant, rule, true);
    std::string against = verdict.wins ? "" : verdict.figures;
    if (verdict.wins && setting_.judge->measures()) against = objection(policy, 1, true);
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
  std::vector<Policy> leaders_;  // each beat the one before, and the first the rule
  std::optional<Entrant> leading_;
  int fresh_candidates_ = 0;
  bool cut_short_ = false;
  Finding finding_;
};

}  // namespace

Sketch sketch_of(const Workload& workload, const Trial::Policies& policies, std::optional<cpu::Isa> isa) {
  const Trial trial(policies, true, isa);
  const BoundPlan plan = plan_of(workload);
  return {trial.tunables(), plan.passes(), plan.explain() + trial.kernels()};
}

Finding search(const Setting& setting, const Tunable& network, const std::vector<const Workload*>& workloads,
               const Policy& in_force, const std::vector<Policy>& seeds, Moment deadline) {
  return Search(setting, network, workloads, deadline).run(in_force, seeds);
}

}  // namespace bplg::detail::tuner
