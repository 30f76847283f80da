#include <bplg/core/error.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/tree.hpp>
#include <bplg/gpu/plan/tree_shape.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/kernel.hpp>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>

namespace bplg::detail::gpu {
namespace {

static_assert(tree_arrays == max_tree_arrays);

// Four launches cost about as much as one block's walking this many tiles.
constexpr Size few_tiles = 16;

// The rule's own tiles may be short, but are walked for up to this many rows.
constexpr Size few_rows = 4096;

// Blocks for each multiprocessor that keep it busy, with room for an uneven last wave.
constexpr int ample_blocks = 4;

// A kernel that spills gets another block, with this many registers to spare.
constexpr int spare_registers[] = {8, 12, 16, 32};

// By integers, since the slot of an empty array may be null.
char* address(const std::byte* slot, Size offset) {
  return reinterpret_cast<char*>(reinterpret_cast<std::intptr_t>(slot) +
                                 offset);  // NOLINT(performance-no-int-to-ptr)
}

std::string spell_source(const TreeInput& input, TreeAccess access, const TreeBlock& block, std::size_t k) {
  constexpr const char* names[] = {"by_value", "per_line", "dense", "strided"};
  return text(std::boolalpha, ", bplg::detail::gpu::TreeSource<", facts(input.array.type).spelling,
              ", bplg::detail::gpu::TreeAccess::", names[static_cast<int>(access)], ", ", input.lead, ", ",
              input.trail, ", ", block.next[k], ", ", block.holds(k), '>');
}

// One step that stands for two in one kernel, and needs the room of either.
TreeStep in_turn(TreeStep first, const TreeStep& second) {
  first.name += ", then " + second.name;
  first.spelling = text("bplg::detail::gpu::InTurn<", first.spelling, ", ", second.spelling, '>');
  first.object.resize(sizeof TreeParameters<0>{}.objects[0]);
  first.object.insert(first.object.end(), second.object.begin(), second.object.end());
  for (const auto bytes :
       {&TreeStep::summary_bytes, &TreeStep::memo_bytes, &TreeStep::note_bytes, &TreeStep::context_bytes,
        &TreeStep::tally_bytes, &TreeStep::state_bytes, &TreeStep::progress_bytes})
    first.*bytes = std::max(first.*bytes, second.*bytes);
  return first;
}

class TreeLaunches final : public Task {
 public:
  TreeLaunches(const TreeStep& step, const TreeSweep& sweep, const TreeBatch& batch, TreeBlock block,
               const GpuInfo& gpu, std::string* dry_run)
      : sweep_(sweep), block_(std::move(block)) {
    describe_arrays(step, batch);
    const Size along = divide_up(fixed_.lines, block_.lines);
    groups_ = batch.problems / fixed_.lines * along;
    if (groups_ > 0x7fffffff)
      fail("the batch needs ", groups_, " blocks, more than a launch can have; divide it");
    fixed_.groups = static_cast<unsigned>(along);
    fixed_.tiles = step.serial ? 1 : divide_up(sweep.length(), block_.tile());
    plan_launches(step, gpu);
    compile(step, static_cast<int>(batch.axes.size()) - 1, gpu, dry_run);
    // Blocks share a line in several launches only where there are few lines.
    if (sweep.retries && !step.serial && launches_.size() == 1) {
      const Size resident = blocks_with(round_up(block_.threads(), warp), kernel_.registers(),
                                        static_cast<Size>(block_.shared_bytes), gpu);
      most_blocks_ = static_cast<unsigned>(gpu.multiprocessors * std::max<Size>(resident, 1));
    }
    if (fixed_.walk_bytes > 0)
      workspace_end_ = sweep.scratch_offset + std::min<Size>(groups_, most_blocks_) * fixed_.walk_bytes;
  }

