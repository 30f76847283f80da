// How a Tree's lines are cut for the CPU, and where the pieces lie in a thread's scratch memory.
//
// A line is cut into chunks that fit the cache. A pack's lanes hold different lines or, `along_line`, equal
// parts of one chunk; the line's last few elements are then a tail. A lane is cut into strips. The cuts
// depend on the shape alone, so the bits do not depend on the threads.
#pragma once

#include <bplg/cpu/kernels/tree_calls.hpp>
#include <bplg/cpu/simd/tree_lanes.hpp>
#include <bplg/ir/tree_batch.hpp>

namespace bplg::detail::cpu {

// A merge and its split cost about as much as four elements, and rounding errors grow with a strip's length.
inline constexpr Size usual_strip_length = 64;

// The offsets of the arrays for the nodes of one level of cuts. Node i has the factors of the merge in which
// it was the right part.
struct TreeLevel {
  Size summaries = 0, factors = 0, contexts = 0;
};

// An input or an output.
struct TreeArray {
  Size bytes, step;
  Size lead, limit;  // the elements of a line from `lead` to before `limit` are in memory
  int parts;
  LaneMovers movers;
  Size staged,
      staged_step;  // of its packs in the scratch memory; the step is 0 if it is constant along the line
};

struct TreeSchedule {
  TreeSchedule(const Sweep& lines, std::size_t step_number, Isa set);

  Sweep sweep;
  Step step;
  TreeBatch batch;
  Isa isa;
  TreeLoops loops;
  Size length;

  int inputs;
  std::vector<TreeArray> arrays;  // the inputs, then the outputs
  bool has_codes;                 // the sweep's array after those

  bool along_line;
  bool in_sequence;                        // each strip goes on from the one before, and nothing merges
  Size lane_length, tail;                  // the first is of all its chunks together
  Size chunk_length, chunks;               // in a lane; the tail is not counted
  Size strip_length = usual_strip_length;  // a circuit takes a whole chunk

  Size chunk_elements() const { return chunk_length * (along_line ? loops.lanes : 1); }
  bool reads_once() const { return chunks == 1 || step.tree.reduces || (step.tree.causal && !in_sequence); }

  // Offsets in the scratch memory:
  Size factors = 0, accumulators = 0, progress = 0, spare = 0;
  TreeLevel of_strips, of_chunks, of_lanes;
  TreeLevel of_prefix;  // of a causal line: the summary of its chunks so far, and its root
  Size scratch_bytes = 0;
};

}  // namespace bplg::detail::cpu
