#include <bplg/cpu/exec/tree_schedule.hpp>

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

TreeLoops loops_of(const Step& step, Isa isa) {
  if (step.tree.cpu == nullptr) {
    fail<DeviceError>("nvcc cannot compile ", step.name,
                      " for the CPU; plan it in a file that the host compiler builds, or run it on a GPU");
  }
  const TreeLoops loops = step.tree.cpu->loops(isa);
  if (loops.lanes == 0) fail_not_built(isa, step.name);
  return loops;
}

bool lanes_along_line(const Step& step, const TreeBatch& batch, const TreeLoops& loops) {
  const Policy::Lanes wanted = step.policy.policy.lanes;
  const Size length = step.input_length;
  if (step.tree.in_sequence() || !loops.shifts || length < loops.lanes) return false;
  if (wanted != Policy::Lanes::automatic) return wanted == Policy::Lanes::line;
  if (batch.problems < loops.lanes) return batch.problems * (length / loops.lanes + joining_cost) < length;
  return !batch.interleaved && length > long_line;
}

}  // namespace

TreeSchedule::TreeSchedule(const Sweep& lines, std::size_t step_number, Isa set)
    : sweep(lines),
      step(lines.chain.steps[step_number]),
      batch(lines),
      isa(set),
      loops(loops_of(step, set)),
      length(step.input_length),
      inputs(static_cast<int>(lines.inputs.size())),
      has_codes(lines.outputs.size() > step.output.arrays.size()),
      along_line(lanes_along_line(step, batch, loops)),
      in_sequence(step.tree.in_sequence()),
      lane_length(along_line ? length / loops.lanes : length),
      tail(along_line ? length % loops.lanes : 0) {
  std::vector<Operand> operands = arrays_of(sweep);
  if (has_codes) operands.pop_back();
  const auto pack_bytes = [&](std::size_t k) {
    return Size{size_of(computed_type(operands[k].type))} * loops.lanes;
  };
  Size element_bytes = loops.fold_bytes;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& array = operands[k];
    const Size stride = array.strides[sweep.chain.axis];
    const Size limit = array.lead + array.shape[sweep.chain.axis];
    const bool constant =
        k < sweep.inputs.size() ? stride == 0 && array.lead == 0 && limit == length : step.tree.reduces;
    arrays.push_back({size_of(array.type), stride, array.lead, limit,
                      size_of(array.type) / facts(array.type).alignment,
                      lane_movers(isa, array.type, loops.lane_bytes), 0, constant ? 0 : pack_bytes(k)});
    element_bytes += arrays.back().staged_step;
  }
  chunk_length = lane_length <= (step.tree.reduces || (step.tree.causal && along_line) ? chunk_bytes
                                                                                       : whole_lane_bytes) /
                                    element_bytes
                     ? lane_length
                     : std::max<Size>(chunk_bytes / element_bytes / strip_length, 1) * strip_length;
  chunks = divide_up(lane_length, chunk_length);
  if (step.tree.has_circuit) strip_length = chunk_length;

  const auto reserve = [&](Size bytes) {
    const Size offset = scratch_bytes;
    // A line more, so that equal arrays use different cache sets.
    scratch_bytes += round_up(bytes, cache_line_bytes) + cache_line_bytes;
    return offset;
  };
  const auto reserve_level = [&](Size nodes) {
    return TreeLevel{reserve(nodes * loops.summary_bytes), reserve(nodes * loops.merge_bytes),
                     reserve(nodes * loops.context_bytes)};
  };
  // The tail is staged after the chunk, so that a lane of one chunk stays whole meanwhile.
  const Size staged = chunk_length + tail;
  for (std::size_t k = 0; k < arrays.size(); ++k)
    arrays[k].staged = reserve(std::max(staged * arrays[k].staged_step, pack_bytes(k)));
  factors = reserve(staged * loops.fold_bytes);
  of_strips = reserve_level(divide_up(chunk_length, strip_length));
  of_chunks = chunks == 1 ? of_strips : reserve_level(chunks);
  of_prefix = reserve_level(1);
  of_lanes = reserve_level(loops.lanes + 1);
  accumulators = reserve((chunks + 1) * loops.accumulator_bytes);
  progress = reserve(loops.progress_bytes);
  spare = reserve(std::max({loops.summary_bytes, loops.context_bytes, loops.accumulator_bytes}));
}

}  // namespace bplg::detail::cpu
