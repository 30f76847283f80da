#include <bplg/plan/policies.hpp>

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/plan/trial.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <set>
#include <utility>

namespace bplg::detail {
namespace {

// The entries that one lowering has used, and those that have given way.
struct Attempt {
  Attempt() : outer(std::exchange(current, this)) {}
  ~Attempt() { current = outer; }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  // Sets aside the entries that may be to blame. False if there is none.
  bool give_way(const std::string& message, bool tuned_too) {
    const std::vector<FoundPolicy> suspects = blamed(message);
    const std::size_t before = set_aside.size();
    for (const FoundPolicy& entry : suspects) {
      if (entry.shipped || (entry.tuned && tuned_too)) set_aside.insert(entry.source);
    }
    return set_aside.size() > before;
  }

  // The entries that the message names; if it names none, any may be the cause.
  std::vector<FoundPolicy> blamed(const std::string& message) const {
    std::vector<FoundPolicy> named;
    for (const FoundPolicy& entry : used) {
      if (message.find(entry.source) != std::string::npos) named.push_back(entry);
    }
    return named.empty() ? used : named;
  }

  static thread_local Attempt* current;
  Attempt* outer;
  std::vector<FoundPolicy> used;
  std::set<std::string> set_aside;
};

thread_local Attempt* Attempt::current = nullptr;

}  // namespace

TargetNames target_names(Device device) {
  if (device.is_cpu()) return {cpu::isa_name(), cpu::processor_name()};
  const GpuInfo& gpu = gpu_info(device.index());
  return {text("sm_", gpu.arch), gpu.name};
}

SourcedPolicy look_up(const PolicyKey& key, Device device) {
  const TargetNames names = target_names(device);
  const std::optional<FoundPolicy> found = find_policy(key, names.target, names.device);
  if (!found) return {{}, "the rule"};
  if (Attempt* const attempt = Attempt::current) {
    if (attempt->set_aside.count(found->source) != 0)
      return {{}, text("the rule, since ", found->source, " cannot run this")};
    attempt->used.push_back(*found);
  }
  return {found->policy, found->source};
}

void lower_with_policies(const Planner& planner, const std::function<void()>& lower,
                         const std::function<void()>& choose, bool fused) {
  Attempt attempt;
  for (;; attempt.used.clear()) {
    bool valid = false;
    try {
      if (choose) choose();
      valid = true;
      Trial* const trial = Trial::of(planner);
      return trial != nullptr ? trial->lower(lower) : lower();
    } catch (const PolicyError& error) {
      const std::string message = error.what();
      if (attempt.used.empty()) throw;
      if (attempt.give_way(message, fused && valid)) continue;
      const std::string source = attempt.blamed(message).front().source;
      fail<PolicyError>(message.find(source) == std::string::npos ? source + ": " : "", message,
                        " (correct the entry, or remove it)");
    }
  }
}

}  // namespace bplg::detail
