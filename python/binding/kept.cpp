#include "python/binding/kept.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>

namespace bplg::python {
namespace {

bool same_but_for_storage(const InputView* view, const std::optional<InputView>& planned) {
  if (view == nullptr || !planned) return view == nullptr && !planned;
  return detail::computed_type(view->type()) == detail::computed_type(planned->type()) &&
         view->shape() == planned->shape() && view->device() == planned->device();
}

bool same_storage(const InputView* view, const std::optional<InputView>& planned) {
  if (view == nullptr || !planned) return true;
  if (view->type() != planned->type()) return false;
  if (view->size() == 0) return true;
  for (int axis = 0; axis < view->rank(); ++axis) {
    if (view->shape()[axis] > 1 && view->strides()[axis] != planned->strides()[axis]) return false;
  }
  return true;
}

}  // namespace

std::vector<std::optional<InputView>> KeptPlans::layouts_of(const Arrays& arrays) {
  std::vector<std::optional<InputView>> layouts;
  for (const InputView* view : arrays.views) {
    auto& layout = layouts.emplace_back();
    if (view != nullptr)
      layout.emplace(nullptr, view->type(), view->shape(), view->strides(), view->device());
  }
  return layouts;
}

const KeptPlans::Entry* KeptPlans::find(const Arrays& arrays, const Options& options) const {
  for (const Entry& entry : entries_) {
    const auto all = [&](auto same) {
      return std::equal(arrays.views.begin(), arrays.views.end(), entry.layouts.begin(), entry.layouts.end(),
                        same);
    };
    if (options.axes != entry.axes || !all(same_but_for_storage)) continue;
    return all(same_storage) && entry.operators == arrays.operators &&
                   (entry.runs_in_place || !arrays.needs_in_place_plan)
               ? &entry
               : nullptr;
  }
  throw Mismatch();
}

std::string KeptPlans::explain() const {
  std::string text;
  for (const Entry& entry : entries_) text += (text.empty() ? "" : "\n") + entry.explanation;
  return text;
}

void bind_kept_plans(nb::module_& module) {
  const nb::exception<KeptPlans::Planned> planned(module, "Planned");
  const nb::exception<KeptPlans::Mismatch> mismatch(module, "Mismatch");
  nb::class_<KeptPlans>(module, "KeptPlans")
      .def(nb::init<>())
      .def("close", &KeptPlans::close)
      .def("explain", &KeptPlans::explain);
}

}  // namespace bplg::python
