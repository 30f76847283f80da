// Layouts of shared memory. An element's place in the block is a few digits, and a layout gives each digit a
// stride. Candidates differ in the order of the digits and in padding; counting the bank conflicts of the
// warps that write and read each one picks the winner, at any length and radix.
#pragma once

#include <bplg/gpu/plan/batch.hpp>

namespace bplg::detail::gpu {

// Sets `source` and `destination` between the stages, and `shared_bytes`.
void lay_out_shared(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu);

}  // namespace bplg::detail::gpu
