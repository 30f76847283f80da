#include <bplg/core/error.hpp>
#include <bplg/network/tree.hpp>
#include <bplg/plan/gpu/rule.hpp>
#include <bplg/plan/gpu/tree_room.hpp>
#include <bplg/plan/gpu/tree_shape.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

// More than 16 items save few instructions.
constexpr int most_items = 16;

// Small blocks wait less at barriers, and several fit a multiprocessor, to hide one another's loads.
constexpr int usual_threads = 128;

// 512 threads have 128 registers each, which hold the notes and a small merge.
int most_threads(const TreeStep& step) { return has_small_merges(step) ? 512 : 256; }

// A line that needs several tiles anyway takes smaller ones.
constexpr int tiled_threads = 256;

// Shorter runs spend more on their merges than further warps gain.
constexpr int least_run_bytes = 16;

// A shorter line that must be a stretch of its own has too few words for its threads.
constexpr Size least_lone_stretch = 48;

// A shorter one leaves most of a strip's threads without a row.
constexpr Size least_strip_length = 32;

// A serial thread is limited by latency, so its blocks should spread over the multiprocessors.
constexpr int serial_threads = 64;

// The least power of two from n up, or `most` if that is less.
int power_of_two(Size n, int most) {
  int power = 1;
  while (power < n && power < most) power *= 2;
  return power;
}

int items_by_rule(const TreeStep& step, Size length) {
  int items = most_items;
  while (items > 2 && (items * step.note_bytes > most_note_bytes || items / 2 >= length)) items /= 2;
  return items;
}

class Dealer {
 public:
  Dealer(const TreeStep& step, const TreeSweep& sweep, const TreeBatch& batch, const GpuInfo& gpu, int spare)
      : step_(step),
        policy_(step.policy.policy),
        gpu_(gpu),
        length_(sweep.length()),
        count_(batch.axes.front().count),
        across_(batch.interleaved),
        retries_(sweep.retries),
        room_(step, arrays_, length_, count_, gpu, spare) {
    for (std::size_t k = 0; k <= sweep.inputs.size(); ++k) {
      const TreeInput& input = k < sweep.inputs.size() ? sweep.inputs[k] : TreeInput{sweep.output};
      const TreeAccess access = access_of(input, sweep.axis);
      const bool staged =
          k == sweep.inputs.size() || access == TreeAccess::dense || access == TreeAccess::strided;
      const Size stride = input.array.strides[sweep.axis];
      Size alignment = std::gcd(stride, Size{tree_sector_bytes});
      for (std::size_t axis = 1; axis < batch.axes.size(); ++axis)
        alignment = std::gcd(alignment, batch.axes[axis].strides[k]);
      arrays_.push_back({staged, access == TreeAccess::dense, size_of(input.array.type), stride,
                         batch.axes.front().strides[k], alignment});
      in_sector_ = std::max(in_sector_, tree_sector_bytes / arrays_.back().bytes);
    }
  }

  TreeBlock serial() const {
    TreeBlock block;
    block.lines =
        policy_.problems_per_block != 0 ? policy_.problems_per_block : power_of_two(count_, serial_threads);
    block.width = block.lines;
    block.next.assign(arrays_.size(), -1);
    block.resident = room_.resident_blocks(block);
    return block;
  }

  // By the first way of copying that fits.
  std::optional<TreeBlock> whole() const {
    for (const TreeCopy copy : copies()) {
      const std::optional<TreeBlock> best =
          takes_all_columns(copy, across_) ? all_columns(copy) : whole(copy);
      if (best) return best;
    }
    return std::nullopt;
  }

