#include <bplg/algorithms/banded/call.hpp>
#include <bplg/algorithms/banded/statuses.hpp>
#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/plan/plan_cache.hpp>

#include <algorithm>

namespace bplg::detail::banded {
namespace {

// A policy changes no meaning, so it cannot replace a method that the caller has named.
void check_method(const TridiagonalOptions& options) {
  const char* const name = name_of(options.method);
  if (options.method == TridiagonalMethod::automatic || !options.policy) return;
  const std::string& other = options.policy->method;
  if (other.empty() || other == "automatic" || other == name) return;
  fail<PolicyError>("the policy names the method \"", other, "\", but the options name ", name,
                    "; a policy chooses a method only for auto");
}

// "system 7", or "system (2, 1)" in a batch of several axes.
std::string system_name(Size system, const Dims& batch) {
  if (batch.size() <= 1) return batch.empty() ? "the system" : text("system ", system);
  Dims index = batch;
  for (int axis = batch.size() - 1; axis >= 0; system /= batch[axis--]) index[axis] = system % batch[axis];
  return text("system ", index);
}

[[noreturn]] void raise_first_failure(const int* status, Size count, const Dims& batch,
                                      TridiagonalMethod method) {
  const auto failed = [](int code) { return code >= TridiagonalStatus::singular; };
  const int* const first = std::find_if(status, status + count, failed);
  const bool stable = method == TridiagonalMethod::automatic || method == TridiagonalMethod::qr;
  const std::string cause = *first == TridiagonalStatus::not_finite
                                ? " has an input or a solution that is not finite"
                            : stable ? " is singular, and no solution was found"
                                     : text(" is singular or too hard for ", name_of(method),
                                            ", which does not pivot; try the method auto");
  throw TridiagonalError(
      text(system_name(first - status, batch), cause, " (status ", *first, "; ",
           std::count_if(first, status + count, failed), " of ", count,
           " failed); pass a status array to get each system's outcome instead of an error"),
      first - status, *first);
}

// On very short systems this search is much of the time, so it takes the statuses a vector at a time.
int worst_of(const int* status, Size count) {
  constexpr Size together = 32;
  int bits = 0;
  Size i = 0;
  for (; i + together <= count; i += together) {
    for (Size j = 0; j < together; ++j) bits |= status[i + j];
  }
  for (; i < count; ++i) bits |= status[i];
  return bits < TridiagonalStatus::singular ? bits : *std::max_element(status, status + count);
}

void execute(const Plan& plan, const Coefficients* matrix, const InputView& rhs, const OutputView& x,
             const OutputView& status, const Run& run) {
  if (matrix == nullptr) {
    static constexpr const char* names[] = {"rhs", "x", "status"};
    const InputView* const views[] = {&rhs, &x, &status};
    return plan.execute(views, 3, run, names);
  }
  const Views views(*matrix, plan.layout(0).type(), rhs, x, status);
  plan.execute(views.data(), views.size(), run, matrix->names());
}

}  // namespace

Call::Call(const Coefficients& matrix, const InputView& rhs, const OutputView& x, const OutputView* status,
           const TridiagonalOptions& options)
    : options_(options),
      function_(matrix.function()),
      takes_status_(status != nullptr),
      axis_(check_shapes(matrix, rhs, x, options)),
      status_(status != nullptr ? *status
                                : OutputView(nullptr, ElementType::int32, without_axis(x.shape(), axis_))),
      x_(x),
      views_(matrix, coefficient_type(matrix, rhs, x), rhs, x, status_) {
  check_status(status_, rhs.shape(), axis_);
  check_method(options);
}

Plan Call::plan(PlanMethod method) const {
  std::vector<InputView> inputs;
  for (int i = 0; i <= views_.coefficients(); ++i) inputs.push_back(views_[i]);
  Planner planner(options_, inputs, {x_, status_});
  method(planner, describe_systems(planner, views_, axis_, options_.periodic), options_);
  return planner.finish();
}

Plan Call::cached(PlanMethod method) const {
  PlanKey key(function_, options_, {views_.data(), views_.data() + views_.size()});
  key << options_.periodic << options_.method;
  for (int i = 0; i < views_.coefficients(); ++i) key << views_.is_scalar(i);
  return cached_plan(key, [&] { return plan(method); });
}

int Call::run(const SolverPlan& plan, const Coefficients* matrix, const InputView& rhs, const OutputView& x,
              const OutputView* status, const Run& run) {
  // Without an array it is on the host, so the run copies it back.
  const InputView& layout = plan.plan_.layout(matrix != nullptr ? matrix->count() + 2 : 2);
  if (plan.takes_status_ != (status != nullptr)) {
    fail(plan.takes_status_
             ? "the plan was made with a status array; pass one, or plan without it"
             : "the plan was made without a status array; plan with one, or leave it out here");
  }
  if (status != nullptr) {
    execute(plan.plan_, matrix, rhs, x, *status, run);
    return TridiagonalStatus::solved;
  }

  return with_own_statuses(layout, plan.method_, [&](int* own) {
    execute(plan.plan_, matrix, rhs, x, OutputView(own, layout.type(), layout.shape()), run);
  });
}

int worst_status(const int* status, const InputView& layout, TridiagonalMethod method) {
  const int worst = worst_of(status, layout.size());
  if (worst >= TridiagonalStatus::singular)
    raise_first_failure(status, layout.size(), layout.shape(), method);
  return worst;
}

}  // namespace bplg::detail::banded
