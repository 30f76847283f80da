// How a Tree's lines are dealt to threads and blocks: by the policy where it speaks, else by the rule.
#pragma once

#include <bplg/gpu/tree_parameters.hpp>
#include <bplg/network/tree_sweep.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail::gpu {

// The run-time twin of TreeShape.
struct TreeBlock {
  int items = 1, runs = 1, lines = 1;
  bool across = false, flat = false;
  std::size_t shared_bytes = 0;

  int threads() const { return runs * lines; }
  int tile() const { return runs * items; }
};

// `inner` is the axis of the batch along which a block's lines lie.
TreeBlock choose_block(const TreeStep& step, const TreeSweep& sweep, const TreeBatchAxis& inner,
                       bool interleaved, const GpuInfo& gpu);

TreeAccess access_of(const TreeInput& input, int axis);

int slot_bytes_of(const TreeStep& step);

}  // namespace bplg::detail::gpu
