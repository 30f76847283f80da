// The phases of lowering that have no header of their own. pass.hpp lists them all.
#pragma once

#include <bplg/gpu/plan/batch.hpp>

namespace bplg::detail::gpu {

// One pass for all of these sweeps, if a block can hold what they need.
std::optional<PassPlan> whole_pass(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                                   Size thread_bytes);

// The passes of a sweep whose lines are too long for a block.
std::vector<PassPlan> cut_passes(const Sweep& sweep, const GpuInfo& gpu, Size thread_bytes);

// Joins the stages that need no shared memory between them.
void join_stages(PassPlan& pass, const GpuInfo& gpu);

// Makes a Route at either end of the pass a function of its neighbour, if it only takes the line in short
// runs.
void fuse_routes(PassPlan& pass);

// Gives each pass its inputs and outputs, with as little workspace as will do. Returns where that ends.
// It may add a pass, where the only one could not work in place.
Size place_arrays(std::vector<PassPlan>& passes);

// Sets `vector_width` at both ends of the pass, to the most that global memory and a thread's registers
// allow, and fits the block to that.
void vectorise(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

// The vectors, of at most `most` values, that a stage has if consecutive elements are neighbours; and if
// consecutive lines are.
VectorPlan element_vector(const StagePlan& stage, const Cut& cut, Side side, int most);
VectorPlan line_vector(const StagePlan& stage, int most);

// Sets `source` and `destination` between the stages, and `shared_bytes`.
void lay_out_shared(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

}  // namespace bplg::detail::gpu
