// A plan that keeps its matrix. The pivots are found on the host, and become a constant like the diagonals.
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
      fail<MemoryError>("the host has too little memory for a matrix of shape ", shape, "; keep fewer at a time");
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

  KeptPivots kept{Factors::none, {}};
  if (options.method == TridiagonalMethod::automatic) kept.kind = factors_for(planner, systems, options.periodic, true);
  if (kept.kind != Factors::none) {
    const OutputView inverses = host.add(coefficient_type(systems), shape_of_matrices(systems));
    Planner factorer(Options{}, copies, {inverses});
    const Sweep matrices = describe_matrices({factorer.input(0), factorer.input(1), factorer.input(2), factorer.input(3)},
                                             inverses.shape(), call.axis(), options.periodic);
    plan_pivots(factorer, kept.kind, matrices, factorer.output());
    const InputView* const arrays[] = {&copies[0], &copies[1], &copies[2], &copies[3], &inverses};
    factorer.finish().execute(arrays, 5, {nullptr, {}, run.threads});
    kept.inverses = planner.constant(inverses);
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
