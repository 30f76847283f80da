// From a module's outline to one kernel's program.
#pragma once

#include "ptx/cubin.hpp"
#include "ptx/syntax.hpp"

namespace sim {

// The device addresses of a module's global and constant variables.
using Addresses = std::map<std::string_view, uint64_t>;

Program lower_kernel(std::string_view ptx, const Outline& outline, std::string_view name,
                     const KernelResources& resources, const Addresses& addresses);

}  // namespace sim
