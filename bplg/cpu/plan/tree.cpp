// Deals a Tree's lines to packs and threads.
#include <bplg/core/error.hpp>
#include <bplg/cpu/exec/tree_group.hpp>
#include <bplg/cpu/plan/tree.hpp>

namespace bplg::detail::cpu {
namespace {

// Steps through the lines of a batch in order.
class LineCursor {
 public:
  LineCursor(const TreeBatch& batch, const TreeLine& first, Size problem) : batch_(batch), line_(first) {
    for (std::size_t a = 0; a < batch.axes.size(); ++a) {
      index_[a] = 0;
      if (problem == 0) continue;
      move(a, problem % batch.axes[a].count);
      problem /= batch.axes[a].count;
    }
  }

  std::byte* array(int k) const { return line_.arrays[k] + index_[0] * batch_.axes[0].strides[k]; }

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
    for (int k = 0; axis > 0 && k < max_tree_arrays; ++k)
      line_.arrays[k] += by * batch_.axes[axis].strides[k];
  }

  const TreeBatch& batch_;
  TreeLine line_;  // at index 0 of the first axis
  Size index_[max_rank];
};

class TreeTask final : public Task {
 public:
  TreeTask(const TreeStep& step, const TreeSweep& sweep) : schedule_(step, sweep) {}

  void run(std::byte* const* slots, const Run& run) const override {
    const TreeSweep& sweep = schedule_.sweep;
    const auto address = [&](const Operand& array) { return slots[array.slot] + array.offset; };
    TreeLine first{};
    const auto inputs = static_cast<int>(sweep.inputs.size());
    for (int k = 0; k < inputs; ++k) first.arrays[k] = address(sweep.inputs[k].array);
    first.arrays[inputs] = address(sweep.output);
    if (sweep.codes) first.arrays[inputs + 1] = address(*sweep.codes);

    const Size problems = schedule_.batch.problems;
    if (sweep.retries && !has_pending(first)) return;
    const int per_pack = schedule_.along_line ? 1 : schedule_.lanes;
    const Size packs = (problems + per_pack - 1) / per_pack;
    const Size bytes = problems * sweep.length() * size_of(sweep.output.type) * inputs;
    const auto threads = static_cast<int>(std::min<Size>(
        useful_threads(run.threads, bytes), std::max(packs, schedule_.in_sequence ? 1 : schedule_.chunks)));
    const bool divide_chunks = packs < threads;
    const bool cautious = sweep.provisional && schedule_.chunks > 1 && overwrites_input(sweep, slots);
    // The states of each group in flight follow the threads' own memory.
    const int groups = divide_chunks ? 1 : threads;
    const Size states = (schedule_.lane_length + schedule_.tail) * schedule_.state_bytes;
    const ThreadScratch scratch(
        threads + static_cast<int>(divide_up(groups * states, schedule_.scratch_bytes)),
        schedule_.scratch_bytes);

    parallel_for(groups, packs, [&](Size begin, Size end, int share) {
      const FlushToZero flush(schedule_.step.flush_to_zero);
      TreeLine lines[max_lanes];
      int count = 0;
      const auto run_pack = [&] {
        run_tree_group(schedule_, lines, count, scratch, share, divide_chunks ? threads : 1, cautious,
                       scratch.of(threads) + share * states);
        count = 0;
      };
      LineCursor cursor(schedule_.batch, first, begin * per_pack);
      for (Size p = begin * per_pack; p < std::min(end * per_pack, problems); ++p, cursor.advance()) {
        if (sweep.retries && !is_pending(cursor.array(inputs + 1))) continue;
        for (int k = 0; k < inputs + 2; ++k) lines[count].arrays[k] = cursor.array(k);
        if (++count == per_pack) run_pack();
      }
      if (count > 0) run_pack();
    });
  }

  std::vector<PassInfo> passes() const override {
    const TreeSchedule& s = schedule_;
    PassInfo pass;
    pass.steps = s.step.name + (s.sweep.retries ? ", on the lines left pending" : "");
    set_source(pass, s.step.policy);
    pass.schedule = text(s.in_sequence       ? "a sequence"
                         : s.step.iterates() ? "rounds of a tree"
                                             : "a tree",
                         " on ", s.lanes, ' ', name_of(s.isa), " lanes ",
                         s.along_line ? "along the line" : "across the batch", ", in runs of ",
                         std::min(run_length, s.chunk_length));
    if (s.chunks > 1)
      pass.schedule += text("; ", s.chunks, " chunks of ", s.chunk_length, ", each read twice");
    return {pass};
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override { return 0; }

 private:
  static bool is_pending(const std::byte* code) {
    return *reinterpret_cast<const int*>(code) == Verdict::pending;
  }

  bool has_pending(const TreeLine& first) const {
    const auto codes = static_cast<int>(schedule_.sweep.inputs.size()) + 1;
    LineCursor cursor(schedule_.batch, first, 0);
    for (Size p = 0; p < schedule_.batch.problems; ++p, cursor.advance()) {
      if (is_pending(cursor.array(codes))) return true;
    }
    return false;
  }

  TreeSchedule schedule_;
};

}  // namespace

std::unique_ptr<const Task> lower_tree(const TreeStep& step, const TreeSweep& sweep) {
  return std::make_unique<TreeTask>(step, sweep);
}

}  // namespace bplg::detail::cpu
