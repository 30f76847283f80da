#include <bplg/algorithms/banded/call.hpp>
#include <bplg/algorithms/pentadiagonal/methods.hpp>

namespace bplg {
namespace {

using namespace detail;
using namespace detail::banded;

// With this many systems a CPU's lanes take one each, and need not merge: merges lose digits on stiff
// matrices.
constexpr Size least_serial_systems = 8;

void plan_five(Planner& planner, const Sweep& systems, const TridiagonalOptions& options) {
  std::vector<Step> steps;
  if (options.method == TridiagonalMethod::automatic) {
    steps.push_back(pair_elimination_step(systems));
    steps.back().tree.serial = planner.limits().threads_per_block == 1 && !options.periodic &&
                               checked_count(systems.outputs[1].shape) >= least_serial_systems;
  } else if (options.method != TridiagonalMethod::qr) {
    fail("solve_pentadiagonal has no method ", name_of(options.method), "; use auto or qr");
  }
  steps.push_back(pentadiagonal_qr_step(systems));
  try_in_turn(planner, std::move(steps), systems);
}

}  // namespace

void PentadiagonalPlan::operator()(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                   const OutputView& x, const OutputView& status, const Run& run) const {
  const Coefficients given(matrix);
  Call::run(*this, &given, rhs, x, &status, run);
}

int PentadiagonalPlan::operator()(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                  const OutputView& x, const Run& run) const {
  const Coefficients given(matrix);
  return Call::run(*this, &given, rhs, x, nullptr, run);
}

PentadiagonalPlan plan_solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                           const OutputView& x, const PentadiagonalOptions& options) {
  const Call call(matrix, rhs, x, nullptr, options);
  return call.wrapped<PentadiagonalPlan>(call.plan(plan_five));
}

PentadiagonalPlan plan_solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                           const OutputView& x, const OutputView& status,
                                           const PentadiagonalOptions& options) {
  const Call call(matrix, rhs, x, &status, options);
  return call.wrapped<PentadiagonalPlan>(call.plan(plan_five));
}

int solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                        const PentadiagonalOptions& options) {
  const Call call(matrix, rhs, x, nullptr, options);
  return call.wrapped<PentadiagonalPlan>(call.cached(plan_five))(matrix, rhs, x, options.run);
}

void solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                         const OutputView& status, const PentadiagonalOptions& options) {
  const Call call(matrix, rhs, x, &status, options);
  call.wrapped<PentadiagonalPlan>(call.cached(plan_five))(matrix, rhs, x, status, options.run);
}

}  // namespace bplg
