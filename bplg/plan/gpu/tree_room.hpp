// The room that a block of a Tree takes on a multiprocessor: its shared memory exactly, and its registers by
// a model of what ptxas needed in the solvers' kernels.
#pragma once

#include <bplg/plan/gpu/tree_shape.hpp>

namespace bplg::detail::gpu {

// An input or the output, as a block sees it.
struct BlockArray {
  bool staged, dense;
  int bytes;
  Size step, next;
  Size alignment;  // up to a sector, of the strides that lead from one row of a block to another

  bool adjacent() const { return staged && next == bytes; }

  // From one dense line to the next if they touch, overlap or repeat, else −1.
  Size touching_next(Size length) const {
    return dense && next >= 0 && next <= length * bytes && next % bytes == 0 ? next : -1;
  }
};

// Whether a merge fits 128 registers. That of elimination in complex double is the largest known to.
inline bool has_small_merges(const TreeStep& step) { return step.summary_bytes + step.memo_bytes <= 216; }

class TreeRoom {
 public:
  // `arrays` are the inputs, then the output. The arguments must outlive this.
  TreeRoom(const TreeStep& step, const std::vector<BlockArray>& arrays, Size length, Size lines,
           const GpuInfo& gpu, int spare)
      : step_(step), arrays_(arrays), length_(length), lines_(lines), gpu_(gpu), spare_(spare) {}

  // With `next`, `shared_bytes`, `resident` and `early` filled in.
  TreeBlock finished(TreeBlock block) const;

  // Of a finished block, up to the wanted warps.
  int resident_warps(const TreeBlock& block) const;
  int resident_blocks(const TreeBlock& block) const;

  // Whether it has no use for more registers than a thread can have.
  bool has_enough_registers(const TreeBlock& block) const;

  // A closed strip's last results wait in their plane, so no held input may pass through that.
  bool spares_results(const TreeBlock& block) const;

 private:
  // Offsets in shared memory, once the held inputs have left it.
  struct Planes {
    int results, end;
  };

  const BlockArray& output() const { return arrays_.back(); }
  Size known_next(const TreeBlock& block, const BlockArray& a) const;
  StretchLayout layout_of(const TreeBlock& block, const BlockArray& a) const;
  int held_bytes(const TreeBlock& block) const;
  Planes planes_of(const TreeBlock& block) const;
  int tree_registers(const TreeBlock& block) const;
  int copy_registers(const TreeBlock& block) const;
  int registers_of(const TreeBlock& block) const;
  int blocks_that_fit(const TreeBlock& block) const;

  const TreeStep& step_;
  const std::vector<BlockArray>& arrays_;
  Size length_, lines_;
  const GpuInfo& gpu_;
  int spare_;
};

}  // namespace bplg::detail::gpu
