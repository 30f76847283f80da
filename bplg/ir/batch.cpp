#include <bplg/ir/batch.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace bplg::detail {

std::vector<Operand> arrays_of(const Sweep& sweep) {
  std::vector<Operand> arrays = sweep.inputs;
  arrays.insert(arrays.end(), sweep.outputs.begin(), sweep.outputs.end());
  arrays.insert(arrays.end(), sweep.beside.begin(), sweep.beside.end());
  return arrays;
}

Dims dense_strides(const Dims& shape, const Dims& like) {
  std::vector<int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return std::abs(like[a]) < std::abs(like[b]); });
  Dims strides = shape;
  Size stride = 1;
  for (const int axis : order) {
    strides[axis] = stride;
    stride *= std::max<Size>(shape[axis], 1);
  }
  return strides;
}

Dims problem_numbering(const Sweep& sweep) {
  Dims shape = sweep.outputs.front().shape;
  shape[sweep.chain.axis] = 1;
  return row_major_strides(shape);
}

std::vector<BatchAxis> collapse_axes(const Dims& shape, const std::vector<int>& axes,
                                     const std::vector<Dims>& strides) {
  std::vector<BatchAxis> batch;
  for (const int axis : axes) {
    if (shape[axis] == 1) continue;
    const auto continues = [&](const Dims& each) {
      return each[axis] == each[batch.back().axis] * batch.back().count;
    };
    if (!batch.empty() && std::all_of(strides.begin(), strides.end(), continues)) {
      batch.back().count *= shape[axis];
    } else {
      batch.push_back({axis, shape[axis]});
    }
  }
  return batch;
}

}  // namespace bplg::detail
