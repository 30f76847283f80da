// A solver always gets a status array here, so it neither waits nor throws for a failed system.
#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/poisson.hpp>

#include <algorithm>
#include <array>
#include <deque>

#include "python/binding/call.hpp"

namespace bplg::python {
namespace {

// The diagonals and the shift. Each is a Python float, a Python complex, or an array, which this keeps alive.
class Matrix {
 public:
  explicit Matrix(const nb::list& given) {
    for (const nb::handle source : given) {
      PyObject* const object = source.ptr();
      std::optional<Array>& held = held_.at(values_.size());
      if (PyFloat_Check(object)) {
        values_.emplace_back(PyFloat_AsDouble(object));
      } else if (PyComplex_Check(object)) {
        values_.emplace_back(
            std::complex<double>(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)));
      } else {
        values_.emplace_back(held.emplace(source).input());
      }
    }
  }

  bool has_five_diagonals() const { return values_.size() == held_.size(); }
  TridiagonalMatrix three() const { return {values_.at(0), values_.at(1), values_.at(2), values_.at(3)}; }
  PentadiagonalMatrix five() const {
    return {values_[0], values_[1], values_[2], values_[3], values_[4], values_[5]};
  }

  Arrays after(std::vector<const InputView*> views) const {
    for (const ArrayOrScalar& value : values_) views.push_back(value.is_array() ? &value.array() : nullptr);
    return {std::move(views)};
  }

  // `views` start with rhs and x.
  detail::PlanKey key(std::vector<const InputView*> views, const TridiagonalOptions& options) const {
    const bool in_place = views[0]->data() == views[1]->data();
    std::vector<int> forms;
    for (const ArrayOrScalar& value : values_) {
      if (value.is_array()) views.push_back(&value.array());
      forms.push_back(value.is_array() ? 0 : value.is_complex_scalar() ? 1 : 2);
    }
    return detail::PlanKey("solve", options, views)
           << forms << in_place << options.periodic << options.method;
  }

 private:
  std::array<std::optional<Array>, 6> held_;
  std::vector<ArrayOrScalar> values_;
};

// The latest plans of one kept matrix, one for each layout of right-hand sides. The GIL guards them.
class Factors {
 public:
  template <class Make>
  FactoredPlan plan_for(const detail::PlanKey& key, const Make& make) {
    const auto found = std::find_if(plans_.begin(), plans_.end(),
                                    [&](const auto& each) { return each.first == key.bytes(); });
    if (found != plans_.end()) return found->second;
    FactoredPlan plan;
    {
      const nb::gil_scoped_release released;
      plan = make();
      detail::keep_if_captured(plan_within(plan));
    }
    if (plans_.size() == most_plans) plans_.pop_back();
    return plans_.emplace_front(key.bytes(), plan).second;
  }

 private:
  static constexpr std::size_t most_plans = 8;
  std::deque<std::pair<std::string, FactoredPlan>> plans_;
};

// `factors` is None, or those of this matrix.
void solve(const nb::list& coefficients, nb::handle right, nb::handle solution, nb::handle flags, int axis,
           const Context& context, bool periodic, std::string_view method, nb::handle factors) {
  auto options = options_for<TridiagonalOptions>({axis}, context);
  options.periodic = periodic;
  options.method = tridiagonal_method(method);

  const Matrix given(coefficients);
  const Array arrays[] = {Array(right), Array(solution), Array(flags)};
  const InputView& rhs = arrays[0].input();
  const OutputView& x = arrays[1].output();
  const OutputView& status = arrays[2].output();
  const auto key = [&] { return given.key({&rhs, &x, &status}, options); };
  const auto list = [&] { return given.after({&rhs, &x, &status}); };
  if (given.has_five_diagonals()) {
    const PentadiagonalMatrix matrix = given.five();
    const auto make = [&] { return plan_solve_pentadiagonal(matrix, rhs, x, status, options); };
    const auto execute = [&](const PentadiagonalPlan& kept) { kept(matrix, rhs, x, status, options.run); };
    return run(context, options, key, list, make, execute,
               [&] { solve_pentadiagonal(matrix, rhs, x, status, options); });
  }
  const TridiagonalMatrix matrix = given.three();
  if (factors.is_none()) {
    const auto make = [&] { return plan_solve_tridiagonal(matrix, rhs, x, status, options); };
    const auto execute = [&](const TridiagonalPlan& kept) { kept(matrix, rhs, x, status, options.run); };
    return run(context, options, key, list, make, execute,
               [&] { solve_tridiagonal(matrix, rhs, x, status, options); });
  }
  const FactoredPlan plan = nb::cast<Factors&>(factors).plan_for(
      key(), [&] { return plan_solve_tridiagonal_with(matrix, rhs, x, status, options); });
  const Workspace workspace(context, options, [&] { return plan.workspace_bytes(); });
  const nb::gil_scoped_release released;
  plan(rhs, x, status, options.run);
}

// The spacing, the two boundaries, the grid and the widths.
using AxisOfBox =
    std::tuple<double, std::string_view, std::string_view, std::string_view, std::vector<double>>;

void poisson(nb::handle source, nb::handle solution, Axes axes, const Context& context,
             const std::vector<AxisOfBox>& box, double shift) {
  auto options = options_for<PoissonOptions>(std::move(axes), context);
  options.shift = shift;
  std::vector<double> settings{shift};
  for (const auto& [spacing, low, high, grid, widths] : box) {
    const PoissonAxis& axis = options.box.emplace_back(
        PoissonAxis{spacing, poisson_boundary(low), poisson_boundary(high), poisson_grid(grid), widths});
    settings.insert(settings.end(), {spacing, static_cast<double>(axis.low), static_cast<double>(axis.high),
                                     static_cast<double>(axis.grid), static_cast<double>(widths.size())});
  }
  const Function<PoissonOptions> function{"solve_poisson", solve_poisson, plan_solve_poisson};
  function(Array(source).input(), Array(solution).output(), options, context, settings);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<Factors>(module, "Factors").def(nb::init<>());
  module.def("solve_banded", solve, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg().none());
  module.def("solve_poisson", poisson);
}

}  // namespace bplg::python
