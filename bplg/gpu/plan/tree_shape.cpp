#include <bplg/core/error.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/tree_room.hpp>
#include <bplg/gpu/plan/tree_shape.hpp>
#include <bplg/network/tree.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// More than 16 items save few instructions, unless most inputs are shared.
int most_items(const TreeFacts& tree) { return tree.shares_inputs ? 32 : 16; }

// Small blocks wait less at barriers, and several fit a multiprocessor, to hide one another's loads.
constexpr int usual_threads = 128;

// A third warp for each scheduler is worth holding inputs in registers, or another size of block. It is no
// reason for fewer items, which spend more on merges.
constexpr int enough_warps = 8;

// 512 threads have 128 registers each, which hold the factors and a small merge.
constexpr int most_threads = 512;

// A line that needs several tiles anyway takes smaller ones.
constexpr int tiled_threads = 256;

// The merges of a whole warp may not fit a device with little shared memory, or with warps of 64.
constexpr int least_threads = 8;

// Threads with less spend more on their merges than further warps gain.
constexpr int least_thread_bytes = 16;

// Shorter lines that lie end to end in shared memory start in too few banks.
constexpr Size least_span = 16;

// A shorter line that must be a span of its own has too few words for its threads.
constexpr Size least_lone_span = 48;

// A serial thread is limited by latency, so its blocks should spread over the multiprocessors.
constexpr int serial_threads = 64;

// The least power of two from n up, or `most` if that is less.
int power_of_two(Size n, int most) {
  int power = 1;
  while (power < n && power < most) power *= 2;
  return power;
}

int default_items(const TreeFacts& tree, Size length) {
  int items = most_items(tree);
  while (items > 2 && (items * kept_bytes(tree) > most_kept_bytes(tree) || items / 2 >= length)) items /= 2;
  return items;
}

class BlockChooser {
 public:
  BlockChooser(const Step& step, const Sweep& sweep, const TreeBatch& batch, const GpuInfo& gpu, int spare)
      : step_(step),
        tree_(step.tree),
        policy_(step.policy.policy),
        gpu_(gpu),
        length_(step.input_length),
        count_(batch.axes.front().count),
        problems_(batch.problems),
        inputs_(static_cast<int>(sweep.inputs.size())),
        across_(batch.interleaved),
        in_powers_of_two_(policy_.items_per_thread != 0 || tree_.has_circuit),
        room_(tree_, arrays_, inputs_, length_, gpu, spare) {
    std::vector<Operand> arrays = arrays_of(sweep);
    arrays.resize(inputs_ + (tree_.reduces ? 0 : step.output.arrays.size()));
    for (const Operand& array : arrays) {
      const auto k = static_cast<int>(arrays_.size());
      const TreeAccess access = access_of(array, sweep.chain.axis);
      const bool staged = k >= inputs_ || access == TreeAccess::dense || access == TreeAccess::strided;
      const Size next = batch.axes.front().strides[k];
      arrays_.push_back({staged, access == TreeAccess::dense, size_of(array.type),
                         static_cast<int>(length_ - array.shape[sweep.chain.axis]), next,
                         next == 0 && count_ > 1});
      in_sector_ = std::max(in_sector_, tree_sector_bytes / arrays_.back().bytes);
    }
    if (policy_.problems_per_block > gpu.max_threads_per_block) {
      reject(step, text("problems_per_block is ", policy_.problems_per_block,
                        ", but a block of this device has at most ", gpu.max_threads_per_block, " threads"));
    }
  }

  TreeBlock serial() const {
    TreeBlock block;
    block.lines = power_of_two(count_, allowed(serial_threads));
    while (block.lines > in_sector_ && !gives_each_multiprocessor(1, block.lines)) block.lines /= 2;
    if (policy_.problems_per_block != 0) block.lines = policy_.problems_per_block;
    block.next.assign(arrays_.size(), -1);
    block.resident = room_.resident_blocks(block);
    return block;
  }

  // Interleaved lines are read a row at a time, and a row in flight takes a cache line of L1 however narrow
  // it is. So rows are widened towards a cache line, while that costs no items and leaves two blocks to hide
  // each other's loads. Half a cache line is worth a block that resides alone, if it replaces only two.
  std::optional<TreeBlock> whole() const {
    std::optional<TreeBlock> best = whole_with(least_lines());
    for (const int sectors : {2, 4}) {
      if (!best || best->lines >= sectors * in_sector_ || !may_widen(sectors, 1)) continue;
      const std::optional<TreeBlock> wider = whole_with(sectors * in_sector_);
      if (!wider || wider->items < best->items ||
          room_.resident_warps(*wider) < std::min(room_.resident_warps(*best), enough_warps))
        continue;
      if (room_.blocks_at_once(*wider) >= 2 || (sectors == 2 && room_.blocks_at_once(*best) == 2))
        best = wider;
    }
    return best;
  }

