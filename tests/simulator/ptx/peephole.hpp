// What ptxas does within a basic block that changes a kernel's results or its counts.
#pragma once

#include "ptx/program.hpp"

namespace sim {

// A non-coherent load that repeats an earlier one becomes a copy of its registers. A product that ptxas would
// fuse into sums costs nothing, and with `fuse` those sums round once. Operands must still be register
// numbers.
void imitate_ptxas(Program& program, uint32_t register_count, bool fuse);

}  // namespace sim
