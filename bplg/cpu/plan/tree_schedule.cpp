#include <bplg/cpu/plan/tree_schedule.hpp>

#include <algorithm>

namespace bplg::detail::cpu {
namespace {

// A lane of one chunk is read once; a longer one is read and folded twice. That costs more than a chunk's
// spilling from the second-level cache to the third, so a lane may stay whole up to a larger size.
constexpr Size chunk_bytes = 128 << 10;
constexpr Size whole_lane_bytes = 2 << 20;

// Joining the lanes costs about as much as this many elements in each.
constexpr Size joining_cost = 32;

// Beyond this length, whole lines in every lane overflow the second-level cache, and parts of one do not.
constexpr Size long_line = 1024;

bool lanes_along_line(const TreeStep& step, const TreeBatch& batch, Size length, Size lanes) {
  const Policy::Lanes wanted = step.policy.policy.lanes;
  if (step.sequential || step.serial || length < lanes || wanted == Policy::Lanes::batch) return false;
  if (wanted == Policy::Lanes::line) return true;
  if (batch.problems < lanes) return batch.problems * (length / lanes + joining_cost) < length;
  return !batch.interleaved && length > long_line;
}

}  // namespace

TreeSchedule::TreeSchedule(TreeStep tree, TreeSweep lines)
    : step(std::move(tree)),
      sweep(std::move(lines)),
      batch(batch_of(sweep)),
      isa(chosen_isa()),
      loops(step.cpu->loops(isa)),
      movers(lane_movers(isa, facts(step.output).alignment)),
      lane_bytes(facts(step.output).alignment),
      lanes(register_bytes(isa) / lane_bytes),
      along_line(lanes_along_line(step, batch, sweep.length(), lanes)),
      in_sequence(step.sequential || step.serial),
      lane_length(along_line ? sweep.length() / lanes : sweep.length()),
      tail(along_line ? sweep.length() % lanes : 0),
      summary_bytes(Size{step.summary_bytes} * lanes),
      merge_bytes(Size{step.merge_bytes} * lanes),
      fold_bytes(Size{step.fold_bytes} * lanes),
      context_bytes(Size{step.context_bytes} * lanes),
      accumulator_bytes(Size{std::max(step.accumulator_bytes, lane_bytes)} * lanes),
      output_bytes(Size{size_of(step.output)} * lanes),
      state_bytes(Size{step.state_bytes} * lanes),
      progress_bytes(Size{step.progress_bytes} * lanes) {
  Size element_bytes = fold_bytes + output_bytes;
  for (std::size_t k = 0; k < sweep.inputs.size(); ++k) {
    const TreeInput& input = sweep.inputs[k];
    const bool constant = input.array.strides[sweep.axis] == 0 && input.lead == 0 && input.trail == 0;
    input_steps[k] = constant ? 0 : Size{size_of(input.array.type)} * lanes;
    element_bytes += input_steps[k];
    arrays[k] = {size_of(input.array.type), input.array.strides[sweep.axis], input.lead,
                 sweep.length() - input.trail};
  }
  arrays[sweep.inputs.size()] = {size_of(step.output), sweep.output.strides[sweep.axis], 0, sweep.length()};
  chunk_length = lane_length <= whole_lane_bytes / element_bytes
                     ? lane_length
                     : std::max<Size>(chunk_bytes / element_bytes / strip_length, 1) * strip_length;
  chunks = (lane_length + chunk_length - 1) / chunk_length;

  const auto reserve = [&](Size bytes) {
    constexpr Size line = 64;
    const Size offset = scratch_bytes;
    scratch_bytes +=
        (bytes + line - 1) / line * line + line;  // so that equal arrays use different cache sets
    return offset;
  };
  const auto reserve_level = [&](Size nodes) {
    return TreeLevel{reserve(nodes * summary_bytes), reserve(nodes * merge_bytes),
                     reserve(nodes * context_bytes)};
  };
  // The tail is staged after the chunk, so that a lane of one chunk stays whole meanwhile.
  const Size staged = chunk_length + tail;
  for (std::size_t k = 0; k < sweep.inputs.size(); ++k)
    inputs[k] =
        reserve(input_steps[k] == 0 ? Size{size_of(step.inputs[k])} * lanes : staged * input_steps[k]);
  factors = reserve(staged * fold_bytes);
  outputs = reserve(staged * output_bytes);
  of_strips = reserve_level((chunk_length + strip_length - 1) / strip_length);
  of_chunks = reserve_level(chunks);
  of_lanes = reserve_level(lanes + 1);
  accumulators = reserve((chunks + 1) * accumulator_bytes);
  progress = reserve(progress_bytes);
  spare = reserve(std::max({summary_bytes, context_bytes, accumulator_bytes}));
}

}  // namespace bplg::detail::cpu