  TreeBlock tiled() const {
    std::optional<TreeBlock> best;
    TreeBlock block;
    const bool is_given = policy_.items_per_thread != 0 || policy_.problems_per_block != 0;
    const int least = is_given ? gpu_.warp_size : least_threads;
    for (int threads = allowed(tiled_threads); !best && threads >= least; threads /= 2) {
      for (const int items : tiled_item_counts()) {
        block = tiled_block(items, threads);
        consider(block, best);
      }
    }
    // A retry, with its larger merges, may have room for only two items a thread.
    if (tree_.retries && has_small_merges(tree_) && policy_.items_per_thread == 0)
      consider(mapped(2, divide_up(length_, 2), least_lines(), tiled_threads, usual_threads), best);
    if (best) return *best;
    reject(step_, text("a block needs ", room_.finished(block).shared_bytes,
                       " bytes of shared memory, but the device has ", gpu_.shared_per_block,
                       "; lower items_per_thread or problems_per_block"));
  }

 private:
  // The most items that keep the most warps resident, by the first way of copying that fits.
  std::optional<TreeBlock> whole_with(int lines) const {
    std::optional<TreeBlock> best;
    for (const TreeCopy copy : copies()) {
      for (const int items : item_counts()) {
        for (const int threads : {usual_threads, usual_threads / 2, 2 * usual_threads}) {
          if (threads < usual_threads && copy != TreeCopy::contiguous) continue;
          const TreeBlock block = whole_block(copy, items, lines, threads);
          if (block.tile() >= length_) consider(block, best);
        }
      }
      if (best) break;
    }
    return best;
  }

  bool gives_each_multiprocessor(int blocks, int lines) const {
    return problems_ >= Size{blocks} * lines * gpu_.multiprocessors;
  }

  // Whether rows of this many sectors are open to the heuristic, and leave each multiprocessor `blocks`.
  bool may_widen(int sectors, int blocks) const {
    const int lines = sectors * in_sector_;
    return across_ && !tree_.iterates() && policy_.problems_per_block == 0 && lines <= count_ &&
           lines <= allowed(usual_threads) && gives_each_multiprocessor(blocks, lines);
  }

  // The largest power of two of threads that the device allows, up to `wanted`.
  int allowed(int wanted) const {
    while (wanted > gpu_.max_threads_per_block) wanted /= 2;
    return wanted;
  }

  template <class Test>
  bool any_array(const Test& test) const {
    return std::any_of(arrays_.begin(), arrays_.end(), test);
  }

  std::vector<int> item_counts() const {
    if (policy_.items_per_thread != 0) return {policy_.items_per_thread};
    std::vector<int> all{default_items(tree_, length_)};
    const int least = has_small_merges(tree_) ? std::max(least_thread_bytes / arrays_.back().bytes, 2) : 4;
    while (all.back() > least) all.push_back(all.back() / 2);
    return all;
  }

  // A loop over tiles takes registers, so the most items have no room.
  std::vector<int> tiled_item_counts() const {
    std::vector<int> all = item_counts();
    const auto is_long = [&](int items) { return items > 2 && items * kept_bytes(tree_) > lean_kept_bytes; };
    if (has_small_merges(tree_) && policy_.items_per_thread == 0)
      all.erase(std::remove_if(all.begin(), all.end(), is_long), all.end());
    return all;
  }

  std::vector<TreeCopy> copies() const {
    if (in_powers_of_two_ || length_ < least_span) return {TreeCopy::strided};
    const auto unfit = [&](const BlockArray& a) {
      const bool lone = !span_layout(2, 1, 1, 1, a.bytes, a.touching_next(length_)).joined;
      return a.staged && (!a.dense || (lone && length_ < least_lone_span));
    };
    if (across_ || any_array(unfit)) return {TreeCopy::strided};
    return {TreeCopy::contiguous, TreeCopy::strided};
  }

  // Interleaved lines are read a sector at a time, so a block needs at least a sector's worth. But a step
  // that iterates spends little on reading, and much more on a line that does not fit.
  int least_lines() const {
    if (policy_.problems_per_block != 0) return policy_.problems_per_block;
    return across_ && !tree_.iterates() ? power_of_two(count_, in_sector_) : 1;
  }

  // Of at most `threads`. Short lines share a block until it has `filled`.
  TreeBlock mapped(int items, Size ranks, int lines, int threads, int filled) const {
    threads = allowed(threads);
    TreeBlock block;
    block.across = across_;
    block.items = items;
    block.ranks = power_of_two(ranks, std::max(threads / lines, 1));
    block.lines = lines;
    const int most_lines = across_ ? power_of_two(count_, filled) : filled;
    if (policy_.problems_per_block == 0)
      block.lines = std::max(lines, std::min(std::min(filled, threads) / block.ranks, most_lines));
    block.ranks = std::max(block.ranks, std::min(gpu_.warp_size, threads) / block.lines);
    return block;
  }

