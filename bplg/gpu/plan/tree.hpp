// From a Tree to launches of the kernels in bplg/gpu/kernels/tree.hpp.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail::gpu {

Tasks lower_tree(const Sweep& sweep, int device, std::string* dry_run);

}  // namespace bplg::detail::gpu
