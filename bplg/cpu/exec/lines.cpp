#include <bplg/cpu/exec/lines.hpp>

#include <cstdlib>

namespace bplg::detail::cpu {

Lines::Lines(const Sweep& sweep, int lanes) {
  const std::vector<Operand> arrays = arrays_of(sweep);
  const std::size_t output = sweep.inputs.size();
  const Dims& shape = arrays[output].shape;
  const int along = sweep.chain.axis;

  std::vector<int> axes;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (axis != along) axes.push_back(axis);
  }
  std::vector<Dims> strides;
  for (const Operand& array : arrays) strides.push_back(array.strides);
  Size problems = 1;
  for (const BatchAxis& joined : collapse_axes(shape, axes, strides)) {
    Axis& axis = outer_.emplace_back(Axis{joined.count, problems, {}});
    for (const Dims& each : strides) axis.strides.push_back(each[joined.axis]);
    problems *= joined.count;
  }
  if (outer_.empty()) outer_.push_back({1, 0, std::vector<Size>(arrays.size())});

  const auto reach = [&](const Axis& axis) { return std::abs(axis.strides[output]); };
  std::stable_sort(outer_.begin(), outer_.end(),
                   [&](const Axis& a, const Axis& b) { return reach(a) < reach(b); });
  auto inner =
      std::find_if(outer_.begin(), outer_.end(), [&](const Axis& axis) { return 2 * axis.count > lanes; });
  if (inner == outer_.end()) {
    inner = std::max_element(outer_.begin(), outer_.end(),
                             [](const Axis& a, const Axis& b) { return a.count < b.count; });
  }
  inner_ = std::move(*inner);
  outer_.erase(inner);
  runs_ = problems / inner_.count;

  for (std::size_t array = 0; array < output + sweep.outputs.size(); ++array) {
    const Size stride = std::abs(inner_.strides[array]);
    unit_batch_stride_ =
        unit_batch_stride_ || (stride != 0 && stride < std::abs(arrays[array].strides[along]));
  }
}

}  // namespace bplg::detail::cpu
