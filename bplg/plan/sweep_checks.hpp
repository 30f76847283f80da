// Whether the steps and the operands of a sweep fit one another. Back ends rely on this, and check nothing.
#pragma once

#include <bplg/ir/backend.hpp>

namespace bplg::detail {

void check_sweep(const Sweep& sweep);
void check_tables(const Chain& chain);

// A function of whole lines needs a CPU, and to be alone in what is planned together.
void check_line_functions(const std::vector<Sweep>& sweeps, const DeviceLimits& limits);

// For sweeps that may be fused: `next` reads the one array that `before` wrote.
void check_succession(const Sweep& before, const Sweep& next);

}  // namespace bplg::detail