  TreeBlock tiled() const {
    if (const std::optional<TreeBlock> rows = tiled_rows()) return *rows;
    std::optional<TreeBlock> best;
    TreeBlock block;
    const int most = follows_skew() && has_small_merges(step_) ? most_threads(step_) : tiled_threads;
    for (int threads = most; !best && threads >= warp; threads /= 2) {
      for (const int items : tiled_run_lengths()) {
        block = tiled_block(items, threads);
        consider(block, best);
      }
    }
    // A later try, with its larger merges, may have room for runs of two alone.
    if (retries_ && has_small_merges(step_) && policy_.items_per_thread == 0)
      consider(dealt(2, divide_up(length_, 2), least_lines(in_sector_), most, usual_threads), best);
    if (best) return *best;
    reject(step_, length_,
           text("a block needs ", room_.finished(block).shared_bytes,
                " bytes of shared memory, but the device has ", gpu_.shared_per_block,
                "; lower items_per_thread or problems_per_block"));
  }

 private:
  const BlockArray& output() const { return arrays_.back(); }

  template <class Test>
  bool any_array(const Test& test) const {
    return std::any_of(arrays_.begin(), arrays_.end(), test);
  }

  bool has_skewed_rows() const {
    return across_ && output().adjacent() &&
           any_array([](const BlockArray& a) { return a.adjacent() && a.alignment < tree_sector_bytes; });
  }

  // Few lines are left pending, so their traffic matters less than starting many blocks at once.
  bool follows_skew() const { return has_skewed_rows() && !retries_ && policy_.problems_per_block == 0; }

  std::vector<int> run_lengths() const {
    if (policy_.items_per_thread != 0) return {policy_.items_per_thread};
    std::vector<int> all{items_by_rule(step_, length_)};
    const int least = has_small_merges(step_) ? std::max(least_run_bytes / output().bytes, 2) : 4;
    while (all.back() > least) all.push_back(all.back() / 2);
    return all;
  }

  // A loop over tiles takes registers, so the longest runs have no room.
  std::vector<int> tiled_run_lengths() const {
    std::vector<int> all = run_lengths();
    const auto is_long = [&](int items) {
      return items > 2 && items * step_.note_bytes > most_note_bytes / 2;
    };
    if (has_small_merges(step_) && policy_.items_per_thread == 0)
      all.erase(std::remove_if(all.begin(), all.end(), is_long), all.end());
    return all;
  }

  std::vector<TreeCopy> copies() const {
    if (policy_.items_per_thread != 0 || length_ <= 2) return {TreeCopy::tile};
    if (follows_skew()) return skewed_copies();
    const auto unfit = [&](const BlockArray& a) {
      const bool lone = !stretch_layout(2, 1, 1, 1, a.bytes, a.touching_next(length_)).joined;
      return a.staged && (!a.dense || (lone && length_ < least_lone_stretch));
    };
    if (across_ || any_array(unfit)) return {TreeCopy::tile};
    return {TreeCopy::stretch, TreeCopy::tile};
  }

  std::vector<TreeCopy> skewed_copies() const {
    const auto has_gaps = [&](const BlockArray& a) {
      return a.staged && !(a.dense && a.next == 0) && !(a.adjacent() && a.step == count_ * a.bytes);
    };
    const auto rows_touch = [&](const BlockArray& a) {
      return a.adjacent() && a.step > 0 && a.step < count_ * a.bytes + tree_sector_bytes;
    };
    std::vector<TreeCopy> all;
    if (count_ <= most_threads(step_) / 2)
      all.push_back(any_array(has_gaps) ? TreeCopy::rows : TreeCopy::stretch);
    if (length_ >= least_strip_length) {
      if (count_ < Size{most_closed_groups} * in_sector_ && any_array(rows_touch))
        all.push_back(TreeCopy::closed_strip);
      all.push_back(TreeCopy::strip);
    }
    all.push_back(TreeCopy::tile);
    return all;
  }

  // Interleaved lines are read a sector at a time, so a block needs at least a sector's worth.
  int least_lines(int interleaved) const {
    if (policy_.problems_per_block != 0) return policy_.problems_per_block;
    return across_ ? power_of_two(count_, interleaved) : 1;
  }

