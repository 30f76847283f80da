// Maps a Tree's lines to packs and threads.
#include <bplg/core/error.hpp>
#include <bplg/cpu/exec/tree_panels.hpp>
#include <bplg/cpu/plan/tree.hpp>

#include <cfenv>

namespace bplg::detail::cpu {
namespace {

// Steps through the lines of a batch in order.
class LineCursor {
 public:
  LineCursor(const TreeSchedule& schedule, std::byte* const* slots, Size problem) : batch_(schedule.batch) {
    std::byte** address = line_.arrays;
    for (const Operand& array : schedule.sweep.inputs) *address++ = slots[array.slot] + array.offset;
    for (const Operand& array : schedule.sweep.outputs) *address++ = slots[array.slot] + array.offset;
    line_.problem = 0;
    line_.op = schedule.step.object_in(slots);
    for (std::size_t a = 0; a < batch_.axes.size(); ++a) {
      index_[a] = 0;
      if (problem == 0) continue;
      move(a, problem % batch_.axes[a].count);
      problem /= batch_.axes[a].count;
    }
  }

  std::byte* array(std::size_t k) const { return line_.arrays[k] + index_[0] * batch_.axes[0].strides[k]; }

  void copy_to(TreeLine& line) const {
    const TreeBatch::Axis& first = batch_.axes[0];
    for (std::size_t k = 0, arrays = first.strides.size(); k < arrays; ++k) line.arrays[k] = array(k);
    line.problem = line_.problem + index_[0] * first.problem;
    line.op = line_.op;
  }

  // The lines that are left along the first axis, this one included.
  Size run_length() const { return batch_.axes[0].count - index_[0]; }

  // By at most that many.
  void advance(Size by = 1) {
    if ((index_[0] += by) < batch_.axes[0].count) return;
    index_[0] = 0;
    for (std::size_t a = 1; a < batch_.axes.size(); ++a) {
      if (index_[a] + 1 < batch_.axes[a].count) return move(a, 1);
      move(a, -index_[a]);
    }
  }

 private:
  void move(std::size_t axis, Size by) {
    index_[axis] += by;
    if (axis == 0) return;
    const TreeBatch::Axis& along = batch_.axes[axis];
    for (std::size_t k = 0; k < along.strides.size(); ++k) line_.arrays[k] += by * along.strides[k];
    line_.problem += by * along.problem;
  }

  const TreeBatch& batch_;
  TreeLine line_;  // at index 0 of the first axis
  Size index_[max_rank];
};

// The code of a pending line is negative. On very short lines this search is much of the time, so it takes
// dense codes a vector at a time.
bool any_negative(const std::byte* codes, Size count, Size step) {
  constexpr Size together = 32;
  const auto code = [&](Size offset) { return *reinterpret_cast<const int*>(codes + offset); };
  int bits = 0;
  Size i = 0;
  for (; step == sizeof(int) && i + together <= count; i += together) {
    for (Size j = 0; j < together; ++j) bits |= code((i + j) * Size{sizeof(int)});
  }
  for (; i < count; ++i) bits |= code(i * step);
  return bits < 0;
}

// A try that is checked afterwards may divide by zero, and so may spare lanes. That must not stop a program
// that traps floating-point exceptions. Other threads take this state from the caller's.
class WithoutTraps {
 public:
  WithoutTraps() : held_(fegetexcept() > 0 && std::feholdexcept(&saved_) == 0) {}
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;
  ~WithoutTraps() {
    if (held_) std::fesetenv(&saved_);
  }

 private:
  std::fenv_t saved_;
  bool held_;
};

class TreeTask final : public Task {
 public:
  TreeTask(const Sweep& sweep, std::size_t step, Isa isa)
      : schedule_(sweep, step, isa), panels_(TreePanelBlocks::of(schedule_)) {}

  void run(std::byte* const* slots, const Run& run) const override {
    const WithoutTraps guard;
    if (panels_) return run_panels(*panels_, slots, run);
    const bool retries = schedule_.step.tree.retries;
    const Size problems = schedule_.batch.problems;
    if (retries && !has_pending(slots)) return;
    const int per_pack = schedule_.along_line ? 1 : schedule_.loops.lanes;
    const Size packs = divide_up(problems, Size{per_pack});
    const int threads = threads_for(run, std::max(packs, schedule_.in_sequence ? 1 : schedule_.chunks));
    const bool divide_chunks = packs < threads;
    const bool defers_stores = must_defer_stores(slots);
    // The states of each group in flight follow the threads' own memory.
    const int groups = divide_chunks ? 1 : threads;
    const Size states = (schedule_.lane_length + schedule_.tail) * schedule_.loops.state_bytes;
    const ThreadScratch scratch(
        threads + static_cast<int>(divide_up(groups * states, schedule_.scratch_bytes)),
        schedule_.scratch_bytes);

    parallel_for(groups, packs, [&](Size begin, Size end, int share) {
      const FlushToZero flush(schedule_.step.tree.flush_to_zero);
      TreeLine lines[max_lanes];
      int count = 0;
      const auto run_pack = [&] {
        run_tree_group(schedule_, lines, count, scratch, share, divide_chunks ? threads : 1, defers_stores,
                       scratch.of(threads) + share * states);
        count = 0;
      };
      LineCursor cursor(schedule_, slots, begin * per_pack);
      for (Size p = begin * per_pack; p < std::min(end * per_pack, problems); ++p, cursor.advance()) {
        if (retries && !is_pending(cursor)) continue;
        cursor.copy_to(lines[count]);
        if (++count == per_pack) run_pack();
      }
      if (count > 0) run_pack();
    });
  }

