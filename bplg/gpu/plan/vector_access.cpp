// Where a thread's values are neighbours in memory, so that one access can move several: the host's side of
// bplg/gpu/kernels/vector_access.hpp.
#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/phases.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;

// Whether a side has a fixed number of elements, each of which reaches memory.
bool is_regular(const StagePlan& stage, Side side) {
  return (stage.work == Work::butterfly || stage.work == Work::copy) && stage.joined.empty() &&
         keep_length(stage.functions(side));
}

// A Map's further inputs are read a value at a time, so neighbouring nodes would request their sectors again.
bool reads_further_inputs(const std::vector<Pointwise>& functions) {
  return std::any_of(functions.begin(), functions.end(),
                     [](const Pointwise& function) { return !function.step->beside.empty(); });
}

// The address of a value is a sum of digits times strides in bytes. This is the widest vector along the digit
// `fast` that is whole and aligned, wherever the others stand.
Size width_along(const DigitsPlan& digits, std::size_t fast, Size offset, Size bytes) {
  if (digits[fast].stride != bytes) return 1;
  Size width = std::gcd(std::gcd(Size{access_bytes}, offset), digits[fast].extent * bytes);
  for (std::size_t d = 0; d < digits.size(); ++d) {
    if (d != fast && digits[d].extent > 1) width = std::gcd(width, digits[d].stride);
  }
  return std::max<Size>(1, width / bytes);
}

// The widest vector of global memory that neighbours in the thread map make, at one end of the pass.
Size global_width(const PassPlan& pass, const BatchPlan& batch, Side side) {
  const StagePlan& stage = pass.end_stage(side);
  const ArrayPlan& array = pass.arrays(side).front();
  const Size bytes = array.stored.bytes;
  if (!is_regular(stage, side) || reads_further_inputs(stage.before) || reads_further_inputs(stage.after) ||
      needs_bounds_check(pass, side) || pass.arrays(side).size() > 1 || !array.order.empty() ||
      !(array.stored == stage.stored_type(side)) || (bytes != 4 && bytes != 8)) {
    return 1;
  }

  // The elements come first: as many as follow one another from node to node, and then the rest.
  const std::optional<PartPlan>& part = pass.cut.part(side);
  const Size stride = array.operand.strides[stage.sweep->chain.axis];
  const Size step = stride * (part ? part->step : 1);
  const Size in_a_row =
      stage.work == Work::copy ? std::gcd(stage.nodes, stage.chunk) : step_of(stage, pass.cut, side);
  DigitsPlan digits{{in_a_row, step}, {2, in_a_row * step}};

  // Then the lines, in the order in which a block numbers them.
  DigitsPlan problems;
  const std::vector<Size> strides = batch.line_strides(*stage.sweep, array);
  for (std::size_t d = 0; d < batch.dimensions().size(); ++d) {
    if (part && static_cast<int>(d) == batch.part_dimension()) {
      for (const DigitPlan& digit : part->start) {
        if (digit.extent > 1) problems.push_back({digit.extent, digit.stride * stride});
      }
    } else {
      // A batch of one takes the kernel of a larger one, and an odd extent has no vectors.
      const Size extent = batch.dimensions()[d].extent;
      problems.push_back({extent == 1 ? 3 : extent, strides[d]});
    }
  }
  DigitsPlan tile;
  for (const BatchPlan::Dimension& dimension : batch.tile(*stage.sweep))
    tile.push_back({dimension.extent, strides[batch.dimensions().size() + tile.size()]});
  const bool problems_first = batch.problems_first() || tile.empty();
  for (const DigitsPlan* group : {problems_first ? &problems : &tile, problems_first ? &tile : &problems})
    digits.insert(digits.end(), group->begin(), group->end());

  const Size width = width_along(digits, stage.across ? 2 : 0, array.operand.offset, bytes);
  return stage.across && problems_first ? std::gcd(width, Size{pass.problems}) : width;
}

void set_vector_widths(PassPlan& pass, const BatchPlan& batch) {
  Size first = global_width(pass, batch, Side::read);
  Size last = global_width(pass, batch, Side::write);
  // Neighbouring nodes in one thread scatter the accesses of a side that has no vectors.
  if (pass.stages.size() == 1) first = last = std::min(first, last);
  const auto set = [&](StagePlan& stage, Size width) {
    while (width > 1 && width * stage.radix > most_vector_items(pass)) width /= 2;
    stage.vector_width = static_cast<int>(width);
  };
  set(pass.stages.front(), first);
  set(pass.stages.back(), last);
}

}  // namespace

void vectorise(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  // A thread that holds more calls for more problems, and vectors across them depend on their number.
  set_vector_widths(pass, batch);
  choose_problems(pass, batch, gpu);
  set_vector_widths(pass, batch);
}

VectorPlan element_vector(const StagePlan& stage, const Cut& cut, Side side, int most) {
  if (!is_regular(stage, side)) return {};
  const Size step = stage.work == Work::copy ? stage.chunk : step_of(stage, cut, side);
  if (step == 1) return {std::gcd(stage.radix * (stage.across ? 1 : stage.vector_width), most), true};
  return {stage.across ? 1 : static_cast<int>(std::gcd(step, Size{std::gcd(stage.vector_width, most)})),
          false};
}

VectorPlan line_vector(const StagePlan& stage, int most) {
  const bool regular = is_regular(stage, Side::read) && is_regular(stage, Side::write);
  return {regular && stage.across ? std::gcd(stage.vector_width, most) : 1, false};
}

}  // namespace bplg::detail::gpu
