// From sweeps to kernel launches: as few passes over memory as fit a block.
#pragma once

#include <bplg/gpu/plan/launch.hpp>

namespace bplg::detail::gpu {

// Each sweep reads what the one before it wrote, as for Planner::sweep_axes.
Tasks lower(const std::vector<Sweep>& sweeps, const GpuInfo& gpu, TableStore& tables);

// Whether lower() would make one kernel of them all.
bool is_one_pass(const std::vector<Sweep>& sweeps, const GpuInfo& gpu);

}  // namespace bplg::detail::gpu
