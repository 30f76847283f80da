// The solver always gets a status array here, so it neither waits nor throws for a failed system.
#include <bplg/algorithms/tridiagonal.hpp>

#include <array>

#include "python/binding/call.hpp"

namespace bplg::python {
namespace {

// A Python float, a Python complex, or an array, which `held` then keeps alive.
ArrayOrScalar coefficient(nb::handle source, std::optional<Array>& held) {
  PyObject* const object = source.ptr();
  if (PyFloat_Check(object)) return PyFloat_AsDouble(object);
  if (PyComplex_Check(object)) {
    return std::complex<double>(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
  }
  return held.emplace(source).input();
}

detail::PlanKey key_of(const TridiagonalMatrix& matrix, std::vector<const InputView*> views,
                       const TridiagonalOptions& options) {
  const bool in_place = views[0]->data() == views[1]->data();
  std::vector<int> forms;
  for (const ArrayOrScalar* each : {&matrix.lower, &matrix.diagonal, &matrix.upper, &matrix.shift}) {
    if (each->is_array()) views.push_back(&each->array());
    forms.push_back(each->is_array() ? 0 : each->is_complex_scalar() ? 1 : 2);
  }
  return detail::PlanKey("solve_tridiagonal", options, views)
         << forms << in_place << options.periodic << options.method;
}

void solve(nb::handle lower, nb::handle diagonal, nb::handle upper, nb::handle shift, nb::handle right,
           nb::handle solution, nb::handle flags, int axis, const Context& context, bool periodic,
           std::string_view method) {
  auto options = options_for<TridiagonalOptions>({axis}, context);
  options.periodic = periodic;
  options.method = tridiagonal_method(method);

  std::array<std::optional<Array>, 4> held;
  const TridiagonalMatrix matrix{coefficient(lower, held[0]), coefficient(diagonal, held[1]),
                                 coefficient(upper, held[2]), coefficient(shift, held[3])};
  const Array arrays[] = {Array(right), Array(solution), Array(flags)};
  const InputView& rhs = arrays[0].input();
  const OutputView& x = arrays[1].output();
  const OutputView& status = arrays[2].output();
  const auto key = [&] { return key_of(matrix, {&rhs, &x, &status}, options); };
  const auto list = [&] {
    Arrays all{{&rhs, &x, &status}};
    for (const std::optional<Array>& each : held) all.views.push_back(each ? &each->input() : nullptr);
    return all;
  };
  const auto make = [&] { return plan_solve_tridiagonal(matrix, rhs, x, status, options); };
  const auto execute = [&](const TridiagonalPlan& kept) { kept(matrix, rhs, x, status, options.run); };
  run(context, options, key, list, make, execute,
      [&] { solve_tridiagonal(matrix, rhs, x, status, options); });
}

}  // namespace

void bind_tridiagonal(nb::module_& module) { module.def("solve_tridiagonal", solve); }

}  // namespace bplg::python
