// Where the values lie between the passes of a sweep.
#include <bplg/gpu/plan/phases.hpp>
#include <bplg/ir/batch.hpp>

#include <algorithm>
#include <array>

namespace bplg::detail::gpu {
namespace {

// The output can serve as scratch, once the input, which it may be, has been read.
enum class Buffer { output, first_scratch, second_scratch };
using Buffers = std::vector<Buffer>;

// What a pass leaves for the next.
struct Result {
  ValueType type;
  Size length;
};

Result result_of(const PassPlan& pass) {
  const StagePlan& last = pass.stages.back();
  const bool in_parts = pass.cut.write && last.after.empty();
  return {last.written_type(), in_parts ? last.output_length * pass.cut.parts : last.written_length()};
}

std::vector<ArrayPlan> arrays_of(const std::vector<Operand>& operands, int axis) {
  std::vector<ArrayPlan> arrays;
  arrays.reserve(operands.size());
  for (const Operand& operand : operands) arrays.push_back(array_of(operand, axis));
  return arrays;
}

// The output's memory as a buffer for a result, whose values may each take several of its elements.
std::vector<ArrayPlan> in_output(const Sweep& sweep, const Result& result) {
  const int axis = sweep.chain.axis;
  ArrayPlan array = array_of(sweep.outputs.front(), axis);
  const int pieces = result.type.bytes / array.stored.bytes;
  if (sweep.outputs.size() > 1 || !sweep.beside.empty() || holds_halves(array.operand.type) ||
      result.type.bytes % array.stored.bytes != 0 || result.length * pieces > array.length) {
    return {};
  }
  const Size stride = array.operand.strides[axis];
  array.operand.strides[axis] *= pieces;
  array.length = result.length;
  if (pieces == 1 || stride == array.stored.bytes) {
    array.stored = result.type;
    return {array};
  }
  std::vector<ArrayPlan> arrays(pieces, array);
  for (int piece = 0; piece < pieces; ++piece) arrays[piece].operand.offset += piece * stride;
  return arrays;
}

ArrayPlan in_scratch(const Sweep& sweep, const Result& result, Size offset) {
  Operand operand = sweep.outputs.front();
  operand.slot = workspace_slot;
  operand.offset = offset;
  operand.shape[sweep.chain.axis] = result.length;
  operand.strides = dense_strides(operand.shape, operand.strides);
  for (int axis = 0; axis < operand.shape.size(); ++axis) operand.strides[axis] *= result.type.bytes;
  return {operand, result.type, 16, result.length, {}, true};
}

class Placer {
 public:
  explicit Placer(const std::vector<PassPlan>& passes)
      : passes_(passes), sweep_(passes.front().first_sweep()) {}

  // The buffer of each pass's result, from those `allowed`; the last is the output. Empty if they will not
  // do.
  Buffers choose(const Buffers& allowed) const {
    // The ways to get each pass's result into each buffer. The input counts as being in the output.
    std::array<std::optional<Buffers>, 3> ways{Buffers{}};
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      std::array<std::optional<Buffers>, 3> next;
      for (const Buffer buffer : i + 1 == passes_.size() ? Buffers{Buffer::output} : allowed) {
        if (buffer == Buffer::output && i + 1 < passes_.size() &&
            in_output(sweep_, result_of(passes_[i])).empty())
          continue;
        for (int from = 0; from < 3; ++from) {
          if (!ways[from] || (from == static_cast<int>(buffer) && !stays(i))) continue;
          std::optional<Buffers>& way = next[static_cast<int>(buffer)];
          if (way && from != static_cast<int>(buffer)) continue;
          way = ways[from];
          way->push_back(buffer);
        }
        if (must_stay(i) && !ways[static_cast<int>(buffer)]) next[static_cast<int>(buffer)].reset();
      }
      ways = next;
    }
    return ways[static_cast<int>(Buffer::output)].value_or(Buffers{});
  }

 private:
  // Whether pass i can write where it reads.
  bool stays(std::size_t i) const {
    if (!passes_[i].works_in_place()) return false;
    const Result after = result_of(passes_[i]);
    const int output_bytes = size_of(sweep_.outputs.front().type);
    if (i == 0) return passes_.size() == 1 || after.type.bytes == output_bytes;
    const Result before = result_of(passes_[i - 1]);
    if (i + 1 == passes_.size()) return before.type.bytes == output_bytes;
    return before.type.bytes == after.type.bytes && before.length == after.length;
  }

  // A stencil that updates only some elements has to.
  bool must_stay(std::size_t i) const {
    const StagePlan& stage = passes_[i].stages.front();
    return stage.work == StagePlan::Work::stencil && stage.works_in_place();
  }