  TreeBlock whole_block(TreeCopy copy, int items, int lines, int filled) const {
    const bool is_lean = policy_.items_per_thread != 0 || items * kept_bytes(tree_) <= lean_kept_bytes;
    const int threads = has_small_merges(tree_) && is_lean ? most_threads : most_threads / 2;
    if (copy == TreeCopy::strided && (!across_ || in_powers_of_two_))
      return mapped(items, divide_up(length_, items), lines, threads, filled);

    // Threads with an odd number of items start in different banks. There is room for one item more, since
    // the first leaves no factors.
    Size ranks = divide_up(length_, items + 1);
    // The end of a lone span is one request only if its threads span a sector.
    const auto has_ends = [&](const BlockArray& a) { return a.staged && a.touching_next(length_) < 0; };
    if (copy == TreeCopy::contiguous && any_array(has_ends)) ranks = std::max<Size>(ranks, in_sector_);
    TreeBlock block = mapped(items, ranks, lines, threads, filled);
    block.copy = copy;
    // Merges cost more than rows, so a line has no more threads than fill its last warp, where that may be.
    if (across_ || block.lines == 1)
      block.ranks = static_cast<int>(
          std::min<Size>(block.ranks, round_up(ranks, divide_up(gpu_.warp_size, block.lines))));
    block.items = static_cast<int>(std::min<Size>(divide_up(length_, block.ranks) | 1, items + 1));
    return block;
  }

  TreeBlock tiled_block(int items, int threads) const {
    const int lines = may_widen(2, 2) && threads == tiled_threads ? 2 * in_sector_ : least_lines();
    // Threads that keep much leave room for few warps, which hide more of one another's loads in smaller
    // blocks.
    if (has_small_merges(tree_) && !in_powers_of_two_ && items * kept_bytes(tree_) > lean_kept_bytes / 2)
      threads = std::min(threads, usual_threads);
    TreeBlock block = mapped(items, divide_up(length_, items), lines, threads, usual_threads);
    if (in_powers_of_two_) return block;
    if (block.lines == 1 && !across_ && !any_array([](const BlockArray& a) { return a.staged && !a.dense; }))
      block.copy = TreeCopy::contiguous;
    if (across_ || block.copy == TreeCopy::contiguous) block.items = items + 1;
    return block;
  }

  // Takes the block if it fits and keeps more warps resident. It holds as few inputs as will do.
  void consider(TreeBlock block, std::optional<TreeBlock>& best) const {
    for (int held = 0; held <= inputs_; ++held) {
      if (held > 0 && arrays_[held - 1].staged) block.held |= 1U << (held - 1);
      const TreeBlock done = room_.finished(block);
      if (done.shared_bytes > gpu_.shared_per_block) continue;
      const bool may_be_tiled =
          tree_.retries && policy_.items_per_thread == 0 && policy_.problems_per_block == 0;
      // These would spill, and there is always another way.
      const bool greedy = block.held != 0 || may_be_tiled;
      if (greedy && room_.resident_warps(done) == 0) return;
      if (block.held != 0 && !room_.has_enough_registers(done)) return;
      const int useful = best && done.items == best->items ? useful_warps : enough_warps;
      if (!best || std::min(room_.resident_warps(done), useful) > room_.resident_warps(*best)) best = done;
    }
  }

  const Step& step_;
  const TreeFacts& tree_;
  const Policy& policy_;
  const GpuInfo& gpu_;
  Size length_, count_, problems_;
  int inputs_;
  bool across_;
  bool in_powers_of_two_;           // a thread's items and a line's ranks
  std::vector<BlockArray> arrays_;  // the inputs, then the outputs that are staged
  int in_sector_ = 1;               // elements of the narrowest
  TreeRoom room_;
};

}  // namespace

TreeAccess access_of(const Operand& input, int axis) {
  const Size step = input.strides[axis];
  if (input.by_value) return TreeAccess::by_value;
  if (step == 0 && input.shape[axis] > 0) return TreeAccess::per_line;
  return step == size_of(input.type) ? TreeAccess::dense : TreeAccess::strided;
}

int slot_bytes_of(const TreeFacts& tree) {
  return tree_slot_bytes(tree.summary_bytes, tree.merge_bytes, tree.context_bytes, tree.accumulator_bytes);
}

TreeBlock choose_block(const Step& step, const Sweep& sweep, const TreeBatch& batch, const GpuInfo& gpu,
                       int spare) {
  const BlockChooser chooser(step, sweep, batch, gpu, spare);
  if (step.tree.serial) return chooser.serial();
  const std::optional<TreeBlock> whole = chooser.whole();
  return whole ? *whole : chooser.tiled();
}

}  // namespace bplg::detail::gpu
