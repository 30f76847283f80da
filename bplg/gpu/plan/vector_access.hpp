// Where a thread's values are neighbours in memory, so that one access can move several: the host's side of
// bplg/gpu/kernels/vector_access.hpp.
#pragma once

#include <bplg/gpu/plan/batch.hpp>

namespace bplg::detail::gpu {

// Sets `abreast` at both ends of the pass, to the longest runs that global memory and a thread's registers
// allow, and fits the block to that.
void take_abreast(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

// The runs, of at most `most` values, that a stage has if consecutive elements are neighbours; and if
// consecutive lines are.
RunPlan element_run(const StagePlan& stage, const Cut& cut, Side side, int most);
RunPlan line_run(const StagePlan& stage, int most);

}  // namespace bplg::detail::gpu
