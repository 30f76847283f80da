// How a Tree's lines map to threads and blocks: by the policy where it speaks, else by the default heuristic.
#pragma once

#include <bplg/gpu/kernels/tree_parameters.hpp>
#include <bplg/ir/tree_batch.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail::gpu {

// Of factors and states. 48 registers leave a thread of 128 room for a merge; one that iterates has 255.
inline int most_kept_bytes(const TreeFacts& tree) { return tree.iterates() ? 320 : 192; }
inline int kept_bytes(const TreeFacts& tree) { return tree.fold_bytes + tree.state_bytes; }  // an item

// The run-time twin of TreeShape.
struct TreeBlock {
  int items = 1, ranks = 1, lines = 1;
  bool across = false;
  TreeCopy copy = TreeCopy::strided;
  unsigned held = 0;  // a bit for each input that waits in registers
  std::size_t shared_bytes = 0;
  int resident = 1;        // the blocks of a multiprocessor for which the kernel must leave registers
  std::vector<Size> next;  // TreeSource's, for the inputs and then the staged outputs

  int threads() const { return ranks * lines; }
  int tile() const { return ranks * items; }
  bool holds(std::size_t input) const { return (held >> input & 1) != 0; }
};

// A block's lines lie along the first axis of the batch. It leaves a thread `spare` more registers than the
// model asks, where it can.
TreeBlock choose_block(const Step& step, const Sweep& sweep, const TreeBatch& batch, const GpuInfo& gpu,
                       int spare = 0);

TreeAccess access_of(const Operand& input, int axis);

int slot_bytes_of(const TreeFacts& tree);

}  // namespace bplg::detail::gpu
