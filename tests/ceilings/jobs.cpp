#include "tests/ceilings/jobs.hpp"

#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

using detail::text;

Modelled model_of(const Plan& plan, const InputView& in, const OutputView& out) {
  return model({in, out}, [&] { plan(in, out); });
}

}  // namespace

Job transform_job(const Transform& transform, ElementType precision, const Dims& shape) {
  return {text(transform, ' ', name_of(precision), ' ', shape), [=] {
            Unwritten memory;
            const OutputView in = memory.array(transform.input_type(precision), transform.input_shape(shape));
            const OutputView out =
                memory.array(transform.output_type(precision), transform.output_shape(shape));
            return model_of(transform.plan(in, out), in, out);
          }};
}

Job convolution_job(ElementType type, const Dims& shape) {
  return {text("convolve ", name_of(type), ' ', shape), [=] {
            Unwritten memory;
            const OutputView in = memory.array(type, {shape[0], shape[1] - 128});
            const OutputView out = memory.array(type, shape);
            return model_of(plan_convolve_with(in, random_array(type, {129}, 1), out), in, out);
          }};
}

Job filter_bank_job(const Dims& shape) {
  return {text("convolve with a filter for each of ", shape), [=] {
            Unwritten memory;
            const OutputView in = memory.array(float32, {shape[0], shape[1] - 128});
            const OutputView filters = memory.array(float32, {shape[0], 129});
            const OutputView out = memory.array(float32, shape);
            const Plan plan = plan_convolve(in, filters, out, along({1}));
            return model({in, filters, out}, [&] { plan(in, filters, out); });
          }};
}

Job builtin_job(const std::string& name, const std::function<Plan(const InputView&, const OutputView&)>& plan,
                const Dims& shape) {
  return {text(name, " float32 ", shape), [=] {
            Unwritten memory;
            const OutputView in = memory.array(float32, shape);
            const OutputView out = memory.array(float32, shape);
            return model_of(plan(in, out), in, out);
          }};
}

Job solve_job(ElementType type, const Dims& shape, int axis, Size halo, const TridiagonalOptions& options) {
  const auto run = [=] {
    Unwritten memory;
    const auto array = [&] { return memory.array(type, shape, halo); };
    const TridiagonalMatrix matrix{array(), array(), array(), 4};  // the shift makes zeros dominant
    const OutputView rhs = array();
    const OutputView x = array();
    Dims systems = shape;
    systems[axis] = 1;
    const OutputView status = memory.array(ElementType::int32, systems);
    TridiagonalOptions along = options;
    along.axes = {axis};
    const TridiagonalPlan plan = plan_solve_tridiagonal(matrix, rhs, x, status, along);
    // Where blocks share a system, a sample of them would leave it unsolved and so to the fallback.
    const Size most_blocks = plan.passes().size() > 2 ? std::numeric_limits<int>::max() : 1;
    return model(
        {x, x, x, x, x}, [&] { plan(matrix, rhs, x, status); }, most_blocks);
  };
  return {text(name_of(options.method), ' ', name_of(type), ' ', shape, " along ", axis,
               halo > 0 ? text(" in a halo of ", halo) : ""),
          run};
}

Job one_matrix_job(const Dims& shape, int axis, bool prepared) {
  return {text(prepared ? "factored " : "one matrix ", shape, " along ", axis), [=] {
            Unwritten memory;
            const Array side = random_array(float32, {shape[axis]}, 1, Device::cuda());
            const TridiagonalMatrix matrix{side, side, side, 4};
            const OutputView rhs = memory.array(float32, shape);
            const OutputView x = memory.array(float32, shape);
            const OutputView status = memory.array(ElementType::int32, {shape[1 - axis]});
            if (prepared) {
              const FactoredPlan plan = plan_solve_tridiagonal_with(matrix, rhs, x, status, along({axis}));
              return model({x, x}, [&] { plan(rhs, x, status); });
            }
            const TridiagonalPlan plan = plan_solve_tridiagonal(matrix, rhs, x, status, along({axis}));
            return model({x, x}, [&] { plan(matrix, rhs, x, status); });
          }};
}

Job pentadiagonal_job(const Dims& shape, int axis) {
  return {text("pentadiagonal ", shape, " along ", axis), [=] {
            Unwritten memory;
            const auto array = [&] { return memory.array(float32, shape); };
            const PentadiagonalMatrix matrix{array(), array(), array(), array(), array(), 4};
            const OutputView rhs = array();
            const OutputView x = array();
            const OutputView status = memory.array(ElementType::int32, {shape[1 - axis]});
            const PentadiagonalPlan plan = plan_solve_pentadiagonal(matrix, rhs, x, status, along({axis}));
            return model({x, x, x, x, x, x, x}, [&] { plan(matrix, rhs, x, status); });
          }};
}

}  // namespace bplg::test
