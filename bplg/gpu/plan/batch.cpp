#include <bplg/gpu/plan/batch.hpp>
#include <bplg/ir/batch.hpp>

#include <algorithm>
#include <limits>

namespace bplg::detail::gpu {
namespace {

bool contains(const std::vector<int>& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

// The shortest step along any of `axes`.
Size nearest(const Operand& operand, const std::vector<int>& axes) {
  Size least = std::numeric_limits<Size>::max();
  for (const int axis : axes) {
    if (operand.shape[axis] > 1) least = std::min(least, std::abs(operand.strides[axis]));
  }
  return least;
}

Size problems_to_cover(const Operand& operand, const std::vector<int>& axes, Size bytes) {
  const Size own = nearest(operand, axes);
  Size inner = 1;
  Size step = own;
  for (int axis = 0; axis < operand.shape.size(); ++axis) {
    const Size stride = std::abs(operand.strides[axis]);
    if (contains(axes, axis) || stride == 0 || stride >= own) continue;
    inner *= operand.shape[axis];
    step = std::min(step, stride);
  }
  return inner == 1 ? 1 : std::min(inner, divide_up(bytes, step));
}

}  // namespace

Size neighbouring_problems(const Sweep& first, const Sweep& last, const std::vector<int>& axes, Size bytes) {
  Size problems = problems_to_cover(last.outputs.front(), axes, bytes);
  for (const Operand& input : first.inputs)
    problems = std::max(problems, problems_to_cover(input, axes, bytes));
  return problems;
}

Size least_problems(const Sweep& first, const Sweep& last, const std::vector<int>& axes, Size bytes) {
  const Size neighbours = neighbouring_problems(first, last, axes, bytes);
  Size problems = 1;
  while (problems < neighbours) problems *= 2;
  return problems;
}

Size lines_in_problem(const Sweep& sweep, const std::vector<int>& axes) {
  Size lines = 1;
  for (const int axis : axes)
    lines *= axis == sweep.chain.axis ? 1 : std::max<Size>(1, sweep.outputs.front().shape[axis]);
  return lines;
}

ArrayPlan array_of(const Operand& operand, int axis) {
  const ElementFacts& type = facts(operand.type);
  return {operand, {type.spelling, type.bytes}, type.alignment, operand.shape[axis]};
}

BatchPlan::BatchPlan(const PassPlan& pass) : axes_(pass.axes()) {
  const Operand& out = pass.last_sweep().outputs.front();
  const Operand& in = pass.first_sweep().inputs.front();
  // Follow the input's order only if it alone is strided: then it is the one that needs its neighbours.
  const bool by_input =
      problems_to_cover(in, axes_, sector_bytes) > 1 && problems_to_cover(out, axes_, sector_bytes) == 1;
  const Operand& guide = by_input ? in : out;
  const auto faster = [&](int a, int b) {
    const auto key = [&](int axis) {
      return static_cast<unsigned long long>(std::abs(guide.strides[axis])) - 1;
    };
    return key(a) < key(b);  // a stride of 0 comes last
  };
  std::stable_sort(axes_.begin(), axes_.end(), faster);

  std::vector<int> others;
  for (int axis = out.shape.size() - 1; axis >= 0; --axis) {
    if (!contains(axes_, axis) && out.shape[axis] > 1) others.push_back(axis);
  }
  std::stable_sort(others.begin(), others.end(), faster);
  const auto is_inner = [&](int axis) {
    return guide.strides[axis] != 0 && std::abs(guide.strides[axis]) < nearest(guide, axes_);
  };
  problems_first_ = !others.empty() && is_inner(others.front());

  std::vector<Dims> all_strides;
  for (const ArrayPlan& array : pass.inputs) all_strides.push_back(array.operand.strides);
  for (const ArrayPlan& array : pass.outputs) all_strides.push_back(array.operand.strides);
  for (const StagePlan& stage : pass.stages) {
    all_strides.push_back(problem_numbering(*stage.sweep));
    for (const Operand& operand : stage.sweep->beside) all_strides.push_back(operand.strides);
  }

  const auto add = [&](const std::vector<int>& axes) {
    for (const BatchAxis& joined : collapse_axes(out.shape, axes, all_strides))
      dimensions_.push_back({joined.axis, joined.count});
  };
  // The parts of a cut line come between the axes that lie within its stride and the rest.
  const auto outer =
      pass.cut.parts == 1 ? others.end() : std::find_if_not(others.begin(), others.end(), is_inner);
  add({others.begin(), outer});
  if (pass.cut.parts > 1) {
    part_dimension_ = static_cast<int>(dimensions_.size());
    dimensions_.push_back({-1, pass.cut.parts});
  }
  add({outer, others.end()});
  // A batch of one takes the kernel of a larger batch.
  if (others.empty()) dimensions_.push_back({-1, 1});
}

Size BatchPlan::problems() const {
  Size count = 1;
  for (const Dimension& dimension : dimensions_) count *= dimension.extent;
  return count;
}

std::vector<BatchPlan::Dimension> BatchPlan::tile(const Sweep& sweep) const {
  std::vector<Dimension> tile;
  for (const int axis : axes_) {
    if (axis != sweep.chain.axis) tile.push_back({axis, sweep.outputs.front().shape[axis]});
  }
  return tile;
}

std::vector<Size> BatchPlan::along_dimensions(const Sweep& sweep, const Dims& strides) const {
  std::vector<Size> result;
  for (const Dimension& dimension : dimensions_)
    result.push_back(dimension.axis < 0 ? 0 : strides[dimension.axis]);
  for (const Dimension& dimension : tile(sweep)) result.push_back(strides[dimension.axis]);
  return result;
}

std::vector<Size> BatchPlan::line_strides(const Sweep& sweep, const ArrayPlan& array) const {
  std::vector<Size> strides = along_dimensions(sweep, array.operand.strides);
  const int last = static_cast<int>(dimensions_.size()) - 1;
  if (dimensions_[last].axis < 0 && last != part_dimension_) {
    strides[last] = array.length * array.stored.bytes * lines_in_problem(sweep, axes_);
  }
  return strides;
}

std::vector<Size> BatchPlan::problem_strides(const Sweep& sweep) const {
  return along_dimensions(sweep, problem_numbering(sweep));
}

std::vector<Size> BatchPlan::coordinates(const Sweep& sweep, Size line, int problems_per_block) const {
  const Size in_problem = lines_in_problem(sweep, axes_);
  Size problem = problems_first_ ? line % problems_per_block : line / in_problem;
  Size rest = problems_first_ ? line / problems_per_block : line % in_problem;
  std::vector<Size> result;
  for (const Dimension& dimension : dimensions_) {
    result.push_back(&dimension == &dimensions_.back() ? problem : problem % dimension.extent);
    problem /= dimension.extent;
  }
  for (const Dimension& dimension : tile(sweep)) {
    result.push_back(rest % dimension.extent);
    rest /= dimension.extent;
  }
  return result;
}

}  // namespace bplg::detail::gpu
