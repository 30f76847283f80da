#include <bplg/core/error.hpp>
#include <bplg/gpu/kernels/parameters.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/launch.hpp>
#include <bplg/gpu/plan/tree.hpp>
#include <bplg/gpu/plan/tree_shape.hpp>
#include <bplg/runtime/headers.hpp>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>

namespace bplg::detail::gpu {
namespace {

// Four launches cost about as much as one block's walking this many tiles.
constexpr Size few_tiles = 16;

// The default heuristic's tiles may be short, but are walked for up to this many rows.
constexpr Size few_rows = 4096;

// Blocks for each multiprocessor that keep it busy, with room for an uneven last wave.
constexpr int ample_blocks = 4;

// A kernel that spills gets another block, with this many registers to spare.
constexpr int spare_registers[] = {8, 12, 16, 32};

// L1 is what shared memory leaves of one cache. Past this, the fastest chips have only 28 KB of it.
constexpr Size roomy_shared_bytes = 196 << 10;

// Whether one block must take a whole line, however long.
bool walks(const TreeFacts& tree) { return !tree.serial && (tree.sequential || tree.iterates()); }

// What one kernel runs: a step of the chain, or two that it takes in turn.
struct Turns {
  Step step;  // with the room that either needs, and the policy that it really follows
  std::vector<const Step*> operators;
};

// The policy is made for the first step. A retry may keep more for each item, and follows it as far as that
// stays in registers.
Step with_own_policy(Step step, const Step& first) {
  if (!step.tree.retries) return step;
  Policy& policy = step.policy.policy;
  if (first.tree.serial) policy.problems_per_block = 0;
  if (policy.items_per_thread > 2 &&
      policy.items_per_thread * kept_bytes(step.tree) > most_kept_bytes(step.tree))
    policy.items_per_thread = 0;
  return step;
}

void add_turn(Turns& turns, const Step& second) {
  Step& first = turns.step;
  first.name += ", then " + second.name;
  first.spelling = text("bplg::detail::gpu::InTurn<", first.spelling, ", ", second.spelling, '>');
  for (const auto bytes :
       {&TreeFacts::summary_bytes, &TreeFacts::merge_bytes, &TreeFacts::fold_bytes, &TreeFacts::context_bytes,
        &TreeFacts::accumulator_bytes, &TreeFacts::state_bytes, &TreeFacts::progress_bytes})
    first.tree.*bytes = std::max(first.tree.*bytes, second.tree.*bytes);
  turns.operators.push_back(&second);
}

class TreeLaunches final : public Task {
 public:
  TreeLaunches(const Turns& turns, const Sweep& sweep, const TreeBatch& batch, TreeBlock block,
               const GpuInfo& gpu, TableStore& tables)
      : sweep_(sweep),
        retried_(turns.operators.back()->tree.retried),
        block_(std::move(block)),
        parameters_(tables) {
    const Step& step = turns.step;
    sweep_.chain.steps.clear();
    write_parameters(turns, batch);
    const Size along = divide_up(head_.lines, block_.lines);
    groups_ = batch.problems / head_.lines * along;
    if (groups_ > 0x7fffffff)
      fail("the batch needs ", groups_, " blocks, more than a launch can have; divide it");
    head_.groups = static_cast<unsigned>(along);
    head_.tiles = step.tree.serial ? 1 : divide_up(head_.length, block_.tile());
    plan_launches(step, gpu);
    compile(step, static_cast<int>(batch.axes.size()) - 1, gpu, tables);
    // Blocks share a line in several launches only where there are few lines.
    if (step.tree.retries && !step.tree.serial && launches_.size() == 1)
      most_blocks_ = static_cast<unsigned>(gpu.multiprocessors * resident_blocks(gpu));
    if (head_.walk_bytes > 0)
      workspace_end_ = sweep.scratch_offset + std::min<Size>(groups_, most_blocks_) * head_.walk_bytes;
  }

