#include <bplg/ir/tree_batch.hpp>

#include <algorithm>
#include <cstdlib>

namespace bplg::detail {

const Operand& leading_array(const Sweep& sweep) {
  if (!sweep.chain.steps.front().tree.reduces) return sweep.outputs.front();
  const auto varies = [&](const Operand& input) { return input.strides[sweep.chain.axis] != 0; };
  const auto found = std::find_if(sweep.inputs.begin(), sweep.inputs.end(), varies);
  return found != sweep.inputs.end() ? *found : sweep.inputs.front();
}

TreeBatch::TreeBatch(const Sweep& sweep) {
  const Operand& leader = leading_array(sweep);
  const auto reach = [&](int axis) { return static_cast<std::size_t>(std::abs(leader.strides[axis])) - 1; };
  std::vector<int> order;
  for (int axis = leader.shape.size() - 1; axis >= 0; --axis) {
    if (axis != sweep.chain.axis) order.push_back(axis);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return reach(a) < reach(b); });  // 0 comes last

  const std::vector<Operand> arrays = arrays_of(sweep);
  const std::vector<Step>& steps = sweep.chain.steps;
  const bool numbered =
      std::any_of(steps.begin(), steps.end(), [](const Step& s) { return s.tree.takes_at; });
  std::vector<Dims> strides;
  for (const Operand& array : arrays) strides.push_back(array.strides);
  if (numbered) strides.push_back(problem_numbering(sweep));

  for (const BatchAxis& joined : collapse_axes(leader.shape, order, strides)) {
    if (axes.empty())
      interleaved = reach(joined.axis) < reach(sweep.chain.axis) && leader.strides[sweep.chain.axis] != 0;
    Axis& axis = axes.emplace_back(Axis{joined.count, numbered ? strides.back()[joined.axis] : 0, {}});
    for (const Operand& array : arrays) axis.strides.push_back(array.strides[joined.axis]);
    problems *= joined.count;
  }
  if (axes.empty()) axes.push_back({1, 0, std::vector<Size>(arrays.size())});
}

bool overwrites_input(const Sweep& sweep, std::byte* const* slots) {
  const auto origin = [&](const Operand& array) {
    return reinterpret_cast<std::intptr_t>(slots[array.slot]) + array.offset -
           array.lead * array.strides[sweep.chain.axis];
  };
  for (const Operand& output : sweep.outputs) {
    for (const Operand& input : sweep.inputs) {
      if (origin(input) == origin(output)) return true;
    }
  }
  return false;
}

}  // namespace bplg::detail
