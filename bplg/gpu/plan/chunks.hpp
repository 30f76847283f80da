// A sweep of several passes takes a large batch a chunk at a time, which bounds its workspace. A chunk is a
// range of the batch's last dimension, and all chunks use the same scratch.
#pragma once

#include <bplg/gpu/plan/batch.hpp>
#include <bplg/gpu/plan/launch.hpp>

namespace bplg::detail::gpu {

// How much of the last dimension makes a chunk, from the policy or the default heuristic. 0 for no chunks.
Size choose_chunk(const std::vector<PassPlan>& passes, const std::vector<BatchPlan>& batches);

// Packs the scratch arrays of one chunk together, and returns where the workspace then ends.
Size shrink_scratch(std::vector<PassPlan>& passes, const BatchPlan& batch, Size chunk);

// The task that runs all of `launches` on each chunk in turn.
std::unique_ptr<const Task> in_chunks(Launches launches, const BatchPlan& batch, Size chunk);

}  // namespace bplg::detail::gpu
