// The plans that a bplg.Plan holds. While they are open, a bound function adds its plan and raises Planned
// instead of running. Once they are closed they never change, so any number of threads may run them.
#pragma once

#include <bplg/plan/plan_cache.hpp>

#include <any>
#include <stdexcept>

#include "python/binding/array.hpp"

namespace bplg::python {

// The arrays of one call. A null view stands for a number.
struct Arrays {
  std::vector<const InputView*> views;
  bool needs_in_place_plan = false;  // most plans run in place or not, however they were made
  std::string_view operators = {};   // of Python, whose numbers may have changed since a plan was made
};

class KeptPlans {
 public:
  struct Entry {
    std::vector<std::optional<InputView>> layouts;
    std::vector<int> axes;  // the views alone do not tell a complex DCT from a real one of pairs
    bool runs_in_place;
    std::string operators;
    std::any plan;
    std::size_t workspace_bytes;
    std::string explanation;
  };

  struct Planned : std::exception {};
  struct Mismatch : std::exception {};

  bool is_open() const { return open_; }
  void close() { open_ = false; }

  template <class AnyPlan>
  [[noreturn]] void add(const Arrays& arrays, const Options& options, AnyPlan plan) {
    detail::keep_if_captured(plan_within(plan));  // a graph may outlive the Python object
    entries_.push_back({layouts_of(arrays), options.axes, arrays.needs_in_place_plan,
                        std::string(arrays.operators), plan, plan.workspace_bytes(), plan.explain()});
    throw Planned();
  }

  // Null if only the memory layout or an operator differs from an entry's. Throws Mismatch if a type, shape
  // or device does.
  const Entry* find(const Arrays& arrays, const Options& options) const;

  std::string explain() const;

 private:
  static std::vector<std::optional<InputView>> layouts_of(const Arrays& arrays);

  std::vector<Entry> entries_;
  bool open_ = true;
};

void bind_kept_plans(nb::module_& module);

}  // namespace bplg::python
