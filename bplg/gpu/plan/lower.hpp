// From sweeps to kernel launches: as few passes over memory as fit a block.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail::gpu {

// Each sweep reads what the one before it wrote, as for Planner::sweep_axes.
std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps, int device,
                                               std::string* dry_run);

// Whether lower() would make one kernel of them all.
bool is_one_pass(const std::vector<Sweep>& sweeps, int device);

}  // namespace bplg::detail::gpu
