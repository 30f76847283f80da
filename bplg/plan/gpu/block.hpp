// The size of a pass's blocks.
#pragma once

#include <bplg/plan/gpu/pass.hpp>

namespace bplg::detail::gpu {

// Sets `problems`, from the policy or the rule.
void choose_problems(PassPlan& pass, const GpuInfo& gpu);

// Sets `threads` and `items`, once the stages are final.
void choose_threads(PassPlan& pass, const GpuInfo& gpu);

// How many blocks the compiler should leave registers for on a multiprocessor.
int resident_blocks(const PassPlan& pass, const GpuInfo& gpu);

Size lines_in_block(const PassPlan& pass, const StagePlan& stage);

}  // namespace bplg::detail::gpu
