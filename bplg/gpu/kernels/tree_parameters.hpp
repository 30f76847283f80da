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
struct InTurn {};

// A line longer than a block's tile goes through these in order, in one launch or in one each.
enum TreePhase : int {
  up_sweep_tiles,    // each tile leaves its summary
  join_tiles,        // one block turns a line's summaries into contexts
  down_sweep_tiles,  // each tile climbs again, sweeps_down, and is checked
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

// The inputs, the output and the codes.
inline constexpr int tree_arrays = 8;

// An axis of the batch other than the one along which a block's lines lie.
struct TreeOuterAxis {
  Size count;
  Size strides[tree_arrays];
};

// One with more outer axes starts with the same bytes, so the host fills in the largest.
template <int Outer>
struct TreeParameters {
  unsigned long long objects[2][16];  // the operator, and the second of two InTurn
  TreeArray arrays[tree_arrays];
  Size length, lines;  // `lines` along the inner axis of the batch
  Size tiles;          // a line
  char* workspace;
  Size walk_bytes;        // of it for each block, if the operators walk
  unsigned tasks;         // of this launch: a group of lines for each of its walkers
  unsigned blocks;        // of this launch: one for each task, or fewer if it retries
  unsigned groups;        // of lines that share a block, along the inner axis
  unsigned walkers;       // blocks that share a group's tiles in this launch
  unsigned accumulators;  // a line: the walkers of down_sweep_tiles
  int first_phase, last_phase;
  int aligned;        // whether all addresses and strides are multiples of their elements' sizes
  int defers_stores;  // whether stores must wait for the verdict
  TreeOuterAxis outer[Outer > 0 ? Outer : 1];
};

BPLG_FN constexpr int whole_words(int bytes) { return (bytes + 15) / 16 * 16; }

// Room for any value of a node.
BPLG_FN constexpr int tree_slot_bytes(int summary, int factors, int context, int accumulator) {
  const int up = summary > factors ? summary : factors;
  const int down = context > accumulator ? context : accumulator;
  return whole_words(up > down ? up : down);
}

// Where element e of a block is staged, if a run's items are `width` elements apart. A gap of that many after
// every 128 bytes, or after every run if that is more, keeps both consecutive elements and the runs' first
// items in different banks. An odd number of items does so without gaps, and so does a width that spans the
// banks.
BPLG_FN constexpr unsigned staged_offset(unsigned e, unsigned items, unsigned width, unsigned element_bytes) {
  const unsigned banks = 128 / element_bytes;
  if (items % 2 == 1 || width >= banks) return e * element_bytes;
  return (e + e / (items * width > banks ? items * width : banks) * width) * element_bytes;
}

BPLG_FN constexpr int staged_bytes(int threads, int items, int width, int element_bytes) {
  return whole_words(static_cast<int>(staged_offset(threads * items, items, width, element_bytes)));
}

// How a block's lines of one array lie in shared memory, when they are copied as spans.
struct SpanLayout {
  bool joined;  // all are one span, as in global memory; else each is its own
  int pitch;    // from line to line
  int bytes;
};

// `next` is the array's own pitch if its lines touch or repeat, else −1. Stretches keep their offset
// within a word.
BPLG_FN constexpr SpanLayout span_layout(int lines, int runs, int items, int length, int element_bytes,
                                         Size next) {
  const int line_bytes = whole_words(length * element_bytes + tree_word_bytes - element_bytes);
  if (lines == 1 || next == 0) return {true, 0, line_bytes};
  // A round pitch would start all the lines of a warp in a few banks.
  const auto own = static_cast<int>(next);
  if (next > 0 && (runs >= 32 || own / element_bytes % 16 != 0))
    return {true, own, whole_words((lines - 1) * own) + line_bytes};
  int pitch = runs >= 32 ? line_bytes : whole_words(runs * items * element_bytes);
  if (pitch < line_bytes) pitch += 128;
  return {false, pitch, lines * pitch};
}

// A tiled line's slots in the workspace: its root, whether it is taken, its accumulators, and two for each
// tile.
BPLG_FN constexpr Size tree_slots_of_line(Size accumulators, Size tiles) {
  return 2 + accumulators + 2 * tiles;
}

}  // namespace bplg::detail::gpu