  void run(std::byte* const* slots, const Run& run) const override {
    unsigned long long words[ParameterList::most_words];
    parameters_.fill(slots, words);
    for (const auto& [word, array] : by_value_)
      std::memcpy(words + word, slots[array.slot] + array.offset, size_of(array.type));
    TreeHead head = head_;
    head.aligned &= words[aligned_word] != 0;
    if (workspace_end_ > 0)
      head.workspace = reinterpret_cast<char*>(slots[workspace_slot]) + sweep_.scratch_offset;
    head.defers_stores = retried_ && overwrites_input(sweep_, slots);
    for (const Phases& launch : launches_) {
      head.first_phase = launch.first;
      head.last_phase = launch.last;
      head.walkers = launch.walkers;
      head.tasks = static_cast<unsigned>(groups_ * launch.walkers);
      head.blocks = std::min(head.tasks, most_blocks_);
      std::memcpy(words, &head, sizeof head);
      kernel_->launch(head.blocks, run.stream, words);
    }
  }

  std::vector<PassInfo> passes() const override {
    std::vector<PassInfo> all(launches_.size(), info_);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].blocks = std::min<Size>(groups_ * launches_[i].walkers, most_blocks_);
      all[i].schedule = launches_[i].detail;
    }
    return all;
  }

  std::size_t workspace_bytes() const override { return workspace_end_; }
  std::size_t table_bytes() const override { return parameters_.table_bytes(); }
  auto local_bytes() const { return info_.local_bytes; }

 private:
  struct Phases {
    int first, last;
    unsigned walkers;
    std::string detail;
  };

  const char* copy_name() const { return block_.copy == TreeCopy::strided ? "strided" : "contiguous"; }

  Size resident_blocks(const GpuInfo& gpu) const {
    return std::max<Size>(blocks_with(round_up(block_.threads(), gpu.warp_size), kernel_->registers(),
                                      static_cast<Size>(block_.shared_bytes), gpu),
                          1);
  }

  // Whether the blocks leave L1 so little that it bounds their narrow loads, and one of them can be spared.
  bool starves_l1(const GpuInfo& gpu) const {
    const Size blocks = resident_blocks(gpu);
    return block_.across && kernel_->registers() > 0 && blocks >= 3 &&
           blocks * static_cast<Size>(block_.shared_bytes) > roomy_shared_bytes;
  }

