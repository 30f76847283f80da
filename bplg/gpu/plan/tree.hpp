// From a Tree to launches of the kernels in bplg/gpu/kernels/tree.hpp.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail::gpu {

std::vector<std::unique_ptr<const Task>> lower_tree(const Sweep& sweep, int device);

}  // namespace bplg::detail::gpu
