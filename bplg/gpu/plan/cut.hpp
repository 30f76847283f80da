// From chains to stages, and from stages to passes.
#pragma once

#include <bplg/gpu/plan/pass.hpp>

namespace bplg::detail::gpu {

// One pass for all of these sweeps, if a block can hold what they need.
std::optional<PassPlan> whole_pass(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                                   Size thread_bytes);

// The passes of a sweep whose lines are too long for a block.
std::vector<PassPlan> cut_passes(const Sweep& sweep, const GpuInfo& gpu, Size thread_bytes);

// Joins the stages that need no shared memory between them.
void join_stages(PassPlan& pass);

}  // namespace bplg::detail::gpu
