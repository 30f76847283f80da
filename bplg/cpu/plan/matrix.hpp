// Short lines of a linear chain, as products with its matrix:
//
//   out[0 … m − 1] = Σ_j in[j] · row j,      over the real parts of the elements.
//
// Lanes hold neighbouring outputs, so nothing is transposed or buffered, and a whole chain is one loop. The
// rows are what the chain's own steps make of unit vectors.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// Lowers a sweep to its steps.
using LowerSteps = std::unique_ptr<const Task> (*)(const Sweep&, Isa);

// Null unless the sweep can run this way, and is the faster for it.
std::unique_ptr<const Task> lower_to_matrix(const Sweep& sweep, Isa isa, LowerSteps lower_steps);

}  // namespace bplg::detail::cpu
