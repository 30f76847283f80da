// From a Tree to launches of the kernels in bplg/gpu/kernels/tree.hpp.
#pragma once

#include <bplg/gpu/plan/launch.hpp>

namespace bplg::detail::gpu {

Tasks lower_tree(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables);

}  // namespace bplg::detail::gpu
