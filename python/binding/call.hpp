// What every bound function shares: its options, a workspace from the caller's allocator, and the GIL.
#pragma once

#include <bplg/plan/plan_cache.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/binding/array.hpp"

namespace bplg::python {

// Threads; the device (−1 is the CPU); the stream; and None, or a function that takes a
// number of bytes and returns a capsule of at least that much memory, for use in that stream.
using Context = std::tuple<int, int, std::uintptr_t, std::optional<nb::callable>>;
using Axes = std::vector<int>;

inline Device device_numbered(int index) { return index < 0 ? Device::cpu() : Device::cuda(index); }

template <class FamilyOptions>
FamilyOptions options_for(Axes axes, const Context& context) {
  const auto& [threads, device, stream, allocator] = context;
  FamilyOptions options;
  options.axes = std::move(axes);
  options.device = device_numbered(device);
  options.run.threads = threads;
  options.run.stream = reinterpret_cast<Stream>(stream);  // NOLINT(performance-no-int-to-ptr)
  return options;
}

// The result of `measure` for this key, remembered as plans are.
std::size_t workspace_bytes(const detail::PlanKey& key, const std::function<std::size_t()>& measure);

// Runs `call`, which reads `options`, without the GIL. The library's direct calls keep their own plans, so
// `key` and `plan` serve only to size a workspace, when the context has an allocator to take it from.
template <class Key, class MakePlan, class Call>
void run(const Context& context, Options& options, Key key, MakePlan plan, Call call) {
  std::optional<Array> workspace;
  if (const auto& allocator = std::get<3>(context)) {
    const std::size_t bytes = workspace_bytes(key(), [&] { return plan().workspace_bytes(); });
    if (bytes > 0) {
      const OutputView& memory = workspace.emplace((*allocator)(bytes)).output();
      options.run.workspace = {memory.data(),
                               static_cast<std::size_t>(memory.size()) * size_of(memory.type())};
    }
  }
  const nb::gil_scoped_release released;
  call();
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
    run(
        context, options, key, [&] { return plan(in, out, options); }, [&] { call(in, out, options); });
  }
};

void bind_transforms(nb::module_& module);
void bind_families(nb::module_& module);
void bind_tridiagonal(nb::module_& module);

}  // namespace bplg::python
