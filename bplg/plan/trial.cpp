#include <bplg/plan/trial.hpp>

#include <bplg/cpu/simd/assumed_isa.hpp>
#include <bplg/runtime/jit/sketched_kernels.hpp>

#include <utility>

namespace bplg::detail {
namespace {

thread_local Trial* current_trial = nullptr;

}  // namespace

std::string label_of(const PolicyKey& key) {
  return text(key.name, ' ', key.type, ' ', key.length, key.strided ? ", strided" : "");
}

Trial::Trial(const Policies& policies, bool sketch, std::optional<cpu::Isa> isa)
    : policies_(policies), sketch_(sketch), isa_(isa), outer_(std::exchange(current_trial, this)) {}

Trial::~Trial() { current_trial = outer_; }

std::string Trial::source_of(const PolicyKey& key) { return "the tuner, for " + label_of(key); }

void Trial::offer(const Planner& planner, const std::shared_ptr<const Program>& program) {
  Trial* const trial = current_trial;
  if (trial == nullptr) return;
  if (!std::exchange(trial->taken_, true)) {
    trial->planner_ = &planner;
    trial->program_ = program;
  } else if (trial->planner_ == &planner) {
    trial->planner_ = nullptr;  // a later planner, where the first one was
  }
}

Trial* Trial::of(const Planner& planner) {
  return current_trial != nullptr && current_trial->planner_ == &planner ? current_trial : nullptr;
}

SourcedPolicy Trial::policy_for(const PolicyKey& key) {
  tunable(key);
  const auto found = policies_.find(label_of(key));
  return {found != policies_.end() ? found->second : Policy{}, source_of(key)};
}

void Trial::lower(const std::function<void()>& work) {
  std::optional<SketchedKernels> kernels;
  std::optional<cpu::AssumedIsa> isa;
  if (sketch_) kernels.emplace(kernels_);
  if (sketch_ && isa_) isa.emplace(*isa_);
  work();
}

Tunable& Trial::tunable(const PolicyKey& key) {
  for (Tunable& known : tunables_) {
    if (label_of(known.key) == label_of(key)) return known;
  }
  return tunables_.emplace_back(Tunable{key, std::nullopt, {}});
}

}  // namespace bplg::detail
