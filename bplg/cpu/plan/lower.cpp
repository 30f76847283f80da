// A sweep as a task: its lines are cut into blocks, and the blocks are divided among threads. The cuts are
// fixed by the plan, so the bits of a result do not depend on which thread takes a block.
#include <bplg/cpu/exec/block_executor.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/plan/lower.hpp>
#include <bplg/cpu/plan/schedule.hpp>
#include <bplg/cpu/plan/short_lines.hpp>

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

// What decides a task's scratch.
struct Demand {
  Size thread_bytes = 0, data_bytes = 0;

  bool needs_heap(int threads) const {
    return thread_bytes > stack_bytes || (threads > 1 && useful_threads(threads, data_bytes) > 1);
  }
};

// Allocates the scratch of the tasks after it, so that a failure comes before anything is written.
class Reservation final : public Task {
 public:
  explicit Reservation(Demand demand) : demand_(demand) {}

  void run(std::byte* const* /*slots*/, const Run& run) const override {
    if (!demand_.needs_heap(run.threads)) return;
    const ThreadScratch kept(useful_threads(run.threads, demand_.data_bytes), demand_.thread_bytes);
  }

  std::vector<PassInfo> passes() const override { return {}; }
  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override { return 0; }

 private:
  Demand demand_;
};

class SweepTask final : public Task {
 public:
  SweepTask(Sweep sweep, Isa isa)
      : sweep_(std::move(sweep)),
        lines_(sweep_, lanes_of(sweep_.chain, isa)),
        schedule_(schedule(sweep_.chain, lines_, isa)),
        buffers_(sweep_, lines_, schedule_),
        executor_(sweep_, lines_, schedule_, buffers_),
        inputs_(sweep_.inputs.size()),
        results_end_(inputs_ + sweep_.outputs.size()),
        run_blocks_(divide_up(lines_.inner().count, schedule_.block_lines)),
        blocks_(run_blocks_ * lines_.runs()) {
    for (const auto& executor : schedule_.executors) {
      scratch_bytes_ = std::max(scratch_bytes_, round_up(executor->needs.scratch, alignment));
      shares_lines_ = shares_lines_ || executor->needs.multithreaded;
    }
    for (std::size_t i = 0; i < results_end_; ++i) {
      const Buffers::Array& array = buffers_.arrays[i];
      data_bytes_ = std::max(data_bytes_, lines_.count() * array.length * size_of(array.operand.type));
      extents_.push_back(extent_of(array.operand));
    }
    plan_lookahead();
    buffer_stride_ = round_up(buffers_.bytes, alignment);
    thread_bytes_ = scratch_bytes_ + (buffers_.in_workspace ? 0 : buffer_stride_);
    if (buffers_.in_workspace && !shares_lines_) {
      const Size most = std::min(blocks_, most_workspace_shares);
      workspace_shares_ = std::clamp<Size>((data_bytes_ - alignment) / buffer_stride_, 1, most);
    }
  }

  Demand demand() const { return {thread_bytes_, data_bytes_}; }

  void run(std::byte* const* slots, const Run& run) const override {
    if (demand().needs_heap(run.threads)) return run_on_heap(slots, run.threads);
    alignas(alignment) std::byte stack[stack_bytes];
    if (blocks_ > 1) return run_blocks(slots, {0, blocks_}, 0, stack, {});
    Frame frame;
    open_frame(frame, slots, 0, stack);
    executor_.run(frame, {}, lines_.inner().count == schedule_.block_lines, stages_input(frame));
  }

  std::vector<PassInfo> passes() const override;

  std::size_t workspace_bytes() const override {
    if (!buffers_.in_workspace) return 0;
    const Size slack = aligns_workspace() ? alignment : 0;
    return sweep_.scratch_offset + slack + (workspace_shares_ - 1) * buffer_stride_ + buffers_.bytes;
  }

  std::size_t table_bytes() const override {
    std::size_t bytes = executor_.table_bytes();
    for (const auto& executor : schedule_.executors) bytes += executor->needs.tables;
    for (const Step& step : sweep_.chain.steps) bytes += step.table_bytes();
    return bytes;
  }

 private:
  [[gnu::noinline]] void run_on_heap(std::byte* const* slots, int most_threads) const {
    const int threads = useful_threads(most_threads, data_bytes_);
    const ThreadScratch scratch(threads, thread_bytes_);
    // Threads take blocks of their own if there are enough to keep them evenly busy.
    const bool even = !buffers_.in_workspace && (blocks_ % threads == 0 || blocks_ >= Size{4} * threads);
    if (blocks_ == 1 || (shares_lines_ && !even))
      return run_blocks(slots, {0, blocks_}, 0, scratch.of(0), {threads, scratch.of(1) - scratch.of(0)});
    const Size shares = buffers_.in_workspace ? std::min<Size>(threads, workspace_shares_) : threads;
    parallel_for(static_cast<int>(shares), blocks_, [&](Size begin, Size end, int share) {
      run_blocks(slots, {begin, end}, share, scratch.of(share), {});
    });
  }

  // It halves the time on data from main memory, and costs a tenth on data that is in any cache. Blocks must
  // be contiguous, and fit the caches.
  void plan_lookahead() {
    constexpr Size largest_block_bytes = 1 << 20;
    const Size ticks = schedule_.block_ticks;
    if (blocks_ == 1 || data_bytes_ <= uncached_bytes || ticks == 0) return;
    const auto step_of = [&](const Buffers::Array& array) -> Size {
      const Size bytes = schedule_.block_lines * array.line_stride;
      const bool dense = array.stride == size_of(array.operand.type) && bytes > 0 &&
                         array.line_stride <= 2 * array.length * array.stride;
      return dense && bytes <= largest_block_bytes ? std::min(divide_up(bytes, ticks), cache_line_bytes) : 0;
    };
    from_step_ = step_of(buffers_.arrays.front());
    to_step_ = step_of(buffers_.arrays[inputs_]);
  }

