// Maps a Tree's lines to packs and threads.
#include <bplg/core/error.hpp>
#include <bplg/cpu/exec/tree_group.hpp>
#include <bplg/cpu/plan/tree.hpp>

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
  }

  void advance() {
    if (++index_[0] < batch_.axes[0].count) return;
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

class TreeTask final : public Task {
 public:
  TreeTask(const Sweep& sweep, std::size_t step, Isa isa) : schedule_(sweep, step, isa) {}

  void run(std::byte* const* slots, const Run& run) const override {
    const Sweep& sweep = schedule_.sweep;
    const bool retries = schedule_.step.tree.retries;
    const Size problems = schedule_.batch.problems;
    if (retries && !has_pending(slots)) return;
    const int per_pack = schedule_.along_line ? 1 : schedule_.loops.lanes;
    const Size packs = divide_up(problems, Size{per_pack});
    const Size bytes = problems * schedule_.length * schedule_.arrays.back().bytes * schedule_.inputs;
    const auto threads = static_cast<int>(std::min<Size>(
        useful_threads(run.threads, bytes), std::max(packs, schedule_.in_sequence ? 1 : schedule_.chunks)));
    const bool divide_chunks = packs < threads;
    const bool defers_stores = schedule_.retried && schedule_.chunks > 1 && overwrites_input(sweep, slots);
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
    pass.schedule = text(s.in_sequence            ? "a sequence"
                         : s.step.tree.iterates() ? "rounds of a tree"
                                                  : "a tree",
                         " on ", s.loops.lanes, ' ', name_of(s.isa), " lanes ",
                         s.along_line ? "along the line" : "across the batch", ", in strips of ",
                         std::min(strip_length, s.chunk_length));
    if (s.chunks > 1)
      pass.schedule +=
          text("; ", s.chunks, " chunks of ", s.chunk_elements(), s.reads_once() ? "" : ", each read twice");
    return {pass};
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override { return 0; }

 private:
  bool is_pending(const LineCursor& line) const {
    return *reinterpret_cast<const int*>(line.array(schedule_.arrays.size())) == Verdict::pending;
  }

  bool has_pending(std::byte* const* slots) const {
    LineCursor cursor(schedule_, slots, 0);
    for (Size p = 0; p < schedule_.batch.problems; ++p, cursor.advance()) {
      if (is_pending(cursor)) return true;
    }
    return false;
  }

  TreeSchedule schedule_;
};

}  // namespace

Tasks lower_tree(const Sweep& sweep, Isa isa) {
  Tasks tasks;
  for (std::size_t step = 0; step < sweep.chain.steps.size(); ++step)
    tasks.push_back(std::make_unique<TreeTask>(sweep, step, isa));
  return tasks;
}

}  // namespace bplg::detail::cpu
