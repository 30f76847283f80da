// From a Tree to launches of the kernels in bplg/gpu/kernels/tree.hpp.
#pragma once

#include <bplg/ir/tree_sweep.hpp>

namespace bplg::detail::gpu {

// One step, or two of a retry that both walk.
std::unique_ptr<const Task> lower_tree(const std::vector<TreeStep>& steps, const TreeSweep& sweep, int device,
                                       std::string* dry_run);

}  // namespace bplg::detail::gpu
