#include <bplg/algorithms/butterfly/linewise.hpp>

namespace bplg::detail {

std::vector<int> check_linewise(const char* function, const InputView& in, const OutputView& out,
                                const Options& options, Lengths lengths) {
  if (in.type() != out.type()) {
    fail(function, " needs an input and an output of one type, but got ", name_of(in.type()), " and ",
         name_of(out.type()));
  }
  if (lengths == Lengths::from_output) return check_shapes(function, in, out, options);
  if (in.shape() != out.shape())
    fail(function, " needs an input and an output of one shape, but got ", in.shape(), " and ", out.shape());
  return resolve_axes(options, in.rank());
}

Operand as_parts(Operand operand) {
  if (!holds_complex(operand.type)) return operand;
  operand.type = is_double(operand.type) ? ElementType::float64 : ElementType::float32;
  operand.shape.push_back(2);
  operand.strides.push_back(size_of(operand.type));
  return operand;
}

void sweep_linewise(Planner& planner, const Operand& in, const Operand& out, const std::vector<int>& axes,
                    const std::function<Step(int)>& step) {
  const bool waits = holds_halves(out.type) && axes.size() > 1;
  const Operand between = waits ? planner.scratch(ElementType::float32, out.shape, out.strides) : out;
  std::vector<Sweep> sweeps =
      sweeps_along(in, between, axes, [&](const Operand& from, const Operand& to, int axis) {
        Sweep sweep{{}, {from}, {to}, {}};
        sweep.chain.axis = axis;
        sweep.chain.steps.push_back(step(axis));
        return sweep;
      });
  sweeps.back().outputs = {out};
  planner.sweep_axes(std::move(sweeps));
}

}  // namespace bplg::detail
