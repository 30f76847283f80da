// How a Tree's lines map to threads and blocks: by the policy where it speaks, else by the default heuristic.
#pragma once

#include <bplg/gpu/kernels/tree_parameters.hpp>
#include <bplg/ir/tree_batch.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail::gpu {

// Whether a merge fits 128 registers. That of elimination in complex double is the largest known to. The
// states of a step that iterates leave no room for any.
inline bool has_small_merges(const TreeFacts& tree) {
  return tree.summary_bytes + tree.merge_bytes <= 240 && !tree.iterates();
}

// Of factors and states: 48 registers leave a thread of 128 room for a small merge.
inline constexpr int lean_kept_bytes = 192;

// Merges between threads cost far more than a thread's own rows, so a thread gives up warps for items. One
// with a large merge has 255 registers in all, and a dense circuit holds its states twice.
inline int most_kept_bytes(const TreeFacts& tree) {
  if (!has_small_merges(tree)) return 320;
  return tree.dense_circuit ? lean_kept_bytes : 2 * lean_kept_bytes;
}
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
