#include "tests/faults/jobs.hpp"

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/runtime/context.hpp>

#include "tests/faults/operators/gain.hpp"

namespace bplg::test {
namespace {

Planned fft_on(Device data, const Options& given) {
  const Array in = random_array(ElementType::complex64, {2, 32}, 1, data);
  const Array expected(ElementType::complex128, in.shape());
  reference::fft(in.host(), expected);
  FftOptions options = given;
  options.policy.emplace().passes = {4, 8};
  const auto call = [options](const Array& x, const Array& y, const Run& run) mutable {
    options.run = run;
    fft(x, y, options);
  };
  return {plan_fft(in, in, options).device(), in, call, expected};
}

Planned solver_on(Device data, const Options& options) {
  static const TridiagonalMatrix matrix{1, 4, -2};
  const Array rhs = random_array(ElementType::float32, {3, 4}, 2, data);
  const Array expected(ElementType::float64, rhs.shape());
  reference::solve_tridiagonal(matrix, rhs.host(), expected);
  const TridiagonalPlan plan = plan_solve_tridiagonal(matrix, rhs, rhs, options);
  const auto call = [plan](const Array& b, const Array& x, const Run& run) { plan(matrix, b, x, run); };
  return {plan.device(), rhs, call, expected};
}

Planned operator_on(Device data, const Options& options) {
  const std::vector<float> gains{2, -3, 5};
  const Array in = array_of(ElementType::float32, {1, 2, 3}, {}, data);
  const Plan plan = plan_butterfly(faults::Gain{gains}, in.as<float>(), in.as<float>(), options);
  return {plan.device(), in, plan, array_of(ElementType::float64, {2, -6, 15})};
}

}  // namespace

testing::AssertionResult Planned::is_right(const Run& run) const {
  const Array out(in.type(), in.shape(), in.device());
  plan(in, out, run);
  if (device.is_cuda()) detail::synchronize(device.index(), run.stream);
  return is_close(out, expected);
}

const Job fft_job{"fft", fft_on};
const Job solver_job{"solver", solver_on};
const Job operator_job{"operator", operator_on};

std::vector<Job> all_jobs() { return {fft_job, solver_job, operator_job}; }

Options by_way_of(Device device) {
  Options options;
  options.device = device;
  return options;
}

}  // namespace bplg::test
