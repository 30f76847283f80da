// The occupancy of a Tree's kernel, from the room that a block takes on a multiprocessor: its shared memory
// exactly, and its registers by a model of what ptxas needed in the solvers' kernels.
#pragma once

#include <bplg/gpu/plan/tree_shape.hpp>

namespace bplg::detail::gpu {

// Three for each scheduler. A Tree gives up nothing for a fourth.
inline constexpr int useful_warps = 12;

// An input or an output, as a block sees it.
struct BlockArray {
  bool staged, dense;
  int bytes;
  int absent;  // the lead and the trail
  Size next;
  bool shared;  // an input that is the same on several lines

  // From one dense line to the next if they touch or repeat, else −1. No other stride is compiled into a
  // kernel.
  Size touching_next(Size length) const {
    return dense && (next == 0 || next == length * bytes || next == (length - absent) * bytes) ? next : -1;
  }
};

class TreeRoom {
 public:
  // `arrays` are the `inputs`, then the outputs unless it reduces. The arguments must outlive this.
  TreeRoom(const TreeFacts& tree, const std::vector<BlockArray>& arrays, int inputs, Size length,
           const GpuInfo& gpu, int spare)
      : tree_(tree), arrays_(arrays), inputs_(inputs), length_(length), gpu_(gpu), spare_(spare) {}

  // With `next`, `shared_bytes` and `resident` filled in.
  TreeBlock finished(TreeBlock block) const;

  // Of a finished block, up to the wanted warps.
  int resident_warps(const TreeBlock& block) const;
  int resident_blocks(const TreeBlock& block) const;

  // That a multiprocessor can hold, however many warps that makes.
  int blocks_at_once(const TreeBlock& block) const;

  // Whether it has no use for more registers than a thread can have.
  bool has_enough_registers(const TreeBlock& block) const;

 private:
  int warps_of(const TreeBlock& block) const {
    return static_cast<int>(divide_up(block.threads(), gpu_.warp_size));
  }
  Size known_next(const TreeBlock& block, const BlockArray& a) const;
  StagedLayout layout_of(const TreeBlock& block, const BlockArray& a) const;
  int shared_bytes(const TreeBlock& block) const;
  int tree_registers(const TreeBlock& block) const;
  int registers_of(const TreeBlock& block) const;
  int blocks_that_fit(const TreeBlock& block) const;

  const TreeFacts& tree_;
  const std::vector<BlockArray>& arrays_;
  int inputs_;
  Size length_;
  const GpuInfo& gpu_;
  int spare_;
};

}  // namespace bplg::detail::gpu
