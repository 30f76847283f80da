// How a Tree's lines are cut for the CPU, and where the pieces lie in a thread's scratch memory.
//
// A pack's lanes hold different lines or, `along_line`, equal parts of one line, whose last few elements are
// then a tail. A lane is cut into chunks that fit the cache, and a chunk into runs. The cuts depend on the
// shape alone, so the bits do not depend on the threads.
#pragma once

#include <bplg/cpu/kernels/tree_loops.hpp>
#include <bplg/cpu/simd/tree_lanes.hpp>

namespace bplg::detail::cpu {

// A merge and its split cost about as much as four elements, and rounding errors grow with a run's length.
inline constexpr Size strip_length = 64;

// The offsets of the arrays for the nodes of one level of cuts. Node i has the factors of the merge in which
// it was the right part.
struct TreeLevel {
  Size summaries = 0, factors = 0, contexts = 0;
};

// What a run needs to know of an input or the output.
struct TreeArrayFacts {
  Size bytes, step;
  Size lead, limit;  // the elements of a line from `lead` to before `limit` are in memory
};

struct TreeSchedule {
  TreeSchedule(TreeStep tree, TreeSweep lines);

  TreeStep step;
  TreeSweep sweep;
  TreeBatch batch;
  Isa isa;
  TreeLoops loops;
  LaneMovers movers;
  int lane_bytes, lanes;

  TreeArrayFacts arrays[max_tree_inputs + 1] = {};  // the inputs, then the output

  bool along_line;
  bool in_sequence;  // each run goes on from the one before, and nothing merges
  Size lane_length, tail;
  Size chunk_length, chunks;  // the tail is not counted

  // In packs:
  Size summary_bytes, merge_bytes, fold_bytes, context_bytes, accumulator_bytes, output_bytes, state_bytes,
      progress_bytes;
  Size input_steps[max_tree_inputs] = {};  // 0 for an input that is constant along the line

  // Offsets in the scratch memory:
  Size inputs[max_tree_inputs] = {};
  Size factors = 0, outputs = 0, accumulators = 0, progress = 0, spare = 0;
  TreeLevel of_strips, of_chunks, of_lanes;
  Size scratch_bytes = 0;
};

}  // namespace bplg::detail::cpu
