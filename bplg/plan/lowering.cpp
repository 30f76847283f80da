#include <bplg/ir/operands.hpp>
#include <bplg/ir/tree_batch.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/plan/lowering.hpp>
#include <bplg/runtime/config.hpp>

#include <set>

namespace bplg::detail {
namespace {

// A tuning file names a step's values by their element type, or else by that of the first array.
PolicyKey key_of(const Step& step, const Sweep& sweep) {
  const std::vector<ElementType>& types = step.input.arrays;
  return {step.name, name_of(types.size() == 1 ? types.front() : sweep.inputs.front().type), step.segment,
          is_strided(leading_array(sweep), sweep.chain.axis)};
}

const Request::Method& method_named(const Request& choice, const SourcedPolicy& chosen) {
  const std::string& name = chosen.policy.method;
  std::string known;
  for (const Request::Method& method : choice.methods) {
    if (name == method.name || name.empty() || name == "automatic") return method;
    known += text(known.empty() ? "" : &method == &choice.methods.back() ? " or " : ", ", method.name);
  }
  reject(chosen, choice.key.name, choice.key.length,
         text("\"", name, "\" is not a method that a policy can choose; use ", known));
}

class Lowering {
 public:
  Lowering(const Backend& backend, const Recipe& recipe, PlanningContext& context)
      : backend_(backend), callers_(recipe.policy), context_(context) {
    context.networks.clear();
    context.kernels.clear();
  }

  void add(const Request& request, Program& program) {
    const std::size_t tasks = program.tasks.size();
    const std::size_t workspace = program.workspace_bytes;
    with_fallbacks([&] {
      program.tasks.resize(tasks);
      program.workspace_bytes = workspace;
      attempt(request, nullptr, program);
    });
  }

  bool fits_on_chip(const std::vector<Sweep>& sweeps) {
    bool fits = false;
    with_fallbacks([&] { fits = backend_.fits_on_chip(with_policies(sweeps, nullptr)); });
    return fits;
  }

 private:
  // `chosen` is the policy of the choice that the request is part of, if any.
  void attempt(const Request& request, const SourcedPolicy* chosen, Program& program) {
    if (!request.methods.empty()) {
      const SourcedPolicy policy = policy_for({request.key, nullptr, &request.candidates});
      for (const Request& part : method_named(request, policy).requests) attempt(part, &policy, program);
      return;
    }
    const std::vector<Sweep> sweeps = with_policies(request.sweeps, chosen);
    if (request.on_chip && !backend_.fits_on_chip(sweeps))
      fail<PolicyError>("under this policy, sweeps that were planned to stay on chip do not fit a block");
    Tasks tasks = backend_.lower(sweeps, context_.dry_run ? &context_.kernels : nullptr);
    program.workspace_bytes = std::max<std::size_t>(program.workspace_bytes, request.scratch_end);
    for (auto& task : tasks) {
      program.workspace_bytes = std::max(program.workspace_bytes, task->workspace_bytes());
      program.tasks.push_back(std::move(task));
    }
  }

  // The networks of a chain carry its policy; the steps around them follow.
  std::vector<Sweep> with_policies(const std::vector<Sweep>& recorded, const SourcedPolicy* chosen) {
    shares_kernel_ = false;
    std::vector<Sweep> sweeps = recorded;
    for (std::size_t s = 0; s < sweeps.size(); ++s) {
      for (std::size_t i = 0; i < sweeps[s].chain.steps.size(); ++i) {
        Step& step = sweeps[s].chain.steps[i];
        step.policy = {{}, default_source};
        if (step.kind == Kind::map || step.kind == Kind::route || !step.takes_policy) continue;
        if (step.tree.retries && i > 0) {
          step.policy = sweeps[s].chain.steps.front().policy;
          continue;
        }
        step.policy =
            chosen != nullptr ? *chosen : policy_for({key_of(step, sweeps[s]), &recorded[s].chain.steps[i]});
        if (step.tree.has_circuit) step.policy.policy = fitted_to_circuit(step.policy.policy);
        validate_policy(step);
      }
    }
    shares_kernel_ = sweeps.size() > 1 || (sweeps.front().chain.steps.size() > 1 && !is_tree(sweeps.front()));
    return sweeps;
  }

