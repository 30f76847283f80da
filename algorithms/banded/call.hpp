// A call of either solver, from its arguments to its plan and from its statuses to an error.
#pragma once

#include <bplg/algorithms/banded/systems.hpp>

namespace bplg::detail::banded {

// A call whose arguments have been checked. They must outlive it. Without a `status`, it plans for one on the
// host.
class Call {
 public:
  // Adds the sweeps of a method.
  using PlanMethod = void (*)(Planner&, const Sweep& systems, const TridiagonalOptions&);

  Call(const Coefficients& matrix, const InputView& rhs, const OutputView& x, const OutputView* status,
       const TridiagonalOptions& options);

  int axis() const { return axis_; }
  const Views& views() const { return views_; }
  const OutputView& status() const { return status_; }

  Plan plan(PlanMethod method) const;
  Plan cached(PlanMethod method) const;

  // As one of the public plans.
  template <class AnyPlan>
  AnyPlan wrapped(Plan plan) const {
    AnyPlan result;
    SolverPlan& base = result;
    base.plan_ = std::move(plan);
    base.method_ = options_.method;
    base.takes_status_ = takes_status_;
    return result;
  }

  // Runs one of those, and returns the worst status if it has no array for them. `matrix` is null if the plan
  // has its own.
  static int run(const SolverPlan& plan, const Coefficients* matrix, const InputView& rhs,
                 const OutputView& x, const OutputView* status, const Run& run);

 private:
  const TridiagonalOptions& options_;
  const char* function_;
  bool takes_status_;
  int axis_;
  OutputView status_;
  const OutputView& x_;
  Views views_;
};

}  // namespace bplg::detail::banded
