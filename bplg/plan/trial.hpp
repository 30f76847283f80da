// How the tuner reaches into planning. While a Trial lives, the first plan that this thread begins takes its
// policies from the trial, and tells it which networks it has. Plans that it makes for its own use, such as
// one that computes a table, are left alone.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/plan/planner.hpp>

#include <map>

namespace bplg::detail {

// "name type length", with ", strided" if it is: one text for each key, and fit to be shown.
std::string label_of(const PolicyKey& key);

// Something that a plan took a policy for: a Step, or else a Tree or a function that runs some.
struct Tunable {
  PolicyKey key;
  std::optional<Step> step;
  std::vector<Policy> listed;  // by a function that has several methods
};

class Trial {
 public:
  using Policies = std::map<std::string, Policy>;  // by label; the rest are left to the rule

  // A sketch compiles no kernel and cannot run. It may be for an instruction set that the processor lacks.
  Trial(const Policies& policies, bool sketch, std::optional<cpu::Isa> isa = std::nullopt);
  ~Trial();
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // What PassInfo::source says of the passes that a key's policy shapes.
  static std::string source_of(const PolicyKey& key);

  const std::vector<Tunable>& tunables() const { return tunables_; }  // in the order of asking
  const std::string& kernels() const { return kernels_; }             // of a sketch
  const std::weak_ptr<const Program>& program() const { return program_; }

  // For the planner:
  static void offer(const Planner& planner, const std::shared_ptr<const Program>& program);
  static Trial* of(const Planner& planner);
  SourcedPolicy policy_for(const PolicyKey& key);
  void describe(const PolicyKey& key, const Step& step) { tunable(key).step = step; }
  void lower(const std::function<void()>& work);

  // For a function that obeys Policy::method, of which the tuner knows nothing: the policies to try.
  void list(const PolicyKey& key, std::vector<Policy> policies) { tunable(key).listed = std::move(policies); }

 private:
  Tunable& tunable(const PolicyKey& key);

  const Policies& policies_;
  bool sketch_;
  std::optional<cpu::Isa> isa_;
  Trial* outer_;
  bool taken_ = false;
  const Planner* planner_ = nullptr;
  std::weak_ptr<const Program> program_;
  std::vector<Tunable> tunables_;
  std::string kernels_;
};

}  // namespace bplg::detail
