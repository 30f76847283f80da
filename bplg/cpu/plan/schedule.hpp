// Chooses how a chain runs. It lists the candidates, each an instruction set and a direction for its lanes,
// and takes the cheapest that applies.
#pragma once

#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

namespace bplg::detail::cpu {

// The most lanes that any step has with this set. Throws if some step was not built for it.
int lanes_of(const Chain& chain, Isa isa);

// Follows the steps' policies, and the default heuristic where they say nothing.
Schedule schedule(const Chain& chain, const Lines& lines, Isa widest);

}  // namespace bplg::detail::cpu
