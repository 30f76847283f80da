// What the cases of bench_gpu share. The first GPU's primary context is current throughout.
#pragma once

#include "bench/support/data.hpp"
#include "bench/support/driver.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

// If so, only bplg's own kernels can run.
bool simulated();

// The row "copy": a device copy that reads and writes `bytes` in all, which no algorithm can beat.
void add_copy(Name name, Size bytes);

}  // namespace bplg::bench
