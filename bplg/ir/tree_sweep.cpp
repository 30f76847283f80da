#include <bplg/core/error.hpp>
#include <bplg/ir/tree_sweep.hpp>

#include <algorithm>
#include <cstdlib>

namespace bplg::detail {

TreeBatch batch_of(const TreeSweep& sweep) {
  const int out = static_cast<int>(sweep.inputs.size());
  std::vector<TreeBatchAxis> axes;
  for (int axis = 0; axis < sweep.output.shape.size(); ++axis) {
    if (axis == sweep.axis || sweep.output.shape[axis] == 1) continue;
    TreeBatchAxis& added = axes.emplace_back();
    added.count = sweep.output.shape[axis];
    for (int i = 0; i < out; ++i) added.strides[i] = sweep.inputs[i].array.strides[axis];
    added.strides[out] = sweep.output.strides[axis];
    if (sweep.codes) added.strides[out + 1] = sweep.codes->strides[axis];
  }
  std::stable_sort(axes.begin(), axes.end(), [&](const TreeBatchAxis& a, const TreeBatchAxis& b) {
    return std::abs(a.strides[out]) < std::abs(b.strides[out]);
  });

  TreeBatch batch;
  for (const TreeBatchAxis& axis : axes) {
    batch.problems *= axis.count;
    bool continues = !batch.axes.empty();
    for (int i = 0; continues && i < max_tree_arrays; ++i)
      continues = axis.strides[i] == batch.axes.back().strides[i] * batch.axes.back().count;
    if (continues) {
      batch.axes.back().count *= axis.count;
    } else {
      batch.axes.push_back(axis);
    }
  }
  batch.interleaved =
      !axes.empty() && std::abs(axes.front().strides[out]) < std::abs(sweep.output.strides[sweep.axis]);
  if (batch.axes.empty()) batch.axes.emplace_back();
  return batch;
}

bool overwrites_input(const TreeSweep& sweep, std::byte* const* slots) {
  const std::byte* const output = slots[sweep.output.slot] + sweep.output.offset;
  return std::any_of(sweep.inputs.begin(), sweep.inputs.end(), [&](const TreeInput& input) {
    const Operand& array = input.array;
    return slots[array.slot] + array.offset == output + input.lead * array.strides[sweep.axis];
  });
}

void reject(const TreeStep& step, Size length, const std::string& reason) {
  reject(step.policy, step.name, length, reason);
}

}  // namespace bplg::detail
