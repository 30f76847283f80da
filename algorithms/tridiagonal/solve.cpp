#include <bplg/algorithms/banded/call.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

#include <algorithm>

namespace bplg {
namespace {

using namespace detail;
using namespace detail::banded;

// In the order of TridiagonalMethod.
constexpr const char* method_names[] = {"auto", "qr", "thomas", "cr", "pcr", "wang_mou", "ladner_fischer"};

void plan_three(Planner& planner, const Sweep& systems, const TridiagonalOptions& options) {
  plan_method(planner, options.method, systems, options.periodic);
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
    fail("the method \"", name, "\" is unknown; use auto, qr, thomas, cr, pcr, wang_mou or ladner_fischer");
  return static_cast<TridiagonalMethod>(found - std::begin(method_names));
}

void TridiagonalPlan::operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                                 const OutputView& status, const Run& run) const {
  const Coefficients given(matrix);
  Call::run(*this, &given, rhs, x, &status, run);
}

int TridiagonalPlan::operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                                const Run& run) const {
  const Coefficients given(matrix);
  return Call::run(*this, &given, rhs, x, nullptr, run);
}

TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const TridiagonalOptions& options) {
  const Call call(matrix, rhs, x, nullptr, options);
  return call.wrapped<TridiagonalPlan>(call.plan(plan_three));
}

TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const OutputView& status,
                                       const TridiagonalOptions& options) {
  const Call call(matrix, rhs, x, &status, options);
  return call.wrapped<TridiagonalPlan>(call.plan(plan_three));
}

int solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                      const TridiagonalOptions& options) {
  const Call call(matrix, rhs, x, nullptr, options);
  return call.wrapped<TridiagonalPlan>(call.cached(plan_three))(matrix, rhs, x, options.run);
}

void solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                       const OutputView& status, const TridiagonalOptions& options) {
  const Call call(matrix, rhs, x, &status, options);
  call.wrapped<TridiagonalPlan>(call.cached(plan_three))(matrix, rhs, x, status, options.run);
}

}  // namespace bplg
