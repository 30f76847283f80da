// How a Tree's lines are dealt to threads and blocks: by the policy where it speaks, else by the rule.
#pragma once

#include <bplg/gpu/tree_parameters.hpp>
#include <bplg/network/tree_sweep.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail::gpu {

// 48 registers of notes leave a thread of 128 room for a merge.
inline constexpr int most_note_bytes = 192;

// Whether a block that copies this way takes all the columns of interleaved lines.
inline bool takes_all_columns(TreeCopy copy, bool across) {
  return copy == TreeCopy::rows || (across && copy == TreeCopy::stretch);
}

// The run-time twin of TreeShape.
struct TreeBlock {
  int items = 1, runs = 1, lines = 1;
  bool across = false;
  TreeCopy copy = TreeCopy::tile;
  int width = 1;       // the lines that a block takes in all: more than `lines` only in a strip
  int wide = 1;        // the columns of a strip or of rows that one word may hold
  unsigned held = 0;   // a bit for each input that waits in registers
  unsigned early = 0;  // and for each of which a strip loads the next group during the present one
  std::size_t shared_bytes = 0;
  int resident = 1;        // the blocks of a multiprocessor for which the kernel must leave registers
  std::vector<Size> next;  // TreeSource's, for the inputs and then the output

  int threads() const { return runs * lines; }
  int all_threads() const { return is_strip() ? 2 * threads() : threads(); }  // with those that only copy
  int tile() const { return runs * items; }
  bool holds(std::size_t input) const { return (held >> input & 1) != 0; }
  bool loads_early(std::size_t input) const { return (early >> input & 1) != 0; }
  bool is_skewed() const { return copy == TreeCopy::skewed_tile || copy == TreeCopy::rows; }
  bool has_all_columns() const { return takes_all_columns(copy, across); }
  bool is_strip() const { return copy == TreeCopy::strip || copy == TreeCopy::closed_strip; }
};

// A block's lines lie along the first axis of the batch. It leaves a thread `spare` more registers than the
// model asks, where it can.
TreeBlock choose_block(const TreeStep& step, const TreeSweep& sweep, const TreeBatch& batch,
                       const GpuInfo& gpu, int spare = 0);

TreeAccess access_of(const TreeInput& input, int axis);

int slot_bytes_of(const TreeStep& step);

}  // namespace bplg::detail::gpu
