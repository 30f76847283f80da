// A solver always gets a status array here, so it neither waits nor throws for a failed system.
#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/poisson.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

#include "python/binding/offer.hpp"

namespace bplg::python {
namespace {

using Coefficient = const ArrayOrScalar&;

// The arguments of a banded solve.
struct Systems {
  Systems(const Call& call, std::vector<const ArrayOrScalar*> diagonals_and_shift, const InputView& given,
          const OutputView& solution, const OutputView& flags, bool periodic, const std::string& method)
      : options(call.options),
        matrix(std::move(diagonals_and_shift)),
        rhs(repeated(given, solution.shape())),
        x(solution),
        status(flags) {
    options.periodic = periodic;
    options.method = tridiagonal_method(method);
  }

  // Under vmap, a batch of matrices may share one right-hand side.
  static InputView repeated(const InputView& view, const Dims& shape) {
    Dims strides = view.strides();
    for (int axis = 0; axis < view.rank(); ++axis) {
      if (view.shape()[axis] != shape[axis]) strides[axis] = 0;
    }
    return {view.data(), view.type(), shape, strides, view.device()};
  }

  Arrays arrays() const {
    std::vector<const InputView*> views{&rhs, &x, &status};
    for (const ArrayOrScalar* value : matrix) views.push_back(value->is_array() ? &value->array() : nullptr);
    return {std::move(views)};
  }

  detail::PlanKey key() const {
    std::vector<const InputView*> views{&rhs, &x, &status};
    std::vector<int> forms;
    for (const ArrayOrScalar* value : matrix) {
      if (value->is_array()) views.push_back(&value->array());
      forms.push_back(value->is_array() ? 0 : value->is_complex_scalar() ? 1 : 2);
    }
    return detail::PlanKey("solve", options, views)
           << forms << (rhs.data() == x.data()) << options.periodic << options.method;
  }

  template <class Matrix, class AnyPlan>
  void solve(const Call& call, const Matrix& whole,
             void (*direct)(const Matrix&, const InputView&, const OutputView&, const OutputView&,
                            const TridiagonalOptions&),
             AnyPlan (*plan)(const Matrix&, const InputView&, const OutputView&, const OutputView&,
                             const TridiagonalOptions&)) {
    run(
        call, options, [&] { return key(); }, [&] { return arrays(); },
        [&] { return plan(whole, rhs, x, status, options); },
        [&](const AnyPlan& kept) { kept(whole, rhs, x, status, options.run); },
        [&] { direct(whole, rhs, x, status, options); });
  }

  TridiagonalOptions options;
  std::vector<const ArrayOrScalar*> matrix;
  InputView rhs;
  const OutputView& x;
  const OutputView& status;
};

void call_tridiagonal(const Call& call, Coefficient lower, Coefficient diagonal, Coefficient upper,
                      Coefficient shift, const InputView& rhs, const OutputView& x, const OutputView& status,
                      bool periodic, const std::string& method) {
  Systems(call, {&lower, &diagonal, &upper, &shift}, rhs, x, status, periodic, method)
      .solve(call, TridiagonalMatrix{lower, diagonal, upper, shift}, solve_tridiagonal,
             plan_solve_tridiagonal);
}

void call_pentadiagonal(const Call& call, Coefficient lower2, Coefficient lower, Coefficient diagonal,
                        Coefficient upper, Coefficient upper2, Coefficient shift, const InputView& rhs,
                        const OutputView& x, const OutputView& status, bool periodic,
                        const std::string& method) {
  Systems(call, {&lower2, &lower, &diagonal, &upper, &upper2, &shift}, rhs, x, status, periodic, method)
      .solve(call, PentadiagonalMatrix{lower2, lower, diagonal, upper, upper2, shift}, solve_pentadiagonal,
             plan_solve_pentadiagonal);
}

// The latest plans of one kept matrix, one for each layout of right-hand sides.
class Factors {
 public:
  template <class Make>
  FactoredPlan plan_for(const detail::PlanKey& key, const Make& make) {
    std::unique_lock lock(mutex_);
    const auto found = std::find_if(plans_.begin(), plans_.end(),
                                    [&](const auto& each) { return each.first == key.bytes(); });
    if (found != plans_.end()) return found->second;
    lock.unlock();
    FactoredPlan plan = make();
    detail::keep_if_captured(plan_within(plan));
    lock.lock();
    if (plans_.size() == most_plans) plans_.pop_back();
    return plans_.emplace_front(key.bytes(), plan).second;
  }

 private:
  static constexpr std::size_t most_plans = 8;
  std::mutex mutex_;
  std::deque<std::pair<std::string, FactoredPlan>> plans_;
};

// `factors` are those of this matrix.
void call_factored(const Call& call, Coefficient lower, Coefficient diagonal, Coefficient upper,
                   Coefficient shift, const InputView& rhs, const OutputView& x, const OutputView& status,
                   bool periodic, Factors& factors) {
  Systems systems(call, {&lower, &diagonal, &upper, &shift}, rhs, x, status, periodic, "auto");
  const FactoredPlan plan = factors.plan_for(systems.key(), [&] {
    return plan_solve_tridiagonal_with({lower, diagonal, upper, shift}, rhs, x, status, systems.options);
  });
  lend_workspace(call, systems.options, [&] { return plan.workspace_bytes(); });
  plan(rhs, x, status, systems.options.run);
}

void call_poisson(const Call& call, const InputView& f, const OutputView& u,
                  const std::vector<AxisOfBox>& box, double shift) {
  PoissonOptions options(call.options);
  options.shift = shift;
  std::vector<double> settings{shift};
  for (const auto& [spacing, low, high, grid, widths] : box) {
    const PoissonAxis& axis = options.box.emplace_back(
        PoissonAxis{spacing, poisson_boundary(low), poisson_boundary(high), poisson_grid(grid), widths});
    settings.insert(settings.end(), {spacing, static_cast<double>(axis.low), static_cast<double>(axis.high),
                                     static_cast<double>(axis.grid), static_cast<double>(widths.size())});
  }
  Function<PoissonOptions>{"solve_poisson", solve_poisson, plan_solve_poisson}(call, f, u, options, settings);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<Factors>(module, "Factors").def(nb::init<>());
  offer(module, "solve_tridiagonal", call_tridiagonal);
  offer(module, "solve_pentadiagonal", call_pentadiagonal);
  offer_to_python(module, "solve_factored", std::function(call_factored));
  offer(module, "solve_poisson", call_poisson);
}

}  // namespace bplg::python
