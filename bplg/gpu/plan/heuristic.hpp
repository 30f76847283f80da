// The default heuristic, for what a policy leaves open on a GPU. Its numbers are here and in block.cpp.
#pragma once

#include <bplg/gpu/plan/pass.hpp>

namespace bplg::detail::gpu {

// Memory moves in sectors, so neighbouring threads should cover at least one.
inline constexpr Size sector_bytes = 32;
inline constexpr Size cache_line_bytes = 128;

// The most that one instruction moves.
inline constexpr int access_bytes = 16;

// Four warps for each scheduler of a multiprocessor: enough to cover the latency of arithmetic and of shared
// memory, with some computing while others wait for global memory.
inline constexpr int wanted_warps = 16;

// The most bytes of values that a thread holds. A plan takes the first that keeps the wanted warps resident.
// Those leave a thread 128 registers, of which values can have 80 at best, and comfortably half; and of
// shared memory, 200 bytes on a chip with 100 KB and 128 on one with 64 KB, less padding. The last is for a
// block so large that it resides alone.
inline constexpr Size thread_budgets[] = {320, 176, 112, 64};

// The most bytes of values that a block can hold.
Size block_capacity(const GpuInfo& gpu);

// The values that a thread usually holds, and the most that it may.
int usual_items(int value_bytes, Size thread_bytes);
int most_items(int value_bytes, Size thread_bytes);

// The radices of a network of `length` within a pass: the fewest stages, then the most even, largest first.
// Empty if the operator's radices do not make that length.
std::vector<int> radices_for(const Step& step, Size length, int most);

// Moves to the front the radix whose exchange can be laid out with the fewest bank conflicts. But a radix
// above `paired`, too large for a vector width of 2, gives way to a smaller one.
void lead_with_best(std::vector<int>& radices, int paired);

// The lengths of the fewest passes, each of at most `most`, from the shortest spans up.
std::vector<Size> passes_for(const Step& step, Size most);

}  // namespace bplg::detail::gpu