  const std::vector<PassPlan>& passes_;
  const Sweep& sweep_;
};

// One scratch array will do if a route scatters its results to where the network after it leaves its parts.
// That halves the workspace, at the price of writes that only the second-level cache puts together.
Buffers choose_reordered(std::vector<PassPlan>& passes) {
  std::vector<PassPlan> changed = passes;
  for (std::size_t i = 1; i < changed.size(); ++i) {
    PassPlan& pass = changed[i];
    pass.reads_reordered = pass.cut.read && !pass.works_in_place() && pass.leader()->kind == Kind::merge &&
                           !changed[i - 1].cut.read &&
                           result_of(changed[i - 1]).length == pass.leader()->input_length &&
                           pass.leader()->input_length < Size{1} << 32;
  }
  Buffers buffers = Placer(changed).choose({Buffer::first_scratch});
  if (!buffers.empty()) std::move(changed.begin(), changed.end(), passes.begin());
  return buffers;
}

void append_copy_pass(std::vector<PassPlan>& passes) {
  const Result result = result_of(passes.back());
  PassPlan copy;
  copy.thread_bytes = passes.back().thread_bytes;
  copy.stages = {copy_stage(passes.back().last_sweep(), result.type, result.length)};
  StagePlan& stage = copy.stages.front();
  stage.chunk = std::min(result.length, passes.back().stages.front().chunk);
  copy.cut.parts = divide_up(stage.nodes, stage.chunk);
  copy.reads_input = passes.back().writes_output = false;
  passes.push_back(std::move(copy));
}

// Whether an input can be the same memory as an output. A caller's array is never the workspace.
bool may_alias(const Sweep& sweep) {
  return std::any_of(sweep.inputs.begin(), sweep.inputs.end(), [&](const Operand& in) {
    return std::any_of(sweep.outputs.begin(), sweep.outputs.end(), [&](const Operand& out) {
      return in.slot == out.slot || (in.slot != workspace_slot && out.slot != workspace_slot);
    });
  });
}

}  // namespace

Size place_arrays(std::vector<PassPlan>& passes) {
  const Sweep& sweep = passes.front().first_sweep();
  const Sweep& last = passes.back().last_sweep();
  Buffers buffers;
  if (passes.size() == 1 && passes.front().cut.parts > 1 && !passes.front().works_in_place() &&
      may_alias(sweep)) {
    append_copy_pass(passes);
  }
  if (passes.size() == 1) buffers = {Buffer::output};
  for (const Buffers& allowed : {Buffers{Buffer::output}, Buffers{Buffer::first_scratch},
                                 Buffers{Buffer::first_scratch, Buffer::output}}) {
    if (buffers.empty()) buffers = Placer(passes).choose(allowed);
  }
  if (buffers.empty()) buffers = choose_reordered(passes);
  if (buffers.empty()) buffers = Placer(passes).choose({Buffer::first_scratch, Buffer::second_scratch});

  std::array<Size, 3> bytes{};
  for (std::size_t i = 0; i + 1 < passes.size(); ++i) {
    const Result result = result_of(passes[i]);
    Size& most = bytes[static_cast<int>(buffers[i])];
    most = std::max(most, checked_count(in_scratch(sweep, result, 0).operand.shape) * result.type.bytes);
  }
  const Size first_bytes = bytes[static_cast<int>(Buffer::first_scratch)];
  const Size second_bytes = bytes[static_cast<int>(Buffer::second_scratch)];
  const Size second_offset = sweep.scratch_offset + divide_up(first_bytes, 256) * 256;

  passes.front().inputs = arrays_of(sweep.inputs, sweep.chain.axis);
  passes.back().outputs = arrays_of(last.outputs, last.chain.axis);
  for (std::size_t i = 0; i + 1 < passes.size(); ++i) {
    const Result result = result_of(passes[i]);
    const Size offset = buffers[i] == Buffer::first_scratch ? sweep.scratch_offset : second_offset;
    passes[i].outputs = buffers[i] == Buffer::output ? in_output(sweep, result)
                                                     : std::vector{in_scratch(sweep, result, offset)};
    if (const Cut& cut = passes[i + 1].cut; passes[i + 1].reads_reordered) {
      DigitsPlan& order = passes[i].outputs.front().order = cut.write->start;
      order.push_back({result.length / cut.parts, 1});
    }
    passes[i + 1].inputs = passes[i].outputs;
  }
  if (second_bytes > 0) return second_offset + second_bytes;
  return first_bytes > 0 ? sweep.scratch_offset + first_bytes : 0;
}

}  // namespace bplg::detail::gpu
