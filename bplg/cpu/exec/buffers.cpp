#include <bplg/cpu/exec/buffers.hpp>

namespace bplg::detail::cpu {
namespace {

// The largest second-level cache of a core. Buffers up to this size belong to a thread, and last.
constexpr Size most_thread_bytes = 2 << 20;

// Until their sizes are known, the base of an address is the number of its region.
class Regions {
 public:
  explicit Regions(const Schedule& schedule) : schedule_(schedule) {}

  // Starts again from the beginning of a region.
  void reuse(int region) {
    region_ = region;
    next_ = 0;
  }

  // Goes on after all that a region holds.
  void extend(int region) {
    region_ = region;
    next_ = sizes[region];
  }

  Address take(Size bytes) {
    const Size offset = round_up(next_, alignment);
    next_ = offset + bytes;
    sizes[region_] = std::max(sizes[region_], next_);
    return {region_, offset};
  }

  Place take_plane(Size length, int bytes) {
    const Size lines = schedule_.block_lines;
    const Size line = schedule_.across || lines == 1 ? length * bytes : round_up(length * bytes, 64);
    return {take(lines * line), schedule_.across ? lines * bytes : bytes, schedule_.across ? bytes : line};
  }

  Size sizes[3] = {};

 private:
  const Schedule& schedule_;
  int region_ = 0;
  Size next_ = 0;
};

std::vector<Buffers::Array> describe_arrays(const Sweep& sweep, const Lines& lines, bool across) {
  const Chain& chain = sweep.chain;
  std::vector<Buffers::Array> arrays;
  for (const Operand& operand : arrays_of(sweep)) {
    const std::size_t number = arrays.size();
    const int bytes = size_of(computed_type(operand.type));
    const Size length = operand.shape[chain.axis];
    const Size stride = length == 1 ? size_of(operand.type) : operand.strides[chain.axis];
    const Size line_stride = lines.inner().strides[number];
    bool whole = true;
    if (number < sweep.inputs.size()) {
      whole = chain.lead <= 0 && length + chain.lead >= chain.steps.front().input_length;
    } else if (number < sweep.inputs.size() + sweep.outputs.size()) {
      whole = chain.skip == 0 && length == chain.steps.back().output_length;
    }
    const bool direct = whole && !holds_halves(operand.type) && (across ? line_stride : stride) == bytes;
    arrays.push_back({operand, stride, line_stride, length, bytes, direct, {}});
  }
  return arrays;
}

}  // namespace

Buffers::Buffers(const Sweep& sweep, const Lines& lines, const Schedule& schedule)
    : arrays(describe_arrays(sweep, lines, schedule.across)), steps(schedule.executors.size()) {
  const std::vector<Step>& chain = sweep.chain.steps;
  const std::size_t inputs = sweep.inputs.size();
  const std::size_t outputs = sweep.outputs.size();
  const bool ragged = schedule.across && lines.inner().count % schedule.lanes != 0;
  Regions regions(schedule);
  const auto stage = [&](std::size_t begin, std::size_t end, Size length, bool always) {
    for (std::size_t i = begin; i < end; ++i) {
      if (always || ragged || !arrays[i].direct)
        arrays[i].staged = regions.take_plane(length, arrays[i].bytes);
    }
  };

  // From the output back.
  int here = 1;
  regions.reuse(here);
  stage(inputs, inputs + outputs, chain.back().output_length, false);
  bool states_are_loose = true;  // whether those in region 1 need no alignment
  for (std::size_t i = steps.size(); i-- > 0;) {
    const StepExecutor::Needs& needs = schedule.executors[i]->needs;
    if (i + 1 < steps.size()) {
      const Step& last = *schedule.executors[i]->back;
      regions.reuse(here);
      for (const Member& member : last.cpu->outputs)
        steps[i].outputs.push_back(regions.take_plane(last.output_length, member.bytes));
    }
    regions.reuse(needs.reads_first ? 1 - here : 2);
    steps[i].states = regions.take(needs.states * schedule.block_lines);
    if (steps[i].states.base == 1 && !needs.one_line) states_are_loose = false;
    if (!needs.reads_first) here = 1 - here;
  }
  for (std::size_t i = inputs + outputs; i < arrays.size(); ++i) {
    regions.extend(2);
    stage(i, i + 1, arrays[i].length, false);
  }

  const auto stage_inputs = [&](bool always) {
    regions.reuse(here);
    stage(0, inputs, chain.front().input_length, always);
  };
  writes_early = steps.size() == 1 && here == 0;
  stage_inputs(writes_early);

  const Size* const sizes = regions.sizes;
  const Array& output = arrays[inputs];
  borrows_output = sizes[0] + sizes[1] + sizes[2] > most_thread_bytes && schedule.block_lines == 1 &&
                   inputs == 1 && outputs == 1 && arrays.size() == 2 && output.direct && states_are_loose &&
                   !holds_halves(arrays[0].operand.type) && sizes[1] <= output.length * output.bytes;
  if (borrows_output && here == 0) {
    writes_early = true;
    stage_inputs(true);
  }

  Address starts[3] = {};
  for (const int region : {0, 1, 2}) {
    if (region == 1 && borrows_output) {
      starts[region] = {first_array + static_cast<int>(inputs), 0};
    } else if (sizes[region] != 0) {
      starts[region] = {buffer_base, round_up(bytes, alignment)};
      bytes = starts[region].offset + sizes[region];
    }
  }
  const auto settle = [&](Address& address) { address = starts[address.base] + address.offset; };
  for (Array& array : arrays) settle(array.staged.data);
  for (AroundStep& step : steps) {
    settle(step.states);
    for (Place& place : step.outputs) settle(place.data);
  }
  in_workspace = bytes > most_thread_bytes;
}

}  // namespace bplg::detail::cpu
