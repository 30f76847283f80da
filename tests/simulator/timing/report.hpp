// The report that BPLG_SIM_REPORT asks for: a line of JSON for each launch.
#pragma once

#include "machine/launch.hpp"
#include "ptx/cubin.hpp"
#include "timing/model.hpp"

namespace sim {

void append_report(const std::string& path, const Launch& launch, const KernelResources& resources,
                   const Grid& grid, const Counts& counts, const Timing& timing);

}  // namespace sim
