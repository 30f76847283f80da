// The size of a pass's blocks.
#pragma once

#include <bplg/gpu/plan/batch.hpp>

namespace bplg::detail::gpu {

// Sets `problems`, from the policy or the default heuristic.
void choose_problems(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

// Sets `threads` and `items`, once the stages are final.
void choose_threads(PassPlan& pass, const GpuInfo& gpu);

// The most values that a thread may hold for the sake of vector accesses.
int most_vector_items(const PassPlan& pass);

// The blocks that make the wanted warps, and the most shared memory with which they fit a multiprocessor.
int wanted_blocks(const PassPlan& pass);
Size resident_shared_bytes(const PassPlan& pass, const GpuInfo& gpu);

// How many blocks fit a multiprocessor, if a thread has this many registers. `threads` are whole warps.
Size blocks_with(Size threads, int registers, Size shared_bytes, const GpuInfo& gpu);
int resident_blocks(const PassPlan& pass, int registers, const GpuInfo& gpu);

// Guesses at the registers that a thread cannot do without, and at those past which it gains nothing.
int least_registers(const PassPlan& pass);
int ample_registers(const PassPlan& pass);

Size lines_in_block(const PassPlan& pass, const StagePlan& stage);

}  // namespace bplg::detail::gpu