  void run(std::byte* const* slots, const Run& run) const override {
    TreeParameters<max_rank> p = fixed_;
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      const Operand& array = arrays_[k].array;
      if (arrays_[k].by_value) {
        std::memcpy(p.arrays[k].value, slots[array.slot] + array.offset, size_of(array.type));
      } else {
        p.arrays[k].address = address(slots[array.slot], array.offset - arrays_[k].lead * p.arrays[k].step);
        p.aligned &= reinterpret_cast<std::intptr_t>(p.arrays[k].address) % size_of(array.type) == 0;
      }
    }
    p.workspace = address(slots[workspace_slot], sweep_.scratch_offset);
    p.cautious = sweep_.provisional && overwrites_input(sweep_, slots);
    for (const Phases& launch : launches_) {
      p.first_phase = launch.first;
      p.last_phase = launch.last;
      p.walkers = launch.walkers;
      p.tasks = static_cast<unsigned>(groups_ * launch.walkers);
      p.blocks = std::min(p.tasks, most_blocks_);
      kernel_.launch(p.blocks, block_.threads(), block_.shared_bytes, run.stream, &p);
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
  std::size_t table_bytes() const override { return 0; }
  auto local_bytes() const { return info_.local_bytes; }

 private:
  struct Phases {
    int first, last;
    unsigned walkers;
    std::string detail;
  };

  const char* copy_name() const { return block_.copy == TreeCopy::tile ? "tile" : "stretch"; }

  void describe_arrays(const TreeStep& step, const TreeBatch& batch) {
    fixed_.aligned = 1;
    arrays_ = sweep_.inputs;
    arrays_.push_back({sweep_.output});
    if (sweep_.codes) arrays_.push_back({*sweep_.codes});
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      const Operand& array = arrays_[k].array;
      TreeArray& given = fixed_.arrays[k];
      given.step = array.strides[sweep_.axis];
      given.next = batch.axes.front().strides[k];
      for (const Size stride : array.strides) fixed_.aligned &= stride % size_of(array.type) == 0;
    }
    for (std::size_t axis = 1; axis < batch.axes.size(); ++axis) {
      fixed_.outer[axis - 1].count = batch.axes[axis].count;
      std::copy_n(batch.axes[axis].strides, tree_arrays, fixed_.outer[axis - 1].strides);
    }
    std::memcpy(fixed_.objects, step.object.data(), step.object.size());
    fixed_.length = sweep_.length();
    fixed_.lines = batch.axes.front().count;
  }

  void plan_launches(const TreeStep& step, const GpuInfo& gpu) {
    const Size lines = groups_ * block_.lines;
    const std::string mapping = text(
        block_.across ? ", across lines" : "", ", by ", copy_name(),
        block_.held == 0
            ? ""
            : text(", with ", std::bitset<tree_arrays>(block_.held).count(), " of the inputs in registers"));
    if (step.serial) {
      launches_ = {{0, 0, 1, "a line a thread"}};
      workspace_end_ = sweep_.scratch_offset + lines * sweep_.length() * step.note_bytes;
      return;
    }
    if (fixed_.tiles == 1) {
      launches_ = {{0, 0, 1, text("a tree of ", block_.runs, " runs", mapping)}};
      return;
    }
    const std::string tiles = text(fixed_.tiles, " tiles of ", block_.tile(), mapping);
    if (step.walks()) {
      launches_ = {{0, 0, 1, "a block walks " + tiles}};
      fixed_.walk_bytes = block_.lines * tree_slots_of_line(0, fixed_.tiles) * slot_bytes_of(step) +
                          fixed_.tiles * block_.lines * block_.tile() * step.state_bytes;
      return;
    }
    // Each walker reads the tallies of all, and that should come to less than half the output.
    const Size slots = sweep_.length() * size_of(step.output) / 2 / slot_bytes_of(step);
    const auto most = std::max<Size>(static_cast<Size>(std::sqrt(static_cast<double>(slots))), 1);
    const Size wanted = std::min(divide_up(Size{ample_blocks} * gpu.multiprocessors, groups_), most);
    const bool short_tiles = step.policy.policy.items_per_thread == 0;
    const bool walks = fixed_.tiles <= few_tiles || (short_tiles && sweep_.length() <= few_rows);
    fixed_.tallies = walks ? 1 : static_cast<unsigned>(std::min(fixed_.tiles, wanted));
    const int last = step.judges ? judge_lines : descend_tiles;
    if (fixed_.tallies == 1) {
      launches_ = {{climb_tiles, last, 1, "a block walks a tree of " + tiles}};
    } else {
      constexpr const char* verbs[] = {"climbs ", "joins ", "descends ", "judges "};
      for (int phase = climb_tiles; phase <= last; ++phase)
        launches_.push_back({phase, phase, phase == join_tiles ? 1 : fixed_.tallies, verbs[phase] + tiles});
    }
    workspace_end_ = sweep_.scratch_offset +
                     lines * tree_slots_of_line(fixed_.tallies, fixed_.tiles) * slot_bytes_of(step);
  }

