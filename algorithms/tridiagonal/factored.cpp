// A plan that keeps its matrix. The factors are found on the host, and become constants like the diagonals.
#include <bplg/algorithms/banded/call.hpp>
#include <bplg/algorithms/convolve/pointwise.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

#include <list>

namespace bplg {
namespace {

using namespace detail;
using namespace detail::banded;

// Arrays that last until the plan has its copies.
class HostArrays {
 public:
  OutputView add(ElementType type, const Dims& shape) {
    try {
      return {memory_.emplace_back(checked_count(shape) * size_of(type)).data(), type, shape};
    } catch (const std::bad_alloc&) {
      fail<MemoryError>("the host has too little memory for a matrix of shape ", shape,
                        "; keep fewer at a time");
    }
  }

  // From either device. What repeats along an axis of the batch is copied once.
  InputView copy(const InputView& given, const char* name, const Run& run) {
    if (given.data() == nullptr && given.size() > 0) {
      fail("plan_solve_tridiagonal_with reads ", name,
           ", so it cannot be a null pointer; pass its values, or use plan_solve_tridiagonal");
    }
    Dims shape = given.shape();
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (given.strides()[axis] == 0) shape[axis] = std::min<Size>(shape[axis], 1);
    }
    const InputView distinct(given.data(), given.type(), shape, given.strides(), given.device());
    const OutputView result = add(given.type(), shape);
    Planner copier(Options{}, {distinct}, {result});
    copy_elements(copier, copier.input(), copier.output());
    copier.finish()(distinct, result, run);
    return result;
  }

 private:
  std::list<Bytes> memory_;
};

std::vector<OutputView> factors_of(const std::vector<InputView>& matrix, Factoring kind, const Sweep& systems,
                                   bool periodic, HostArrays& host) {
  const Step step = factors_step(kind, coefficient_type(systems), rows_of(systems));
  const Dims shape = shape_of_matrices(systems);
  std::vector<OutputView> factors;
  for (const ElementType type : step.output.arrays) factors.push_back(host.add(type, shape));

  Planner planner(Options{}, matrix, factors);
  std::vector<Operand> inputs, outputs;
  std::vector<const InputView*> views;
  for (const InputView& coefficient : matrix) {
    inputs.push_back(planner.input(static_cast<int>(inputs.size())));
    views.push_back(&coefficient);
  }
  for (const OutputView& array : factors) {
    outputs.push_back(planner.output(static_cast<int>(outputs.size())));
    views.push_back(&array);
  }
  plan_factors(planner, step, describe_matrices(inputs, shape, systems.chain.axis, periodic), outputs);
  planner.finish().execute(views.data(), static_cast<int>(views.size()));
  return factors;
}

FactoredPlan plan_with(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                       const OutputView* status, const TridiagonalOptions& options) {
  const Coefficients given(matrix);
  const Call call(given, rhs, x, status, options);
  const Run run{options.run.stream, {}, options.run.threads};
  Planner planner(options, {rhs}, {x, call.status()});
  HostArrays host;
  std::vector<InputView> copies;
  std::vector<Operand> constants;
  for (int i = 0; i < given.count(); ++i) {
    copies.push_back(host.copy(call.views()[i], given.names()[i], run));
    constants.push_back(planner.constant(copies.back()));
  }
  const Sweep systems = describe_systems(constants, planner.input(), planner.output(0), planner.output(1),
                                         call.axis(), options.periodic);

  Factors kept{};
  if (options.method == TridiagonalMethod::automatic)
    kept.kind = factoring_for(planner, systems, options.periodic, true);
  if (kept.kind != Factoring::none) {
    for (const OutputView& array : factors_of(copies, kept.kind, systems, options.periodic, host))
      kept.arrays.push_back(planner.constant(array));
  }
  plan_method(planner, options.method, systems, options.periodic, kept);
  return call.wrapped<FactoredPlan>(planner.finish());
}

}  // namespace

int FactoredPlan::operator()(const InputView& rhs, const OutputView& x, const Run& run) const {
  return Call::run(*this, nullptr, rhs, x, nullptr, run);
}

void FactoredPlan::operator()(const InputView& rhs, const OutputView& x, const OutputView& status,
                              const Run& run) const {
  Call::run(*this, nullptr, rhs, x, &status, run);
}

FactoredPlan plan_solve_tridiagonal_with(const TridiagonalMatrix& matrix, const InputView& rhs,
                                         const OutputView& x, const TridiagonalOptions& options) {
  return plan_with(matrix, rhs, x, nullptr, options);
}

FactoredPlan plan_solve_tridiagonal_with(const TridiagonalMatrix& matrix, const InputView& rhs,
                                         const OutputView& x, const OutputView& status,
                                         const TridiagonalOptions& options) {
  return plan_with(matrix, rhs, x, &status, options);
}

}  // namespace bplg