  // As TreeParameters lays them out. Where there are no codes, their array is zeros.
  void write_parameters(const Turns& turns, const TreeBatch& batch) {
    const TreeBatch::Axis& inner = batch.axes.front();
    const std::vector<Operand> arrays = arrays_of(sweep_);
    array_count_ = sweep_.inputs.size() + turns.step.output.arrays.size() + 1;
    head_.aligned = 1;
    head_.length = turns.step.input_length;
    head_.lines = inner.count;
    head_.next_problem = inner.problem;
    parameters_.add_bytes(Bytes(sizeof head_ - sizeof head_.aligned));
    parameters_.mark_address(offsetof(TreeHead, workspace) / 8);
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const Operand& array = arrays[k];
      const Size step = array.strides[sweep_.chain.axis];
      const int bytes = size_of(array.type);
      parameters_.add_address(array.slot, array.offset - array.lead * step, array.by_value ? 1 : bytes, 1);
      parameters_.add(step);
      parameters_.add(inner.strides[k]);
      const int value = parameters_.add_bytes(Bytes(sizeof TreeArray::value));
      if (array.by_value) by_value_.emplace_back(value, array);
      for (const Size stride : array.strides) head_.aligned &= stride % bytes == 0;
    }
    parameters_.add_bytes(Bytes((array_count_ - arrays.size()) * sizeof(TreeArray)));
    for (std::size_t axis = std::min<std::size_t>(batch.axes.size() - 1, 1); axis < batch.axes.size();
         ++axis) {
      const TreeBatch::Axis& outer = batch.axes[axis];
      parameters_.add(outer.count);
      parameters_.add(outer.problem);
      for (std::size_t k = 0; k < array_count_; ++k)
        parameters_.add(k < arrays.size() ? outer.strides[k] : 0);
    }
    for (const Step* step : turns.operators) parameters_.add_operator(*step);
  }

  void plan_launches(const Step& step, const GpuInfo& gpu) {
    const TreeFacts& tree = step.tree;
    const Size lines = groups_ * block_.lines;
    const std::string mapping = text(
        block_.across ? ", across lines" : "", ", by ", copy_name(), " loads",
        block_.held == 0
            ? ""
            : text(", with ", std::bitset<max_slots>(block_.held).count(), " of the inputs in registers"));
    if (tree.serial) {
      launches_ = {{0, 0, 1, "a line a thread"}};
      workspace_end_ = sweep_.scratch_offset + lines * head_.length * tree.fold_bytes;
      return;
    }
    if (head_.tiles == 1) {
      launches_ = {
          {0, 0, 1,
           text(tree.has_circuit ? "a circuit" : "a tree", " of ", block_.ranks, " threads", mapping)}};
      return;
    }
    const std::string tiles = text(head_.tiles, " tiles of ", block_.tile(), mapping);
    if (walks(tree)) {
      launches_ = {{0, 0, 1, "a block walks " + tiles}};
      head_.walk_bytes = block_.lines * tree_slots_of_line(0, head_.tiles) * slot_bytes_of(tree) +
                         head_.tiles * block_.lines * block_.tile() * tree.state_bytes;
      return;
    }
    Size wanted = divide_up(Size{ample_blocks} * gpu.multiprocessors, groups_);
    if (tree.judges) {
      // Each walker reads the accumulators of all, and that should come to less than half the output.
      const Size slots = head_.length * step.output.bytes / 2 / slot_bytes_of(tree);
      wanted = std::clamp<Size>(static_cast<Size>(std::sqrt(static_cast<double>(slots))), 1, wanted);
    }
    const bool short_tiles = step.policy.policy.items_per_thread == 0;
    const bool is_short = head_.tiles <= few_tiles || (short_tiles && head_.length <= few_rows);
    head_.accumulators = is_short ? 1 : static_cast<unsigned>(std::min(head_.tiles, wanted));
    const int last = tree.judges || tree.retries ? judge_lines : tree.reduces ? join_tiles : down_sweep_tiles;
    if (head_.accumulators == 1) {
      launches_ = {{up_sweep_tiles, last, 1, "a block walks a tree of " + tiles}};
    } else {
      constexpr const char* verbs[] = {"up-sweep of ", "join of ", "down-sweep of ", "verdict on "};
      for (int phase = up_sweep_tiles; phase <= last; ++phase)
        launches_.push_back(
            {phase, phase, phase == join_tiles ? 1 : head_.accumulators, verbs[phase] + tiles});
    }
    workspace_end_ = sweep_.scratch_offset +
                     lines * tree_slots_of_line(head_.accumulators, head_.tiles) * slot_bytes_of(tree);
  }

  // The List of TreeSource for `count` arrays from array `first`.
  std::string sources(std::size_t first, std::size_t count) const {
    constexpr const char* names[] = {"by_value", "per_line", "dense", "strided"};
    const std::vector<Operand> arrays = arrays_of(sweep_);
    const int axis = sweep_.chain.axis;
    std::string list;
    for (std::size_t k = first; k < first + count; ++k) {
      const Operand& array = arrays[k];
      const bool is_output = k >= sweep_.inputs.size();
      TreeAccess access = access_of(array, axis);
      if (is_output && access != TreeAccess::dense) access = TreeAccess::strided;
      list += text(std::boolalpha, k == first ? "" : ", ", "bplg::detail::gpu::TreeSource<",
                   facts(array.type).spelling,
                   ", bplg::detail::gpu::TreeAccess::", names[static_cast<int>(access)], ", ", array.lead,
                   ", ", is_output ? 0 : head_.length - array.lead - array.shape[axis], ", ",
                   k < block_.next.size() ? block_.next[k] : -1, ", ", block_.holds(k), '>');
    }
    return "bplg::detail::List<" + list + '>';
  }

  void compile(const Step& step, int outer, const GpuInfo& gpu, const TableStore& tables) {
    const TreeFacts& tree = step.tree;
    KernelSource source{headers_for(step.spelling), ""};
    source.headers.emplace_back("bplg/gpu/kernels/tree.hpp");
    const char* const kind = tree.serial ? "serial" : head_.tiles == 1 ? "whole" : "tiled";
    const bool full = !tree.serial && head_.length % block_.tile() == 0;
    const Size known_length = !tree.serial && head_.tiles == 1 ? head_.length : 0;
    const std::size_t inputs = sweep_.inputs.size();
    source.instantiation = text(
        std::boolalpha, "bplg::detail::gpu::", kind, "_tree_kernel<bplg::detail::gpu::TreeShape<",
        block_.items, ", ", block_.ranks, ", ", block_.lines, ", ", block_.across, ", ", full, ", ",
        known_length, ", bplg::detail::gpu::TreeCopy::", copy_name(), ", ", tree.retries, ", ", gpu.warp_size,
        ">, ", block_.resident, ", ", sources(0, inputs), ", ", sources(inputs, array_count_ - inputs - 1),
        ", bplg::detail::gpu::TreeParameters<", step.spelling, ", ", array_count_, ", ", outer, ">>");
    kernel_ = tables.load(source, parameters_.shape(block_.threads(), block_.shared_bytes));
    if (starves_l1(gpu)) {
      // With the driver's share of each block, one fewer then resides.
      block_.shared_bytes = gpu.shared_per_multiprocessor / static_cast<std::size_t>(resident_blocks(gpu));
      kernel_ = tables.load(source, parameters_.shape(block_.threads(), block_.shared_bytes));
    }

    info_.steps = step.name + (tree.retries ? ", on the lines left pending" : "");
    set_source(info_, step.policy);
    info_.threads = block_.threads();
    info_.problems_per_block = block_.lines;
    info_.items_per_thread = tree.serial ? 0 : block_.items;
    info_.shared_bytes = block_.shared_bytes;
    info_.registers = kernel_->registers();
    info_.local_bytes = kernel_->local_bytes();
  }

  Sweep sweep_;  // without its steps
  bool retried_;
  TreeBlock block_;
  ParameterList parameters_;
  TreeHead head_ = {};                             // but for what the addresses and the launch decide
  std::vector<std::pair<int, Operand>> by_value_;  // with the words that take their values
  std::size_t array_count_ = 0;
  Size groups_ = 1;  // of lines that share a block
  std::vector<Phases> launches_;
  unsigned most_blocks_ = ~0U;
  std::size_t workspace_end_ = 0;
  std::shared_ptr<const LoadedKernel> kernel_;
  PassInfo info_;
};

