#include "python/binding/offer.hpp"

#include <bplg/runtime/caches.hpp>

namespace bplg::python {

PythonCall::PythonCall(Axes axes, const Context& context) {
  const auto& [threads, device, stream, plans, allocator] = context;
  options.axes = std::move(axes);
  options.device = device_numbered(device);
  options.run.threads = threads;
  options.run.stream = reinterpret_cast<Stream>(stream);  // NOLINT(performance-no-int-to-ptr)
  if (!plans.is_none()) kept = nb::cast<KeptPlans*>(plans);
  if (allocator.is_none()) return;
  allocate = [this, function = allocator](std::size_t bytes) {
    const nb::gil_scoped_acquire held;
    const OutputView& memory = workspace_.emplace(function(bytes)).output();
    return Workspace{memory.data(), static_cast<std::size_t>(memory.size()) * size_of(memory.type())};
  };
}

FromPython<const ArrayOrScalar&>::FromPython(nb::handle given) {
  PyObject* const object = given.ptr();
  if (PyFloat_Check(object)) {
    value = PyFloat_AsDouble(object);
  } else if (PyComplex_Check(object)) {
    value = std::complex<double>(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
  } else {
    value = array.emplace(given).input();
  }
}

std::size_t workspace_bytes(const detail::PlanKey& key, const std::function<std::size_t()>& measure) {
  // A plan's key starts with the length of a function's name, which these letters are far too large to be.
  const std::string own = "workspace of " + key.bytes();
  detail::Cached found = detail::find_cached(own);
  if (!found) found = detail::insert_cached(own, std::make_shared<std::size_t>(measure()), 2 * own.size());
  return *static_cast<const std::size_t*>(found.get());
}

}  // namespace bplg::python