  void compile(const TreeStep& step, int outer, const GpuInfo& gpu, std::string* dry_run) {
    KernelSource source{headers_for(step.spelling), ""};
    source.headers.emplace_back("bplg/gpu/kernels/tree.hpp");
    const char* const kind = step.serial ? "serial" : fixed_.tiles == 1 ? "whole" : "tiled";
    const bool full = !step.serial && sweep_.length() % block_.tile() == 0;
    const Size known_length = !step.serial && fixed_.tiles == 1 ? sweep_.length() : 0;
    const bool dense = sweep_.output.strides[sweep_.axis] == size_of(step.output);
    std::string arrays =
        spell_source(arrays_[sweep_.inputs.size()], dense ? TreeAccess::dense : TreeAccess::strided, block_,
                     sweep_.inputs.size());
    for (std::size_t k = 0; k < sweep_.inputs.size(); ++k)
      arrays += spell_source(arrays_[k], access_of(arrays_[k], sweep_.axis), block_, k);
    source.instantiation =
        text(std::boolalpha, "bplg::detail::gpu::", kind, "_tree_kernel<", step.spelling,
             ", bplg::detail::gpu::TreeShape<", block_.items, ", ", block_.runs, ", ", block_.lines, ", ",
             block_.across, ", ", full, ", ", known_length, ", bplg::detail::gpu::TreeCopy::", copy_name(),
             ", ", sweep_.retries, ">, ", block_.resident, ", ", outer, arrays, '>');
    kernel_ = Kernel::load(gpu.index, source, block_.shared_bytes, dry_run);

    info_.steps = step.name + (sweep_.retries ? ", on the lines left pending" : "");
    set_source(info_, step.policy);
    info_.threads = block_.threads();
    info_.problems_per_block = block_.lines;
    info_.items_per_thread = step.serial ? 0 : block_.items;
    info_.shared_bytes = block_.shared_bytes;
    info_.registers = kernel_.registers();
    info_.local_bytes = kernel_.local_bytes();
  }

  TreeSweep sweep_;
  std::vector<TreeInput> arrays_;  // the inputs, the output and the codes
  TreeBlock block_;
  TreeParameters<max_rank> fixed_ = {};  // but for what the addresses decide
  Size groups_ = 1;                      // of lines that share a block
  std::vector<Phases> launches_;
  unsigned most_blocks_ = ~0U;
  std::size_t workspace_end_ = 0;
  Kernel kernel_;
  PassInfo info_;
};

}  // namespace

std::unique_ptr<const Task> lower_tree(const std::vector<TreeStep>& steps, const TreeSweep& sweep, int device,
                                       std::string* dry_run) {
  const TreeStep step = steps.size() == 1 ? steps.front() : in_turn(steps.front(), steps.back());
  const GpuInfo& gpu = gpu_info(device);
  TreeBatch batch = batch_of(sweep);
  // Lines that are not interleaved gain nothing from being near, so a block takes the axis with the most.
  const auto fewer = [](const TreeBatchAxis& a, const TreeBatchAxis& b) { return a.count < b.count; };
  if (!batch.interleaved)
    std::iter_swap(batch.axes.begin(), std::max_element(batch.axes.begin(), batch.axes.end(), fewer));

  TreeBlock block = choose_block(step, sweep, batch, gpu);
  auto best = std::make_unique<TreeLaunches>(step, sweep, batch, block, gpu, dry_run);
  for (const int spare : spare_registers) {
    if (best->local_bytes() == 0) break;
    try {
      const TreeBlock other = choose_block(step, sweep, batch, gpu, spare);
      const bool reads_more =
          other.copy != block.copy || other.tile() < std::min<Size>(block.tile(), sweep.length());
      if (reads_more && !sweep.retries) continue;
      auto launches = std::make_unique<TreeLaunches>(step, sweep, batch, other, gpu, dry_run);
      if (launches->local_bytes() >= best->local_bytes()) continue;
      best = std::move(launches);
      block = other;
    } catch (const PolicyError&) {
      break;  // the policy's own block has no registers to spare, and a spill is no error
    }
  }
  return best;
}

}  // namespace bplg::detail::gpu
