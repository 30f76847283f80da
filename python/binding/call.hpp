// What every bound function shares: its options, a workspace from the caller's allocator, and the GIL.
#pragma once

#include <bplg/plan/plan_cache.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/binding/kept.hpp"

namespace bplg::python {

// Threads; the device, as _runtime.py numbers it; the stream; None, or the KeptPlans to use; and None, or a
// function that takes a number of bytes and returns a capsule of at least that much memory, for use in that
// stream.
using Context = std::tuple<int, int, std::uintptr_t, nb::handle, nb::handle>;
using Axes = std::vector<int>;

inline Device device_numbered(int index) {
  return index == -1 ? Device::cpu() : index < 0 ? Device::opencl(-2 - index) : Device::cuda(index);
}

template <class FamilyOptions>
FamilyOptions options_for(Axes axes, const Context& context) {
  const auto& [threads, device, stream, kept, allocator] = context;
  FamilyOptions options;
  options.axes = std::move(axes);
  options.device = device_numbered(device);
  options.run.threads = threads;
  options.run.stream = reinterpret_cast<Stream>(stream);  // NOLINT(performance-no-int-to-ptr)
  return options;
}

// The result of `measure` for this key, remembered as plans are.
std::size_t workspace_bytes(const detail::PlanKey& key, const std::function<std::size_t()>& measure);

// If the context has an allocator, this takes measure() bytes from it, and lends them to the options' run.
class Workspace {
 public:
  template <class Measure>
  Workspace(const Context& context, Options& options, const Measure& measure) {
    const nb::handle allocator = std::get<4>(context);
    const std::size_t bytes = allocator.is_none() ? 0 : measure();
    if (bytes == 0) return;
    const OutputView& memory = memory_.emplace(allocator(bytes)).output();
    options.run.workspace = {memory.data(), static_cast<std::size_t>(memory.size()) * size_of(memory.type())};
  }

 private:
  std::optional<Array> memory_;
};

// Runs `call`, which reads `options`, without the GIL. The library's direct calls keep their own plans, so
// `key` and `make` serve only to size a workspace, when the context has an allocator to take it from.
// If the context has KeptPlans, `make` gives them their plan for `arrays`, and later `execute` runs it.
template <class Key, class ListArrays, class MakePlan, class Execute, class Call>
void run(const Context& context, Options& options, Key key, ListArrays arrays, MakePlan make, Execute execute,
         Call call) {
  const KeptPlans::Entry* entry = nullptr;
  if (const nb::handle holder = std::get<3>(context); !holder.is_none()) {
    auto& kept = nb::cast<KeptPlans&>(holder);
    if (kept.is_open()) {
      const nb::gil_scoped_release released;
      kept.add(arrays(), options, make());
    }
    entry = kept.find(arrays(), options);
  }

  const Workspace workspace(context, options, [&] {
    const auto measure = [&] { return make().workspace_bytes(); };
    return entry != nullptr ? entry->workspace_bytes : workspace_bytes(key(), measure);
  });
  const nb::gil_scoped_release released;
  if (entry != nullptr) {
    execute(std::any_cast<const decltype(make())&>(entry->plan));
  } else {
    call();
  }
}

// A function of one input and one output, beside its plan_ twin.
template <class FamilyOptions>
struct Function {
  const char* name;
  void (*call)(const InputView&, const OutputView&, const FamilyOptions&);
  Plan (*plan)(const InputView&, const OutputView&, const FamilyOptions&);

  // `settings` are the values of the family's own options.
  template <class... Settings>
  void operator()(const InputView& in, const OutputView& out, FamilyOptions& options, const Context& context,
                  const Settings&... settings) const {
    const auto key = [&] {
      detail::PlanKey bytes(name, options, {&in, &out});
      ((bytes << (in.data() == out.data())) << ... << settings);
      return bytes;
    };
    const auto arrays = [&] { return Arrays{{&in, &out}}; };
    const auto make = [&] { return plan(in, out, options); };
    const auto execute = [&](const Plan& kept) { kept(in, out, options.run); };
    run(context, options, key, arrays, make, execute, [&] { call(in, out, options); });
  }
};

void bind_transforms(nb::module_& module);
void bind_families(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_image(nb::module_& module);

}  // namespace bplg::python
