#include <bplg/core/error.hpp>
#include <bplg/network/tree.hpp>
#include <bplg/plan/gpu/tree_shape.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

constexpr int warp = 32;
constexpr int sector_bytes = 32;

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

std::size_t shared_bytes_of(const TreeStep& step, const TreeSweep& sweep, const TreeBlock& block) {
  int bytes = block.threads() * slot_bytes_of(step) + whole_words(block.lines * int{sizeof(Verdict)});
  bool output_has_place = false;
  for (const TreeInput& input : sweep.inputs) {
    const TreeAccess access = access_of(input, sweep.axis);
    if (access != TreeAccess::dense && access != TreeAccess::strided) continue;
    bytes += staged_bytes(block.threads(), block.items, size_of(input.array.type));
    output_has_place = output_has_place || size_of(input.array.type) == size_of(step.output);
  }
  return bytes + (output_has_place ? 0 : staged_bytes(block.threads(), block.items, size_of(step.output)));
}

int items_by_rule(const TreeStep& step, Size length) {
  int items = most_items;
  while (items > 2 && (items * step.note_bytes > most_note_bytes || items / 2 >= length)) items /= 2;
  return items;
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
                          : interleaved    ? power_of_two(inner.count, sector_bytes / narrowest)
                                           : 1;
  const Size needed_runs = (length + block.items - 1) / block.items;
  const auto fill = [&](int threads) {
    block.runs = power_of_two(needed_runs, std::max(threads / least_lines, 1));
    block.lines = least_lines;
    if (asked_lines == 0) block.lines = std::max(least_lines, std::min(usual_threads, threads) / block.runs);
    block.runs = std::max(block.runs, warp / block.lines);
    block.shared_bytes = shared_bytes_of(step, sweep, block);
    return block.shared_bytes <= gpu.shared_per_block;
  };
  if (fill(most_threads(step)) && block.runs >= needed_runs) return block;
  for (int threads = tiled_threads; threads >= warp; threads /= 2) {
    if (fill(threads)) return block;
  }
  reject(step, length,
         text("a block needs ", block.shared_bytes, " bytes of shared memory, but the device has ",
              gpu.shared_per_block, "; lower items_per_thread or problems_per_block"));
}

}  // namespace bplg::detail::gpu
