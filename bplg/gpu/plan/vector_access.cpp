#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/vector_access.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;

const std::vector<Pointwise>& functions_of(const StagePlan& stage, Side side) {
  return side == Side::read ? stage.before : stage.after;
}

// Whether a side has a fixed number of elements, each of which reaches memory.
bool is_regular(const StagePlan& stage, Side side) {
  const std::vector<Pointwise>& functions = functions_of(stage, side);
  return (stage.work == Work::butterfly || stage.work == Work::copy) && stage.joined.empty() &&
         std::all_of(functions.begin(), functions.end(), [](const Pointwise& function) {
           return function.input_length() == function.output_length();
         });
}

// An array that rides along is read a value at a time, so nodes abreast would request its sectors repeatedly.
bool has_riders(const StagePlan& stage) { return reads_beside(stage.before) || reads_beside(stage.after); }

// The address of a value is a sum of digits times strides in bytes. This is the longest run of the digit
// `fast` that is whole and aligned, wherever the others stand.
Size run_along(const DigitsPlan& digits, std::size_t fast, Size offset, Size bytes) {
  if (digits[fast].stride != bytes) return 1;
  Size run = std::gcd(std::gcd(Size{access_bytes}, offset), digits[fast].extent * bytes);
  for (std::size_t d = 0; d < digits.size(); ++d) {
    if (d != fast && digits[d].extent > 1) run = std::gcd(run, digits[d].stride);
  }
  return std::max<Size>(1, run / bytes);
}

// The longest run of global memory that neighbours in the deal make, at one end of the pass.
Size global_run(const PassPlan& pass, const BatchPlan& batch, Side side) {
  const bool reads = side == Side::read;
  const StagePlan& stage = reads ? pass.stages.front() : pass.stages.back();
  const std::vector<ArrayPlan>& arrays = reads ? pass.inputs : pass.outputs;
  const ArrayPlan& array = arrays.front();
  const Size bytes = array.stored.bytes;
  if (!is_regular(stage, side) || has_riders(stage) || needs_window(pass, side) || arrays.size() > 1 ||
      !array.order.empty() || !(array.stored == (reads ? stage.read_type() : stage.written_type())) ||
      (bytes != 4 && bytes != 8)) {
    return 1;
  }

  // The elements come first: as many as follow one another from node to node, and then the rest.
  const std::optional<PartPlan>& part = reads ? pass.cut.read : pass.cut.write;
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
      // A batch of one takes the kernel of a larger one, and an odd extent has no runs.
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

  const Size run = run_along(digits, stage.across ? 2 : 0, array.operand.offset, bytes);
  return stage.across && problems_first ? std::gcd(run, Size{pass.problems}) : run;
}

void set_abreast(PassPlan& pass, const BatchPlan& batch) {
  Size first = global_run(pass, batch, Side::read);
  Size last = global_run(pass, batch, Side::write);
  // Nodes abreast scatter the accesses of a side that has no runs.
  if (pass.stages.size() == 1) first = last = std::min(first, last);
  const auto set = [&](StagePlan& stage, Size run) {
    while (run > 1 && run * stage.radix > most_abreast_items(pass)) run /= 2;
    stage.abreast = static_cast<int>(run);
  };
  set(pass.stages.front(), first);
  set(pass.stages.back(), last);
}

}  // namespace

void take_abreast(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  // A thread that holds more calls for more problems, and runs across them depend on their number.
  set_abreast(pass, batch);
  choose_problems(pass, batch, gpu);
  set_abreast(pass, batch);
}

RunPlan element_run(const StagePlan& stage, const Cut& cut, Side side, int most) {
  if (!is_regular(stage, side)) return {};
  const Size step = stage.work == Work::copy ? stage.chunk : step_of(stage, cut, side);
  if (step == 1) return {std::gcd(stage.radix * (stage.across ? 1 : stage.abreast), most), true};
  return {stage.across ? 1 : static_cast<int>(std::gcd(step, Size{std::gcd(stage.abreast, most)})), false};
}

RunPlan line_run(const StagePlan& stage, int most) {
  const bool regular = is_regular(stage, Side::read) && is_regular(stage, Side::write);
  return {regular && stage.across ? std::gcd(stage.abreast, most) : 1, false};
}

}  // namespace bplg::detail::gpu
