// Threads take blocks of lines. Lines that are strided or have 16 bits go through a buffer.
#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/task_memory.hpp>
#include <bplg/cpu/kernels/copy.hpp>
#include <bplg/cpu/kernels/line_loop.hpp>
#include <bplg/cpu/plan/line.hpp>

namespace bplg::detail::cpu {
namespace {

// A block has as many lines as a transpose takes at once, if they stay in the second-level cache.
constexpr Size most_block_lines = 16;
constexpr Size cached_block_bytes = 256 << 10;

class LineTask final : public Task {
 public:
  LineTask(const Sweep& sweep, Isa isa)
      : sweep_(sweep),
        step_(sweep_.chain.steps.front()),
        lines_(sweep_, most_block_lines),
        isa_(isa),
        loop_(step_.line->loop_for(isa)),
        scratch_bytes_(
            round_up(step_.line->scratch_bytes(step_.object.data(), step_.input_length), cache_line_bytes)) {
    const Size line_bytes = step_.input_length * step_.input.bytes;
    // An odd number of cache lines apart, the lines of a buffer fall in different sets.
    pitch_ = (divide_up(line_bytes, cache_line_bytes) | 1) * cache_line_bytes;
    block_lines_ = std::clamp<Size>(cached_block_bytes / line_bytes, 1,
                                    std::min(most_block_lines, lines_.inner().count));
    run_blocks_ = divide_up(lines_.inner().count, block_lines_);
    const bool buffers = !is_direct(sweep_.inputs.front()) || !is_direct(sweep_.outputs.front());
    memory_ = TaskMemory(scratch_bytes_ + (buffers ? block_lines_ * pitch_ : 0), lines_.count() * line_bytes,
                         sweep_.scratch_offset);
  }

  void run(std::byte* const* slots, const Run& run) const override {
    memory_.for_ranges(slots, run, run_blocks_ * lines_.runs(), [&](Size begin, Size end, std::byte* memory) {
      for (Size block = begin; block < end; ++block) run_block(slots, block, memory);
    });
  }

  std::vector<PassInfo> passes() const override {
    PassInfo info{step_.name, {}, step_.policy.source, text(name_of(isa_), ", a whole line at a time")};
    info.vector_bytes = register_bytes(isa_);
    return {info};
  }

  std::size_t workspace_bytes() const override { return memory_.workspace_bytes(); }

  std::size_t table_bytes() const override { return 0; }

 private:
  bool is_direct(const Operand& array) const {
    return !holds_halves(array.type) && array.strides[sweep_.chain.axis] == step_.input.bytes;
  }

  void run_block(std::byte* const* slots, Size block, std::byte* memory) const {
    const Lines::Axis& inner = lines_.inner();
    const Size first = block % run_blocks_ * block_lines_;
    std::uintptr_t offsets[2] = {};
    lines_.seek(block / run_blocks_, offsets);
    inner.move(first, offsets);
    const auto plane_of = [&](const Operand& array, int number) {
      return Plane{slots[array.slot] + array.offset + static_cast<Size>(offsets[number]),
                   array.strides[sweep_.chain.axis], inner.strides[number]};
    };

    const Operand& in = sweep_.inputs.front();
    const Operand& out = sweep_.outputs.front();
    const Plane from = plane_of(in, 0), to = plane_of(out, 1);
    const Plane buffer{memory + scratch_bytes_, step_.input.bytes, pitch_};
    const LineCall call{step_.object.data(),
                        is_direct(in) ? from : buffer,
                        is_direct(out) ? to : buffer,
                        step_.input_length,
                        std::min(block_lines_, inner.count - first),
                        memory};
    if (!is_direct(in)) load_values(isa_, in.type, from, buffer, call.length, call.lines);
    loop_(&call);
    if (!is_direct(out)) store_values(isa_, out.type, buffer, to, call.length, call.lines);
  }

  const Sweep sweep_;
  const Step& step_;
  const Lines lines_;
  const Isa isa_;
  const LineEntry loop_;
  const Size scratch_bytes_;
  Size pitch_ = 0, block_lines_ = 0, run_blocks_ = 0;
  TaskMemory memory_;
};

}  // namespace

Tasks lower_line(const Sweep& sweep, Isa isa) {
  Tasks tasks;
  tasks.push_back(std::make_unique<LineTask>(sweep, isa));
  return tasks;
}

}  // namespace bplg::detail::cpu