  // Of at most `threads`. Short lines share a block until it has `filled`.
  TreeBlock dealt(int items, Size runs, int lines, int threads, int filled) const {
    TreeBlock block;
    block.across = across_;
    block.items = items;
    block.runs = power_of_two(runs, std::max(threads / lines, 1));
    block.lines = lines;
    const int most_lines = across_ ? power_of_two(count_, filled) : filled;
    if (policy_.problems_per_block == 0)
      block.lines = std::max(lines, std::min(std::min(filled, threads) / block.runs, most_lines));
    block.runs = std::max(block.runs, warp / block.lines);
    block.width = block.lines;
    return block;
  }

  // The longest runs that keep the most warps resident.
  std::optional<TreeBlock> whole(TreeCopy copy) const {
    std::optional<TreeBlock> best;
    for (const int items : run_lengths()) {
      for (const int threads : {usual_threads, 2 * usual_threads}) {
        const TreeBlock block = whole_block(copy, items, threads);
        if (block.tile() >= length_) consider(block, best);
      }
    }
    return best;
  }

  TreeBlock whole_block(TreeCopy copy, int items, int filled) const {
    const int threads = most_threads(step_);
    if (copy == TreeCopy::tile && (!across_ || policy_.items_per_thread != 0))
      return dealt(items, divide_up(length_, items), least_lines(in_sector_), threads, filled);

    // Runs of an odd length start in different banks. There is room for one item more, since the first
    // leaves no note.
    Size runs = divide_up(length_, items + 1);
    // The end of a lone stretch is one request only if its threads span a sector.
    const auto has_ends = [&](const BlockArray& a) { return a.staged && a.touching_next(length_) < 0; };
    if (copy == TreeCopy::stretch && any_array(has_ends)) runs = std::max<Size>(runs, in_sector_);
    TreeBlock block = dealt(items, runs, least_lines(in_sector_), threads, filled);
    block.copy = copy;
    if (block.is_strip()) {
      block.lines = in_sector_;
      block.runs =
          power_of_two(std::max<Size>({runs, in_sector_, warp / in_sector_}), threads / 2 / in_sector_);
      block.wide = columns_in_word();
      const Size strips = std::max<Size>(count_ / most_closed_groups / in_sector_, 1);
      block.width = static_cast<int>(round_up(divide_up(count_, strips), in_sector_));
    }
    block.items = static_cast<int>(std::min<Size>(divide_up(length_, block.runs) | 1, items + 1));
    return block;
  }

  TreeBlock tiled_block(int items, int threads) const {
    // A row that starts within a sector costs one more, so its requests should be long.
    const bool skewed = follows_skew();
    const int lines = least_lines(skewed ? 4 * in_sector_ : in_sector_);
    TreeBlock block = dealt(items, divide_up(length_, items), lines, threads, usual_threads);
    if (skewed) block.copy = TreeCopy::skewed_tile;
    if (policy_.items_per_thread != 0) return block;
    if (block.lines == 1 && !across_ && !any_array([](const BlockArray& a) { return a.staged && !a.dense; }))
      block.copy = TreeCopy::stretch;
    if (across_ || block.copy == TreeCopy::stretch) block.items = items + 1;
    return block;
  }

  TreeBlock block_of_all_columns(TreeCopy copy) const {
    TreeBlock block;
    block.across = true;
    block.copy = copy;
    block.width = block.lines = static_cast<int>(count_);
    if (copy == TreeCopy::rows) block.wide = columns_in_word();
    return block;
  }

  // The largest tile of every column that keeps the wanted warps resident, where a second skewed tile would
  // be mostly empty.
  std::optional<TreeBlock> tiled_rows() const {
    if (!follows_skew() || count_ >= Size{6} * in_sector_) return std::nullopt;
    TreeBlock block = block_of_all_columns(TreeCopy::rows);
    std::optional<TreeBlock> best;
    for (const int items : tiled_run_lengths()) {
      block.items = policy_.items_per_thread == 0 ? items + 1 : items;
      const Size most = std::min(most_threads(step_) / count_, (length_ - 1) / block.items);
      for (block.runs = static_cast<int>(most); block.threads() >= warp; --block.runs) {
        consider(block, best);
        if (best && (!has_small_merges(step_) || room_.resident_warps(*best) == wanted_warps)) return best;
      }
    }
    return std::nullopt;
  }

