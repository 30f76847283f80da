// From sweeps to loops over SIMD packs.
#pragma once

#include <bplg/network/sweep.hpp>

namespace bplg::detail::cpu {

// The instruction set that plans made now use: the best that the processor has, unless BPLG_ISA names
// another.
std::string isa_name();
std::string processor_name();

// Each sweep reads what the one before it wrote, as for Planner::sweep_axes.
std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps);

}  // namespace bplg::detail::cpu
