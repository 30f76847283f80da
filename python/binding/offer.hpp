// Offers a function of (call, inputs…, outputs…, settings…) to Python and to XLA.
// Python calls it as (axes, context, inputs…, outputs…, settings…).
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <forward_list>

#include "python/binding/xla.hpp"

namespace bplg::python {

// Threads; the device, as _runtime.py numbers it; the stream; None, or the KeptPlans to use; and None, or a
// function that takes a number of bytes and returns a capsule of at least that much memory, for use in that
// stream.
using Context = std::tuple<int, int, std::uintptr_t, nb::handle, nb::handle>;
using Axes = std::vector<int>;

inline Device device_numbered(int index) {
  return index == -1 ? Device::cpu() : index < 0 ? Device::opencl(-2 - index) : Device::cuda(index);
}

// It holds the workspace, so make it after the call's arrays. Making and destroying one need the GIL.
class PythonCall : public Call {
 public:
  PythonCall(Axes axes, const Context& context);

 private:
  std::optional<Array> workspace_;
};

// Turns what Python gives into a parameter, and keeps its memory alive.
template <class Parameter>
struct FromPython {
  using Given = Parameter;
  explicit FromPython(Given given) : value(given) {}
  Parameter get() const { return value; }
  Parameter value;
};

template <>
struct FromPython<const InputView&> : Array {
  using Given = nb::handle;
  using Array::Array;
  const InputView& get() const { return input(); }
};

template <>
struct FromPython<const OutputView&> : Array {
  using Given = nb::handle;
  explicit FromPython(Given given) : Array(given) { output(); }
  const OutputView& get() const { return output(); }
};

// A list of arrays.
template <class View>
class ViewsFromPython {
 public:
  using Given = nb::handle;
  explicit ViewsFromPython(Given given) {
    for (const nb::handle each : given) views_.push_back(arrays_.emplace_front(each).get());
  }
  ViewsFromPython(const ViewsFromPython&) = delete;
  ViewsFromPython& operator=(const ViewsFromPython&) = delete;
  const std::vector<View>& get() const { return views_; }

 private:
  std::forward_list<FromPython<const View&>>
      arrays_;  // the last made is the first to die, as FreshMemory needs
  std::vector<View> views_;
};

template <>
struct FromPython<const std::vector<InputView>&> : ViewsFromPython<InputView> {
  using ViewsFromPython::ViewsFromPython;
};
template <>
struct FromPython<const std::vector<OutputView>&> : ViewsFromPython<OutputView> {
  using ViewsFromPython::ViewsFromPython;
};

// A Python float, a Python complex, or an array.
template <>
struct FromPython<const ArrayOrScalar&> {
  using Given = nb::handle;
  explicit FromPython(Given given);
  const ArrayOrScalar& get() const { return value; }
  std::optional<Array> array;
  ArrayOrScalar value = 0;
};

template <class... Parameters>
void offer_to_python(nb::module_& module, const char* name,
                     std::function<void(const Call&, Parameters...)> function) {
  module.def(name, [function = std::move(function)](Axes axes, const Context& context,
                                                    typename FromPython<Parameters>::Given... given) {
    const std::tuple<FromPython<Parameters>...> arguments(given...);
    const PythonCall call(std::move(axes), context);
    const nb::gil_scoped_release released;
    std::apply([&](const auto&... each) { function(call, each.get()...); }, arguments);
  });
}

template <class Callable>
void offer(nb::module_& module, const char* name, const Callable& callable) {
  const std::function function = callable;
  offer_to_python(module, name, function);
  offer_to_xla(name, function);
}

void bind_transforms(nb::module_& module);
void bind_families(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_image(nb::module_& module);

}  // namespace bplg::python
