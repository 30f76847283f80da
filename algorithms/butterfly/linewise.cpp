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
  operand.type = part_type(operand.type);
  operand.shape.push_back(2);
  operand.strides.push_back(size_of(operand.type));
  return operand;
}

void sweep_linewise(Planner& planner, const Operand& in, const Operand& out, const std::vector<int>& axes,
                    const std::function<void(Sweep&)>& complete) {
  sweep_into(planner, in, out, axes, [&](const Operand& from, const Operand& to, int axis) {
    Sweep sweep{{}, {from}, {to}, {}};
    sweep.chain.axis = axis;
    complete(sweep);
    return sweep;
  });
}

Dims without_axis(const Dims& shape, int axis) {
  Dims rest;
  for (int i = 0; i < shape.size(); ++i) {
    if (i != axis) rest.push_back(shape[i]);
  }
  return rest;
}

Operand one_a_line(const char* name, const Operand& given, const Dims& shape, int axis, bool repeats) {
  Dims kept = shape;
  kept[axis] = 1;
  const Dims dropped = without_axis(shape, axis);
  const Dims& wanted = given.shape.size() == shape.size() ? kept : dropped;
  bool fits = repeats ? given.shape.size() <= wanted.size() : given.shape == wanted;
  for (int i = 1; fits && i <= given.shape.size(); ++i) {
    const Size length = given.shape[given.shape.size() - i];
    fits = length == 1 || length == wanted[wanted.size() - i];
  }
  if (!fits)
    fail(name, " has shape ", given.shape, ", but holds one value a line, so it needs ", dropped, " or ",
         kept);

  const Operand whole = broadcast(given, wanted);
  if (&wanted == &kept) return whole;
  Operand result{given.slot, given.offset, given.type, kept, kept};
  for (int i = 0; i < kept.size(); ++i)
    result.strides[i] = i == axis ? 0 : whole.strides[i < axis ? i : i - 1];
  return result;
}

}  // namespace bplg::detail
