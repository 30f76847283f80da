// The options that every computing command has: --device, --config and --threads.
#pragma once

#include <bplg/plan/options.hpp>

#include "cli/command.hpp"

namespace bplg::cli {

std::vector<Parameter> common_parameters();

// The device and the threads. It also makes the tuning file take effect.
Options common_options(const Arguments& arguments);

// The cores that this process may run on.
int available_cores();

}  // namespace bplg::cli