  SourcedPolicy policy_for(const Tunable& network) {
    const PolicyKey& key = network.key;
    std::vector<Tunable>& known = context_.networks;
    auto place =
        std::find_if(known.begin(), known.end(), [&](const Tunable& other) { return other.key == key; });
    if (place == known.end()) place = known.insert(place, network);
    const auto number = static_cast<int>(place - known.begin());
    if (callers_) return {*callers_, "the caller", number};

    // A caller's method may be meant for the function that runs a network. An entry's is a mistake.
    SourcedPolicy found = look_up(key, number);
    if (network.candidates == nullptr && !found.policy.method.empty())
      reject(found, key.name, key.length, "it has no methods to choose from; leave \"method\" out");
    return found;
  }

  SourcedPolicy look_up(const PolicyKey& key, int network) {
    if (context_.policies) {
      const auto given = context_.policies->find(label_of(key));
      return {given != context_.policies->end() ? given->second : Policy{}, "the tuner", network};
    }
    const TargetNames names = backend_.names();
    const std::optional<FoundPolicy> entry = find_policy(key, names.target, names.device);
    if (!entry) return {{}, default_source, network};
    if (set_aside_.count(network) != 0)
      return {{}, text(default_source, ", since ", entry->source, " cannot run this"), network};
    entries_[network] = *entry;
    return {entry->policy, entry->source, network};
  }

  // Repeats `work` for as long as it fails on entries that may fall back.
  void with_fallbacks(const std::function<void()>& work) {
    for (set_aside_.clear();;) {
      entries_.clear();
      shares_kernel_ = false;
      try {
        return work();
      } catch (const PolicyError& error) {
        if (entries_.empty()) throw;
        // Unless the error is about one of the entries, any may be its cause.
        const auto* const rejection = dynamic_cast<const RejectedPolicy*>(&error);
        const bool named = rejection != nullptr && entries_.count(rejection->network) != 0;
        const std::size_t before = set_aside_.size();
        for (const auto& [network, entry] : entries_) {
          if (named && network != rejection->network) continue;
          if (entry.shipped || (entry.tuned && shares_kernel_)) set_aside_.insert(network);
        }
        if (set_aside_.size() > before) continue;
        fail<PolicyError>(named ? "" : entries_.begin()->second.source + ": ", error.what(),
                          " (correct the entry, or remove it)");
      }
    }
  }

  const Backend& backend_;
  const std::optional<Policy>& callers_;
  PlanningContext& context_;

  // Of the request in hand, by network:
  std::map<int, FoundPolicy> entries_;
  std::set<int> set_aside_;
  bool shares_kernel_ = false;  // its policies are valid, but their networks are fused with other steps
};

}  // namespace

std::string label_of(const PolicyKey& key) {
  return text(key.name, ' ', key.type, ' ', key.length, key.strided ? ", strided" : "");
}

Plan lower(Signature signature, std::shared_ptr<const Recipe> recipe, PlanningContext& context) {
  const auto program = std::make_shared<Program>(std::move(signature));
  program->around_launches = context.around_launches;
  try {
    Lowering lowering(*program->backend, *recipe, context);
    for (const Request& request : recipe->requests) lowering.add(request, *program);
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for the plan's tables; use a shorter length");
  }
  program->recipe = std::move(recipe);
  return Plan(program);
}

bool fits_on_chip(const std::vector<Sweep>& sweeps, const Backend& backend, const Recipe& recipe,
                  PlanningContext context) {
  return Lowering(backend, recipe, context).fits_on_chip(sweeps);
}

Plan replan(const Plan& plan, PlanningContext& context) {
  const Program& program = program_of(plan);
  if (!program.recipe) fail("a plan from the cache cannot be tuned; make one with a plan_ function");
  if (program.recipe->policy && context.policies)
    fail("a plan to tune has a policy in its options; leave that to the tuner");
  Signature signature = program;
  signature.backend = backend_for(program.device, context.target);
  return lower(std::move(signature), program.recipe, context);
}

}  // namespace bplg::detail
