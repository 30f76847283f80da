// The rule: what a policy leaves open on a GPU. Every number that it rests on is here or in block.cpp.
#pragma once

#include <bplg/plan/gpu/pass.hpp>

namespace bplg::detail::gpu {

// Memory moves in sectors, so neighbouring threads should cover at least one.
inline constexpr Size sector_bytes = 32;

// The most bytes of values that a thread holds: half of the 128 registers that let 16 warps stay resident.
inline constexpr Size thread_bytes = 256;

// The most bytes of values that a block can hold.
Size block_capacity(const GpuInfo& gpu);

// The values that a thread should hold, in a block that holds `in_block` of them.
int items_for(int value_bytes, Size in_block);

// The radices of a network of `length` within a pass: the fewest stages, then the most even, largest first.
// Empty if the operator's radices do not make that length.
std::vector<int> radices_for(const Step& step, Size length, int most);

// Moves to the front the radix whose exchange can be laid out with the fewest bank conflicts.
void lead_with_best(std::vector<int>& radices);

// The lengths of the fewest passes, each of at most `most`, from the shortest spans up.
std::vector<Size> passes_for(const Step& step, Size most);

}  // namespace bplg::detail::gpu
