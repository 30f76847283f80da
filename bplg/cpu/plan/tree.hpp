// A Tree on the CPU.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// A task for each step.
Tasks lower_tree(const Sweep& sweep, Isa isa);

}  // namespace bplg::detail::cpu
