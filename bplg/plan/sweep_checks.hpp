// Whether the steps and the operands of a sweep fit one another. Back ends rely on this, and check nothing.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail {

void check_sweep(const Sweep& sweep);

// For sweeps that may be fused: `next` reads the one array that `before` wrote.
void check_succession(const Sweep& before, const Sweep& next);

}  // namespace bplg::detail
