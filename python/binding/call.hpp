// One call of the library, from Python or from XLA: its options, a kept plan, and a workspace from the
// caller's allocator. Nothing here needs the GIL.
#pragma once

#include <bplg/plan/plan_cache.hpp>

#include "python/binding/kept.hpp"

namespace bplg::python {

struct Call {
  Options options;  // with a context, the call is only planned, to check its arguments
  KeptPlans* kept = nullptr;
  // If set, it gives memory of at least so many bytes, for use in the call's stream until the call returns.
  std::function<Workspace(std::size_t)> allocate;
};

// The result of `measure` for this key, remembered as plans are.
std::size_t workspace_bytes(const detail::PlanKey& key, const std::function<std::size_t()>& measure);

template <class Measure>
void lend_workspace(const Call& call, Options& options, const Measure& measure) {
  const std::size_t bytes = call.allocate ? measure() : 0;
  if (bytes != 0) options.run.workspace = call.allocate(bytes);
}

// Runs `direct`, which reads `options`. The library's direct calls keep their own plans, so `key` and `make`
// serve only to size a workspace, when the call has an allocator to take it from.
// If the call has KeptPlans, `make` gives them their plan for `arrays`, and later `execute` runs it.
template <class Key, class ListArrays, class MakePlan, class Execute, class Direct>
void run(const Call& call, Options& options, Key key, ListArrays arrays, MakePlan make, Execute execute,
         Direct direct) {
  if (options.context != nullptr) return static_cast<void>(make());
  const KeptPlans::Entry* entry = nullptr;
  if (call.kept != nullptr) {
    if (call.kept->is_open()) call.kept->add(arrays(), options, make());
    entry = call.kept->find(arrays(), options);
  }
  lend_workspace(call, options, [&] {
    const auto measure = [&] { return make().workspace_bytes(); };
    return entry != nullptr ? entry->workspace_bytes : workspace_bytes(key(), measure);
  });
  if (entry != nullptr) {
    execute(std::any_cast<const decltype(make())&>(entry->plan));
  } else {
    direct();
  }
}

// A function of one input and one output, beside its plan_ twin.
template <class FamilyOptions>
struct Function {
  const char* name;
  void (*direct)(const InputView&, const OutputView&, const FamilyOptions&);
  Plan (*plan)(const InputView&, const OutputView&, const FamilyOptions&);

  // `settings` are the values of the family's own options.
  template <class... Settings>
  void operator()(const Call& call, const InputView& in, const OutputView& out, FamilyOptions& options,
                  const Settings&... settings) const {
    const auto key = [&] {
      detail::PlanKey bytes(name, options, {&in, &out});
      ((bytes << (in.data() == out.data())) << ... << settings);
      return bytes;
    };
    const auto arrays = [&] { return Arrays{{&in, &out}}; };
    const auto make = [&] { return plan(in, out, options); };
    const auto execute = [&](const Plan& kept) { kept(in, out, options.run); };
    run(call, options, key, arrays, make, execute, [&] { direct(in, out, options); });
  }
};

}  // namespace bplg::python
