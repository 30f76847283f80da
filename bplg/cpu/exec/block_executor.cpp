#include <bplg/cpu/exec/block_executor.hpp>
#include <bplg/cpu/kernels/copy.hpp>

#include <algorithm>

namespace bplg::detail::cpu {

BlockExecutor::BlockExecutor(const Sweep& sweep, const Lines& lines, const Schedule& schedule,
                             const Buffers& buffers)
    : chain_(sweep.chain),
      inner_(lines.inner()),
      schedule_(schedule),
      buffers_(buffers),
      inputs_(sweep.inputs.size()),
      results_end_(inputs_ + sweep.outputs.size()) {
  // The calls of a larger block are long enough to hide their cost, and their command list would crowd the
  // cache.
  constexpr Size most_recorded_bytes = 128 << 10;
  const auto is_large = [&](const Buffers::Array& array) {
    return array.length * array.bytes > most_recorded_bytes / schedule.block_lines;
  };
  if (buffers.bytes > 4 * most_recorded_bytes ||
      std::any_of(buffers.arrays.begin(), buffers.arrays.end(), is_large))
    return;
  for (const bool full : {false, true}) {
    if (full ? inner_.count < schedule.block_lines : inner_.count % schedule.block_lines == 0) continue;
    issue_calls(Caller(lists_[full][0]), {}, full, false);
    if (buffers.writes_early) issue_calls(Caller(lists_[full][1]), {}, full, true);
  }
}

Size BlockExecutor::table_bytes() const {
  Size bytes = 0;
  for (const auto& pair : lists_) bytes += pair[0].bytes() + pair[1].bytes();
  return bytes;
}

void BlockExecutor::issue_calls(const Caller& caller, const ThreadTeam& team, bool full,
                                bool stages_input) const {
  const Size lines = full ? schedule_.block_lines : inner_.count % schedule_.block_lines;
  Block block{caller, team, lines, schedule_.across ? round_up(lines, schedule_.lanes) : lines,
              inner_.problem};
  const auto in_memory = [&](std::size_t i) {
    const Buffers::Array& array = buffers_.arrays[i];
    return Place{{first_array + static_cast<int>(i), 0}, array.stride, array.line_stride};
  };
  const auto is_direct = [&](std::size_t i) {
    return buffers_.arrays[i].direct && lines == block.padded_lines && !(i < inputs_ && stages_input);
  };

  Places ends;
  for (std::size_t i = 0; i < buffers_.arrays.size(); ++i) {
    const bool is_input = i < inputs_;
    ends.each[i] = is_direct(i) ? in_memory(i).moved(is_input ? -chain_.lead : 0) : buffers_.arrays[i].staged;
    if (!is_direct(i) && (is_input || i >= results_end_)) gather(i, in_memory(i), block);
  }

  Places beside;
  block.to = ends.each;
  block.beside = beside.each;
  for (std::size_t i = 0; i < schedule_.executors.size(); ++i) {
    const Buffers::AroundStep& around = buffers_.steps[i];
    const StepExecutor& executor = *schedule_.executors[i];
    block.from = block.to;
    block.to = around.outputs.empty() ? ends.each + inputs_ : around.outputs.data();
    Place* next = beside.each;
    for (const Step* step = executor.front; step <= executor.back; ++step) {
      for (const int number : step->beside) *next++ = ends.each[results_end_ + number];
    }
    block.states = around.states;
    executor.run(block);
  }

  for (std::size_t i = inputs_; i < results_end_; ++i) {
    if (!is_direct(i)) scatter(i, in_memory(i), block);
  }
}

void BlockExecutor::gather(std::size_t number, const Place& from, const Block& block) const {
  const Buffers::Array& array = buffers_.arrays[number];
  const bool is_input = number < inputs_;
  const Size lead = is_input ? chain_.lead : 0;
  const Size length = is_input ? chain_.steps.front().input_length : array.length;
  const Size begin = std::clamp<Size>(lead, 0, length);
  const Size end = std::clamp<Size>(lead + array.length, begin, length);
  const Size lines = block.lines;
  const Size padded = block.padded_lines;

  if (begin < end) {
    block.call([&array, isa = schedule_.isa, source = from.moved(begin - lead),
                target = array.staged.moved(begin), rows = end - begin, lines, padded](const Frame& frame) {
      load_values(isa, array.operand.type, frame(source), frame(target), rows, lines);
      if (lines < padded) repeat_last_line(frame(target), rows, lines, padded, array.bytes);
    });
  }
  if (end - begin == length) return;
  const std::byte* const fill =
      chain_.fill.empty() ? nullptr : &chain_.fill[chain_.steps.front().cpu->inputs[number].offset];
  block.call([&array, fill, begin, end, length, padded](const Frame& frame) {
    fill_values(fill, frame(array.staged), begin, padded, array.bytes);
    fill_values(fill, frame(array.staged.moved(end)), length - end, padded, array.bytes);
  });
}

void BlockExecutor::scatter(std::size_t number, const Place& to, const Block& block) const {
  const Buffers::Array& array = buffers_.arrays[number];
  block.call([&array, isa = schedule_.isa, from = array.staged.moved(chain_.skip), to,
              lines = block.lines](const Frame& frame) {
    store_values(isa, array.operand.type, frame(from), frame(to), array.length, lines);
  });
}

}  // namespace bplg::detail::cpu