  // A block that takes every column, with the fewest runs that keep the wanted warps resident. None if no
  // number does, since the other ways of copying have smaller blocks.
  std::optional<TreeBlock> all_columns(TreeCopy copy) const {
    TreeBlock block = block_of_all_columns(copy);
    // An even number of threads keeps each request of words to whole sectors.
    const Size pairs = copy == TreeCopy::stretch ? count_ % 2 + 1 : 1;
    // Runs fill a warp; or half of one, where they would otherwise have under half their length.
    const int items = items_by_rule(step_, length_);
    const int filling = warp / power_of_two(count_, warp);
    const Size fewest = std::max<Size>(divide_up(length_, items + 1),
                                       2 * length_ < Size{filling} * items ? divide_up(filling, 2) : filling);
    const bool lean = has_small_merges(step_);
    const Size most = lean ? round_up((wanted_warps - 1) * warp / count_ + 1, pairs) : 0;
    std::optional<TreeBlock> best;
    for (Size runs = round_up(fewest, pairs); runs <= std::max(most, most_threads(step_) / count_);
         runs += pairs) {
      block.runs = static_cast<int>(runs);
      block.items = static_cast<int>(divide_up(length_, runs) | 1);
      consider(block, best);
      if (best && (!lean || room_.resident_warps(*best) == wanted_warps)) return best;
    }
    return std::nullopt;
  }

  // 1 unless a word can hold the same columns of every array.
  int columns_in_word() const {
    const int columns = tree_word_bytes / output().bytes;
    const auto unfit = [&](const BlockArray& a) {
      return a.staged && (!a.adjacent() || a.bytes != output().bytes || a.alignment < tree_word_bytes);
    };
    return count_ % columns != 0 || any_array(unfit) ? 1 : columns;
  }

  // Takes the block if it fits and keeps more warps resident. It holds as few inputs as will do.
  void consider(TreeBlock block, std::optional<TreeBlock>& best) const {
    for (std::size_t k = 0; k < arrays_.size(); block.held |= arrays_[k].staged ? 1U << k : 0, ++k) {
      const TreeBlock done = room_.finished(block);
      if (done.shared_bytes > gpu_.shared_per_block) continue;
      const bool may_be_tiled = retries_ && policy_.items_per_thread == 0 && policy_.problems_per_block == 0;
      // These would spill, and there is always another way.
      const bool greedy = block.held != 0 || block.is_strip() || block.has_all_columns() || may_be_tiled;
      if (greedy && room_.resident_warps(done) == 0) return;
      if (block.held != 0 && !room_.has_enough_registers(done)) return;
      if (!room_.spares_results(block)) return;
      if (!best || room_.resident_warps(done) > room_.resident_warps(*best)) best = done;
    }
  }

  const TreeStep& step_;
  const Policy& policy_;
  const GpuInfo& gpu_;
  Size length_, count_;
  bool across_, retries_;
  std::vector<BlockArray> arrays_;  // the inputs, then the output
  int in_sector_ = 1;               // elements of the narrowest
  TreeRoom room_;
};

}  // namespace

TreeAccess access_of(const TreeInput& input, int axis) {
  const Size step = input.array.strides[axis];
  if (input.by_value) return TreeAccess::by_value;
  if (step == 0 && input.array.shape[axis] > 0) return TreeAccess::per_line;
  return step == size_of(input.array.type) ? TreeAccess::dense : TreeAccess::strided;
}

int slot_bytes_of(const TreeStep& step) {
  return tree_slot_bytes(step.summary_bytes, step.memo_bytes, step.context_bytes, step.tally_bytes);
}

TreeBlock choose_block(const TreeStep& step, const TreeSweep& sweep, const TreeBatch& batch,
                       const GpuInfo& gpu, int spare) {
  const Dealer dealer(step, sweep, batch, gpu, spare);
  if (step.serial) return dealer.serial();
  const std::optional<TreeBlock> whole = dealer.whole();
  return whole ? *whole : dealer.tiled();
}

}  // namespace bplg::detail::gpu
