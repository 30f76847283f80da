// A Tree on the CPU.
#pragma once

#include <bplg/ir/tree_sweep.hpp>

namespace bplg::detail::cpu {

std::unique_ptr<const Task> lower_tree(const TreeStep& step, const TreeSweep& sweep);

}  // namespace bplg::detail::cpu
