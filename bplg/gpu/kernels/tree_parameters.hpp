// What the host and the kernels of a Tree agree on: the kernels' argument, and the sizes of their memory.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg::detail::gpu {

// How a kernel finds an array's elements.
enum class TreeAccess {
  by_value,  // in its argument
  per_line,  // one for a whole line
  dense,     // consecutive along the line
  strided,
};

// How a block copies its lines. See tree_strided.hpp and tree_contiguous.hpp.
enum class TreeCopy { strided, contiguous };

// Two operators that share the launch of a retry. The second takes what the first leaves pending.
template <class First, class Second>
struct InTurn {
  alignas(8) First first;
  alignas(8) Second second;
};

// A line longer than a block's tile goes through these in order, in one launch or in one each.
enum TreePhase : int {
  up_sweep_tiles,    // each tile leaves its summary
  join_tiles,        // one block turns a line's summaries into contexts
  down_sweep_tiles,  // each tile repeats its up-sweep, sweeps down, and is checked
  judge_lines,       // the verdict, and whatever stores had to wait for it
};

// Strides are in bytes.
struct TreeArray {
  char* address;    // of element 0 of line 0, whether or not that exists
  Size step, next;  // to a line's next element; to the next line of a block
  unsigned long long value[2];
};

// Global memory moves in aligned pieces of this size.
inline constexpr int tree_sector_bytes = 32;
inline constexpr int tree_word_bytes = 16;  // the most that a thread moves at once

// A merge of larger summaries takes most of a thread's 128 registers.
inline constexpr int roomy_summary_bytes = 64;

struct TreeHead {
  Size aligned;        // whether all addresses and strides are multiples of their elements' sizes
  Size length, lines;  // `lines` along the inner axis of the batch
  Size next_problem;   // the stride of At::problem along that axis
  Size tiles;          // a line
  char* workspace;
  Size walk_bytes;        // of it for each block, if the operators walk
  unsigned tasks;         // of this launch: a group of lines for each of its walkers
  unsigned blocks;        // of this launch: one for each task, or fewer if it retries
  unsigned groups;        // of lines that share a block, along the inner axis
  unsigned walkers;       // blocks that share a group's tiles in this launch
  unsigned accumulators;  // a line: the walkers of down_sweep_tiles
  int first_phase, last_phase;
  int defers_stores;  // whether stores must wait for the verdict
};

// The arrays are the inputs, the outputs and the codes. The host writes all this word by word.
template <class Op, int Arrays, int Outer>
struct TreeParameters : TreeHead {
  static constexpr int array_count = Arrays, outer_count = Outer;

  TreeArray arrays[Arrays];
  // The axes of the batch other than the one along which a block's lines lie.
  struct {
    Size count, next_problem;
    Size strides[Arrays];
  } outer[Outer > 0 ? Outer : 1];
  alignas(8) Op op;
};

BPLG_FN constexpr int whole_words(int bytes) { return (bytes + 15) / 16 * 16; }

// Room for any value of a node.
BPLG_FN constexpr int tree_slot_bytes(int summary, int factors, int context, int accumulator) {
  const int up = summary > factors ? summary : factors;
  const int down = context > accumulator ? context : accumulator;
  return whole_words(up > down ? up : down);
}

// The threads' slots, or in their place the cells of a circuit: one for each item if it is dense, else two.
BPLG_FN constexpr int circuit_shared_bytes(int threads, int items, int slot, int state, bool dense) {
  const int cells = whole_words((dense ? items : 2) * state);
  return threads * (cells > slot ? cells : slot);
}

// Where element e of a block is staged, if a thread's items are `width` elements apart. A gap of that many
// after every 128 bytes, or after each thread's items if that is more, keeps both consecutive elements and
// the threads' first items in different banks. An odd number of items does so without gaps, and so does a
// width that spans the banks.
BPLG_FN constexpr unsigned staged_offset(unsigned e, unsigned items, unsigned width, unsigned element_bytes) {
  const unsigned banks = 128 / element_bytes;
  if (items % 2 == 1 || width >= banks) return e * element_bytes;
  return (e + e / (items * width > banks ? items * width : banks) * width) * element_bytes;
}

BPLG_FN constexpr int staged_bytes(int threads, int items, int width, int element_bytes) {
  return whole_words(static_cast<int>(staged_offset(threads * items, items, width, element_bytes)));
}

// How a block's lines of one array lie in shared memory.
struct StagedLayout {
  int element_bytes;
  int bytes;           // 0 if it is not staged
  bool joined = true;  // all are one span, as in global memory; else each is its own
  int pitch = 0;       // from line to line, for a contiguous copy
};

// Of a strided copy, with `lines` in a row if it goes across them. An input that they `share` is staged once.
BPLG_FN constexpr StagedLayout strided_layout(int lines, int ranks, int items, bool across, int element_bytes,
                                              bool share) {
  if (share) return {element_bytes, staged_bytes(ranks, items, 1, element_bytes), false};
  return {element_bytes, staged_bytes(lines * ranks, items, across ? lines : 1, element_bytes)};
}

// `next` is the array's own pitch if its lines touch or repeat, else −1. Spans keep their offset within a
// word.
BPLG_FN constexpr StagedLayout span_layout(int lines, int ranks, int items, int length, int element_bytes,
                                           Size next) {
  const int line_bytes = whole_words(length * element_bytes + tree_word_bytes - element_bytes);
  if (lines == 1 || next == 0) return {element_bytes, line_bytes};
  // A round pitch would start all the lines of a warp in a few banks.
  const auto own = static_cast<int>(next);
  if (next > 0 && (ranks >= 32 || own / element_bytes % 16 != 0))
    return {element_bytes, whole_words((lines - 1) * own) + line_bytes, true, own};
  int pitch = ranks >= 32 ? line_bytes : whole_words(ranks * items * element_bytes);
  if (pitch < line_bytes) pitch += 128;
  return {element_bytes, lines * pitch, false, pitch};
}

// The array in whose place array k is staged. An output takes that of an input which is laid out like it and
// which no other output has taken. Any other array has its own.
BPLG_FN constexpr int home_of(const StagedLayout* arrays, int inputs, int k) {
  int home = k;
  unsigned taken = 0;
  for (int output = inputs; output <= k; ++output) {
    const StagedLayout& own = arrays[output];
    home = output;
    for (int i = inputs - 1; i >= 0; --i) {
      const StagedLayout& a = arrays[i];
      if ((taken >> i & 1) == 0 && a.bytes > 0 && a.element_bytes == own.element_bytes &&
          a.joined == own.joined && a.pitch == own.pitch)
        home = i;
    }
    taken |= 1U << home;
  }
  return home;
}

// The shared memory that the first `count` arrays take.
BPLG_FN constexpr int staged_before(const StagedLayout* arrays, int inputs, int count) {
  int bytes = 0;
  for (int k = 0; k < count; ++k) bytes += home_of(arrays, inputs, k) == k ? arrays[k].bytes : 0;
  return bytes;
}

// A tiled line's slots in the workspace: its root, whether it is taken, its accumulators, and two for each
// tile.
BPLG_FN constexpr Size tree_slots_of_line(Size accumulators, Size tiles) {
  return 2 + accumulators + 2 * tiles;
}

}  // namespace bplg::detail::gpu
