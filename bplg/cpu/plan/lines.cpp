#include <bplg/cpu/plan/lines.hpp>

#include <cstdlib>

namespace bplg::detail::cpu {

std::vector<Operand> arrays_of(const Sweep& sweep) {
  std::vector<Operand> arrays = sweep.inputs;
  arrays.insert(arrays.end(), sweep.outputs.begin(), sweep.outputs.end());
  arrays.insert(arrays.end(), sweep.beside.begin(), sweep.beside.end());
  return arrays;
}

Lines::Lines(const Sweep& sweep, int lanes) {
  const std::vector<Operand> arrays = arrays_of(sweep);
  const std::size_t output = sweep.inputs.size();
  const Dims& shape = arrays[output].shape;
  const int along = sweep.chain.axis;

  Size problems = 1;
  for (int number = shape.size() - 1; number >= 0; --number) {
    if (number == along || shape[number] == 1) continue;
    Axis axis{shape[number], problems, {}};
    problems *= axis.count;
    bool continues = !outer_.empty();
    for (std::size_t array = 0; array < arrays.size(); ++array) {
      axis.strides.push_back(arrays[array].strides[number]);
      continues = continues && axis.strides[array] == outer_.back().strides[array] * outer_.back().count;
    }
    if (continues) {
      outer_.back().count *= axis.count;
    } else {
      outer_.push_back(std::move(axis));
    }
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
    abreast_ = abreast_ || (stride != 0 && stride < std::abs(arrays[array].strides[along]));
  }
}

}  // namespace bplg::detail::cpu
