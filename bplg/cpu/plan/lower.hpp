// From sweeps to loops over SIMD packs.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// Each sweep reads what the one before it wrote, as for Planner::sweep_axes.
std::vector<std::unique_ptr<const Task>> lower(const std::vector<Sweep>& sweeps, Isa isa);

}  // namespace bplg::detail::cpu