  // Values may lie anywhere, and so may the states of an executor that takes one line at a time.
  bool aligns_workspace() const {
    return std::any_of(schedule_.executors.begin(), schedule_.executors.end(), [](const auto& executor) {
      return executor->needs.states > 0 && !executor->needs.one_line;
    });
  }

  // For the first line of all.
  void open_frame(Frame& frame, std::byte* const* slots, int share, std::byte* scratch) const {
    frame.set(absolute, nullptr);
    frame.set(workspace_base, slots[workspace_slot]);
    frame.set(scratch_base, scratch);
    frame.set(buffer_base, buffers_.in_workspace ? workspace_of(slots, share) : scratch + scratch_bytes_);
    int base = first_array;
    for (const Buffers::Array& array : buffers_.arrays)
      frame.set(base++, slots[array.operand.slot] + array.operand.offset);
  }

  [[gnu::noinline]] std::byte* workspace_of(std::byte* const* slots, int share) const {
    std::byte* const first = slots[workspace_slot] + sweep_.scratch_offset + share * buffer_stride_;
    return first + (aligns_workspace() ? -reinterpret_cast<std::uintptr_t>(first) % alignment : 0);
  }

  bool stages_input(const Frame& frame) const {
    if (!buffers_.writes_early) return false;
    const std::uintptr_t* const origins = frame.bases + first_array;
    for (std::size_t in = 0; in < inputs_; ++in) {
      for (std::size_t out = inputs_; out < results_end_; ++out) {
        const auto distance = static_cast<Size>(origins[out] - origins[in]);
        if (distance + extents_[out].begin < extents_[in].end &&
            extents_[in].begin < distance + extents_[out].end)
          return true;
      }
    }
    return false;
  }

  void run_blocks(std::byte* const* slots, Range blocks, int share, std::byte* scratch,
                  const ThreadTeam& team) const {
    const Lines::Axis& inner = lines_.inner();
    const Size together = schedule_.block_lines;
    Frame frame;
    Lookahead ahead{0, 0, from_step_, to_step_};
    if (team.threads == 1 && (from_step_ != 0 || to_step_ != 0)) frame.ahead = &ahead;
    std::uintptr_t* const origins = frame.bases + first_array;

    for (Size block = blocks.begin; block < blocks.end;) {
      open_frame(frame, slots, share, scratch);
      const bool stages = stages_input(frame);
      Size line = block % run_blocks_ * together;
      frame.problem = lines_.seek(block / run_blocks_, origins) + inner.move(line, origins);
      for (; block < blocks.end && line < inner.count; ++block, line += together) {
        ahead.from = origins[0] + together * inner.strides[0];
        ahead.to = origins[inputs_] + together * inner.strides[inputs_];
        executor_.run(frame, team, line + together <= inner.count, stages);
        frame.problem += inner.move(together, origins);
      }
    }
  }

  const Sweep sweep_;
  const Lines lines_;
  const Schedule schedule_;
  const Buffers buffers_;
  const BlockExecutor executor_;
  const std::size_t inputs_, results_end_;  // among the arrays
  const Size run_blocks_, blocks_;
  std::vector<Range> extents_;
  Size data_bytes_ = 0, scratch_bytes_ = 0, buffer_stride_ = 0, thread_bytes_ = 0, workspace_shares_ = 1;
  Size from_step_ = 0, to_step_ = 0;  // of the lookahead
  bool shares_lines_ = false;
};

std::vector<PassInfo> SweepTask::passes() const {
  std::vector<PassInfo> all;
  for (const auto& executor : schedule_.executors) {
    const Step& step = executor->step();
    std::vector<StepExecutor::Pass> own = executor->passes;
    if (step.kind == Kind::split) std::reverse(own.begin(), own.end());
    for (StepExecutor::Pass& pass : own) {
      if (all.empty() || &pass != own.data())
        all.push_back({"", {}, step.policy.source, schedule_.description});
      PassInfo& info = all.back();
      if (step.kind == Kind::split) std::reverse(pass.radices.begin(), pass.radices.end());
      for (const Step* each = executor->front; each <= executor->back; ++each)
        info.steps += (info.steps.empty() ? "" : ", ") + each->name;
      info.radices.insert(info.radices.end(), pass.radices.begin(), pass.radices.end());
      if (!pass.detail.empty() && (info.schedule + ";").find("; " + pass.detail + ";") == std::string::npos)
        info.schedule += "; " + pass.detail;
      if (step.kind != Kind::map && step.kind != Kind::route) set_source(info, step.policy);
    }
  }
  for (PassInfo& info : all) info.vector_bytes = register_bytes(schedule_.isa);
  return all;
}

}  // namespace

std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps, Isa isa) {
  std::vector<std::unique_ptr<const Task>> tasks;
  Demand most;
  for (const Sweep& sweep : sweeps) {
    if (auto kernel = lower_short_lines(sweep, isa)) {
      tasks.push_back(std::move(kernel));
      continue;
    }
    auto task = std::make_unique<SweepTask>(sweep, isa);
    most = {std::max(most.thread_bytes, task->demand().thread_bytes),
            std::max(most.data_bytes, task->demand().data_bytes)};
    tasks.push_back(std::move(task));
  }
  if (tasks.size() > 1) tasks.insert(tasks.begin(), std::make_unique<Reservation>(most));
  return tasks;
}

}  // namespace bplg::detail::cpu
