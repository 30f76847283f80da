#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/plan/plan_cache.hpp>

#include <algorithm>

namespace bplg {
namespace {

using namespace detail;
using namespace detail::tridiagonal;

// In the order of TridiagonalMethod.
constexpr const char* method_names[] = {"auto", "qr", "thomas", "cr", "pcr", "wang_mou"};

// A policy changes no meaning, so it cannot replace a method that the caller has named.
void check_method(const TridiagonalOptions& options) {
  const char* const name = name_of(options.method);
  if (options.method == TridiagonalMethod::automatic || !options.policy) return;
  const std::string& other = options.policy->method;
  if (other.empty() || other == "automatic" || other == name) return;
  fail<PolicyError>("the policy names the method \"", other, "\", but the options name ", name,
                    "; a policy chooses a method only for auto");
}

// A call whose arguments have been checked.
class Call {
 public:
  Call(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x, const OutputView* status,
       const TridiagonalOptions& options)
      : options_(options),
        axis_(check_shapes(matrix, rhs, x, options)),
        status_(status != nullptr ? *status
                                  : OutputView(nullptr, ElementType::int32, without_axis(x.shape(), axis_))),
        x_(x),
        views_(matrix, coefficient_type(matrix, rhs, x), rhs, x, status_) {
    check_status(status_, rhs.shape(), axis_);
    check_method(options);
  }

  Plan plan() const {
    Planner planner(options_, {views_[0], views_[1], views_[2], views_[3], views_[4]}, {x_, status_});
    const Sweep systems = describe_systems(planner, views_, axis_, options_.periodic);
    if (options_.method == TridiagonalMethod::automatic) {
      plan_automatic(planner, systems, options_.periodic);
    } else if (options_.method == TridiagonalMethod::qr) {
      plan_qr(planner, systems, options_.periodic);
    } else if (options_.method == TridiagonalMethod::thomas) {
      try_in_turn(planner, {thomas_step(systems, options_.periodic)}, systems);
    } else if (x_.size() > 0) {
      plan_reduction(planner, options_.method, systems, options_.periodic);
    }
    return planner.finish();
  }

  Plan cached() const {
    PlanKey key("solve_tridiagonal", options_, {views_.data(), views_.data() + positions});
    key << options_.periodic << options_.method;
    for (int i = 0; i < rhs_at; ++i) key << views_.is_scalar(i);
    return cached_plan(key, [this] { return plan(); });
  }

 private:
  const TridiagonalOptions& options_;
  int axis_;
  OutputView status_;
  const OutputView& x_;
  Views views_;
};

void run_plan(const Plan& plan, ElementType coefficients, const TridiagonalMatrix& matrix,
              const InputView& rhs, const OutputView& x, const OutputView& status, const Run& run) {
  const Views views(matrix, coefficients, rhs, x, status);
  static constexpr const char* names[positions] = {"lower", "diagonal", "upper", "shift",
                                                   "rhs",   "x",        "status"};
  plan.execute(views.data(), positions, run, names);
}

// "system 7", or "system (2, 1)" in a batch of several axes.
std::string system_name(Size system, const Dims& batch) {
  if (batch.size() <= 1) return batch.empty() ? "the system" : text("system ", system);
  Dims index = batch;
  for (int axis = batch.size() - 1; axis >= 0; system /= batch[axis--]) index[axis] = system % batch[axis];
  return text("system ", index);
}

void raise_first_failure(const int* status, Size count, const Dims& batch, TridiagonalMethod method) {
  const auto failed = [](int code) { return code >= TridiagonalStatus::singular; };
  const int* const first = std::find_if(status, status + count, failed);
  if (first == status + count) return;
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

}  // namespace

const char* name_of(TridiagonalMethod method) {
  const auto index = static_cast<std::size_t>(method);
  if (index >= std::size(method_names)) fail(static_cast<int>(method), " is not a TridiagonalMethod");
  return method_names[index];
}

TridiagonalMethod tridiagonal_method(std::string_view name) {
  const auto* const found = std::find(std::begin(method_names), std::end(method_names), name);
  if (found == std::end(method_names))
    fail("the method \"", name, "\" is unknown; use auto, qr, thomas, cr, pcr or wang_mou");
  return static_cast<TridiagonalMethod>(found - std::begin(method_names));
}

void TridiagonalPlan::operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                                 const OutputView& status, const Run& run) const {
  const ElementType coefficients = plan_.layout(diagonal_at).type();
  if (!takes_status_) fail("the plan was made without a status array; plan with one, or leave it out here");
  run_plan(plan_, coefficients, matrix, rhs, x, status, run);
}

int TridiagonalPlan::operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                                const Run& run) const {
  if (takes_status_) fail("the plan was made with a status array; pass one, or plan without it");
  const InputView& layout = plan_.layout(status_at);  // on the host, so the run copies it back
  const Size count = layout.size();

  constexpr Size few = 256;  // whose solve may be too short to bear an allocation
  int on_stack[few];
  std::vector<int> on_heap;
  try {
    if (count > few) on_heap.resize(count);
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for the status of ", count,
                      " systems; divide the batch");
  }
  int* const status = count > few ? on_heap.data() : on_stack;
  run_plan(plan_, plan_.layout(diagonal_at).type(), matrix, rhs, x,
           OutputView(status, layout.type(), layout.shape()), run);
  raise_first_failure(status, count, layout.shape(), method_);
  return count == 0 ? TridiagonalStatus::solved : *std::max_element(status, status + count);
}

struct detail::TridiagonalPlans {
  static TridiagonalPlan of(Plan plan, const TridiagonalOptions& options, bool takes_status) {
    return {std::move(plan), options.method, takes_status};
  }
};

TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const TridiagonalOptions& options) {
  return TridiagonalPlans::of(Call(matrix, rhs, x, nullptr, options).plan(), options, false);
}

TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const OutputView& status,
                                       const TridiagonalOptions& options) {
  return TridiagonalPlans::of(Call(matrix, rhs, x, &status, options).plan(), options, true);
}

int solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                      const TridiagonalOptions& options) {
  const auto plan = TridiagonalPlans::of(Call(matrix, rhs, x, nullptr, options).cached(), options, false);
  return plan(matrix, rhs, x, options.run);
}

void solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                       const OutputView& status, const TridiagonalOptions& options) {
  const auto plan = TridiagonalPlans::of(Call(matrix, rhs, x, &status, options).cached(), options, true);
  plan(matrix, rhs, x, status, options.run);
}

}  // namespace bplg
