// A sweep as a task: its lines are cut into blocks, and each block goes through the whole chain while it is
// in cache. The cuts are fixed by the plan, so the bits of a result do not depend on which thread takes a
// block.
#include <bplg/cpu/buffers.hpp>
#include <bplg/cpu/copy.hpp>
#include <bplg/cpu/lower.hpp>
#include <bplg/cpu/threads.hpp>

namespace bplg::detail::cpu {
namespace {

// A small plan runs on the stack, and so allocates nothing even the first time.
constexpr Size stack_bytes = 16 << 10;

// The workspace is sized before the thread count is known. This many threads can each have buffers in it.
constexpr Size most_workspace_shares = 16;

// The bytes that an array's elements span, from its first address.
Range extent_of(const Operand& operand) {
  Range extent{0, size_of(operand.type)};
  for (int axis = 0; axis < operand.shape.size(); ++axis) {
    const Size reach = std::max<Size>(operand.shape[axis] - 1, 0) * operand.strides[axis];
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

class SweepTask final : public Task {
 public:
  SweepTask(Sweep sweep, Isa isa)
      : sweep_(std::move(sweep)),
        lines_(sweep_, lanes_of(sweep_.chain, isa)),
        schedule_(schedule(sweep_.chain, lines_, isa)),
        buffers_(sweep_, lines_, schedule_),
        inputs_(sweep_.inputs.size()),
        results_end_(inputs_ + sweep_.outputs.size()),
        run_blocks_(divide_up(lines_.inner().count, schedule_.block_lines)),
        blocks_(run_blocks_ * lines_.runs()) {
    for (const auto& runner : schedule_.runners) {
      scratch_bytes_ = std::max(scratch_bytes_, round_up(runner->needs.scratch, alignment));
      shares_lines_ = shares_lines_ || runner->needs.shares;
    }
    for (std::size_t i = 0; i < results_end_; ++i) {
      const Buffers::Array& array = buffers_.arrays[i];
      data_bytes_ = std::max(data_bytes_, lines_.count() * array.length * size_of(array.operand.type));
      extents_.push_back(extent_of(array.operand));
    }
    from_ahead_ = distance_ahead(buffers_.arrays.front());
    to_ahead_ = distance_ahead(buffers_.arrays[inputs_]);
    buffer_stride_ = round_up(buffers_.bytes, alignment);
    thread_bytes_ = scratch_bytes_ + (buffers_.in_workspace ? 0 : buffer_stride_);
    if (buffers_.in_workspace && !shares_lines_) {
      const Size most = std::min(blocks_, most_workspace_shares);
      workspace_shares_ = std::clamp<Size>((data_bytes_ - alignment) / buffer_stride_, 1, most);
    }
  }

  Size thread_bytes() const { return thread_bytes_; }

  // Makes this task allocate the scratch of a later one, so that a failure comes before anything is written.
  void reserve(Size bytes) { thread_bytes_ = std::max(thread_bytes_, bytes); }

  void run(std::byte* const* slots, const Run& run) const override {
    const int threads = run.threads == 1 ? 1 : useful_threads(run.threads, data_bytes_);
    if (threads == 1 && thread_bytes_ <= stack_bytes) {
      alignas(alignment) std::byte stack[stack_bytes];
      return run_blocks(slots, {0, blocks_}, 0, {1, stack, 0});
    }
    const ThreadScratch scratch(threads, thread_bytes_);
    const Size stride = scratch.of(1) - scratch.of(0);
    // Threads take blocks of their own if there are enough to keep them evenly busy.
    const bool even = !buffers_.in_workspace && (blocks_ % threads == 0 || blocks_ >= Size{4} * threads);
    if (blocks_ == 1 || (shares_lines_ && !even))
      return run_blocks(slots, {0, blocks_}, 0, {threads, scratch.of(0), stride});
    const Size shares = buffers_.in_workspace ? std::min<Size>(threads, workspace_shares_) : threads;
    parallel_for(static_cast<int>(shares), blocks_, [&](Size begin, Size end, int share) {
      run_blocks(slots, {begin, end}, share, {1, scratch.of(share), 0});
    });
  }

  std::vector<PassInfo> passes() const override;

  std::size_t workspace_bytes() const override {
    if (!buffers_.in_workspace) return 0;
    const Size slack = aligns_workspace() ? alignment : 0;
    return sweep_.scratch_offset + slack + (workspace_shares_ - 1) * buffer_stride_ + buffers_.bytes;
  }

  std::size_t table_bytes() const override {
    std::size_t bytes = 0;
    for (const auto& runner : schedule_.runners) bytes += runner->needs.tables;
    for (const Step& step : sweep_.chain.steps) {
      for (const TableCopy& table : step.tables) bytes += table.contents->size();
    }
    return bytes;
  }

 private:
  using Regions = std::byte* [3];

  // Data from main memory is prefetched a block ahead, if the second-level cache has room for that. It gains
  // a tenth there, and costs as much on data that is in any cache.
  Size distance_ahead(const Buffers::Array& array) const {
    constexpr Size cache_bytes = 512 << 10;
    constexpr Size uncached_bytes = 8 << 20;
    const bool helps = array.direct && blocks_ > 1 && data_bytes_ > uncached_bytes &&
                       8 * schedule_.block_lines * array.length * array.bytes <= cache_bytes;
    return helps ? schedule_.block_lines * array.line_stride : 0;
  }

  // Values may lie anywhere, and a runner that takes one line at a time aligns its own states.
  bool aligns_workspace() const {
    return std::any_of(schedule_.runners.begin(), schedule_.runners.end(), [](const auto& runner) {
      return runner->needs.states > 0 && !runner->needs.one_line;
    });
  }

  std::byte* buffers_of(std::byte* const* slots, int share, const Crew& crew) const {
    if (!buffers_.in_workspace) return crew.scratch + scratch_bytes_;
    std::byte* const first = slots[workspace_slot] + sweep_.scratch_offset + share * buffer_stride_;
    return first + (aligns_workspace() ? -reinterpret_cast<std::uintptr_t>(first) % alignment : 0);
  }

  bool input_overlaps_output(std::byte* const* origins) const {
    for (std::size_t in = 0; in < inputs_; ++in) {
      for (std::size_t out = inputs_; out < results_end_; ++out) {
        const auto distance = static_cast<Size>(reinterpret_cast<std::uintptr_t>(origins[out]) -
                                                reinterpret_cast<std::uintptr_t>(origins[in]));
        if (distance + extents_[out].begin < extents_[in].end &&
            extents_[in].begin < distance + extents_[out].end)
          return true;
      }
    }
    return false;
  }

  void run_blocks(std::byte* const* slots, Range blocks, int share, const Crew& crew) const {
    const std::size_t count = buffers_.arrays.size();
    std::byte* const buffers = buffers_of(slots, share, crew);
    Regions regions = {buffers + buffers_.offsets[0], buffers + buffers_.offsets[1],
                       buffers + buffers_.offsets[2]};
    const auto find_origins = [&](std::byte** origins) {
      for (std::size_t i = 0; i < count; ++i)
        origins[i] = slots[buffers_.arrays[i].operand.slot] + buffers_.arrays[i].operand.offset;
    };
    std::byte* origins[max_slots];
    find_origins(origins);
    const bool stages_input = buffers_.writes_early && input_overlaps_output(origins);

    const Lines::Axis& inner = lines_.inner();
    Size run = blocks.begin == 0 ? 0 : blocks.begin / run_blocks_;
    Size line = (blocks.begin - run * run_blocks_) * schedule_.block_lines;
    Size problem = lines_.seek(run, origins);
    Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): clearing it costs a small plan a tenth
    block.problem_step = inner.problem;
    block.crew = crew;
    for (Size number = blocks.begin; number < blocks.end; ++number, line += schedule_.block_lines) {
      if (line >= inner.count) {
        line = 0;
        find_origins(origins);
        problem = lines_.seek(++run, origins);
      }
      block.lines = block.padded_lines = std::min(schedule_.block_lines, inner.count - line);
      if (schedule_.across) block.padded_lines = (block.lines + schedule_.lanes - 1) & -Size{schedule_.lanes};
      block.problem = problem + line * inner.problem;
      Planes memory;
      for (std::size_t i = 0; i < count; ++i) {
        const Buffers::Array& array = buffers_.arrays[i];
        memory.each[i] = {origins[i] + line * array.line_stride, array.stride, array.line_stride};
      }
      if (buffers_.borrows_output) regions[1] = memory.each[inputs_].data;
      run_block(block, memory, regions, stages_input);
    }
  }

  static Plane plane_at(const Buffers::Place& place, const Regions& regions) {
    return {regions[place.region] + place.offset, place.row, place.tile};
  }

  void run_block(Block& block, const Planes& memory, const Regions& regions, bool stages_input) const {
    const Chain& chain = sweep_.chain;
    const bool full = block.lines == block.padded_lines;
    Planes ends;
    for (std::size_t i = 0; i < buffers_.arrays.size(); ++i) {
      const Buffers::Array& array = buffers_.arrays[i];
      const bool is_input = i < inputs_;
      if (array.direct && full && !(is_input && stages_input)) {
        ends.each[i] = moved(memory.each[i], is_input ? -chain.lead : 0);
      } else {
        ends.each[i] = plane_at(array.staged, regions);
        if (is_input || i >= results_end_) gather(i, memory.each[i], ends.each[i], block);
      }
    }

    Planes between[2];
    Planes beside;
    block.to = ends.each;
    block.beside = beside.each;
    for (std::size_t i = 0; i < chain.steps.size(); ++i) {
      const Buffers::AroundStep& around = buffers_.steps[i];
      block.from = block.to;
      block.to = around.outputs.empty() ? ends.each + inputs_ : between[i % 2].each;
      for (std::size_t m = 0; m < around.outputs.size(); ++m)
        between[i % 2].each[m] = plane_at(around.outputs[m], regions);
      for (std::size_t m = 0; m < chain.steps[i].beside.size(); ++m)
        beside.each[m] = ends.each[results_end_ + chain.steps[i].beside[m]];
      block.from_ahead = i == 0 ? from_ahead_ : 0;
      block.to_ahead = around.outputs.empty() ? to_ahead_ : 0;
      block.states = plane_at(around.states, regions).data;
      schedule_.runners[i]->run(block);
    }

    for (std::size_t i = inputs_; i < results_end_; ++i) {
      if (!buffers_.arrays[i].direct || !full) scatter(i, ends.each[i], memory.each[i], block);
    }
  }

  void gather(std::size_t number, const Plane& from, const Plane& to, const Block& block) const {
    const Chain& chain = sweep_.chain;
    const Buffers::Array& array = buffers_.arrays[number];
    const bool is_input = number < inputs_;
    const Size lead = is_input ? chain.lead : 0;
    const Size length = is_input ? chain.steps.front().input_length : array.length;
    const Size begin = std::clamp<Size>(lead, 0, length);
    const Size end = std::clamp<Size>(lead + array.length, begin, length);
    if (begin < end && is_narrow(array.operand.type)) {
      widen_values(array.operand.type, moved(from, begin - lead), moved(to, begin), end - begin, block.lines);
    } else if (begin < end) {
      copy_values(schedule_.isa, moved(from, begin - lead), moved(to, begin), end - begin, block.lines,
                  array.bytes);
    }
    if (block.lines < block.padded_lines)
      repeat_last_line(moved(to, begin), end - begin, block.lines, block.padded_lines, array.bytes);
    if (end - begin == length) return;
    const std::byte* const fill =
        chain.fill.empty() ? nullptr : &chain.fill[chain.steps.front().cpu->inputs[number].offset];
    fill_values(fill, to, begin, block.padded_lines, array.bytes);
    fill_values(fill, moved(to, end), length - end, block.padded_lines, array.bytes);
  }

  void scatter(std::size_t number, const Plane& from, const Plane& to, const Block& block) const {
    const Buffers::Array& array = buffers_.arrays[number];
    const Plane first = moved(from, sweep_.chain.skip);
    if (is_narrow(array.operand.type))
      return narrow_values(array.operand.type, first, to, array.length, block.lines);
    copy_values(schedule_.isa, first, to, array.length, block.lines, array.bytes);
  }

  const Sweep sweep_;
  const Lines lines_;
  const Schedule schedule_;
  const Buffers buffers_;
  const std::size_t inputs_, results_end_;  // among the arrays
  const Size run_blocks_, blocks_;
  std::vector<Range> extents_;
  Size data_bytes_ = 0, scratch_bytes_ = 0, buffer_stride_ = 0, thread_bytes_ = 0, workspace_shares_ = 1;
  Size from_ahead_ = 0, to_ahead_ = 0;
  bool shares_lines_ = false;
};

std::vector<PassInfo> SweepTask::passes() const {
  const std::string lanes = text(name_of(schedule_.isa), ", ", schedule_.lanes, " lanes ",
                                 schedule_.across ? "across lines" : "along a line");
  std::vector<PassInfo> all;
  for (std::size_t i = 0; i < schedule_.runners.size(); ++i) {
    const Step& step = sweep_.chain.steps[i];
    std::vector<Runner::Pass> own = schedule_.runners[i]->passes;
    if (step.kind == Kind::split) std::reverse(own.begin(), own.end());
    for (Runner::Pass& pass : own) {
      if (all.empty() || &pass != own.data()) all.push_back({"", {}, step.policy.source, lanes});
      PassInfo& info = all.back();
      if (step.kind == Kind::split) std::reverse(pass.radices.begin(), pass.radices.end());
      info.steps += (info.steps.empty() ? "" : ", ") + step.name;
      info.radices.insert(info.radices.end(), pass.radices.begin(), pass.radices.end());
      if (!pass.detail.empty() && info.detail.find(pass.detail) == std::string::npos)
        info.detail += "; " + pass.detail;
      if (step.kind != Kind::map && step.kind != Kind::route) info.source = step.policy.source;
    }
  }
  return all;
}

}  // namespace

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps) {
  const Isa isa = chosen_isa();
  std::vector<std::unique_ptr<const Task>> tasks;
  SweepTask* first = nullptr;
  for (const Sweep& sweep : sweeps) {
    auto task = std::make_unique<SweepTask>(sweep, isa);
    if (first == nullptr) first = task.get();
    first->reserve(task->thread_bytes());
    tasks.push_back(std::move(task));
  }
  return tasks;
}

}  // namespace bplg::detail::cpu