// A kernel that spills is compiled again for a block that leaves its threads more registers.
std::unique_ptr<const Task> lower_turns(const Turns& turns, const Sweep& sweep, const TreeBatch& batch,
                                        const GpuInfo& gpu, TableStore& tables) {
  const Step& step = turns.step;
  TreeBlock block = choose_block(step, sweep, batch, gpu);
  auto best = std::make_unique<TreeLaunches>(turns, sweep, batch, block, gpu, tables);
  for (const int spare : spare_registers) {
    if (best->local_bytes() == 0) break;
    try {
      const TreeBlock other = choose_block(step, sweep, batch, gpu, spare);
      const bool reads_more =
          other.copy != block.copy || other.tile() < std::min<Size>(block.tile(), step.input_length);
      if (reads_more && !step.tree.retries) continue;
      auto launches = std::make_unique<TreeLaunches>(turns, sweep, batch, other, gpu, tables);
      if (launches->local_bytes() >= best->local_bytes()) continue;
      best = std::move(launches);
      block = other;
    } catch (const PolicyError&) {
      break;  // the policy's own block has no registers to spare, and a spill is no error
    }
  }
  return best;
}

}  // namespace

Tasks lower_tree(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  TreeBatch batch(sweep);
  // Lines that are not interleaved gain nothing from being near, so a block takes the axis with the most.
  const auto fewer = [](const TreeBatch::Axis& a, const TreeBatch::Axis& b) { return a.count < b.count; };
  if (!batch.interleaved)
    std::iter_swap(batch.axes.begin(), std::max_element(batch.axes.begin(), batch.axes.end(), fewer));

  const std::vector<Step>& steps = sweep.chain.steps;
  Tasks tasks;
  for (auto step = steps.begin(); step != steps.end();) {
    Turns turns{with_own_policy(*step, steps.front()), {&*step}};
    // A retry seldom has work, and a launch is then all that it costs. So two share one where they can.
    if (++step != steps.end() && turns.step.tree.retries && walks(turns.step.tree) && walks(step->tree))
      add_turn(turns, *step++);
    tasks.push_back(lower_turns(turns, sweep, batch, gpu, tables));
  }
  return tasks;
}

}  // namespace bplg::detail::gpu