  std::vector<PassInfo> passes() const override {
    const TreeSchedule& s = schedule_;
    PassInfo pass;
    pass.steps = s.step.name + (s.step.tree.retries ? ", on the lines left pending" : "");
    set_source(pass, s.step.policy);
    if (panels_) {
      pass.schedule = text("a sequence on panels of ", s.loops.panel_packs, " × ", s.loops.lanes, ' ',
                           name_of(s.isa), " lanes across the batch");
      return {pass};
    }
    pass.schedule = text(s.in_sequence             ? "a sequence"
                         : s.step.tree.has_circuit ? "a circuit"
                         : s.step.tree.iterates()  ? "rounds of a tree"
                                                   : "a tree",
                         " on ", s.loops.lanes, ' ', name_of(s.isa), " lanes ",
                         s.along_line ? "along the line" : "across the batch", ", in strips of ",
                         std::min(s.strip_length, s.chunk_length));
    if (s.chunks > 1)
      pass.schedule +=
          text("; ", s.chunks, " chunks of ", s.chunk_elements(), s.reads_once() ? "" : ", each read twice");
    return {pass};
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override { return 0; }

 private:
  int threads_for(const Run& run, Size most) const {
    const TreeSchedule& s = schedule_;
    const Size bytes =
        s.batch.problems * s.length * s.arrays.back().bytes * (s.inputs - s.loops.shared_inputs);
    return static_cast<int>(std::min<Size>(useful_threads(run.threads, bytes), most));
  }

  bool must_defer_stores(std::byte* const* slots) const {
    return schedule_.step.tree.retried && schedule_.chunks > 1 && overwrites_input(schedule_.sweep, slots);
  }

  void run_panels(const TreePanelBlocks& panels, std::byte* const* slots, const Run& run) const {
    const Size along = schedule_.batch.axes.front().count;
    const Size in_a_row = divide_up(along, panels.lines());
    const Size blocks = schedule_.batch.problems / along * in_a_row;
    const int threads = threads_for(run, blocks);
    const bool in_place = overwrites_input(schedule_.sweep, slots);
    const ThreadScratch scratch(threads, std::max(panels.scratch_bytes(), schedule_.scratch_bytes));

    parallel_for(threads, blocks, [&](Size begin, Size end, int share) {
      const FlushToZero flush(schedule_.step.tree.flush_to_zero);
      TreePanelBlocks::Worker worker{scratch.of(share), in_place};
      const auto start_of = [&](Size block) {
        return block / in_a_row * along + block % in_a_row * panels.lines();
      };
      const Size panel = panels.panel_lines();
      LineCursor cursor(schedule_, slots, start_of(begin));
      TreeLine ends[2];
      TreeLine *first = ends, *next = ends + 1;
      cursor.copy_to(*first);
      for (Size problem = start_of(begin), last = start_of(end); problem < last; std::swap(first, next)) {
        Size count = std::min({panels.lines(), cursor.run_length(), last - problem});
        if (count > panel) count -= count % panel;
        cursor.advance(count);
        cursor.copy_to(*next);
        for (auto undone = panels.run(worker, *first, count, *next); undone != 0; undone &= undone - 1) {
          run_in_packs(slots, problem + __builtin_ctzll(undone) * panel, std::min(count, panel), scratch,
                       share);
          worker = {worker.scratch, in_place};
        }
        problem += count;
      }
    });
  }

  void run_in_packs(std::byte* const* slots, Size first, Size count, const ThreadScratch& scratch,
                    int share) const {
    LineCursor cursor(schedule_, slots, first);
    for (TreeLine lines[max_lanes]; count > 0; count -= schedule_.loops.lanes) {
      const auto taken = static_cast<int>(std::min<Size>(count, schedule_.loops.lanes));
      for (int l = 0; l < taken; ++l, cursor.advance()) cursor.copy_to(lines[l]);
      run_tree_group(schedule_, lines, taken, scratch, share, 1, must_defer_stores(slots), scratch.of(share));
    }
  }

  bool is_pending(const LineCursor& line) const {
    return *reinterpret_cast<const int*>(line.array(schedule_.arrays.size())) == Verdict::pending;
  }

  bool has_pending(std::byte* const* slots) const {
    const std::size_t k = schedule_.arrays.size();
    const TreeBatch::Axis& inner = schedule_.batch.axes.front();
    LineCursor cursor(schedule_, slots, 0);
    for (Size p = 0; p < schedule_.batch.problems; p += inner.count, cursor.advance(inner.count)) {
      if (any_negative(cursor.array(k), inner.count, inner.strides[k])) return true;
    }
    return false;
  }

  TreeSchedule schedule_;
  std::optional<TreePanelBlocks> panels_;
};

}  // namespace

Tasks lower_tree(const Sweep& sweep, Isa isa) {
  Tasks tasks;
  for (std::size_t step = 0; step < sweep.chain.steps.size(); ++step)
    tasks.push_back(std::make_unique<TreeTask>(sweep, step, isa));
  return tasks;
}

}  // namespace bplg::detail::cpu
