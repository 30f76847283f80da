#include <bplg/core/error.hpp>
#include <bplg/network/tree.hpp>
#include <bplg/plan/gpu/tree_shape.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

constexpr int warp = 32;

// 48 registers of notes leave a thread of 128 room for a merge. More than 16 items save few instructions.
constexpr int most_note_bytes = 192;
constexpr int most_items = 16;

// Small blocks wait less at barriers, and several fit a multiprocessor, to hide one another's loads.
constexpr int usual_threads = 128;

// 512 threads have 128 registers each, which hold the notes and two summaries of up to 64 bytes.
int most_threads(const TreeStep& step) { return step.summary_bytes <= 64 ? 512 : 256; }

// A line that needs several tiles anyway takes smaller ones.
constexpr int tiled_threads = 256;

// A serial thread is limited by latency, so its blocks should spread over the multiprocessors.
constexpr int serial_threads = 64;

// The least power of two from n up, or `most` if that is less.
int power_of_two(Size n, int most) {
  int power = 1;
  while (power < n && power < most) power *= 2;
  return power;
}

bool is_staged(TreeAccess access) { return access == TreeAccess::dense || access == TreeAccess::strided; }

std::size_t shared_bytes_of(const TreeStep& step, const TreeSweep& sweep, const TreeBatchAxis& inner,
                            const TreeBlock& block) {
  int bytes = block.threads() * slot_bytes_of(step) + whole_words(block.lines * int{sizeof(Verdict)});
  bool output_has_place = false;
  for (std::size_t k = 0; k < sweep.inputs.size(); ++k) {
    const TreeInput& input = sweep.inputs[k];
    if (!is_staged(access_of(input, sweep.axis))) continue;
    bytes += staged_bytes(block.threads(), block.items, size_of(input.array.type));
    const bool lies_alike = !block.flat || inner.strides[k] == inner.strides[sweep.inputs.size()];
    output_has_place = output_has_place || (lies_alike && size_of(input.array.type) == size_of(step.output));
  }
  return bytes + (output_has_place ? 0 : staged_bytes(block.threads(), block.items, size_of(step.output)));
}

int items_by_rule(const TreeStep& step, Size length) {
  int items = most_items;
  while (items > 2 && (items * step.note_bytes > most_note_bytes || items / 2 >= length)) items /= 2;
  return items;
}

// Flat copies need a block's lines to be one stretch of each array, though an input's may overlap or repeat.
// They gain where lines start within a sector, or would leave part of a `tile` empty.
bool gains_by_flat_copies(const TreeSweep& sweep, const TreeBatchAxis& inner, int tile) {
  const Size length = sweep.length();
  const Size output_bytes = size_of(sweep.output.type);
  const Size output_next = inner.strides[sweep.inputs.size()];
  if (inner.count == 1 || sweep.output.strides[sweep.axis] != output_bytes ||
      output_next != length * output_bytes)
    return false;
  bool gains = length != tile || output_next % tree_sector_bytes != 0;
  for (std::size_t k = 0; k < sweep.inputs.size(); ++k) {
    const TreeInput& input = sweep.inputs[k];
    const TreeAccess access = access_of(input, sweep.axis);
    if (!is_staged(access)) continue;
    const Size bytes = size_of(input.array.type);
    const Size next = inner.strides[k];
    const bool adjacent = next >= 0 && next <= length * bytes && next % bytes == 0;
    if (access != TreeAccess::dense || !adjacent || length <= input.lead + input.trail) return false;
    gains = gains || next % tree_sector_bytes != 0;
  }
  return gains;
}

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

TreeBlock choose_block(const TreeStep& step, const TreeSweep& sweep, const TreeBatchAxis& inner,
                       bool interleaved, const GpuInfo& gpu) {
  const Policy& policy = step.policy.policy;
  const Size length = sweep.length();
  const int asked_lines = policy.problems_per_block;
  TreeBlock block;
  block.across = interleaved;
  if (step.serial) {
    block.lines = asked_lines != 0 ? asked_lines : power_of_two(inner.count, serial_threads);
    return block;
  }
  block.items = policy.items_per_thread != 0 ? policy.items_per_thread : items_by_rule(step, length);

  // Interleaved lines are read a sector at a time, so a block needs a sector's worth of the narrowest.
  int narrowest = size_of(step.output);
  for (const ElementType type : step.inputs) narrowest = std::min(narrowest, size_of(type));
  const int least_lines = asked_lines != 0 ? asked_lines
                          : interleaved    ? power_of_two(inner.count, tree_sector_bytes / narrowest)
                                           : 1;
  const Size needed_runs = (length + block.items - 1) / block.items;
  const auto deal = [&](Size runs, int threads) {
    block.runs = power_of_two(runs, std::max(threads / least_lines, 1));
    block.lines = least_lines;
    if (asked_lines == 0) block.lines = std::max(least_lines, std::min(usual_threads, threads) / block.runs);
    block.runs = std::max(block.runs, warp / block.lines);
  };
  const auto fits = [&] {
    block.shared_bytes = shared_bytes_of(step, sweep, inner, block);
    return block.shared_bytes <= gpu.shared_per_block;
  };

  deal(needed_runs, most_threads(step));
  if (block.runs >= needed_runs && fits()) {
    const TreeBlock plain = block;
    if (interleaved) {
      // Warps without a run would only wait at the barriers.
      const int runs_a_warp = std::max(warp / block.lines, 1);
      block.runs = divide_up(needed_runs, runs_a_warp) * runs_a_warp;
    } else if (policy.items_per_thread == 0 && length > 2 &&
               gains_by_flat_copies(sweep, inner, block.tile())) {
      // Only runs of an odd length start in different banks of a stretch. There is room for one item more,
      // since the first leaves no note.
      deal(divide_up(length, block.items + 1), most_threads(step));
      block.items = divide_up(length, block.runs) | 1;
      block.flat = true;
    }
    return fits() ? block : plain;
  }
  for (int threads = tiled_threads; threads >= warp; threads /= 2) {
    deal(needed_runs, threads);
    if (fits()) return block;
  }
  reject(step, length,
         text("a block needs ", block.shared_bytes, " bytes of shared memory, but the device has ",
              gpu.shared_per_block, "; lower items_per_thread or problems_per_block"));
}

}  // namespace bplg::detail::gpu
